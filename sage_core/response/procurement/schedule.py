"""From so many cargoes a period to a day for each cargo."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sage_core.response.procurement.lanes import TOLERANCE_MBBL, Market, Shipment
from sage_core.response.procurement.milp import Order


def schedule(market: Market, edges: Sequence[int], orders: Sequence[Order]) -> list[Shipment]:
    """Load each cargo to arrive as its port needs it, or as soon after as its barrels have accrued."""
    # With every cargo at its deadline the programme's limits hold; each then moves only into slack.
    slack = [limit.accrued.copy() for limit in market.limits]
    for order in orders:
        for limit in order.slot.lane.source.limits:
            slack[limit][order.slot.deadline :] -= order.count * order.vessel.cargo_mbbl
    shipments = []
    for wanted_day, order in _wanted_arrivals(market, edges, orders):
        slot, volume = order.slot, order.vessel.cargo_mbbl
        earliest = wanted_day - slot.lane.route.days
        for limit in slot.lane.source.limits:
            tight = np.flatnonzero(slack[limit][: slot.deadline] < volume - TOLERANCE_MBBL)
            earliest = max(earliest, int(tight[-1]) + 1 if len(tight) else 0)
        day = int(slot.load_days[np.searchsorted(slot.load_days, min(earliest, slot.deadline))])
        for limit in slot.lane.source.limits:
            slack[limit][day : slot.deadline] -= volume
        shipments.append(Shipment(slot.lane, order.vessel, day))
    return _without_latecomers(market, shipments)


def _wanted_arrivals(
    market: Market, edges: Sequence[int], orders: Sequence[Order]
) -> list[tuple[int, Order]]:
    """A day for each cargo, soonest first: a port's cargoes are spread over its need in the period."""
    landing: dict[tuple[int, int], list[Order]] = defaultdict(list)
    for order in sorted(orders, key=lambda order: order.slot.lane.route.days):
        landing[order.slot.lane.route.port, order.slot.period].append(order)
    wanted: list[tuple[int, Order]] = []
    for (port, period), group in landing.items():
        turns = [((number + 0.5) / order.count, order) for order in group for number in range(order.count)]
        cargoes = [order for _, order in sorted(turns, key=lambda turn: turn[0])]
        volumes = np.array([order.vessel.cargo_mbbl for order in cargoes])
        need = market.need[port, edges[period] : edges[period + 1]].cumsum()
        days = np.searchsorted(need, (volumes.cumsum() - volumes) / volumes.sum() * need[-1])
        wanted += zip((edges[period] + days).tolist(), cargoes, strict=True)
    return sorted(wanted, key=lambda turn: turn[0])


def _without_latecomers(market: Market, shipments: list[Shipment]) -> list[Shipment]:
    """Drop a port's last cargoes where, counted by the day, too little need is left to pay for them."""
    kept = []
    for port in range(len(market.need)):
        need_left = market.need[port, ::-1].cumsum()[::-1]
        stock, day = 0.0, 0
        landed = [each for each in shipments if each.lane.route.port == port]
        for each in sorted(landed, key=lambda each: each.arrival_day):
            stock = max(stock - (need_left[day] - need_left[each.arrival_day]), 0.0)
            day = each.arrival_day
            used = min(need_left[day] - stock, each.vessel.cargo_mbbl)
            bill = each.vessel.cargo_mbbl * each.lane.landed_usd_bbl(each.vessel)
            if used * market.deep_shortage_usd_bbl >= bill:
                kept.append(each)
                stock += each.vessel.cargo_mbbl
    return kept
