"""What a scenario leaves to be bought: the need at each port, and the lanes that are open to meet it.

Normal cargoes take all that a partly closed corridor lets through, so it has no more room than a shut one.
And a plan never banks on the disruption ending on the stated day: such a corridor, a shut port, and a
supplier that the scenario cuts or sanctions are not used at all.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sage_core.contracts.scenario import Scenario
from sage_core.impact.conditions import barred_suppliers
from sage_core.impact.flows import Flows
from sage_core.impact.parts import Floats, Offer, Pipeline, Route
from sage_core.response.procurement.blend import blends
from sage_core.response.procurement.lanes import TOLERANCE_MBBL, Lane, Limit, Market, Source, Vessel


@dataclass(frozen=True)
class Passage:
    """A route that is worth sailing."""

    route: Route
    vessels: tuple[Vessel, ...]
    risk: float


def survey(flows: Flows, scenario: Scenario, brent_usd_bbl: float) -> tuple[Market, dict[str, str]]:
    """The market, and the reason why each supplier that has crude to sell and no lane has none."""
    surveyor = _Surveyor(flows, scenario, brent_usd_bbl)
    params = flows.network.params
    lanes = tuple(lane for source in surveyor.sources() for lane in surveyor.lanes(source))
    normal = flows.network.supply_mbpd.sum(axis=1, keepdims=True)
    market = Market(
        need=surveyor.need,
        deep_need=np.maximum(surveyor.need - params["deep_shortage_share"] * normal, 0),
        berth=flows.port_room_mbpd,
        blend_room=surveyor.blends.room,
        shortage_usd_bbl=brent_usd_bbl * (1 + params["shortage_premium_share"]),
        deep_shortage_usd_bbl=brent_usd_bbl * (1 + params["deep_shortage_premium_share"]),
        lanes=lanes,
        limits=tuple(surveyor.limits),
    )
    served = {lane.source.offer.supplier for lane in lanes}
    left_out = sorted({offer.supplier for offer in surveyor.offers} - served)
    if not surveyor.need.any():
        left_out = []
    return market, {flows.network.suppliers[each].id: surveyor.why_unused(each) for each in left_out}


class _Surveyor:
    def __init__(self, flows: Flows, scenario: Scenario, brent_usd_bbl: float) -> None:
        self.flows, self.network, self.brent = flows, flows.network, brent_usd_bbl
        self.params, conditions = flows.network.params, flows.conditions
        self.today = scenario.elapsed_days
        self.ahead = np.arange(conditions.horizon) >= self.today
        self.closed = conditions.corridor_open[:, self.today :].min(axis=1, initial=1.0) < 1
        self.shocked = conditions.supplier_available[:, self.today :].min(axis=1, initial=1.0) < 1
        self.barred = barred_suppliers(self.network, scenario, conditions)
        self.offers = self.network.offers_on(scenario.day)
        self.need = self._need_by_port()
        self.need_left = self.need[:, ::-1].cumsum(axis=1)[:, ::-1]
        self.blends = blends(flows)
        scores = [scenario.known.corridor_risk.get(corridor.id, 0.0) for corridor in self.network.corridors]
        self.risk = np.clip(scores, 0, 1)
        war_risk = scenario.known.war_risk_usd_bbl
        self.war_risk = self.params["war_risk_usd_bbl"] if war_risk is None else war_risk
        self.limits: list[Limit] = []
        self.passages: dict[int, list[Passage]] = {}

    def _need_by_port(self) -> Floats:
        """Each refinery's gap, shared among its ports as far as they are open."""
        port_open = self.flows.conditions.port_open[:, self.today :].min(axis=1, keepdims=True)
        weights = self.network.supply_mbpd * port_open
        total = weights.sum(axis=0)
        shares = np.divide(weights, total, out=np.zeros_like(weights), where=total > 0)
        need = np.einsum("pr,rd->pd", shares, self.flows.gap_mbpd)
        return np.where(need > TOLERANCE_MBBL, need, 0.0)

    def _add(self, limit: Limit) -> int:
        self.limits.append(limit)
        return len(self.limits) - 1

    def sources(self) -> Iterator[Source]:
        network = self.network
        bypasses = []
        for pipeline, room in zip(network.pipelines, self.flows.pipeline_room_mbpd, strict=True):
            piped = np.append(np.zeros(pipeline.added_days), (room * self.ahead).cumsum())[: len(room)]
            owner = network.suppliers[pipeline.supplier].id
            limit = Limit("pipeline", owner, f"room in the {pipeline.name} pipeline", piped)
            bypasses.append((pipeline, self._add(limit)))
        for offer in self.offers:
            allowed = self.ahead & ~self.barred[offer.supplier]
            if self.shocked[offer.supplier] or not allowed.any():
                continue
            grade = "crude" if offer.grade is None else network.grades[offer.grade].name
            where = "afloat near" if offer.afloat_mbbl else "on offer at"
            label = f"{grade} {where} {network.terminals[offer.terminal].name}"
            seller = network.suppliers[offer.supplier].id
            accrued = offer.afloat_mbbl + offer.spot_mbpd * allowed.cumsum()
            on_offer = self._add(Limit("availability", seller, label, accrued))
            yield self._source(offer, None, (on_offer,))
            for pipeline, limit_position in bypasses:
                if (pipeline.supplier, pipeline.from_terminal) == (offer.supplier, offer.terminal):
                    yield self._source(offer, pipeline, (on_offer, limit_position))

    def _source(self, offer: Offer, pipeline: Pipeline | None, limits: tuple[int, ...]) -> Source:
        premium = self.params["spot_premium_usd_bbl"] + (pipeline.cost_premium_usd_bbl if pipeline else 0)
        if offer.grade is not None:
            premium += self.network.grades[offer.grade].differential_usd_bbl
        days = np.flatnonzero(~self.barred[offer.supplier])
        return Source(
            offer=offer,
            pipeline=pipeline,
            terminal=pipeline.to_terminal if pipeline else offer.terminal,
            limits=limits,
            load_days=days[days >= self.today + self.params["cargo_notice_days"]],
            crude_usd_bbl=max(self.brent + premium, 0.0),
            grade_fit=float(self.blends.fit[-1 if offer.grade is None else offer.grade]),
        )

    def lanes(self, source: Source) -> Iterator[Lane]:
        excess = self.blends.excess[-1 if source.offer.grade is None else source.offer.grade].tolist()
        for passage in self._passages_from(source.terminal):
            route = passage.route
            smallest = min(vessel.cargo_mbbl for vessel in passage.vessels) - TOLERANCE_MBBL
            # From the day a small cargo has accrued to the last on which most of one would be used.
            first = max(int(self.limits[limit].accrued.searchsorted(smallest)) for limit in source.limits)
            worthwhile = smallest / (1 + self.params["shortage_premium_share"])
            stop = np.count_nonzero(self.need_left[route.port] >= worthwhile) - route.days
            days = source.load_days[(source.load_days >= first) & (source.load_days < stop)]
            if len(days):
                war_risk = self.war_risk * passage.risk
                blend = tuple(excess[route.port])
                yield Lane(source, route, days, passage.vessels, passage.risk, war_risk, blend)

    def _passages_from(self, terminal: int) -> list[Passage]:
        if terminal not in self.passages:
            ports = np.flatnonzero(self.need_left[:, 0] > 0).tolist()
            self.passages[terminal] = [each for port in ports for each in self._passages(terminal, port)]
        return self.passages[terminal]

    def _passages(self, terminal: int, port: int) -> Iterator[Passage]:
        """A slower route counts only if it is cheaper."""
        to_beat = np.inf
        for position in self.network.ways.get((terminal, port), ()):
            route = self.network.routes[position]
            if any(self.closed[each] for each in route.via) or not (vessels := self._fleet(route)):
                continue
            risk = 1 - float(np.prod([1 - self.risk[each] for each in route.via]))
            cost = vessels[0].freight_usd_bbl + self.war_risk * risk
            if cost < to_beat:
                yield Passage(route, vessels, risk)
                to_beat = cost

    def _fleet(self, route: Route) -> tuple[Vessel, ...]:
        network = self.network
        depths = [network.corridors[corridor].max_draft_m for corridor in route.via]
        depth = min(network.terminals[route.terminal].draft_m, network.ports[route.port].draft_m, *depths)
        distance = route.distance_nm / 1000
        vessels = [
            Vessel(
                each.name, each.cargo_mbbl, each.fixed_usd_bbl + each.freight_usd_bbl_per_1000nm * distance
            )
            for each in network.vessel_classes
            if each.draft_m <= depth
        ]
        return tuple(sorted(vessels, key=lambda vessel: vessel.freight_usd_bbl))

    def why_unused(self, supplier: int) -> str:
        if self.barred[supplier, self.today :].all() or self.flows.conditions.sanctioned[supplier].any():
            return "sanctions bar its crude"
        if self.shocked[supplier]:
            return "its output is cut"
        offers = [offer for offer in self.offers if offer.supplier == supplier]
        if not any(self._passages_from(offer.terminal) for offer in offers):
            return "no open route joins it to a port in need"
        return "no whole cargo could arrive while it is needed"
