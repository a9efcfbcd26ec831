"""How many whole cargoes each lane brings in each period: a mixed-integer programme on OR-Tools.

The relaxation over every lane gives a bound and a shortlist, a local search gives a first plan on that
shortlist, and SCIP starts from it. Work is limited by counting nodes, never by the clock, so the
answer is repeatable.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from ortools.linear_solver import pywraplp

from sage_core.contracts.errors import SageError
from sage_core.response.procurement.lanes import BLEND_LIMITS, TOLERANCE_MBBL, Column, Market, Slot, Vessel
from sage_core.response.procurement.rounding import first_plan

# A problem with this few integer variables is solved whole, to proven optimality.
EXACT_VARIABLES = 30
EXACT_NODES = 20_000
PROMISING_FOR_EACH_USED = 5
SHORTLIST_SETTINGS = """
limits/totalnodes = 1
presolving/maxrounds = 0
presolving/maxrestarts = 0
separating/maxroundsroot = 0
conflict/enable = FALSE
branching/mostinf/priority = 1000000
heuristics/rens/freq = -1
heuristics/alns/freq = -1
"""

RowKey = tuple[str, int]  # ("limit", index into Market.limits), or ("berth" or a blend limit, port)


@dataclass(frozen=True)
class Order:
    slot: Slot
    vessel: Vessel
    count: int


@dataclass(frozen=True)
class Purchase:
    orders: list[Order]
    status: Literal["optimal", "feasible"]
    cost: float  # USD million, for cargoes and for going without
    bound: float  # no plan costs less
    shadow_prices: dict[RowKey, float]  # of the limits that bind in the relaxation


def slots_of(market: Market, edges: Sequence[int]) -> list[Slot]:
    slots = []
    for lane in market.lanes:
        cuts = np.searchsorted(lane.load_days + lane.route.days, edges).tolist()
        for period, (first, stop) in enumerate(pairwise(cuts)):
            if stop == first:
                continue
            deadline = int(lane.load_days[stop - 1])
            available = min(market.limits[limit].accrued.item(deadline) for limit in lane.source.limits)
            if vessels := tuple(
                each for each in lane.vessels if each.cargo_mbbl <= available + TOLERANCE_MBBL
            ):
                slots.append(Slot(lane, period, lane.load_days[first:stop], deadline, available, vessels))
    return slots


def buy(market: Market, edges: Sequence[int]) -> Purchase:
    """The cheapest cargoes, where period k is the arrival days from edges[k] up to edges[k + 1]."""
    slots = slots_of(market, edges)
    relaxed = _Model(market, edges, [(slot, slot.vessels[0]) for slot in slots], whole=False)
    relaxed.solve()
    columns = [(slot, vessel) for slot in relaxed.promising_slots() for vessel in slot.vessels]
    start = first_plan(market, edges, columns)
    exact = sum(len(slot.vessels) for slot in slots) <= EXACT_VARIABLES
    if not exact:
        used = {id(slot) for (slot, _), count in zip(columns, start, strict=True) if count}
        kept = [position for position, (slot, _) in enumerate(columns) if id(slot) in used]
        columns, start = [columns[each] for each in kept], [start[each] for each in kept]
    model = _Model(market, edges, columns, whole=True)
    model.solver.SetHint(model.cargoes, start)
    proven = model.solve(f"limits/totalnodes = {EXACT_NODES}" if exact else SHORTLIST_SETTINGS)
    bound = model.cost if exact and proven else min(relaxed.cost, model.cost)
    return Purchase(
        orders=[Order(slot, vessel, round(count)) for slot, vessel, count in model.counts() if count > 0.5],
        status="optimal" if model.cost - bound <= TOLERANCE_MBBL else "feasible",
        cost=model.cost,
        bound=bound,
        shadow_prices=relaxed.shadow_prices(),
    )


class _Model:
    def __init__(self, market: Market, edges: Sequence[int], columns: list[Column], *, whole: bool) -> None:
        self.market, self.columns, self.whole = market, columns, whole
        self.periods = [slice(first, stop) for first, stop in pairwise(edges)]
        self.solver = pywraplp.Solver.CreateSolver("SCIP" if whole else "GLOP")
        self.objective = self.solver.Objective()
        self.rows: list[tuple[RowKey, Any]] = []
        self.cargoes = [self._cargoes(slot, vessel) for slot, vessel in columns]
        self.landing: dict[tuple[int, int], list[int]] = defaultdict(list)
        for column, (slot, _) in enumerate(columns):
            self.landing[slot.lane.route.port, slot.period].append(column)
        self._balance_ports()
        self._limit_berths()
        self._limit_blends()
        self._limit_loading()

    def _cargoes(self, slot: Slot, vessel: Vessel) -> Any:
        most = (slot.available_mbbl + TOLERANCE_MBBL) / vessel.cargo_mbbl
        count = self.solver.Var(0, int(most) if self.whole else most, self.whole, "")
        self.objective.SetCoefficient(count, vessel.cargo_mbbl * slot.lane.landed_usd_bbl(vessel))
        return count

    def _row(self, low: float, high: float, columns: Iterable[int], blend_limit: int | None = None) -> Any:
        row = self.solver.Constraint(low, high)
        for column in columns:
            slot, vessel = self.columns[column]
            weight = 1.0 if blend_limit is None else slot.lane.blend_excess[blend_limit]
            row.SetCoefficient(self.cargoes[column], vessel.cargo_mbbl * weight)
        return row

    def _balance_ports(self) -> None:
        """Stock brought forward + cargoes + going without = need + stock carried on."""
        market = self.market
        for port in range(len(market.need)):
            stock = None
            for period, days in enumerate(self.periods):
                need, deep = float(market.need[port, days].sum()), float(market.deep_need[port, days].sum())
                row = self._row(need, need, self.landing[port, period])
                tiers = ((need - deep, market.shortage_usd_bbl), (deep, market.deep_shortage_usd_bbl))
                for most, price in tiers:
                    unmet = self.solver.NumVar(0, max(most, 0), "")
                    self.objective.SetCoefficient(unmet, price)
                    row.SetCoefficient(unmet, 1)
                if stock is not None:
                    row.SetCoefficient(stock, 1)
                stock = self.solver.NumVar(0, np.inf, "")
                row.SetCoefficient(stock, -1)

    def _limit_berths(self) -> None:
        for (port, period), columns in self.landing.items():
            room = float(self.market.berth[port, self.periods[period]].sum())
            if columns and room < np.inf:
                self.rows.append((("berth", port), self._row(-np.inf, room, columns)))

    def _limit_blends(self) -> None:
        for (port, period), columns in self.landing.items():
            room = self.market.blend_room[port, self.periods[period]].sum(axis=0)
            for index, name in enumerate(BLEND_LIMITS):
                if any(self.columns[column][0].lane.blend_excess[index] > 0 for column in columns):
                    self.rows.append(((name, port), self._row(-np.inf, float(room[index]), columns, index)))

    def _limit_loading(self) -> None:
        """What must be loaded by a day fits in what has accrued by it.

        The relaxation checks only each period's last such day, which can only lower its bound.
        """
        due: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for column, (slot, _) in enumerate(self.columns):
            for limit in slot.lane.source.limits:
                due[limit][slot.deadline if self.whole else slot.period].append(column)
        for limit, groups in due.items():
            so_far: list[int] = []
            day = 0
            for key in sorted(groups):
                so_far += groups[key]
                day = max(day, *(self.columns[column][0].deadline for column in groups[key]))
                accrued = float(self.market.limits[limit].accrued[day])
                self.rows.append((("limit", limit), self._row(-np.inf, accrued, so_far)))

    def solve(self, settings: str = "") -> bool:
        """Whether the answer is proven to be this model's best."""
        parameters = pywraplp.MPSolverParameters()
        if self.whole:
            parameters.SetDoubleParam(parameters.RELATIVE_MIP_GAP, 0.0)
            self.solver.SetSolverSpecificParametersAsString(settings)
        status = self.solver.Solve(parameters)
        if status not in (pywraplp.Solver.OPTIMAL, pywraplp.Solver.FEASIBLE):
            raise SageError(f"the procurement solver found no plan (OR-Tools status {status})")
        return bool(status == pywraplp.Solver.OPTIMAL)

    @property
    def cost(self) -> float:
        return float(self.objective.Value())

    def counts(self) -> list[tuple[Slot, Vessel, float]]:
        return [(*column, n.solution_value()) for column, n in zip(self.columns, self.cargoes, strict=True)]

    def promising_slots(self) -> list[Slot]:
        """Those that the relaxation uses, and then those that it came nearest to using."""
        regret = np.array([count.reduced_cost() for count in self.cargoes])
        regret /= [vessel.cargo_mbbl for _, vessel in self.columns]
        used = np.array([count.solution_value() > TOLERANCE_MBBL for count in self.cargoes])
        nearest = np.argsort(np.where(used, -np.inf, regret), kind="stable")
        wanted = max(PROMISING_FOR_EACH_USED * int(used.sum()), EXACT_VARIABLES)
        return [self.columns[position][0] for position in sorted(nearest[:wanted])]

    def shadow_prices(self) -> dict[RowKey, float]:
        prices: dict[RowKey, float] = defaultdict(float)
        for key, row in self.rows:
            prices[key] -= row.dual_value()
        return {key: price for key, price in prices.items() if price > TOLERANCE_MBBL}
