"""A supply network as the surrogate reads it: corridors, lanes, sources, ports and refineries.

A lane is one way from a terminal to the importer's coast, and a source is one supplier at one terminal.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sage_core.impact.network import Network
from sage_core.impact.parts import Floats, Refinery

MONTH_DAYS = 30  # times are given in months, which keeps every feature near 1

# A source hears its quickest lane, its second and the rest; and past a pipeline, the quickest and the rest.
OWN_RANKS, PIPED_RANKS = 3, 2

Nodes = dict[str, dict[str, float]]  # features by name, for each node by name


class Lane(NamedTuple):
    terminal: int
    via: tuple[int, ...]
    days: float
    pass_days: tuple[float, ...]


@dataclass(frozen=True)
class Graph:
    # Features are node by feature. Edges are receiver by relation by sender, and hold weights.
    arrays: dict[str, Floats]
    facts: dict[str, float]  # every feature of every node, by name


@lru_cache(maxsize=16)
def read_graph(network: Network) -> Graph:
    lanes, volumes = _lanes(network), _volumes(network)
    shares = np.array(list(volumes.values())) / network.import_mbpd
    sold_by = np.eye(len(network.suppliers))[[supplier for supplier, _ in volumes]]
    nodes = {
        "corridors": _corridor_nodes(network),
        "lanes": _lane_nodes(network, lanes),
        "sources": _source_nodes(network, volumes),
        "ports": _port_nodes(network),
        "refineries": _refinery_nodes(network),
        "nation": _nation_node(network),
    }
    imports = np.array([refinery.import_mbpd for refinery in network.refineries])
    edges = {
        "sold_by": sold_by,
        "corridor_to_lane": _passages(network, lanes),
        "lane_to_source": _choices(network, lanes, list(volumes)),
        "source_to_port": np.tile(shares, (len(network.ports), 1, 1)),
        "port_to_refinery": (network.supply_mbpd / np.where(imports > 0, imports, 1)).T[:, None],
        "refinery_to_nation": (imports / network.import_mbpd)[None, None],
        "source_to_nation": _world_weights(network, sold_by, shares),
        "corridor_to_nation": _world_flows(network),
    }
    features = {kind: np.array([list(row.values()) for row in rows.values()]) for kind, rows in nodes.items()}
    facts = {
        f"{name} of {node}": value
        for rows in nodes.values()
        for node, row in rows.items()
        for name, value in row.items()
    }
    return Graph(features | edges, facts)


def _volumes(network: Network) -> dict[tuple[int, int], float]:
    volumes: dict[tuple[int, int], float] = defaultdict(float)
    for offer in network.offers:
        volumes[offer.supplier, offer.terminal] += offer.normal_mbpd
    return dict(sorted(volumes.items()))


def _lanes(network: Network) -> list[Lane]:
    """Each terminal's lanes, the quickest first, with times averaged over the ports by their landings."""
    alike = defaultdict(list)
    for route in network.routes:
        if network.ports[route.port].normal_mbpd > 0:
            alike[route.terminal, route.via].append(route)
    lanes = []
    for (terminal, via), routes in alike.items():
        weights = np.array([network.ports[route.port].normal_mbpd for route in routes])
        days, *pass_days = weights @ [(route.days, *route.pass_days) for route in routes] / weights.sum()
        lanes.append(Lane(terminal, via, days, tuple(pass_days)))
    return sorted(lanes, key=lambda lane: (lane.terminal, lane.days, lane.via))


def _corridor_nodes(network: Network) -> Nodes:
    return {
        corridor.id: {
            "share of world supply": corridor.world_mbpd / network.params["world_supply_mbpd"],
            "captive share": corridor.captive_share,
            "detour": corridor.detour_days / MONTH_DAYS,
        }
        for corridor in network.corridors
    }


def _lane_nodes(network: Network, lanes: list[Lane]) -> Nodes:
    quickest = {lane.terminal: lane.days for lane in reversed(lanes)}
    return {
        " via ".join([network.terminals[lane.terminal].id, *(network.corridors[c].id for c in lane.via)]): {
            "voyage": lane.days / MONTH_DAYS,
            "delay": (lane.days - quickest[lane.terminal]) / MONTH_DAYS,
        }
        for lane in lanes
    }


def _source_nodes(network: Network, volumes: dict[tuple[int, int], float]) -> Nodes:
    nodes = {}
    for (position, terminal), volume in volumes.items():
        supplier = network.suppliers[position]
        pipes = [p for p in network.pipelines if (p.supplier, p.from_terminal) == (position, terminal)]
        bypass = sum(pipe.spare_mbpd * pipe.importer_share for pipe in pipes)
        nodes[f"{supplier.id} at {network.terminals[terminal].id}"] = {
            "share of imports": volume / network.import_mbpd,
            "exports": supplier.export_mbpd / network.import_mbpd,
            "idle capacity": supplier.spare_mbpd / network.import_mbpd,
            "OPEC+ membership": float(supplier.opec_plus),
            "bypass share": min(bypass / volume, 1.5) if volume else 0.0,
            "bypass ramp": max((pipe.ramp_days for pipe in pipes), default=0) / MONTH_DAYS,
            "bypass delay": max((pipe.added_days for pipe in pipes), default=0) / MONTH_DAYS,
        }
    return nodes


def _port_nodes(network: Network) -> Nodes:
    return {
        port.id: {"load": port.normal_mbpd and port.normal_mbpd / port.capacity_mbpd}
        for port in network.ports
    }


def tank_cover_days(network: Network, refinery: Refinery) -> float:
    usable = (1 - network.params["tank_minimum_share"]) * refinery.stock_mbbl
    return refinery.import_mbpd and usable / refinery.import_mbpd


def _refinery_nodes(network: Network) -> Nodes:
    return {
        each.id: {"tank cover": tank_cover_days(network, each) / MONTH_DAYS} for each in network.refineries
    }


def _nation_node(network: Network) -> Nodes:
    piped = sum(pipeline.spare_mbpd for pipeline in network.pipelines)
    return {
        "the nation": {
            "imported share": network.import_mbpd / network.run_mbpd,
            "exported share": network.export_mbpd / network.run_mbpd,
            "spare bypass": piped / network.import_mbpd,
        }
    }


def _passages(network: Network, lanes: list[Lane]) -> Floats:
    """That a lane passes a corridor, and how long after loading."""
    weights = np.zeros((len(lanes), 2, len(network.corridors)))
    for position, lane in enumerate(lanes):
        for corridor, day in zip(lane.via, lane.pass_days, strict=True):
            weights[position, :, corridor] = 1, day / MONTH_DAYS
    return weights


def _choices(network: Network, lanes: list[Lane], sources: list[tuple[int, int]]) -> Floats:
    leaving = defaultdict(list)
    for position, lane in enumerate(lanes):
        leaving[lane.terminal].append(position)
    weights = np.zeros((len(sources), OWN_RANKS + PIPED_RANKS, len(lanes)))
    for position, source in enumerate(sources):
        for rank, choice in enumerate(leaving[source[1]]):
            weights[position, min(rank, OWN_RANKS - 1), choice] = 1
        for pipe in network.pipelines:
            if (pipe.supplier, pipe.from_terminal) == source:
                for rank, choice in enumerate(leaving[pipe.to_terminal]):
                    weights[position, OWN_RANKS + min(rank, PIPED_RANKS - 1), choice] = 1
    return np.asarray(weights / np.maximum(weights.sum(axis=2, keepdims=True), 1))


def _world_weights(network: Network, sold_by: Floats, shares: Floats) -> Floats:
    """Each source's part in imports, and its even part of its supplier's exports and idle capacity."""
    even = sold_by / np.maximum(sold_by.sum(axis=0), 1)
    world = np.array([(supplier.export_mbpd, supplier.spare_mbpd) for supplier in network.suppliers])
    return np.vstack([shares, (even @ world / world[:, 0].sum() * len(world) ** 0.5).T])[None]


def _world_flows(network: Network) -> Floats:
    """Each corridor's flow that has no way round, and its flow that has."""
    flows = np.array([corridor.world_mbpd for corridor in network.corridors])
    captive = np.array([corridor.captive_share for corridor in network.corridors])
    return np.array([[captive, 1 - captive]] * flows / flows.max())
