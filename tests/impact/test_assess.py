"""Whole assessments, on the shipped bundle and on one in the plain format."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from sage_core.bundle.loader import load_bundle
from sage_core.contracts.scenario import Known, Scenario, Shock
from sage_core.impact.assess import assess, impact_assumptions
from sage_core.impact.audit import audit_flows
from sage_core.impact.flows import simulate_flows
from sage_core.impact.network import build_network
from sage_core.impact.tornado import tornado


def closure(days, corridor="hormuz", **more):
    return Scenario(shocks=(Shock(kind="close", entity_id=f"corridor_{corridor}"),), days=days, **more)


def impact_of(bundle, scenario):
    return assess(bundle, build_network(bundle), scenario)


def impact_json(scenario):
    return impact_of(load_bundle(), scenario).model_dump_json()


@pytest.fixture(scope="module")
def plain(data):
    return load_bundle(data / "bundles" / "india-energy-2026.context")


@pytest.mark.parametrize("which", ["bundle", "plain"])
def test_longer_closures_cost_more(request, which):
    bundle = request.getfixturevalue(which)
    impacts = [impact_of(bundle, closure(days)) for days in (30, 60, 90)]
    for figure in ("supply_lost_mbbl", "price_impact_high", "import_bill_usd_bn", "inflation_impact_pct"):
        assert (np.diff([getattr(impact, figure) for impact in impacts]) > 0).all()
    assert impacts[2].gdp_impact_pct < impacts[1].gdp_impact_pct < impacts[0].gdp_impact_pct < 0
    for node in impacts[2].node_impacts:
        assert node.peak_gap_mbpd <= bundle.entities[node.entity_id]["capacity_mbpd"]


def test_an_impacts_figures_agree_with_one_another(bundle):
    timings = {}
    impact = assess(bundle, build_network(bundle), closure(90), timings_ms=timings)
    gaps = [day.gap_mbpd for day in impact.feedstock_gap_timeline]
    assert (sum(gaps), max(gaps)) == pytest.approx((impact.supply_lost_mbbl, impact.gap_mbpd), abs=1e-3)
    assert sum(node.supply_lost_mbbl for node in impact.node_impacts) == pytest.approx(sum(gaps), abs=1e-3)
    by_sector = sum(sector.gdp_impact_pct for sector in impact.sector_impacts)
    assert by_sector == pytest.approx(impact.gdp_from_shortage_pct, abs=1e-4)
    assert (
        impact.price_impact_low
        < impact.peak_brent_usd_bbl - impact.base_brent_usd_bbl
        < impact.price_impact_high
    )
    for fan in (impact.gap_fan_mbpd, impact.brent_fan_usd_bbl, impact.output_fan_pct):
        assert (np.diff([fan.p10, fan.p50, fan.p90], axis=0) >= 0).all()
    assert impact.length_band_days.p10 < impact.length_band_days.p50 == 90 < impact.length_band_days.p90
    assert set(timings) == {"flows", "price", "ario"}


def test_six_days_without_suez_are_nearly_harmless(bundle):
    impact = impact_of(bundle, closure(6, "suez"))
    assert impact.supply_lost_mbbl < 3 * build_network(bundle).import_mbpd
    assert impact.first_run_cut_day is None
    assert -0.01 < impact.gdp_impact_pct < 0


def test_a_cut_by_opec_plus_is_cleared_by_demand_alone(bundle):
    def rise(supplier):
        cut = Shock(kind="cut", entity_id=f"supplier_{supplier}", size=2)
        impact = impact_of(bundle, Scenario(shocks=(cut,), days=120))
        return impact.peak_brent_usd_bbl / impact.base_brent_usd_bbl - 1

    by_hand = (1 - 2 / 106.3) ** (-1 / (0.13 * 0.35) ** 0.5) - 1
    assert rise("saudi_arabia") == pytest.approx(by_hand, rel=0.02)
    assert rise("united_states") < by_hand / 3


def test_a_crisis_under_way_cannot_be_shorter_than_it_has_been(bundle):
    assert impact_of(bundle, closure(60, elapsed_days=55)).length_band_days.p10 >= 55
    fixed = impact_of(bundle, closure(60, length_known=True))
    assert fixed.gap_fan_mbpd.p10 == fixed.gap_fan_mbpd.p90


def test_todays_price_is_not_shocked_a_second_time(bundle):
    def impact(**prices):
        return impact_of(bundle, closure(60, elapsed_days=30, known=Known(**prices)))

    assert impact(brent_usd_bbl=110, brent_before_onset_usd_bbl=70) == impact(brent_before_onset_usd_bbl=70)
    assert impact(brent_usd_bbl=110).feedstock_gap_timeline[30].brent_usd_bbl == pytest.approx(110)


def test_no_sector_loses_a_larger_share_than_fuel_does(plain):
    impact = impact_of(plain, closure(365))
    fuel_pct = 100 * max(day.home_supply_lost_mbpd for day in impact.feedstock_gap_timeline) / 5.25
    assert max(sector.peak_output_loss_pct for sector in impact.sector_impacts) == pytest.approx(
        fuel_pct, 1e-4
    )


def test_the_tornado_brackets_the_stated_case(bundle):
    stated = impact_of(bundle, closure(90)).gdp_impact_pct
    bars = tornado(bundle, build_network(bundle), closure(90))
    swings = [abs(bar.gdp_impact_pct[1] - bar.gdp_impact_pct[0]) for bar in bars]
    assert swings == sorted(swings, reverse=True)
    assert bars[0].name == "Length of the disruption"
    assert all(min(bar.gdp_impact_pct) <= stated <= max(bar.gdp_impact_pct) for bar in bars)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_forks_and_a_fresh_process_give_the_same_bits():
    scenario = closure(60)
    expected = impact_json(scenario)
    with ThreadPoolExecutor(3) as threads:
        assert set(threads.map(impact_json, [scenario] * 3)) == {expected}
    script = (
        "import sys; from sage_core.bundle.loader import load_bundle\n"
        "from sage_core.impact.assess import Scenario, assess\n"
        "from sage_core.impact.network import build_network\n"
        "bundle, scenario = load_bundle(), Scenario.model_validate_json(sys.argv[1])\n"
        "print(assess(bundle, build_network(bundle), scenario).model_dump_json())"
    )
    one_thread = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "7"}
    command = [sys.executable, "-c", script, scenario.model_dump_json()]
    assert subprocess.check_output(command, env=one_thread, text=True).strip() == expected
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as forked:
        assert forked.submit(impact_json, scenario).result(60) == expected


def test_a_plain_bundle_is_reconciled_and_says_what_was_assumed(plain):
    network = build_network(plain)
    assert network.import_mbpd == pytest.approx(5.25 * 0.886)
    assert sum(stream.volume_mbpd for stream in network.streams) == pytest.approx(network.import_mbpd)
    assert all(check.passed for check in audit_flows(simulate_flows(network, closure(90))))
    assumed = {each.name: each for each in impact_assumptions(plain, network, closure(90))}
    assert {"routes", "unlisted_refineries_mbpd", "supplier_volume_scale"} <= set(assumed)
    assert assumed["route_from_port_yanbu"].value == "Bab-el-Mandeb"
    assert all(each.source for each in assumed.values())


def test_a_plain_bundle_needs_only_suppliers_corridors_and_refineries(plain):
    kept = {"Supplier", "Corridor", "Refinery"}
    bare = replace(
        plain,
        digest="bare",
        entities={key: node for key, node in plain.entities.items() if node.type in kept},
        relations=tuple(plain.edges("EXPORTS_VIA")),
        tables={},
    )
    network = build_network(bare)
    assert impact_of(bare, closure(60)).supply_lost_mbbl == pytest.approx(60 * network.corridor_mbpd[0])
    assert all(check.passed for check in audit_flows(simulate_flows(network, closure(60))))
    assert {"ports", "input_output_table"} <= {a.name for a in impact_assumptions(bare, network, closure(60))}
