"""A day's counts for each corridor that was heard or listened to."""

from typing import Any

import numpy as np

from sage_core.contracts.days import from_micros
from sage_core.lake.engine import connect
from sage_core.signals.ais import walks
from sage_core.signals.ais.geography import Ints
from sage_core.signals.ais.silences import silences
from sage_core.signals.ais.slots import HOUR
from sage_core.signals.ais.tracks import SLOTS
from sage_core.signals.ais.window import Window, is_tanker


def _listened(window: Window) -> dict[str, tuple[int, int]]:
    """By area, the hours in which the collector ran and the time of its last record."""
    query = f"""
        SELECT area, count(DISTINCT slot // {HOUR}), max(last_us) FROM {SLOTS}
        WHERE area IS NOT NULL GROUP BY area"""
    with connect() as connection:
        rows = connection.execute(query, {"files": window.todays_files}).fetchall()
    return {area: (hours, last_us) for area, hours, last_us in rows}


def _waiting_by_hour(window: Window, rows: Ints) -> list[dict[str, Any]]:
    """Merchant ships at rest and not at a berth, in each hour whose count became available today."""
    fixes = window.fixes
    rows = rows[window.merchant[rows] & ~window.moored[rows]]
    ends = fixes.slot[rows] // HOUR * HOUR + HOUR - 1
    rows, ends = rows[window.decides(ends)], ends[window.decides(ends)]
    resting = window.rested_minutes[rows] >= window.value("ais_rest_minutes")
    return [
        {
            "waiting": len(np.unique(fixes.mmsi[rows[(ends == end) & resting]])),
            "observed_at": window.time_of(max(rows[ends == end], key=fixes.time.__getitem__)).isoformat(),
            "available_at": window.available_at(end).isoformat(),
        }
        for end in np.unique(ends).tolist()
    ]


def _lost_under_way(window: Window) -> Ints:
    """The last fixes of merchant ships that went unheard today while making way."""
    quiet = silences(window, window.value("ais_coverage_hours"))
    judged_until = window.deciding.stop - window.value("ais_coverage_hours") * HOUR
    last = quiet.fix[(quiet.slot >= window.midnight) & (quiet.slot < judged_until)]
    lost: Ints = last[window.merchant[last] & (window.knots[last] >= window.value("ais_under_way_knots"))]
    return lost


def _transit_counts(
    window: Window, index: int, completed: Ints, lost: Ints, tankers: Ints | None
) -> dict[str, Any]:
    fixes = window.fixes
    here = completed[fixes.area[completed] == index]
    through = fixes.mmsi[here[fixes.slot[here] >= window.midnight]]
    unheard = fixes.mmsi[lost[fixes.corridor[lost] == index]]
    return {
        "transits": len(through),
        "tanker_transits": None if tankers is None else int(np.isin(through, tankers).sum()),
        "transits_unfinished": len(np.setdiff1d(unheard, fixes.mmsi[here])),
    }


def _tankers(window: Window, ships: Ints) -> Ints | None:
    """A ship's type may come before its positions or after them. None if no ship stated one."""
    types = window.heard_type[np.searchsorted(window.heard.mmsi, ships, "right") - 1]
    return ships[is_tanker(types)] if types.any() else None


def corridor_counts(window: Window, interrupted: set[str]) -> dict[str, dict[str, Any]]:
    """`interrupted` are the corridors whose coverage failed during the day, so that transits went unseen."""
    fixes, chart, listened, lost = window.fixes, window.chart, _listened(window), _lost_under_way(window)
    needed = np.array([chart.transit_nm(corridor) for corridor in chart.corridors], np.float64)
    done = walks.transits(fixes.mmsi, fixes.time, fixes.lat, fixes.lon, fixes.corridor, fixes.area, needed)
    completed = np.flatnonzero(done & window.merchant)
    # The counts rest on the whole day so far, since a type can be sent from anywhere.
    newest = int(window.heard.last_us.max(initial=0))
    found: dict[str, dict[str, Any]] = {}
    for index, corridor in enumerate(chart.corridors):
        rows = np.flatnonzero(fixes.area == index)
        today = rows[fixes.slot[rows] >= window.midnight]
        if not len(today) and corridor not in listened:
            continue
        hours_listened, last_us = listened.get(corridor, (None, 0))
        found[corridor] = counts = {
            "available_at": from_micros(max(newest, last_us)).isoformat(),
            "hours_listened": hours_listened,
            "hours_heard": (hours_heard := len(np.unique(fixes.slot[today] // HOUR))),
            "hours": _waiting_by_hour(window, rows),
        }
        if hours_heard:
            tankers = _tankers(window, ships := np.unique(fixes.mmsi[today]))
            counts["ships"], counts["tankers"] = len(ships), None if tankers is None else len(tankers)
            counts["jumps_set_aside"] = int((window.jump_areas == index).sum())
            if hours_heard >= window.value("ais_full_day_hours") and corridor not in interrupted:
                counts |= _transit_counts(window, index, completed, lost, tankers)
    return found
