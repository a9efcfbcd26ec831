"""Barrels on a network small enough to work out on paper: one port landing 2 mb/d."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from sage_core.contracts.errors import BadInput
from sage_core.contracts.scenario import Known, Scenario, Shock
from sage_core.impact.audit import audit_flows
from sage_core.impact.conditions import barred_suppliers, daily_conditions
from sage_core.impact.flows import simulate_flows
from sage_core.impact.network import build_network
from sage_core.impact.price import tightness, world_loss_mbpd
from sage_core.impact.relief import Delivery, Draw, Relief
from tests.networks import edge, make_bundle, node, row

# A ship makes 240 miles a day, and half of the 20 mbbl in the tanks can be used.
PARAMS = {"tanker_speed_knots": 10, "port_handling_days": 0, "tank_minimum_share": 0.5}
STRAIT = 0


def route(terminal, days, **passed):
    marks = tuple(240 * day for day in passed.values())
    return row(terminal_id=terminal, port_id="port", via=tuple(passed), via_nm=marks, distance_nm=240 * days)


def small_bundle(name="small", params=PARAMS):
    refinery = {"capacity_mbpd": 2, "utilization_pct": 1, "inventory_days": 10, "product_export_mbpd": 0.3}
    pipe = {"spare_mbpd": 2, "ramp_days": 4, "importer_share": 0.2, "added_days": 1}
    nodes = [
        node("Corridor", "strait", throughput_mbpd=10, captive_share=1, detour_days=0),
        node("Corridor", "canal", throughput_mbpd=4, captive_share=0, detour_days=10),
        node("Supplier", "inside", daily_export_mbpd=5, spare_mbpd=3),
        node("Supplier", "far", daily_export_mbpd=4),
        *(node("Terminal", terminal) for terminal in ("gulf", "outlet", "north")),
        node("CrudeGrade", "grade", api_gravity=30, sulfur_pct=1),
        node("Port", "port", capacity_mbpd=3),
        node("Refinery", "refinery", **refinery),
        node("SPRCavern", "cavern", capacity_mmt=1, current_fill_mmt=1, max_draw_mbpd=0.5),
    ]
    edges = [
        edge("LOADS_AT", "inside", "gulf", grade_id="grade", volume_mbpd=1),
        edge("LOADS_AT", "far", "north", grade_id="grade", volume_mbpd=1),
        edge("BYPASS_ROUTE", "inside", "outlet", from_terminal_id="gulf", **pipe),
        edge("SUPPLIES", "port", "refinery", throughput_share_pct=1),
        edge("SANCTIONED_BY", "far", "treasury", valid_from=date(2020, 1, 5), valid_to=date(2020, 1, 25)),
    ]
    routes = [
        route("gulf", 5, strait=2),
        route("outlet", 6, canal=1),
        route("outlet", 30),
        route("north", 20, canal=12),
        route("north", 30),
    ]
    dates = {"valid_from": date(2020, 1, 10), "valid_to": date(2020, 1, 19)}
    licences = [row(supplier_id="far", authority_id="treasury", **dates)]
    return make_bundle(name, nodes, edges, params, routes=routes, licences=licences)


@pytest.fixture(scope="module")
def network():
    return build_network(small_bundle())


def scenario(days, *shocks, **more):
    listed = tuple(Shock(kind=kind, entity_id=entity, size=size) for kind, entity, size in shocks)
    return Scenario(shocks=listed, days=days, **more)


STRAIT_SHUT = scenario(40, ("close", "strait", 1))


def test_ships_past_the_strait_arrive_and_the_bypass_ramps_up_to_the_importers_share(network):
    flows = simulate_flows(network, STRAIT_SHUT)
    assert flows.national_gap_mbpd[:12] == pytest.approx([0, 0, 0, 1, 1, 1, 1, 0.9, 0.8, 0.7, 0.6, 0.6])
    assert flows.passing_mbpd[STRAIT, :40] == pytest.approx(0)
    assert flows.pipeline_room_mbpd[0, 10] == pytest.approx(0)
    # The two days' loadings caught inside sail on the day it reopens.
    assert flows.passing_mbpd[STRAIT, 40] == pytest.approx(3)


def test_tanks_go_first_then_exports_then_home_supply(network):
    flows = simulate_flows(network, STRAIT_SHUT)
    assert flows.stock_mbbl.min() == pytest.approx(10)
    assert np.flatnonzero(flows.run_cut_mbpd[0])[0] == 16
    assert (flows.export_loss_mbpd[20], flows.home_loss_mbpd[20]) == pytest.approx((0.3, 0.3))


def test_ships_that_sail_round_arrive_late_and_refill_the_tanks(network):
    flows = simulate_flows(network, scenario(40, ("close", "canal", 1)))
    assert np.flatnonzero(flows.national_gap_mbpd).tolist() == list(range(8, 18))
    assert flows.gap_mbpd.sum() == pytest.approx(10)
    assert flows.shut_in_mbpd.sum() == pytest.approx(0)
    assert flows.stock_mbbl[0, -1] == pytest.approx(20)


def test_a_bypass_whose_own_corridor_is_shut_goes_the_long_way(network):
    flows = simulate_flows(network, scenario(60, ("close", "strait", 1), ("close", "canal", 1)))
    assert flows.national_gap_mbpd[[25, 40]] == pytest.approx([1, 0.6])


def test_a_cut_is_shared_among_buyers_and_a_sanction_stops_loadings(network):
    cut = simulate_flows(network, scenario(10, ("cut", "far", 1)))
    assert cut.national_gap_mbpd[19:31] == pytest.approx([0, *[0.25] * 10, 0])
    sanction = simulate_flows(network, scenario(10, ("sanction", "far", 1)))
    assert sanction.gap_mbpd.sum() == pytest.approx(10)
    assert tightness(cut).max() > 0 == tightness(sanction).max()


def test_an_outage_bites_only_beyond_the_ports_slack(network):
    assert simulate_flows(network, scenario(5, ("outage", "port", 0.3))).gap_mbpd.sum() == 0
    assert simulate_flows(network, scenario(5, ("outage", "port", 0.5))).gap_mbpd.sum() == pytest.approx(2.5)


def test_relief_covers_the_days_after_it_and_never_those_before(network):
    relief = Relief((Delivery(0, 20, 1.5),), (Draw(0, 3, 0.5),))
    gap = simulate_flows(network, STRAIT_SHUT, relief).national_gap_mbpd
    assert gap[[3, 19, 20, 21, 22, 23]] == pytest.approx([0.5, 0.6, 0, 0, 0.3, 0.6])


def test_a_cargo_planned_for_the_reopening_is_lost_if_the_closure_lasts(network):
    relief = Relief((Delivery(0, 44, 1.0, passages=((STRAIT, 41),)),))
    assert simulate_flows(network, STRAIT_SHUT, relief).relief == relief
    assert simulate_flows(network, STRAIT_SHUT, relief, length=60).relief.deliveries == ()


def test_the_world_loses_captive_flow_less_the_bypass_and_counts_no_barrel_twice(network):
    def lost(*shocks):
        return world_loss_mbpd(network, daily_conditions(network, scenario(40, *shocks)))

    assert lost(("close", "strait", 1))[20] == pytest.approx(8)
    assert lost(("close", "strait", 1), ("cut", "inside", 3))[20] == pytest.approx(8)
    assert lost(("close", "canal", 1))[[9, 10]] == pytest.approx([4, 0])


def test_idle_capacity_behind_a_shut_strait_is_trapped(network):
    idle, other = network.suppliers
    without = replace(network, suppliers=(replace(idle, spare_mbpd=0), other))

    def relief_from_spare(shocks):
        return (tightness(simulate_flows(without, shocks)) - tightness(simulate_flows(network, shocks))).max()

    assert relief_from_spare(STRAIT_SHUT) == 0
    assert relief_from_spare(scenario(40, ("cut", "far", 2))) > 0


def test_profiles_and_observed_days(network):
    def closed(shocks):
        return 1 - daily_conditions(network, shocks).corridor_open[STRAIT]

    assert closed(scenario(4, ("close", "strait", 1), profile="resolving"))[:5] == pytest.approx(
        [1, 0.75, 0.5, 0.25, 0]
    )
    rising = closed(scenario(40, ("close", "strait", 1), profile="escalating"))
    assert rising[0] < rising[10] < rising[39] == 1
    seen = Shock(kind="close", entity_id="strait", size=0.5, observed=(0.1, 0.9))
    assert closed(Scenario(shocks=(seen,), days=3))[:4] == pytest.approx([0.1, 0.9, 0.5, 0])
    assert closed(scenario(3, ("close", "strait", 1), elapsed_days=9)).sum() == 9


@pytest.mark.parametrize(
    ("elapsed", "barred_days"),
    [
        (2, []),  # not yet announced
        (6, list(range(4, 40))),  # neither the licence nor the end is known
        (12, [*range(4, 9), *range(19, 40)]),
        (30, [*range(4, 9), *range(19, 25)]),
    ],
)
def test_sanctions_and_licences_are_those_known_on_the_day(network, elapsed, barred_days):
    dated = scenario(
        40, onset=date(2020, 1, 1), elapsed_days=elapsed, known=Known(barred_suppliers=("inside",))
    )
    barred = barred_suppliers(network, dated, daily_conditions(network, dated))
    assert barred[0].all()
    assert np.flatnonzero(barred[1, :40]).tolist() == barred_days


@pytest.mark.parametrize(
    ("shocks", "cause"),
    [
        ([("close", "nowhere", 1)], "needs a corridor"),
        ([("close", "port", 1)], "needs a corridor"),
        ([("close", "strait", 1.5)], "between 0 and 1"),
        ([("cut", "far", 9)], "exports 4"),
        ([("close", "strait", 1), ("close", "strait", 0.5)], "twice"),
    ],
)
def test_impossible_shocks_are_refused(network, shocks, cause):
    with pytest.raises(BadInput, match=cause):
        simulate_flows(network, scenario(10, *shocks))


def test_a_parameter_outside_its_equations_range_is_refused():
    with pytest.raises(BadInput, match=r"ario_psi must be .* not 0"):
        build_network(small_bundle("no-psi", {"ario_psi": 0}))


@pytest.mark.parametrize(
    "books",
    ["loaded_mbpd", "at_sea_mbbl", "reached_mbpd", "landed_mbpd", "arrivals_mbpd", "stock_mbbl", "gap_mbpd"],
)
@pytest.mark.parametrize("error", [0.01, np.nan])
def test_the_audit_finds_a_barrel_from_nowhere(network, books, error):
    flows = simulate_flows(network, STRAIT_SHUT)
    getattr(flows, books)[0, 12] += error
    balance = audit_flows(flows)[0]
    assert not balance.passed
    assert 12 in [breach.day for breach in balance.offending]


def test_the_audit_finds_a_cargo_through_a_shut_strait_and_an_overdrawn_cavern(network):
    relief = Relief((Delivery(0, 10, 2.0, passages=((STRAIT, 7),)),), (Draw(0, 5, 0.8),))
    balance, corridors, limits = audit_flows(simulate_flows(network, STRAIT_SHUT, relief))
    assert balance.passed
    assert [(breach.entity_id, breach.day) for breach in corridors.offending] == [("strait", 7)]
    assert (corridors.worst_residual, limits.worst_residual) == pytest.approx((2.0, 0.3))
