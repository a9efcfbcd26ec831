"""The world's oil balance, and the price of Brent that clears it."""

import math
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from sage_core.contracts.kernel import kernel
from sage_core.contracts.scenario import Scenario
from sage_core.impact.conditions import Conditions, ramp
from sage_core.impact.flows import Flows
from sage_core.impact.network import Network
from sage_core.impact.parts import Floats


def elasticity(params: Mapping[str, float], deviation: Floats | float = 0.0) -> Floats:
    """Supply's elasticity less demand's. The two studies stand one deviation either side of the middle."""
    low = params["supply_elasticity_low"] - params["demand_elasticity_low"]
    high = params["supply_elasticity_high"] - params["demand_elasticity_high"]
    return np.asarray(math.sqrt(low * high) * np.exp(deviation * math.log(high / low) / 2))


def _demand_elasticity(params: Mapping[str, float]) -> float:
    return math.sqrt(params["demand_elasticity_low"] * params["demand_elasticity_high"])


def tightness(flows: Flows) -> Floats:
    """Daily: the log of normal supply over what is left, as the market has taken it in.

    Brent is its base times exp(tightness / elasticity).
    """
    network, conditions, params = flows.network, flows.conditions, flows.network.params
    lost = world_loss_mbpd(network, conditions)
    lost -= np.minimum(_spare_mbpd(network, conditions), params["world_offset_share"] * lost)
    # A cut by OPEC+ is policy, which emergency stocks are not opened against.
    withheld = _withheld_mbpd(network, conditions)
    released = _release(
        params["world_offset_share"] * np.maximum(lost - withheld, 0.0),
        params["world_release_mbpd"] * ramp(conditions.horizon, params["world_release_ramp_days"]),
        params["world_release_stock_mbbl"],
    )
    # Nor does a higher price bring it back: demand alone must give way, so each barrel weighs more.
    lost += withheld * (elasticity(params) / _demand_elasticity(params) - 1)
    short = np.maximum(lost - released - flows.released_mbpd.sum(axis=0), 0.0)
    share = np.minimum(short / params["world_supply_mbpd"], params["world_shortfall_max_share"])
    return _lagged(-np.log1p(-share), 1 / max(params["price_adjustment_days"], 1.0))


def known_base_brent(network: Network, scenario: Scenario) -> float | None:
    """Brent without the shock, unless all that is known is a price from after the onset."""
    known = scenario.known
    if known.brent_before_onset_usd_bbl is not None:
        return known.brent_before_onset_usd_bbl
    if known.brent_usd_bbl is None:
        return network.params["baseline_brent_usd_per_bbl"]
    return None if scenario.elapsed_days else known.brent_usd_bbl


def base_brent(flows: Flows, scenario: Scenario) -> float:
    """Brent without the shock. Once it is under way, today's price already holds part of it."""
    if (base := known_base_brent(flows.network, scenario)) is not None:
        return base
    today = scenario.known.brent_usd_bbl
    assert today is not None
    return today / math.exp(tightness(flows)[scenario.elapsed_days] / elasticity(flows.network.params))


def brent_path(flows: Flows, scenario: Scenario) -> Floats:
    """Daily Brent with central elasticities, in USD a barrel."""
    return base_brent(flows, scenario) * np.exp(tightness(flows) / elasticity(flows.network.params))


def world_loss_mbpd(network: Network, conditions: Conditions) -> Floats:
    """Crude that the world's buyers lack each day. One importer's sanction or port removes none."""
    closed = 1 - conditions.corridor_open
    days = np.arange(conditions.horizon)
    lost = conditions.cut_mbpd.sum(axis=0)
    delayed = np.zeros(conditions.horizon)
    gates, supplier_gates = _gates(network)
    for position in np.flatnonzero(closed.any(axis=1)):
        corridor = network.corridors[position]
        captive = corridor.world_mbpd * corridor.captive_share
        already_cut = conditions.cut_mbpd[[gate == position for gate in supplier_gates]].sum(axis=0)
        bypassed = np.zeros(conditions.horizon)
        for pipeline, spare in zip(network.pipelines, conditions.pipeline_mbpd, strict=True):
            if gates[pipeline.from_terminal] == position:
                bypassed += spare * _way_out(conditions, gates[pipeline.to_terminal])
        lost += np.maximum(closed[position] * (captive - already_cut) - bypassed, 0.0)
        # Corridors in a row delay the same ships, so only the largest detour counts.
        detouring = (corridor.world_mbpd - captive) * closed[position] * (days < corridor.detour_days)
        delayed = np.maximum(delayed, detouring)
    return np.asarray(lost + delayed)


def _withheld_mbpd(network: Network, conditions: Conditions) -> Floats:
    return np.asarray(conditions.cut_mbpd[[supplier.opec_plus for supplier in network.suppliers]].sum(axis=0))


def _spare_mbpd(network: Network, conditions: Conditions) -> Floats:
    """Idle capacity that can reach the sea. A supplier that cuts offers none, nor do its OPEC+ partners."""
    cutting = conditions.cut_mbpd > 0
    pact = _withheld_mbpd(network, conditions) > 0
    spare = np.zeros(conditions.horizon)
    for supplier, gate, own_cut in zip(network.suppliers, _gates(network)[1], cutting, strict=True):
        if supplier.spare_mbpd > 0:
            willing = ~(pact if supplier.opec_plus else own_cut)
            spare += supplier.spare_mbpd * willing * _way_out(conditions, gate)
    return spare * ramp(conditions.horizon, network.params["world_spare_ramp_days"])


def _way_out(conditions: Conditions, gate: int | None) -> Floats | float:
    return 1.0 if gate is None else conditions.corridor_open[gate]


@lru_cache(maxsize=16)
def _gates(network: Network) -> tuple[list[int | None], list[int | None]]:
    """For each terminal, the first strait that all its ships must pass; and each supplier's main one's."""
    unavoidable: dict[int, list[int]] = {}
    for route in network.routes:
        so_far = unavoidable.get(route.terminal, route.via)
        unavoidable[route.terminal] = [corridor for corridor in so_far if corridor in route.via]
    gates = [
        next((c for c in unavoidable.get(terminal, ()) if network.corridors[c].captive_share > 0), None)
        for terminal in range(len(network.terminals))
    ]
    by_size = sorted(network.offers, key=lambda offer: (offer.normal_mbpd, offer.spot_mbpd))
    main = {offer.supplier: gates[offer.terminal] for offer in by_size}
    return gates, [main.get(supplier) for supplier in range(len(network.suppliers))]


@kernel
def _release(wanted: Floats, pumps: Floats, stock: float) -> Floats:
    """Other countries' emergency stocks, which flow more slowly as they empty."""
    released, left = np.zeros(len(wanted)), stock
    for day in range(len(wanted)):
        if left > 0:
            released[day] = min(wanted[day], pumps[day] * left / stock, left)
            left -= released[day]
    return released


@kernel
def _lagged(series: Floats, rate: float) -> Floats:
    lagged, level = np.zeros(len(series)), 0.0
    for day in range(len(series)):
        level += rate * (series[day] - level)
        lagged[day] = level
    return lagged
