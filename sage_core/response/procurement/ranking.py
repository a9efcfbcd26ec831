"""The sources of replacement crude, ranked by TOPSIS, each with its reason."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sage_core.contracts.brief import Alternative
from sage_core.impact.network import Network
from sage_core.impact.parts import Floats
from sage_core.response.procurement.lanes import Lane, Market, Shipment
from sage_core.response.procurement.topsis import closeness

CRITERIA = ("cost", "lead_time", "grade_compatibility", "corridor_risk")
HIGHER_IS_BETTER = np.array([False, False, True, False])
SUBJECTS = ("cost", "lead time", "grade fit", "route risk")
FIGURES = ("${:.2f} a barrel landed", "{:.0f} days", "{:.2f}", "{:.2f}")


def lane_ids(network: Network, lane: Lane) -> dict[str, object]:
    """The fields that a cargo and an alternative share."""
    offer = lane.source.offer
    return {
        "supplier": network.suppliers[offer.supplier].id,
        "grade": "unspecified" if offer.grade is None else network.grades[offer.grade].id,
        "terminal": network.terminals[lane.source.terminal].id,
        "route_via": tuple(network.corridors[corridor].id for corridor in lane.route.via),
        "port": network.ports[lane.route.port].id,
    }


def rank(network: Network, market: Market, shipments: Sequence[Shipment], today: int) -> list[Alternative]:
    lanes = _lane_for_each_source(market)
    if not lanes:
        return []
    figures = np.array(
        [
            (
                lane.landed_usd_bbl(lane.vessels[0]),
                lane.load_days[0] + lane.route.days - today,
                lane.source.grade_fit,
                lane.risk,
            )
            for lane in lanes
        ]
    )
    # Every source costs Brent, which would drown the differences between them.
    above_cheapest = figures - [figures[:, 0].min(), 0, 0, 0]
    weights = np.array([network.params[f"topsis_weight_{criterion}"] for criterion in CRITERIA])
    scores = closeness(above_cheapest, weights, HIGHER_IS_BETTER).round(4)
    planned: dict[tuple[int, ...], float] = defaultdict(float)
    for each in shipments:
        planned[each.lane.source.limits] += each.vessel.cargo_mbbl
    return [
        Alternative.model_validate(
            lane_ids(network, lanes[row])
            | {
                "rank": place,
                "score": scores[row],
                "landed_cost_usd_bbl": round(figures[row, 0], 2),
                "lead_time_days": round(figures[row, 1]),
                "grade_compatibility": round(figures[row, 2], 3),
                "corridor_risk": round(figures[row, 3], 3),
                "available_mbbl": round(_available(market, lanes[row]), 3),
                "planned_mbbl": round(planned[lanes[row].source.limits], 3),
                "reason": _afloat(network, lanes[row]) + _reason(figures, row),
            }
        )
        for place, row in enumerate(np.argsort(-scores, kind="stable").tolist(), start=1)
    ]


def _lane_for_each_source(market: Market) -> list[Lane]:
    """Its quickest to the neediest port. A source is known by its limits."""
    need = market.need.sum(axis=1)
    chosen: dict[tuple[int, ...], Lane] = {}
    for lane in sorted(market.lanes, key=lambda lane: (-need[lane.route.port], lane.route.days)):
        chosen.setdefault(lane.source.limits, lane)
    return list(chosen.values())


def _available(market: Market, lane: Lane) -> float:
    """What the source can load in time for any port."""
    last = max(int(other.load_days[-1]) for other in market.lanes if other.source is lane.source)
    return min(float(market.limits[limit].accrued[last]) for limit in lane.source.limits)


def _afloat(network: Network, lane: Lane) -> str:
    place = network.terminals[lane.source.terminal].name
    return f"Already afloat and unsold near {place}. " if lane.source.offer.afloat_mbbl else ""


def _reason(figures: Floats, row: int) -> str:
    merit = np.where(HIGHER_IS_BETTER, figures, -figures)
    ahead_of, behind = (merit < merit[row]).sum(axis=0), (merit > merit[row]).sum(axis=0)

    def standing(criterion: int) -> str:
        figure = FIGURES[criterion].format(figures[row, criterion])
        return f"{SUBJECTS[criterion]} ({figure}; place {behind[criterion] + 1} of {len(figures)})"

    telling = np.flatnonzero(ahead_of + behind)
    if len(telling) == 0:
        return f"No other source differs from it on {standing(0)} or {standing(1)}."
    by_standing = telling[np.argsort((behind - ahead_of)[telling], kind="stable")].tolist()
    strongest, weakest = by_standing[0], by_standing[-1]
    if strongest == weakest or behind[weakest] < ahead_of[weakest]:
        return f"Strongest on {standing(strongest)}."
    return f"Strongest on {standing(strongest)}; weakest on {standing(weakest)}."
