"""Gaps that follow steady reporting, and the areas that lose their coverage."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sage_core.contracts.days import from_micros
from sage_core.contracts.signal import NormalizedSignal
from sage_core.signals.ais.findings import clock_time, finding, where
from sage_core.signals.ais.geography import Ints
from sage_core.signals.ais.slots import HOUR
from sage_core.signals.ais.tracks import Columns
from sage_core.signals.ais.window import Window

# A ship heard less often than this was at the edge of reception all along.
_STEADY_FIXES, _STEADY_SLOTS = 3, 2 * HOUR


@dataclass(frozen=True)
class Silences(Columns):
    """`slot` is the last one heard."""

    last_us: Ints
    fix: Ints  # the last believed position
    resumes: Ints  # the next slot heard; a detector may only compare it with slots it has reached


def silences(window: Window, hours: float) -> Silences:
    heard, fixes = window.heard, window.fixes
    rows = heard.gaps(hours)
    fix = np.searchsorted(window.heard_row, rows, "right") - 1
    earlier = fix - (_STEADY_FIXES - 1)
    rows, fix, earlier = (values[earlier >= 0] for values in (rows, fix, earlier))
    steady = (fixes.mmsi[earlier] == heard.mmsi[rows]) & (
        heard.slot[rows] - fixes.slot[earlier] <= _STEADY_SLOTS
    )
    resumes = heard.following(heard.slot)[rows]
    return Silences(heard.mmsi[rows], heard.slot[rows], heard.last_us[rows], fix, resumes).take(steady)


def _spanning(window: Window, area: Ints, areas: int, first: Ints, stop: Ints) -> Ints:
    """By area and slot of the window, how many of the spans [first, stop) cover it."""
    width = window.deciding.stop - window.first_slot + 1
    starts, stops = (
        np.bincount(area * width + np.minimum(slots - window.first_slot, width - 1), minlength=areas * width)
        for slots in (first, np.maximum(first, stop))
    )
    return (starts - stops).reshape(areas, width).cumsum(axis=1)[:, :-1]


def _signal(window: Window, lost: Silences, slot: int, corridor: str | None, down: bool) -> NormalizedSignal:
    last = int(lost.last_us.argmax())
    since, place = from_micros(lost.last_us[last]), window.describe(int(lost.fix[last]), slot)
    cause = "nothing is heard anywhere" if down else "other waters are still heard"
    return finding(
        "coverage_lost",
        (slot, corridor),
        observed_at=since,
        available_at=window.available_at(slot),
        refs=[corridor],
        summary=f"AIS coverage {where(window.bundle, corridor, place)} was lost at {clock_time(since)}: "
        f"{len(lost)} ships fell silent together and {cause}, so traffic there is unknown.",
        severity=0.0,
        payload={
            "ships_lost": len(lost),
            "feed_down": down,
            "latitude": place["latitude"],
            "longitude": place["longitude"],
        },
    )


def coverage_lost(window: Window) -> Iterator[NormalizedSignal]:
    """A signal for each corridor that loses most of its ships at once, and one for all other waters."""
    fixes, wait = window.fixes, int(window.value("ais_coverage_hours") * HOUR)
    quiet = silences(window, window.value("ais_coverage_hours"))
    if not len(quiet):
        return
    areas, quiet_area = np.unique(fixes.area[quiet.fix], return_inverse=True)
    # Whole slots of silence only, so that a ship which reports once in that time is never lost.
    first, stop = quiet.slot + wait + 1, np.minimum(quiet.resumes, quiet.slot + 2 * wait + 1)
    lost = _spanning(window, quiet_area, len(areas), first, stop)
    area = np.where(np.isin(fixes.area, areas), np.searchsorted(areas, fixes.area), len(areas))
    until = np.minimum(fixes.following(fixes.slot), fixes.slot + wait + 1)
    heard = _spanning(window, area, len(areas) + 1, fixes.slot, until)
    down = heard.sum(axis=0) == 0
    most = lost >= window.value("ais_coverage_lost_share") * (lost + heard[:-1])
    many = lost >= window.value("ais_coverage_min_ships")
    gone = (most & many) | ((lost > 0) & down & (lost.sum(axis=0) >= window.value("ais_dark_min_ships")))
    for slot in window.deciding:
        at = slot - window.first_slot
        newly = np.flatnonzero(gone[:, at] & ~gone[:, max(0, at - 2 * wait) : at].any(axis=1))
        by_corridor: dict[str | None, list[int]] = {}
        for index in newly.tolist():
            by_corridor.setdefault(window.chart.corridor_of(int(areas[index])), []).append(index)
        for corridor, indexes in by_corridor.items():
            ships = quiet.take(np.isin(quiet_area, indexes) & (first <= slot) & (slot < stop))
            # The slots after the last position show sooner than `down` that the whole feed has stopped.
            anywhere = bool(((fixes.slot > slot - wait // 2) & (fixes.slot <= slot)).any())
            yield _signal(window, ships, slot, corridor, not anywhere)
