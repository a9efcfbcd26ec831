"""Barrels between port and refinery.

While arrivals fall short anywhere, a port lands no more than its refineries lack that day, and bunched or
early ships wait for a day when they are needed. Once the shortfall is over, what waits refills the tanks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sage_core.contracts.kernel import kernel
from sage_core.impact.conditions import Conditions
from sage_core.impact.network import Network
from sage_core.impact.parts import Floats
from sage_core.impact.relief import Relief

# Below this a flow is rounding, not oil: a thousandth of a barrel.
TRACE_MBBL = 1e-9


class Shore(NamedTuple):
    """Part by day. `Flows` says what each is."""

    waiting: Floats
    landed: Floats
    released: Floats
    arrivals: Floats
    gap: Floats
    run_cut: Floats
    stock: Floats


def land(network: Network, conditions: Conditions, reached: Floats, relief: Relief) -> Shore:
    horizon, ports = conditions.horizon, len(network.ports)
    normal = np.array([[port.normal_mbpd] for port in network.ports])
    berths = port_capacity_mbpd(network, conditions)
    short = _shortfall(normal, berths, reached)
    queued = np.maximum((reached - normal + short).cumsum(axis=1), 0.0)
    short_days = np.flatnonzero(short.any(axis=0))
    refill_from = int(short_days[-1]) + 1 if short_days.size else 0

    # Ports and caverns alike are sources, each with crude coming in and a limit on what it can hand over.
    incoming = np.vstack([relief.delivered(network, horizon), relief.drawn(network, horizon)])
    # Ships that a later day's normal landing counts on are not spare.
    spare = np.minimum.accumulate(queued[:, ::-1], axis=1)[:, ::-1]
    spare[:, :refill_from] = 0
    incoming[:ports] += np.diff(spare, axis=1, prepend=0.0)
    room = np.vstack([berths - normal + short, np.full((len(network.caverns), horizon), np.inf)])
    gap = _refinery_gap(short / np.maximum(normal, TRACE_MBBL), network.supply_mbpd)
    full = np.array([refinery.stock_mbbl for refinery in network.refineries])
    usable = full * (1 - network.params["tank_minimum_share"])
    feeds = np.vstack([np.sign(network.supply_mbpd), cavern_feeds(network, conditions)])
    handed, extra, run_cut, drawn_down = _cover(gap, incoming, room, feeds, usable, refill_from)

    imports = np.array([[refinery.import_mbpd] for refinery in network.refineries])
    landed = normal - short + handed[:ports]
    return Shore(
        waiting=queued - spare + (incoming - handed)[:ports].cumsum(axis=1),
        landed=landed,
        released=handed[ports:],
        arrivals=imports - gap + extra,
        gap=np.where(gap - extra > TRACE_MBBL, gap - extra, 0.0),
        run_cut=run_cut,
        stock=full[:, None] - drawn_down,
    )


def port_capacity_mbpd(network: Network, conditions: Conditions) -> Floats:
    """What each port can land each day."""
    capacity = np.array([[port.capacity_mbpd] for port in network.ports])
    open_share = conditions.port_open
    return np.where(open_share > 0, capacity, 0.0) * open_share  # a capacity may be infinite


def _shortfall(normal: Floats, berths: Floats, reached: Floats) -> Floats:
    """Port by day: normal landings less those that the ships at hand and the open berths allow."""
    limit = np.minimum(normal, berths)
    behind = np.maximum.accumulate(np.maximum((limit - reached).cumsum(axis=1), 0.0), axis=1)
    short = normal - limit + np.diff(behind, axis=1, prepend=0.0)
    return np.where(short > TRACE_MBBL, np.minimum(short, normal), 0.0)


def cavern_feeds(network: Network, conditions: Conditions) -> NDArray[np.bool_]:
    """Cavern by refinery: whether the one can supply the other. Crude that is shipped needs a berth."""
    normal = np.array([port.normal_mbpd for port in network.ports])
    has_berth = port_capacity_mbpd(network, conditions).min(axis=1) >= normal
    by_sea = network.supply_mbpd[has_berth].any(axis=0)
    feeds = np.zeros((len(network.caverns), len(network.refineries)), np.bool_)
    for fed, cavern in zip(feeds, network.caverns, strict=True):
        fed[list(cavern.refineries)] = by_sea[list(cavern.refineries)]
        fed[list(cavern.piped)] = True
    return feeds


@kernel
def _refinery_gap(short_share: Floats, supply: Floats) -> Floats:
    gap = np.zeros((supply.shape[1], short_share.shape[1]))
    for port in range(supply.shape[0]):
        for refinery in range(supply.shape[1]):
            if supply[port, refinery] > 0:
                for day in range(short_share.shape[1]):
                    gap[refinery, day] += supply[port, refinery] * short_share[port, day]
    return gap


@kernel
def _cover(
    gap: Floats, incoming: Floats, room: Floats, feeds: Floats, usable: Floats, refill_from: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Share each source's crude among its refineries by need; tanks cover the rest, then runs are cut."""
    refineries, horizon = gap.shape
    handed, extra = np.zeros(incoming.shape), np.zeros(gap.shape)
    run_cut, drawn_down = np.zeros(gap.shape), np.zeros(gap.shape)
    held, need, down = np.zeros(len(incoming)), np.zeros(refineries), np.zeros(refineries)
    for day in range(horizon):
        for refinery in range(refineries):
            need[refinery] = gap[refinery, day] if day < refill_from else down[refinery]
        for source in range(len(incoming)):
            held[source] += incoming[source, day]
            if held[source] <= TRACE_MBBL:
                continue
            wanted = 0.0
            for refinery in range(refineries):
                wanted += feeds[source, refinery] * need[refinery]
            given = min(held[source], wanted, room[source, day])
            if given > 0:
                held[source] -= given
                handed[source, day] = given
                for refinery in range(refineries):
                    part = feeds[source, refinery] * need[refinery] * (given / wanted)
                    extra[refinery, day] += part
                    need[refinery] -= part
        for refinery in range(refineries):
            down[refinery] += gap[refinery, day] - extra[refinery, day]
            if down[refinery] > usable[refinery] + TRACE_MBBL:
                run_cut[refinery, day] = down[refinery] - usable[refinery]
                down[refinery] = usable[refinery]
            drawn_down[refinery, day] = down[refinery]
    return handed, extra, run_cut, drawn_down
