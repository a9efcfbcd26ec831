"""A good first plan in whole cargoes, for the branch and bound to start from.

It adds the most profitable cargo until none pays, then keeps taking a few related cargoes out and
refilling, and holds on to each change that is no worse. Its random numbers are the same every time.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sage_core.contracts.kernel import kernel
from sage_core.impact.parts import Floats, Ints
from sage_core.response.procurement.lanes import Column, Market

ROUNDS = 1500
REMOVED_A_ROUND = 5
# How far a round may misjudge a cargo's profit, so that rounds try different refills.
NOISE_SHARE = 0.3
EPSILON = 1e-9


class _Choices(NamedTuple):
    """By column, but for the last five."""

    port: Ints
    period: Ints
    size: Ints  # a position in `sizes`
    deadline: Ints
    limits: Ints  # a source's first and last, which may be the same
    bill: Floats
    uses: Floats  # of the berth and of each blend limit
    sizes: Floats
    need: Floats  # port by period
    deep_need: Floats
    shortage_usd_bbl: float
    deep_shortage_usd_bbl: float


class _State(NamedTuple):
    counts: Ints
    landed: Floats  # port by period
    room: Floats  # port by period, for each of `uses`
    slack: Floats  # limit by day
    free: Floats  # the least slack from each day on
    gain: Floats  # port by period by size: the shortage cost that one more cargo would save


def first_plan(market: Market, edges: Sequence[int], columns: Sequence[Column]) -> list[int]:
    """How many cargoes of each column to buy."""
    if not columns:
        return []

    def by_period(daily: Floats) -> Floats:
        return np.add.reduceat(daily[:, : edges[-1]], edges[:-1], axis=1)

    volumes = np.array([vessel.cargo_mbbl for _, vessel in columns])
    sizes, size = np.unique(volumes, return_inverse=True)
    slots = [slot for slot, _ in columns]
    choices = _Choices(
        port=np.array([slot.lane.route.port for slot in slots]),
        period=np.array([slot.period for slot in slots]),
        size=size,
        deadline=np.array([slot.deadline for slot in slots]),
        limits=np.array([(slot.lane.source.limits[0], slot.lane.source.limits[-1]) for slot in slots]),
        bill=volumes * [slot.lane.landed_usd_bbl(vessel) for slot, vessel in columns],
        uses=volumes[:, None] * [(1.0, *slot.lane.blend_excess) for slot in slots],
        sizes=sizes,
        need=by_period(market.need),
        deep_need=by_period(market.deep_need),
        shortage_usd_bbl=market.shortage_usd_bbl,
        deep_shortage_usd_bbl=market.deep_shortage_usd_bbl,
    )
    accrued = np.array([limit.accrued for limit in market.limits])
    state = _State(
        counts=np.zeros(len(columns), np.int64),
        landed=np.zeros_like(choices.need),
        room=by_period(np.dstack([market.berth, market.blend_room])),
        slack=accrued,
        free=accrued.copy(),
        gain=np.zeros((*choices.need.shape, len(sizes))),
    )
    _search(choices, state, np.random.default_rng(0).random(len(columns) + ROUNDS))
    return list(state.counts.tolist())


@kernel
def _search(choices: _Choices, state: _State, random: Floats) -> None:
    counts, columns = state.counts, len(state.counts)
    for port in range(len(choices.need)):
        _price_port(choices, state, port)
    _fill(choices, state, np.zeros(columns))
    for turn in range(ROUNDS):
        held, before, noise = np.flatnonzero(counts), counts.copy(), random[turn : turn + columns]
        if len(held) == 0:
            return
        pivot = held[int(random[turn] * len(held))]
        same_source = choices.limits[held, 0] == choices.limits[pivot, 0]
        related = held[same_source | (choices.port[held] == choices.port[pivot])]
        profit = 0.0
        for column in related[np.argsort(noise[related])[:REMOVED_A_ROUND]]:
            profit += _change(choices, state, column, -1)
        profit += _fill(choices, state, noise)
        # A cargo that was taken out may have been what kept a blend within its limit.
        if profit < -EPSILON or state.room.min() < -EPSILON:
            for column in np.flatnonzero(counts - before):
                _change(choices, state, int(column), before[column] - counts[column])


@kernel
def _fill(choices: _Choices, state: _State, noise: Floats) -> float:
    port, period, size, deadline, limits, bill, uses, sizes = choices[:8]
    room, free, gain = state.room, state.free, state.gain
    profit = 0.0
    candidates, count = np.arange(len(port)), len(port)
    while True:
        best, best_score, kept = -1, 0.0, 0
        for column in candidates[:count]:
            volume, day = sizes[size[column]], deadline[column]
            if min(free[limits[column, 0], day], free[limits[column, 1], day]) < volume - EPSILON:
                continue
            margin = gain[port[column], period[column], size[column]] - bill[column]
            if margin <= EPSILON:
                continue
            # Supply and need only shrink as cargoes are added, so the others never come back.
            candidates[kept] = column
            kept += 1
            score = margin / volume * (1 - NOISE_SHARE * noise[column])
            if score > best_score:
                fits = True
                for use in range(uses.shape[1]):
                    fits &= uses[column, use] <= max(room[port[column], period[column], use], 0.0)
                if fits:
                    best, best_score = column, score
        if best < 0:
            return profit
        count = kept
        profit += _change(choices, state, best, 1)


@kernel
def _change(choices: _Choices, state: _State, column: int, cargoes: int) -> float:
    """Buy more cargoes of a column, or fewer, and return what that saves."""
    port, period = choices.port[column], choices.period[column]
    volume = cargoes * choices.sizes[choices.size[column]]
    saved = -_saved(choices, port, state.landed[port], 0, 0.0)
    state.counts[column] += cargoes
    state.landed[port, period] += volume
    for use in range(choices.uses.shape[1]):
        state.room[port, period, use] -= cargoes * choices.uses[column, use]
    first, last = choices.limits[column]
    for limit in (first, last if last != first else -1):
        if limit >= 0:
            slack, free, least = state.slack[limit], state.free[limit], np.inf
            for day in range(len(slack) - 1, -1, -1):
                slack[day] -= volume if day >= choices.deadline[column] else 0.0
                free[day] = least = min(least, slack[day])
    return float(saved + _price_port(choices, state, port) - cargoes * choices.bill[column])


@kernel
def _price_port(choices: _Choices, state: _State, port: int) -> float:
    landed = state.landed[port]
    saved = _saved(choices, port, landed, 0, 0.0)
    for period in range(len(landed)):
        for size, volume in enumerate(choices.sizes):
            state.gain[port, period, size] = _saved(choices, port, landed, period, volume) - saved
    return saved


@kernel
def _saved(choices: _Choices, port: int, landed: Floats, extra_period: int, extra: float) -> float:
    """The shortage cost that a port's cargoes save. They meet need as it comes, deep need first."""
    stock = deep_stock = met = deep_met = 0.0
    for period in range(len(landed)):
        arriving = landed[period] + (extra if period == extra_period else 0.0)
        used = min(stock + arriving, choices.need[port, period])
        deep_used = min(deep_stock + arriving, choices.deep_need[port, period])
        stock, deep_stock = stock + arriving - used, deep_stock + arriving - deep_used
        met, deep_met = met + used, deep_met + deep_used
    return met * choices.shortage_usd_bbl + deep_met * (
        choices.deep_shortage_usd_bbl - choices.shortage_usd_bbl
    )
