"""From a window's observed traffic, and the bundle's dated inputs for it, to a scenario."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from sage_core.bundle.model import Bundle, Window
from sage_core.contracts.errors import BadInput
from sage_core.contracts.hindcast import Observed
from sage_core.contracts.scenario import Known, Scenario, Shock
from sage_core.impact.dated import Dated, dated_params
from sage_core.impact.network import Network, build_network
from sage_core.impact.parts import Floats


def window_inputs(bundle: Bundle, window: Window, kind: str) -> list[Dated]:
    """The bundle's figures of one kind for suppliers, dated within the window."""
    days = window.days
    return [each for each in dated_params(bundle, kind, "Supplier") if days.first <= each.day <= days.last]


def network_then(bundle: Bundle, window: Window) -> Network:
    """With each supplier's share of imports as it was, where the bundle says; the others make up the rest."""
    network = build_network(bundle)
    for share in window_inputs(bundle, window, "import_share"):
        supplier = network.position[share.entity_ids[0]]
        now = (
            sum(each.normal_mbpd for each in network.offers if each.supplier == supplier)
            / network.import_mbpd
        )
        if share.value > 1 or not 0 < round(now, 9) < 1:
            raise BadInput(
                f"parameter {share.name} needs a share up to 1, for one of several usual suppliers"
            )
        scale = {True: share.value / now, False: (1 - share.value) / (1 - now)}
        offers = (
            replace(o, normal_mbpd=o.normal_mbpd * scale[o.supplier == supplier]) for o in network.offers
        )
        network = replace(network, offers=tuple(offers))
    return network


def observed_scenario(bundle: Bundle, window: Window, observed: Observed) -> Scenario:
    """It knows each shock's whole course, and no price or import from the onset on."""
    sizes = {("close", corridor): shut for corridor, shut in _closures(bundle, window, observed).items()}
    for cut in window_inputs(bundle, window, "cut"):
        daily = sizes.setdefault(("cut", cut.entity_ids[0]), np.zeros(len(window.days)))
        daily[(cut.day - window.days.first).days :] = cut.value
    shocked = np.flatnonzero(sum(sizes.values()))
    first, stop = (int(shocked[0]), int(shocked[-1]) + 1) if len(shocked) else (0, len(window.days))
    onset = window.days.first + timedelta(first)
    prices = [price for day, price in sorted(observed.brent_usd_bbl.items()) if day < onset and price]
    if not prices and not len(shocked):
        prices = [price for _, price in sorted(observed.brent_usd_bbl.items()) if price][:1]
    if not prices:
        raise BadInput(f"no Brent price is known before {onset}; import or backfill prices first")
    return Scenario(
        shocks=tuple(
            Shock(kind=kind, entity_id=entity_id, size=daily[stop - 1], observed=tuple(daily[first:stop]))
            for (kind, entity_id), daily in sizes.items()
            if daily.any()
        ),
        days=stop - first,
        onset=onset,
        length_known=stop < len(window.days),
        known=Known(brent_before_onset_usd_bbl=prices[-1]),
    )


def _closures(bundle: Bundle, window: Window, observed: Observed) -> dict[str, Floats]:
    """By corridor: the share shut on each day of the window."""
    traffic = {
        corridor.entity_id: _against_its_start(
            bundle, window, observed.traffic_share.get(corridor.entity_id, {})
        )
        for corridor in bundle.nodes("Corridor")
    }
    known = {corridor: shares for corridor, shares in traffic.items() if shares is not None}
    if not known:
        raise BadInput(
            f"no traffic is known for the start of {window.name}; import or backfill PortWatch first"
        )
    network = network_then(bundle, window)
    least_mbbl = bundle.value("hindcast_least_exposed_days") * network.import_mbpd
    closures = {corridor: _closure(bundle, shares) for corridor, shares in sorted(known.items())}
    for corridor, shut in closures.items():
        shut *= shut.sum() * network.corridor_mbpd[network.position[corridor]] >= least_mbbl
    return closures


def _against_its_start(bundle: Bundle, window: Window, shares: Mapping[date, float | None]) -> Floats | None:
    """Daily traffic over its level as the window opens, so that an older crisis is not counted as new.

    A day without a count takes the last one known.
    """
    daily = np.array([shares.get(day) for day in window.days], float)
    opening = daily[: round(bundle.value("hindcast_opening_days"))]
    if not np.nansum(opening) > 0:
        return None
    ratio = np.append(1.0, daily / np.nanmean(opening))
    last_known = np.maximum.accumulate(np.where(np.isnan(ratio), 0, np.arange(len(ratio))))
    return np.asarray(ratio[last_known][1:])


def _closure(bundle: Bundle, traffic: Floats) -> Floats:
    """The share shut each day of a spell of low traffic; ordinary ups and downs shut nothing."""
    span, low = round(bundle.value("hindcast_spell_days")), bundle.value("hindcast_spell_below_share")
    in_spell = np.zeros(len(traffic), np.bool_)
    for first in range(len(traffic) - span + 1):
        days = traffic[first : first + span]
        if days.mean() < low:
            low_days = first + np.flatnonzero(days < low)
            in_spell[low_days[0] : low_days[-1] + 1] = True
    return np.where(in_spell, np.clip(1 - traffic, 0, 1), 0.0).round(3)
