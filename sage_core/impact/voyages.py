"""The compiled loop over one stream's loadings. `sea` states the rules.

The arrays of `Sea` start as a normal day. A loading that is hit is struck off its normal route and entered
where it really goes; `afloat` takes the day's change.
"""

from typing import NamedTuple

from sage_core.contracts.kernel import kernel
from sage_core.impact.parts import Floats, Ints


class Sea(NamedTuple):
    """Part by day. `Flows` says what each is."""

    shut_in: Floats
    loaded: Floats
    afloat: Floats
    reached: Floats
    passing: Floats
    bound_for: Floats
    piped: Floats


class Chart(NamedTuple):
    """The network as flat arrays. A span is the first position and one past the last."""

    streams: Ints  # supplier, port, span of routes, span of links
    volumes: Floats
    routes: Ints  # days, span of passages
    passages: Ints  # corridor, day, and 1 if a ship on the normal route would not pass it
    links: Ints  # a stream's use of a pipeline: pipeline, added days, span of routes from its far end
    link_shares: Floats  # of the stream's stranded crude, and of the pipeline's spare capacity


@kernel
def sail_streams(
    chart: Chart,
    chosen: Ints,
    open_share: Floats,
    available: Floats,
    pipe_mbpd: Floats,
    length: int,
    sea: Sea,
) -> None:
    # Closures are inlined by numba; calls that pass arrays would count references on every loading.
    streams, volumes, routes, passages, links, link_shares = chart
    shut_in, loaded, afloat, reached, passing, bound_for, piped = sea
    horizon = open_share.shape[1]

    def pass_day(passage: int, sailed: int) -> int:
        """A ship at sea learns of the shock on day 0, and cannot have begun a detour before."""
        day: int = sailed + passages[passage, 1]
        return max(day, 0) if passages[passage, 2] else day

    def reach(route: int, sailed: int) -> float:
        """The share of a loading that the route's narrowest corridor lets through."""
        share = 1.0
        for passage in range(routes[route, 1], routes[route, 2]):
            day = pass_day(passage, sailed)
            if 0 <= day < length:
                share = min(share, open_share[passages[passage, 0], day])
        return share

    def enter_passages(route: int, sailed: int, volume: float, wanted: float) -> None:
        for passage in range(routes[route, 1], routes[route, 2]):
            day = pass_day(passage, sailed)
            if 0 <= day < horizon:
                passing[passages[passage, 0], day] += volume
                bound_for[passages[passage, 0], day] += wanted

    def enter_voyage(port: int, load_day: int, arrival_day: int, volume: float) -> None:
        if load_day >= 0:
            loaded[port, load_day] += volume
        afloat[port, max(load_day, 0)] += volume
        if arrival_day < horizon:
            afloat[port, arrival_day] -= volume
            reached[port, arrival_day] += volume

    def dispatch(first: int, last: int, port: int, day: int, lag: int, soonest: int, volume: float) -> float:
        """Send a loading by each route in turn; gives the share that none lets through."""
        through = 0.0
        for route in range(first, last):
            share = reach(route, day + lag) - through
            if share > 0:
                enter_passages(route, day + lag, volume * share, volume)
                enter_voyage(port, day, day + max(lag + routes[route, 0], soonest), volume * share)
                through += share
                if through >= 1:
                    break
        return max(1 - through, 0.0)

    def wait(route: int, port: int, day: int, soonest: int, volume: float) -> None:
        """Hold ships before the first corridor that stops them, until the shock is over."""
        delay = 0
        for passage in range(routes[route, 1], routes[route, 2]):
            passed = day + passages[passage, 1]
            if delay == 0 and 0 <= passed < length and open_share[passages[passage, 0], passed] < 1:
                delay = length - passed
            if 0 <= passed + delay < horizon:
                passing[passages[passage, 0], passed + delay] += volume
        enter_voyage(port, day, day + max(delay + routes[route, 0], soonest), volume)

    for stream in chosen:
        supplier, port = streams[stream, 0], streams[stream, 1]
        normal, last = streams[stream, 2], streams[stream, 3]
        volume, days, slowest = volumes[stream], routes[normal, 0], routes[last - 1, 0]
        for day in range(-days, length):
            sold = available[supplier, day] if day >= 0 else 1.0
            if sold == 1 and reach(normal, day) == 1:
                continue
            # The normal flow stays bound for its corridors: what `dispatch` adds again is taken off first.
            enter_passages(normal, day, -volume, -volume * sold if reach(normal, day) > 0 else 0.0)
            enter_voyage(port, day, day + days, -volume)
            stranded = volume * sold * dispatch(normal, last, port, day, 0, 0, volume * sold)
            if day < 0:
                if stranded > 0:
                    wait(normal, port, day, slowest, stranded)
                continue
            lost = volume * (1 - sold) + stranded
            for link in range(streams[stream, 4], streams[stream, 5]):
                pipeline, lag = links[link, 0], links[link, 1]
                offered = min(
                    stranded * link_shares[link, 0], pipe_mbpd[pipeline, day] * link_shares[link, 1]
                )
                sent = offered * (
                    1 - dispatch(links[link, 2], links[link, 3], port, day, lag, slowest, offered)
                )
                piped[pipeline, day] += sent
                lost -= sent
            shut_in[port, day] += lost
