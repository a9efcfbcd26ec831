"""Checks on a flow's books: barrels add up, and nothing passes where it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sage_core.impact.flows import Flows
from sage_core.impact.parts import Floats, Part
from sage_core.impact.shore import port_capacity_mbpd

TOLERANCE_MBBL = 1e-6
SHOWN_ROWS = 10


@dataclass(frozen=True)
class Breach:
    rule: str
    entity_id: str
    day: int
    residual_mbbl: float


@dataclass(frozen=True)
class Check:
    name: str
    description: str
    worst_residual: float  # million barrels
    offending: tuple[Breach, ...]  # the worst few

    @property
    def passed(self) -> bool:
        return not self.offending


# A rule, what its rows are, and by how much each row breaks it on each day.
_Rule = tuple[str, Sequence[str], Floats]


def audit_flows(flows: Flows) -> tuple[Check, ...]:
    return (
        _check("barrels_add_up", "Barrels add up each day at every node and at sea.", _balances(flows)),
        _check("closed_corridors", "Nothing passes a corridor beyond its open share.", _corridors(flows)),
        _check("within_capacity", "Ports, pipelines, caverns and tanks keep their limits.", _limits(flows)),
    )


def _ids(parts: Sequence[Part]) -> list[str]:
    return [part.id for part in parts]


def _change(stock: Floats, opening: Floats) -> Floats:
    return np.diff(stock, axis=1, prepend=opening[:, None])


def _balances(flows: Flows) -> list[_Rule]:
    network, horizon = flows.network, flows.conditions.horizon
    ports, refineries = _ids(network.ports), _ids(network.refineries)
    normal = np.array([[port.normal_mbpd] for port in network.ports])
    tanks = np.array([refinery.stock_mbbl for refinery in network.refineries])
    imports = np.array([[refinery.import_mbpd] for refinery in network.refineries])
    domestic = np.array([[refinery.run_mbpd] for refinery in network.refineries]) - imports
    at_port = flows.reached_mbpd + flows.relief.delivered(network, horizon) - flows.landed_mbpd
    sent = flows.landed_mbpd.sum(axis=0) + flows.released_mbpd.sum(axis=0)
    at_sea = flows.loaded_mbpd - flows.reached_mbpd
    in_tanks = flows.arrivals_mbpd + domestic - flows.runs_mbpd
    residuals: list[_Rule] = [
        ("loaded or shut in", ports, flows.loaded_mbpd + flows.shut_in_mbpd - normal),
        ("at sea", ports, _change(flows.at_sea_mbbl, network.afloat_mbbl) - at_sea),
        ("at port", ports, _change(flows.waiting_mbbl, np.zeros(len(ports))) - at_port),
        ("port to refinery", ["all"], (sent - flows.arrivals_mbpd.sum(axis=0))[None]),
        ("in tanks", refineries, _change(flows.stock_mbbl, tanks) - in_tanks),
        ("gap", refineries, flows.gap_mbpd - np.maximum(imports - flows.arrivals_mbpd, 0.0)),
    ]
    return [
        *((rule, rows, np.abs(residual)) for rule, rows, residual in residuals),
        ("below zero at sea", ports, -flows.at_sea_mbbl),
        ("below zero at port", ports, -flows.waiting_mbbl),
    ]


def _corridors(flows: Flows) -> list[_Rule]:
    open_share = flows.conditions.corridor_open
    excess = np.where(open_share < 1, flows.passing_mbpd - open_share * flows.bound_for_mbpd, 0.0)
    return [("beyond its open share", _ids(flows.network.corridors), excess)]


def _limits(flows: Flows) -> list[_Rule]:
    network, conditions = flows.network, flows.conditions
    caverns, refineries = _ids(network.caverns), _ids(network.refineries)
    drawn = flows.relief.drawn(network, conditions.horizon)
    pumps = np.array([cavern.max_draw_mbpd for cavern in network.caverns])[:, None]
    volumes = np.array([cavern.capacity_mbbl for cavern in network.caverns])[:, None]
    tanks = np.array([[refinery.stock_mbbl] for refinery in network.refineries])
    pipelines = [pipeline.name for pipeline in network.pipelines]
    return [
        ("port capacity", _ids(network.ports), flows.landed_mbpd - port_capacity_mbpd(network, conditions)),
        ("share of pipeline", pipelines, flows.piped_mbpd - flows.pipeline_share_mbpd),
        ("pumping limit", caverns, drawn - pumps),
        ("more than a cavern holds", caverns, drawn.cumsum(axis=1) - volumes),
        ("used before drawn", caverns, (flows.released_mbpd - drawn).cumsum(axis=1)),
        ("tank minimum", refineries, tanks * network.params["tank_minimum_share"] - flows.stock_mbbl),
        ("run below zero", refineries, -flows.runs_mbpd),
    ]


def _check(name: str, description: str, rules: list[_Rule]) -> Check:
    worst, breaches = 0.0, []
    for rule, rows, raw in rules:
        excess = np.where(np.isnan(raw), np.inf, raw)
        worst = max(worst, float(excess.max(initial=0.0)))
        cells = np.argwhere(excess > TOLERANCE_MBBL)
        largest = np.argsort(-excess[excess > TOLERANCE_MBBL], kind="stable")[:SHOWN_ROWS]
        breaches += [
            Breach(rule, rows[row], int(day), float(excess[row, day])) for row, day in cells[largest]
        ]
    breaches.sort(key=lambda breach: -breach.residual_mbbl)
    return Check(name, description, worst, tuple(breaches[:SHOWN_ROWS]))
