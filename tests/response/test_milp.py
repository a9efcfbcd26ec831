from collections import Counter
from itertools import product

import numpy as np
import pytest

from sage_core.impact.parts import Offer, Route
from sage_core.response.procurement import milp
from sage_core.response.procurement.lanes import Lane, Limit, Market, Source, Vessel
from sage_core.response.procurement.schedule import schedule

DAYS = 30
EDGES = [10, 20, 30]
SIZES = (2.0, 1.0)


def small_market(seed):
    """Two offers, one of them also short of pipeline, on three lanes to two ports."""
    rng = np.random.default_rng(seed)
    rates = rng.uniform(0.06, 0.16, 3)
    limits = tuple(Limit("availability", "", "", rate * np.arange(1, DAYS + 1)) for rate in rates)
    sources = [
        Source(Offer(0, 0, None, 0, 1), None, 0, uses, np.arange(DAYS), rng.uniform(70, 90), 1.0)
        for uses in ((0,), (1, 2))
    ]
    lanes = []
    for source, port in ((sources[0], 0), (sources[0], 1), (sources[1], int(rng.integers(2)))):
        route = Route(0, port, (), (), int(rng.integers(2, 12)), 0.0)
        vessels = (Vessel("large", SIZES[0], 1.0), Vessel("small", SIZES[1], 2.5))
        excess = (0.0, -0.1, rng.uniform(-1, 1))
        lanes.append(Lane(source, route, np.arange(DAYS - route.days), vessels, 0.0, 0.0, excess))
    need = np.repeat(rng.uniform(0, 0.3, (2, 3)) * [0, 1, 1], 10, axis=1)
    return Market(
        need=need,
        deep_need=np.maximum(need - 0.1, 0),
        berth=np.repeat(rng.uniform(0.1, 0.4, (2, 1)), DAYS, axis=1),
        blend_room=np.full((2, DAYS, 3), 0.07),
        shortage_usd_bbl=130.0,
        deep_shortage_usd_bbl=220.0,
        lanes=tuple(lanes),
        limits=limits,
    )


def cost_of(market, cargoes):
    """The cost of a list of (lane, period, vessel), or infinity if it breaks a rule."""
    loaded, landed, sour = np.zeros((3, DAYS)), np.zeros((2, 2)), np.zeros((2, 2))
    for lane, period, vessel in cargoes:
        loaded[list(lane.source.limits), EDGES[period + 1] - 1 - lane.route.days] += vessel.cargo_mbbl
        landed[lane.route.port, period] += vessel.cargo_mbbl
        sour[lane.route.port, period] += vessel.cargo_mbbl * lane.blend_excess[2]
    overloaded = (loaded.cumsum(axis=1) > [limit.accrued for limit in market.limits]).any()
    if overloaded or (landed > 10 * market.berth[:, :1]).any() or (sour > 0.7).any():
        return np.inf
    cost = sum(
        vessel.cargo_mbbl * (lane.source.crude_usd_bbl + vessel.freight_usd_bbl)
        for lane, _, vessel in cargoes
    )
    for need, price in ((market.need, 130), (market.deep_need, 220 - 130)):
        short = (10 * need[:, EDGES[:2]] - landed).cumsum(axis=1)
        cost += price * short.max(axis=1, initial=0).sum()
    return cost


def cheapest_by_enumeration(market):
    kinds = [
        (lane, period, vessel) for lane, period in product(market.lanes, range(2)) for vessel in lane.vessels
    ]

    def best(chosen, first):
        further = range(first, len(kinds)) if within_supply(chosen) else ()
        return min([cost_of(market, chosen), *(best([*chosen, kinds[each]], each) for each in further)])

    def within_supply(chosen):
        totals = Counter()
        for lane, _, vessel in chosen:
            totals[lane.source.limits[0]] += vessel.cargo_mbbl
        return all(total <= market.limits[limit].accrued[-1] for limit, total in totals.items())

    return best([], 0)


def cargoes_of(purchase):
    return [
        (each.slot.lane, each.slot.period, each.vessel) for each in purchase.orders for _ in range(each.count)
    ]


@pytest.mark.parametrize("seed", range(16))
def test_the_programme_matches_enumeration(seed, monkeypatch):
    market = small_market(seed)
    cheapest = cheapest_by_enumeration(market)
    assert cheapest < cost_of(market, [])

    exact = milp.buy(market, EDGES)
    assert exact.status == "optimal"
    assert exact.cost == pytest.approx(cheapest)
    assert cost_of(market, cargoes_of(exact)) == pytest.approx(cheapest)

    monkeypatch.setattr(milp, "EXACT_VARIABLES", 0)
    shortlisted = milp.buy(market, EDGES)
    assert shortlisted.bound <= cheapest + 1e-6
    assert shortlisted.cost == pytest.approx(cost_of(market, cargoes_of(shortlisted)))


@pytest.mark.parametrize("seed", range(16))
def test_no_cargo_is_dated_before_its_barrels_accrue(seed):
    market = small_market(seed)
    shipments = schedule(market, EDGES, milp.buy(market, EDGES).orders)
    loaded = np.zeros((3, DAYS))
    for each in shipments:
        loaded[list(each.lane.source.limits), each.load_day] += each.vessel.cargo_mbbl
    assert shipments
    assert (loaded.cumsum(axis=1) <= [limit.accrued + 1e-6 for limit in market.limits]).all()
