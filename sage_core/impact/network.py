"""The physical supply network that a bundle describes."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from sage_core.bundle.model import Bundle
from sage_core.contracts.errors import BadInput
from sage_core.contracts.impact import Assumption
from sage_core.impact import inland, shipping
from sage_core.impact.assumptions import Assumed, check_params
from sage_core.impact.mix import remixed
from sage_core.impact.parts import (
    Afloat,
    Cavern,
    Corridor,
    Floats,
    Grade,
    Offer,
    Pipeline,
    Port,
    Refinery,
    Route,
    Stream,
    Supplier,
    Terminal,
    VesselClass,
)
from sage_core.impact.plain import infer_shipping

_KEPT_NETWORKS = 8
_networks: dict[str, "Network"] = {}


@dataclass(frozen=True, eq=False)
class Network:
    corridors: tuple[Corridor, ...]
    suppliers: tuple[Supplier, ...]
    grades: tuple[Grade, ...]
    vessel_classes: tuple[VesselClass, ...]
    terminals: tuple[Terminal, ...]
    offers: tuple[Offer, ...]
    routes: tuple[Route, ...]  # by terminal, then port, then the quickest first
    pipelines: tuple[Pipeline, ...]
    ports: tuple[Port, ...]
    refineries: tuple[Refinery, ...]
    caverns: tuple[Cavern, ...]
    params: Mapping[str, float]
    assumed: tuple[Assumption, ...]  # what stands in for the parts that the bundle lacks
    unsold: tuple[Afloat, ...] = ()  # the oldest report first
    learned_mbpd: Floats | None = None  # `deliveries_mbpd`, where learned shares have changed the mix

    @cached_property
    def import_mbpd(self) -> float:
        return sum(refinery.import_mbpd for refinery in self.refineries)

    @cached_property
    def run_mbpd(self) -> float:
        return sum(refinery.run_mbpd for refinery in self.refineries)

    @cached_property
    def export_mbpd(self) -> float:
        """Of refined products."""
        return sum(refinery.export_mbpd for refinery in self.refineries)

    @cached_property
    def ways(self) -> dict[tuple[int, int], list[int]]:
        """The routes from a terminal to a port, the quickest first."""
        ways = defaultdict(list)
        for position, route in enumerate(self.routes):
            ways[route.terminal, route.port].append(position)
        return dict(ways)

    def unsold_on(self, day: date | None) -> list[Afloat]:
        """The newest report for each supplier and place, if it is known and still fresh on that day."""
        fresh_days = self.params["afloat_fresh_days"]
        known = (each for each in self.unsold if day and 0 <= (day - each.reported).days <= fresh_days)
        return list({(each.offer.supplier, each.offer.terminal): each for each in known}.values())

    def offers_on(self, day: date | None) -> list[Offer]:
        """All that has extra crude to sell."""
        offers = (*self.offers, *(each.offer for each in self.unsold_on(day)))
        return [offer for offer in offers if offer.spot_mbpd > 0 or offer.afloat_mbbl > 0]

    def normal_route(self, stream: Stream) -> Route:
        return self.routes[self.ways[stream.terminal, stream.port][0]]

    @cached_property
    def deliveries_mbpd(self) -> Floats:
        """A normal day's barrels by offer, port and refinery."""
        if self.learned_mbpd is not None:
            return self.learned_mbpd
        mix = np.array([offer.normal_mbpd for offer in self.offers]) / self.import_mbpd
        return np.asarray(mix[:, None, None] * self.supply_mbpd)

    @cached_property
    def streams(self) -> tuple[Stream, ...]:
        """Every port takes the national mix of suppliers, unless a share of its own was learned."""
        lifted: dict[tuple[int, int], Floats] = defaultdict(lambda: np.zeros(len(self.ports)))
        for offer, by_port in zip(self.offers, self.deliveries_mbpd.sum(axis=2), strict=True):
            lifted[offer.supplier, offer.terminal] += by_port
        return tuple(
            Stream(supplier, terminal, port, volume)
            for supplier, terminal in sorted(lifted)
            for port, volume in enumerate(lifted[supplier, terminal].tolist())
            if volume > 0
        )

    @cached_property
    def supply_mbpd(self) -> Floats:
        """Normal deliveries, port by refinery."""
        supply = np.zeros((len(self.ports), len(self.refineries)))
        for position, refinery in enumerate(self.refineries):
            for port, share in refinery.ports:
                supply[port, position] += share * refinery.import_mbpd
        return supply

    @cached_property
    def corridor_mbpd(self) -> Floats:
        """This importer's normal flow through each corridor."""
        flow = np.zeros(len(self.corridors))
        for stream in self.streams:
            for corridor in self.normal_route(stream).via:
                flow[corridor] += stream.volume_mbpd
        return flow

    @cached_property
    def afloat_mbbl(self) -> Floats:
        """Crude at sea for each port on a normal day."""
        afloat = np.zeros(len(self.ports))
        for stream in self.streams:
            afloat[stream.port] += stream.volume_mbpd * self.normal_route(stream).days
        return afloat

    @cached_property
    def longest_voyage_days(self) -> int:
        piping = max((pipeline.added_days for pipeline in self.pipelines), default=0)
        return piping + max(route.days for route in self.routes)

    @cached_property
    def position(self) -> dict[str, int]:
        """Where an entity id stands in the tuple of its kind."""
        kinds = (self.corridors, self.suppliers, self.grades, self.terminals, self.ports, self.refineries)
        return {part.id: position for parts in (*kinds, self.caverns) for position, part in enumerate(parts)}


def build_network(bundle: Bundle) -> Network:
    """The bundle's network, built once for each digest."""
    network = _networks.get(bundle.digest)
    if network is None:
        network = _build(bundle)
        if len(_networks) >= _KEPT_NETWORKS:
            _networks.clear()
        _networks[bundle.digest] = network
    return network


def _build(bundle: Bundle) -> Network:
    check_params(bundle)
    assumed = Assumed(bundle)
    ports, refineries = inland.read_ports_and_refineries(bundle, assumed)
    read = shipping.read_shipping if bundle.table("routes") else infer_shipping
    sea = read(bundle, ports, assumed)
    network = Network(
        corridors=shipping.read_corridors(bundle, assumed),
        suppliers=shipping.read_suppliers(bundle, assumed),
        grades=shipping.read_grades(bundle, assumed),
        vessel_classes=shipping.read_vessel_classes(bundle, assumed),
        terminals=sea.terminals,
        offers=_reconcile(sea.offers, sum(port.normal_mbpd for port in ports), assumed),
        routes=tuple(sorted(sea.routes, key=lambda r: (r.terminal, r.port, r.days, r.distance_nm, r.via))),
        pipelines=sea.pipelines,
        ports=ports,
        refineries=refineries,
        caverns=inland.read_caverns(bundle, refineries, assumed),
        params={name: param.value for name, param in bundle.params.items()},
        assumed=assumed.listed(),
        unsold=tuple(shipping.read_afloat(bundle, sea.offers)),
    )
    for stream in network.streams:
        if (stream.terminal, stream.port) not in network.ways:
            terminal, port = network.terminals[stream.terminal], network.ports[stream.port]
            raise BadInput(f"the bundle has no route from {terminal.id} to {port.id}")
    return remixed(network, bundle.learned) if bundle.learned else network


def _reconcile(offers: tuple[Offer, ...], import_mbpd: float, assumed: Assumed) -> tuple[Offer, ...]:
    """Scale liftings to what the refineries import, so that a normal day balances."""
    lifted = sum(offer.normal_mbpd for offer in offers)
    if lifted <= 0 or import_mbpd <= 0:
        raise BadInput("the bundle describes no crude imports: it needs supplier volumes and refineries")
    scale = import_mbpd / lifted
    if round(scale, 2) != 1:
        note = f"Suppliers send {lifted:.2f} mb/d, which is scaled to imports of {import_mbpd:.2f}."
        assumed.note("supplier_volume_scale", round(scale, 3), "x", note)
    return tuple(replace(offer, normal_mbpd=offer.normal_mbpd * scale) for offer in offers)
