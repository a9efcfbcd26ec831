"""Feed a past crisis's traffic to the models, and compare their answer with what happened."""

import calendar
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import groupby
from statistics import fmean

import numpy as np

from sage_core.bundle.model import Bundle, Window
from sage_core.contracts.days import DayRange
from sage_core.contracts.hindcast import Hindcast, Imports, Month, Observed
from sage_core.contracts.impact import Impact
from sage_core.contracts.scenario import Scenario
from sage_core.impact.assess import assess
from sage_core.impact.assumptions import cite_param
from sage_core.impact.flows import Flows, simulate_flows
from sage_core.impact.network import build_network
from sage_core.impact.parts import Floats
from sage_core.response.chain import make_plan
from sage_core.response.hindcast.scenario import network_then, observed_scenario, window_inputs

IMPORTS_PARAM = "crude_imports_"


def hindcast(bundle: Bundle, window: Window, observed: Observed) -> Hindcast:
    network, scenario = network_then(bundle, window), observed_scenario(bundle, window, observed)
    assert scenario.onset is not None
    days = DayRange(scenario.onset, window.days.last)
    plan = make_plan(network, scenario, {})
    mitigated = assess(bundle, network, scenario, plan.relief)
    shares = _import_shares(simulate_flows(network, scenario, plan.relief), len(days))
    imports = _bundled_imports(bundle) | observed.imports_mmt
    normal = _normal_mmt_a_day(bundle, imports, scenario.onset)
    level = normal or network.import_mbpd / bundle.value("barrels_per_tonne")
    by_month = (list(group) for _, group in groupby(days, key=lambda day: day.month))
    months = tuple(
        _month(group, days.first, level, shares, mitigated, observed, imports)
        for group in by_month
        if len(group) >= bundle.value("hindcast_least_days_in_month")
    )
    priced = [
        (each.observed_brent_usd_bbl, each.brent_p50_usd_bbl)
        for each in months
        if each.observed_brent_usd_bbl
    ]
    base, import_error = mitigated.base_brent_usd_bbl, _import_error(months)
    return Hindcast(
        window=window.name,
        scenario=scenario,
        supply_lost_mbbl=round(float(plan.unaided.gap_mbpd.sum()), 3),
        mitigated_supply_lost_mbbl=mitigated.supply_lost_mbbl,
        months=months,
        import_error_pct=import_error,
        brent_error_usd_bbl=_mean([abs(median - seen) for seen, median in priced]),
        brent_nothing_changes_error_usd_bbl=_mean([abs(base - seen) for seen, _ in priced]),
        misses=tuple(_misses(bundle, months, import_error)),
        caveats=tuple(_caveats(bundle, window, scenario, normal is not None)),
    )


def _bundled_imports(bundle: Bundle) -> dict[str, float]:
    return {
        name.removeprefix(IMPORTS_PARAM).replace("_", "-"): param.value
        for name, param in bundle.params.items()
        if name.startswith(IMPORTS_PARAM) and not param.borrowed
    }


def _normal_mmt_a_day(bundle: Bundle, imports: Mapping[str, float], onset: date) -> float | None:
    """Over the months just before the onset's, if all are known."""
    counted = 12 * onset.year + onset.month - 1
    before = [
        divmod(counted - back, 12) for back in range(1, round(bundle.value("hindcast_normal_months")) + 1)
    ]
    days = {f"{year}-{month + 1:02}": calendar.monthrange(year, month + 1)[1] for year, month in before}
    return (
        sum(imports[month] for month in days) / sum(days.values()) if days.keys() <= imports.keys() else None
    )


def _import_shares(flows: Flows, days: int) -> dict[str, Floats]:
    """Each day's imports as a share of normal, by the model and by the two baselines."""
    network, corridor_open = flows.network, flows.conditions.corridor_open
    unexposed = np.zeros(flows.conditions.horizon)
    for stream in network.streams:
        passing = corridor_open[list(network.normal_route(stream).via)].min(axis=0, initial=1.0)
        unexposed += stream.volume_mbpd * passing * flows.conditions.supplier_available[stream.supplier]
    daily = {"model": flows.landed_mbpd.sum(axis=0), "all_exposed_lost": unexposed}
    shares = {name: np.append(mbpd / network.import_mbpd, np.ones(days)) for name, mbpd in daily.items()}
    return shares | {"nothing_changes": np.ones(days)}


def _month(
    days: Sequence[date],
    onset: date,
    normal_mmt_a_day: float,
    shares: Mapping[str, Floats],
    impact: Impact,
    observed: Observed,
    imports: Mapping[str, float],
) -> Month:
    first, last = days[0], days[-1]
    offsets = [(day - onset).days for day in days]
    tonnes = {
        name: round(normal_mmt_a_day * (first.day - 1 + share[offsets].sum()), 2)
        for name, share in shares.items()
    }
    whole = last.day == calendar.monthrange(last.year, last.month)[1]
    prices = {(day - onset).days: price for day in days if (price := observed.brent_usd_bbl.get(day))}

    def modelled(path: Sequence[float]) -> float:
        return round(fmean(path[min(offset, len(path) - 1)] for offset in prices or offsets), 1)

    return Month(
        month=f"{first:%Y-%m}",
        observed_imports_mmt=imports.get(f"{first:%Y-%m}"),
        imports_mmt=Imports(**tonnes) if whole else None,
        observed_brent_usd_bbl=_mean(list(prices.values())),
        brent_p10_usd_bbl=modelled(impact.brent_fan_usd_bbl.p10),
        brent_p50_usd_bbl=modelled(impact.brent_fan_usd_bbl.p50),
        brent_p90_usd_bbl=modelled(impact.brent_fan_usd_bbl.p90),
    )


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 1) if values else None


def _import_error(months: Sequence[Month]) -> Imports | None:
    pairs = [(each.imports_mmt, each.observed_imports_mmt) for each in months]
    errors = {
        name: _mean(
            [100 * abs(getattr(tonnes, name) / seen - 1) for tonnes, seen in pairs if tonnes and seen]
        )
        for name in Imports.model_fields
    }
    return None if errors["model"] is None else Imports.model_validate(errors)


def _misses(bundle: Bundle, months: Sequence[Month], error: Imports | None) -> Iterator[str]:
    aim, widest = bundle.value("hindcast_import_aim_pct"), bundle.value("hindcast_band_aim_usd_bbl")
    if error and error.model > aim:
        yield f"Monthly imports are out by {error.model}% on average; the aim is {aim:g}%."
    for baseline in ("nothing_changes", "all_exposed_lost"):
        if error and (theirs := getattr(error, baseline)) < error.model:
            name = baseline.replace("_", " ")
            yield f"The baseline '{name}' is nearer on imports: {theirs}% against {error.model}%."
    for month in months:
        seen, low, high = month.observed_brent_usd_bbl, month.brent_p10_usd_bbl, month.brent_p90_usd_bbl
        if seen and not low <= seen <= high:
            yield f"{month.month}: Brent averaged ${seen}, outside the band of ${low} to ${high}."
        if high - low > widest:
            yield f"{month.month}: the Brent band is ${high - low:.1f} wide; the aim is ${widest:g}."


def _caveats(bundle: Bundle, window: Window, scenario: Scenario, normal_known: bool) -> Iterator[str]:
    for kind, subject in (("cut", "A cut in supply"), ("import_share", "A supplier's share")):
        for each in window_inputs(bundle, window, kind):
            given, supplier = cite_param(bundle, each.name), bundle.entities[each.entity_ids[0]].name
            figure = f"{supplier}, {each.value:g} {given.unit} from {each.day}"
            yield f"{subject} is an input, not a finding: {figure}. {given.note} ({given.source})."
    for report in build_network(bundle).unsold_on(scenario.onset):
        given = cite_param(bundle, report.param)
        yield f"The plan may buy {given.value} {given.unit} afloat. {given.note} ({given.source})."
    if any(shock.kind == "close" for shock in scenario.shocks):
        yield "The plan is made at the onset and knows the closure's whole course; real buyers did not."
        yield "Traffic counts miss ships that sail dark, and may have been revised since."
    else:
        yield "No closure in the traffic held up much of this importer's crude."
    if not normal_known:
        yield "Imports before the onset are unknown, so the bundle's normal level stands in."
    if window.days.last.year <= (vintage := bundle.manifest.get("vintage", 0)):
        yield f"The network and parameters are the {vintage} bundle's, which was made with this crisis known."
