"""Clusters of ships that fall silent where others are still heard."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import exp, lgamma, log

import numpy as np

from sage_core.contracts.days import from_micros
from sage_core.contracts.signal import NormalizedSignal
from sage_core.signals.ais.findings import clock_time, finding, where
from sage_core.signals.ais.geography import Flags, Ints, distance_nm, offset_nm
from sage_core.signals.ais.silences import silences
from sage_core.signals.ais.slots import HOUR
from sage_core.signals.ais.window import Window

# Clusters are looked for this often, so that one event gives few signals.
_ROUND = HOUR // 2
# A ship under way must have been heading for water in which another ship was heard, this far ahead.
_AHEAD_HOURS = 0.5
_ARRIVAL_SLOTS, _SLOWED_TO = 2 * HOUR, 0.75
_MAX_LISTED_SHIPS = 50


@dataclass(frozen=True)
class _Dark:
    fix: int
    last_us: int
    confirmed: int  # the slot
    resumes: int


def _was_arriving(window: Window, fix: int) -> bool:
    """A ship that slows down and then falls silent has most likely berthed and switched off."""
    fixes, first = window.fixes, max(0, fix - _ARRIVAL_SLOTS)
    own = (fixes.mmsi[first:fix] == fixes.mmsi[fix]) & (
        fixes.slot[first:fix] >= fixes.slot[fix] - _ARRIVAL_SLOTS
    )
    fastest, knots = np.nanmax(window.knots[first:fix][own], initial=0), window.knots[fix]
    moved = fastest >= window.value("ais_drift_knots")
    return bool(moved and knots < min(window.value("ais_under_way_knots"), fastest * _SLOWED_TO))


def _stayed_in_range(window: Window, fix: int, neighbours: Ints) -> bool:
    fixes, knots = window.fixes, window.knots[fix]
    if not knots >= window.value("ais_drift_knots"):
        return True
    here = fixes.lat[fix], fixes.lon[fix]
    back_east, back_north = offset_nm(*here, fixes.lat[window.origin[fix]], fixes.lon[window.origin[fix]])
    east, north = offset_nm(*here, fixes.lat[neighbours], fixes.lon[neighbours])
    ahead = -(east * back_east + north * back_north) / np.hypot(back_east, back_north)
    return bool((ahead >= min(knots * _AHEAD_HOURS, window.value("ais_dark_neighbour_nm") / 2)).any())


def _confirming_slot(window: Window, fix: int, last_slot: int, resumes: int) -> int | None:
    """The first slot after the deadline with a neighbour heard, if enough were in every hour before."""
    fixes, hours = window.fixes, int(window.value("ais_dark_hours"))
    deadline, reach = last_slot + hours * HOUR, window.value("ais_dark_neighbour_nm")
    rows = window.near(
        fixes.lat[fix], fixes.lon[fix], reach, last_slot + 1, min(deadline + HOUR, resumes - 1)
    )
    during, after = rows[fixes.slot[rows] <= deadline], rows[fixes.slot[rows] > deadline]
    hour = (fixes.slot[during] - last_slot - 1) // HOUR
    fewest = min(len(np.unique(fixes.mmsi[during[hour == each]])) for each in range(hours))
    if not len(after) or fewest < window.value("ais_dark_min_neighbours"):
        return None
    if not all(_stayed_in_range(window, fix, during[half]) for half in (hour < hours / 2, hour >= hours / 2)):
        return None
    return int(fixes.slot[after].min())


def _dark_ships(window: Window) -> list[_Dark]:
    quiet = silences(window, window.value("ais_dark_hours"))
    due = quiet.slot + window.value("ais_dark_hours") * HOUR < window.deciding.stop
    found = []
    for row in np.flatnonzero(due & window.merchant[quiet.fix] & ~window.moored[quiet.fix]).tolist():
        fix, resumes = int(quiet.fix[row]), int(quiet.resumes[row])
        if _was_arriving(window, fix):
            continue
        if (confirmed := _confirming_slot(window, fix, int(quiet.slot[row]), resumes)) is not None:
            found.append(_Dark(fix, int(quiet.last_us[row]), confirmed, resumes))
    return found


def _clusters(window: Window, ships: list[_Dark], new: Flags) -> Iterator[list[_Dark]]:
    """The groups linked by distance that hold a newly confirmed ship."""
    rows = [ship.fix for ship in ships]
    lat, lon, reach = window.fixes.lat[rows], window.fixes.lon[rows], window.value("ais_dark_cluster_nm")
    free = np.ones(len(ships), np.bool_)
    for seed in np.flatnonzero(new).tolist():
        members = [seed] if free[seed] else []
        free[seed] = False
        for member in members:
            linked = np.flatnonzero(free & (distance_nm(lat[member], lon[member], lat, lon) <= reach))
            free[linked] = False
            members.extend(linked.tolist())
        if len(members) >= window.value("ais_dark_min_ships"):
            yield [ships[member] for member in sorted(members)]


def _chance(count: int, expected: float) -> float:
    """Of at least `count` Poisson events."""
    if expected <= 0:
        return 0.0
    return 1 - sum(exp(k * log(expected) - expected - lgamma(k + 1)) for k in range(count))


def _surroundings(window: Window, cluster: list[_Dark], last_slot: int) -> Ints:
    fixes, reach = window.fixes, window.value("ais_dark_neighbour_nm")
    places = {int(fixes.cell[ship.fix]): ship.fix for ship in cluster}.values()
    around = np.zeros(len(fixes), np.bool_)
    for fix in places:
        around[window.near(fixes.lat[fix], fixes.lon[fix], reach, window.first_slot, last_slot)] = True
    return np.flatnonzero(around & window.merchant)


def _usual_silences(window: Window, dark: list[_Dark], around: Ints, slot: int, span: int) -> float:
    """How many ships would go dark here in the cluster's span, at the rate before it."""
    begins = slot - span - int(window.value("ais_dark_hours")) * HOUR
    slots = window.fixes.slot[around]
    before = around[slots < begins]
    exposed = ((slots >= begins) & (slots < begins + span)).sum()
    earlier = [ship.fix for ship in dark if ship.confirmed <= slot - span]
    return float(np.isin(earlier, before).sum() * exposed / len(before)) if len(before) else 0.0


def _signal(window: Window, dark: list[_Dark], cluster: list[_Dark], slot: int) -> NormalizedSignal | None:
    fixes, span = window.fixes, int(window.value("ais_dark_cluster_hours") * HOUR)
    around = _surroundings(window, cluster, slot)
    usual = _usual_silences(window, dark, around, slot, span)
    still_heard = len(np.unique(fixes.mmsi[around[fixes.slot[around] > slot - HOUR]]))
    silent_share = len(cluster) / (len(cluster) + still_heard)
    receiver_lost = silent_share > window.value("ais_coverage_lost_share")
    if receiver_lost or _chance(len(cluster), usual) > window.value("ais_dark_chance"):
        return None
    first = min(cluster, key=lambda ship: ship.last_us)
    corridors = [window.chart.corridor_of(area) for area in sorted({int(fixes.area[s.fix]) for s in cluster})]
    ships = [
        {**window.describe(ship.fix, slot), "silent_since": from_micros(ship.last_us).isoformat()}
        for ship in cluster[:_MAX_LISTED_SHIPS]
    ]
    since, place = from_micros(first.last_us), window.describe(first.fix, slot)
    return finding(
        "dark_vessels",
        (slot, place["mmsi"]),
        observed_at=since,
        available_at=window.available_at(slot),
        refs=corridors,
        summary=f"{len(cluster)} ships {where(window.bundle, corridors[0], place)} have been silent for over "
        f"{window.value('ais_dark_hours'):g} hours, the first since {clock_time(since)}, "
        f"while {still_heard} others are heard.",
        # The larger the share that is silent, the likelier it is that one of several receivers failed.
        severity=min(1, (len(cluster) - usual) / window.value("ais_dark_full_ships")) * (1 - silent_share),
        payload={
            "count": len(cluster),
            "usual_count": round(usual, 2),
            "still_heard": still_heard,
            "latitude": place["latitude"],
            "longitude": place["longitude"],
            "ships": ships,
        },
    )


def dark_vessels(window: Window) -> Iterator[NormalizedSignal]:
    span = int(window.value("ais_dark_cluster_hours") * HOUR)
    dark = _dark_ships(window)
    reported: set[_Dark] = set()
    # Rounds from before the day are gone through too, to know which ships were already reported.
    for slot in sorted({ship.confirmed // _ROUND * _ROUND + _ROUND - 1 for ship in dark}):
        ships = [ship for ship in dark if slot - span < ship.confirmed <= slot < ship.resumes]
        new = np.array([ship.confirmed > slot - _ROUND for ship in ships], np.bool_)
        for cluster in (
            _clusters(window, ships, new)
            if -span <= slot - window.deciding.start < len(window.deciding)
            else ()
        ):
            is_news = len(set(cluster) - reported) >= window.value("ais_dark_min_ships")
            if is_news and (signal := _signal(window, dark, cluster, slot)):
                reported.update(cluster)
                if slot in window.deciding:
                    yield signal
