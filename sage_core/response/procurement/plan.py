"""The cargo plan: survey the market, solve for whole cargoes, date them and report."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sage_core.contracts.brief import BindingLimit, Cargo, Procurement
from sage_core.contracts.scenario import Scenario
from sage_core.impact.flows import Flows, simulate_flows
from sage_core.impact.network import Network
from sage_core.impact.price import brent_path
from sage_core.impact.relief import Delivery, Relief
from sage_core.response.procurement.lanes import Market, Shipment
from sage_core.response.procurement.market import survey
from sage_core.response.procurement.milp import Purchase, RowKey, buy
from sage_core.response.procurement.ranking import lane_ids, rank
from sage_core.response.procurement.schedule import schedule

PARAMS = (
    "cargo_notice_days",
    "spot_premium_usd_bbl",
    "shortage_premium_share",
    "deep_shortage_share",
    "deep_shortage_premium_share",
    "procurement_periods",
    "procurement_shortest_period_days",
    "grade_api_sigma",
    "grade_sulfur_sigma",
    "grade_api_weight",
    "topsis_weight_cost",
    "topsis_weight_lead_time",
    "topsis_weight_grade_compatibility",
    "topsis_weight_corridor_risk",
)
PORT_LIMITS = {
    "berth": "room to land crude at {}",
    "api_min": "the heaviest blend that the refineries behind {} can run",
    "api_max": "the lightest blend that the refineries behind {} can run",
    "sulfur_max": "the sourest blend that the refineries behind {} can run",
}


@dataclass(frozen=True)
class Bought:
    procurement: Procurement
    flows: Flows  # with the cargoes


def procure(unaided: Flows, scenario: Scenario) -> Bought:
    network, today = unaided.network, scenario.elapsed_days
    brent = _buying_price(unaided, scenario)
    market, excluded = survey(unaided, scenario, brent)
    edges = period_edges(network, market)
    purchase = buy(market, edges) if market.lanes else Purchase([], "optimal", 0.0, 0.0, {})
    shipments = sorted(schedule(market, edges, purchase.orders), key=lambda each: each.load_day)
    flows = simulate_flows(network, scenario, Relief(tuple(map(_delivery, shipments))))
    cargoes = tuple(_cargo(network, each) for each in shipments)
    procurement = Procurement(
        cargoes=cargoes,
        ranked=tuple(rank(network, market, shipments, today)),
        bought_mbbl=round(sum(cargo.volume_mbbl for cargo in cargoes), 3),
        unmet_mbbl=round(float(flows.gap_mbpd.sum()), 3),
        too_soon_mbbl=round(float(unaided.gap_mbpd[:, : edges[0]].sum()), 3),
        brent_usd_bbl=brent,
        cost_usd_bn=round(sum(cargo.volume_mbbl * cargo.landed_cost_usd_bbl for cargo in cargoes) / 1000, 3),
        status=purchase.status,
        gap=round(1 - purchase.bound / purchase.cost, 4) if purchase.cost > 0 else 0.0,
        binding=(*_closed_corridors(unaided, today), *_binding(network, market, purchase.shadow_prices)),
        excluded=excluded,
    )
    return Bought(procurement, flows)


def _buying_price(unaided: Flows, scenario: Scenario) -> float:
    """Today's Brent once the crisis is in it; until then, the model's mean over the days still to run."""
    today, known = scenario.elapsed_days, scenario.known.brent_usd_bbl
    if known is not None and today > 0:
        return known
    return round(float(brent_path(unaided, scenario)[today : max(scenario.length_days, today + 1)].mean()), 2)


def period_edges(network: Network, market: Market) -> list[int]:
    """Equal periods from the first day on which a cargo could arrive to the last day of need."""
    if not market.lanes:
        return [market.need.shape[1]]
    first = min(int(lane.load_days[0]) + lane.route.days for lane in market.lanes)
    stop = int(np.flatnonzero(market.need.any(axis=0))[-1]) + 1
    fitting = (stop - first) // max(network.params["procurement_shortest_period_days"], 1)
    periods = int(max(min(fitting, network.params["procurement_periods"]), 1))
    return [first + (stop - first) * period // periods for period in range(periods + 1)]


def _delivery(shipment: Shipment) -> Delivery:
    route = shipment.lane.route
    passages = zip(route.via, (shipment.load_day + days for days in route.pass_days), strict=True)
    return Delivery(route.port, shipment.arrival_day, shipment.vessel.cargo_mbbl, tuple(passages))


def _cargo(network: Network, shipment: Shipment) -> Cargo:
    lane, vessel = shipment.lane, shipment.vessel
    return Cargo.model_validate(
        lane_ids(network, lane)
        | {
            "pipeline": lane.source.pipeline and lane.source.pipeline.name,
            "vessel_class": vessel.name,
            "load_day": shipment.load_day,
            "arrival_day": shipment.arrival_day,
            "volume_mbbl": vessel.cargo_mbbl,
            "landed_cost_usd_bbl": round(lane.landed_usd_bbl(vessel), 2),
            "freight_usd_bbl": round(vessel.freight_usd_bbl, 2),
            "war_risk_usd_bbl": round(lane.war_risk_usd_bbl, 2),
        }
    )


def _closed_corridors(unaided: Flows, today: int) -> Iterator[BindingLimit]:
    """Those on the usual route of crude that is on offer, while there is a gap to fill."""
    network = unaided.network
    if not unaided.gap_mbpd[:, today:].any():
        return
    selling = {offer.terminal for offer in network.offers if offer.spot_mbpd > 0}
    usual = (network.routes[ways[0]] for (terminal, _), ways in network.ways.items() if terminal in selling)
    for position in sorted({corridor for route in usual for corridor in route.via}):
        if unaided.conditions.corridor_open[position, today:].min() < 1:
            corridor = network.corridors[position]
            description = f"no room for extra cargoes in {corridor.name}"
            yield BindingLimit(
                kind="corridor", entity_id=corridor.id, description=description, worth_usd_bbl=None
            )


def _binding(network: Network, market: Market, prices: dict[RowKey, float]) -> tuple[BindingLimit, ...]:
    limits = []
    for (kind, position), price in prices.items():
        if kind == "limit":
            shared = market.limits[position]
            fields = {"kind": shared.kind, "entity_id": shared.entity_id, "description": shared.label}
        else:
            port = network.ports[position]
            fields = {"kind": kind, "entity_id": port.id, "description": PORT_LIMITS[kind].format(port.name)}
        # A blend limit is not counted in barrels, so its price is not comparable.
        worth = round(price, 2) if kind in ("limit", "berth") else None
        limits.append(BindingLimit.model_validate(fields | {"worth_usd_bbl": worth}))
    return tuple(sorted(limits, key=lambda limit: (-(limit.worth_usd_bbl or 0), limit.description)))
