"""The cost of a scenario: barrels, then price, then the economy."""

from typing import Any

import numpy as np

from sage_core.bundle.model import Bundle
from sage_core.contracts.cores import on_all_cores
from sage_core.contracts.impact import Assumption, GapDay, Impact, NodeImpact, SectorImpact
from sage_core.contracts.scenario import Scenario
from sage_core.impact.assumptions import PARAM_RANGES, cite_param
from sage_core.impact.economy import Economy, read_economy
from sage_core.impact.flows import Flows, simulate_flows
from sage_core.impact.montecarlo import PATHS, band, fan, length_at, path_groups
from sage_core.impact.network import Network
from sage_core.impact.outcome import (
    CENTRAL,
    Outcome,
    Timings,
    carry_through,
    inventory_days,
    of_a_year,
    timed,
)
from sage_core.impact.parts import Floats
from sage_core.impact.price import base_brent
from sage_core.impact.relief import Relief


def assess(
    bundle: Bundle,
    network: Network,
    scenario: Scenario,
    relief: Relief | None = None,
    *,
    timings_ms: Timings | None = None,
) -> Impact:
    """Adds the time it takes to the `flows`, `price` and `ario` entries of `timings_ms`."""
    timings = {} if timings_ms is None else timings_ms
    with timed(timings, "flows"):
        flows = simulate_flows(network, scenario, relief)
        unrelieved = simulate_flows(network, scenario) if relief else flows
        groups = path_groups(network, scenario)
        lengths = list(dict(groups))
        runs = on_all_cores(lambda length: simulate_flows(network, scenario, relief, length=length), lengths)
        by_length = dict(zip(lengths, runs, strict=True))
    with timed(timings, "price"):
        base = base_brent(unrelieved, scenario)
    with timed(timings, "ario"):
        economy = read_economy(bundle)
        sectors = _sector_impacts(economy, flows)
        stated = carry_through(flows, economy, base, CENTRAL)
        futures = on_all_cores(lambda each: carry_through(by_length[each[0]], economy, base, each[1]), groups)
    with timed(timings, "price"):
        # Fans run until the P90 length has played out.
        days = flows.conditions.horizon + length_at(network, scenario, 0.9) - scenario.length_days
        return Impact(
            **_barrels(stated, base),
            **_money(stated, base),
            **_spread(futures, base, days),
            sector_impacts=sectors,
        )


def impact_assumptions(bundle: Bundle, network: Network, scenario: Scenario) -> tuple[Assumption, ...]:
    """Every constant behind an impact, and all that stands in for what the bundle lacks."""
    names = [name for name in PARAM_RANGES if name != "escalation_days" or scenario.profile == "escalating"]
    if unsold := network.unsold_on(scenario.day):
        names += ["afloat_fresh_days", *(each.param for each in unsold)]
    return (
        _brent_assumption(bundle, network, scenario),
        *(cite_param(bundle, name) for name in names),
        *network.assumed,
        *read_economy(bundle).assumed,
    )


def _brent_assumption(bundle: Bundle, network: Network, scenario: Scenario) -> Assumption:
    known = scenario.known
    if known.brent_before_onset_usd_bbl is None and known.brent_usd_bbl is None:
        default = cite_param(bundle, "baseline_brent_usd_per_bbl")
        return default.model_copy(update={"note": f"A default, as no price was known. {default.note}"})
    inferred = known.brent_before_onset_usd_bbl is None and scenario.elapsed_days > 0
    return Assumption(
        name="base_brent_usd_bbl",
        value=round(base_brent(simulate_flows(network, scenario), scenario), 2),
        unit="USD a barrel",
        tier="derived" if inferred else "real",
        source="Brent as known on the brief's day",
        note="The day's price less the modelled rise so far." if inferred else "The price before the onset.",
    )


def _rounded(value: Floats | float) -> float:
    """To the barrel. Adding zero turns -0.0 into 0.0."""
    return round(float(np.sum(value)), 6) + 0.0


def _first_day(series: Floats) -> int | None:
    return int(np.argmax(series > 0)) if series.any() else None


def _barrels(stated: Outcome, base: float) -> dict[str, Any]:
    flows = stated.flows
    gap, run_cut = flows.national_gap_mbpd, flows.run_cut_mbpd.sum(axis=0)
    daily = {
        "gap_mbpd": gap,
        "arrivals_mbpd": flows.arrivals_mbpd.sum(axis=0),
        "run_cut_mbpd": run_cut,
        "home_supply_lost_mbpd": flows.home_loss_mbpd,
        "stock_mbbl": flows.stock_mbbl.sum(axis=0),
        "brent_usd_bbl": base + stated.rise_usd_bbl[:, 0],
    }
    table = np.column_stack(list(daily.values())).round(6) + 0.0
    return {
        "supply_lost_mbbl": _rounded(gap),
        "gap_mbpd": _rounded(gap.max()),
        "gap_duration_days": int(np.count_nonzero(gap.round(6))),
        "first_gap_day": _first_day(gap),
        "first_run_cut_day": _first_day(run_cut),
        "feedstock_gap_timeline": [
            GapDay(day=day, **dict(zip(daily, row, strict=True))) for day, row in enumerate(table.tolist())
        ],
        "export_loss_mbbl": _rounded(flows.export_loss_mbpd),
        "home_supply_loss_mbbl": _rounded(flows.home_loss_mbpd),
        "node_impacts": _node_impacts(flows),
    }


def _node_impacts(flows: Flows) -> list[NodeImpact]:
    impacts = [
        NodeImpact(
            entity_id=refinery.id,
            name=refinery.name,
            peak_gap_mbpd=_rounded(gap.max()),
            supply_lost_mbbl=_rounded(gap),
            run_cut_mbbl=_rounded(run_cut),
            first_run_cut_day=_first_day(run_cut),
        )
        for refinery, gap, run_cut in zip(
            flows.network.refineries, flows.gap_mbpd, flows.run_cut_mbpd, strict=True
        )
        if refinery.in_bundle
    ]
    return sorted(impacts, key=lambda impact: (-impact.supply_lost_mbbl, impact.entity_id))


def _sector_impacts(economy: Economy, flows: Flows) -> tuple[SectorImpact, ...]:
    lost_pct = 100 * economy.output_lost(flows, inventory_days(flows, CENTRAL))[:, :, 0].astype(np.float64)
    costs = -of_a_year(lost_pct) * economy.value_added
    impacts = [
        SectorImpact(sector=sector, peak_output_loss_pct=round(peak, 4), gdp_impact_pct=_rounded(cost))
        for sector, peak, cost in zip(economy.sectors, lost_pct.max(axis=0).tolist(), costs, strict=True)
    ]
    return tuple(sorted(impacts, key=lambda impact: (impact.gdp_impact_pct, impact.sector)))


def _money(stated: Outcome, base: float) -> dict[str, Any]:
    return {
        "base_brent_usd_bbl": _rounded(base),
        "peak_brent_usd_bbl": _rounded(base + stated.peak_rise_usd_bbl),
        "import_bill_usd_bn": _rounded(stated.import_bill_usd_bn),
        "gdp_impact_pct": _rounded(stated.gdp_pct),
        "gdp_from_price_pct": _rounded(of_a_year(stated.price_drag_pct)),
        "gdp_from_shortage_pct": _rounded(of_a_year(stated.shortage_pct)),
        "inflation_impact_pct": _rounded(stated.inflation_pct),
    }


def _spread(futures: list[Outcome], base: float, days: int) -> dict[str, Any]:
    peaks = [future.peak_rise_usd_bbl for future in futures]
    rise = band(peaks)
    return {
        "paths": PATHS,
        "price_impact_low": rise.p10,
        "price_impact_high": rise.p90,
        "length_band_days": band([float(future.flows.conditions.length) for future in futures]),
        "supply_lost_band_mbbl": band([future.supply_lost_mbbl for future in futures]),
        "peak_brent_band_usd_bbl": band(peaks, base),
        "import_bill_band_usd_bn": band([future.import_bill_usd_bn for future in futures]),
        "gdp_impact_band_pct": band([future.gdp_pct for future in futures]),
        "gap_fan_mbpd": fan([future.flows.national_gap_mbpd[:, None] for future in futures], days),
        "brent_fan_usd_bbl": fan([future.rise_usd_bbl for future in futures], days, base),
        "output_fan_pct": fan([future.output_change_pct for future in futures], days, 100.0),
    }
