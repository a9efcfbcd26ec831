"""Compiled passes along tracks sorted by ship and time. Each row depends only on earlier rows."""

import numpy as np

from sage_core.contracts.kernel import kernel
from sage_core.signals.ais.geography import Flags, Floats, Ints

# Logs may round times to the minute.
CLOCK_SLACK_SECONDS = 60
# After this many jumps that agree with each other, it is the older track that was wrong.
_JUMPS_TO_BELIEVE = 3
_REST_GAP_SECONDS = 2 * 3600
_MIN_STEP_SECONDS, _MAX_STEP_SECONDS = 5 * 60, 75 * 60
_VISIT_GAP_SECONDS = 12 * 3600


@kernel
def _apart(lat: Floats, lon: Floats, one: int, other: int) -> float:
    """`distance_nm` again, since numba's cache would not notice a change to code in another file."""
    east = ((lon[other] - lon[one] + 180) % 360 - 180) * np.cos(np.radians((lat[one] + lat[other]) / 2))
    return float(60 * np.sqrt(east**2 + (lat[other] - lat[one]) ** 2))


@kernel
def believable(mmsi: Ints, time: Ints, lat: Floats, lon: Floats, max_knots: float) -> Flags:
    """False for a position that the ship could not have reached from its last believed one."""
    believed = np.ones(len(mmsi), np.bool_)
    last = agreeing = 0
    for row in range(1, len(mmsi)):
        if mmsi[row] == mmsi[last]:
            reach = max_knots * (time[row] - time[last] + CLOCK_SLACK_SECONDS) / 3600
            if _apart(lat, lon, last, row) > reach:
                reach = max_knots * (time[row] - time[row - 1] + CLOCK_SLACK_SECONDS) / 3600
                agreeing = agreeing + 1 if _apart(lat, lon, row - 1, row) <= reach else 1
                if agreeing < _JUMPS_TO_BELIEVE:
                    believed[row] = False
                    continue
        last, agreeing = row, 0
    return believed


@kernel
def steps(mmsi: Ints, time: Ints, lat: Floats, lon: Floats, max_knots: float) -> tuple[Ints, Floats]:
    """The earlier row that each row's motion is measured from, and the speed: itself and NaN if none."""
    origin, knots = np.arange(len(mmsi)), np.full(len(mmsi), np.nan)
    for row in range(1, len(mmsi)):
        before = row - 1 if time[row] - time[row - 1] >= _MIN_STEP_SECONDS else max(row - 2, 0)
        seconds = time[row] - time[before]
        if mmsi[before] == mmsi[row] and _MIN_STEP_SECONDS <= seconds <= _MAX_STEP_SECONDS:
            speed = _apart(lat, lon, before, row) * 3600 / seconds
            if speed <= max_knots:
                origin[row], knots[row] = before, speed
    return origin, knots


@kernel
def rest_starts(mmsi: Ints, time: Ints, lat: Floats, lon: Floats, radius_nm: float) -> Ints:
    """For each row, the row since which the ship has stayed in one spot."""
    start = np.arange(len(mmsi))
    for row in range(1, len(mmsi)):
        continues = mmsi[row] == mmsi[row - 1] and time[row] - time[row - 1] <= _REST_GAP_SECONDS
        if continues and _apart(lat, lon, start[row - 1], row) <= radius_nm:
            start[row] = start[row - 1]
    return start


@kernel
def transits(
    mmsi: Ints, time: Ints, lat: Floats, lon: Floats, corridor: Ints, area: Ints, needed_nm: Floats
) -> Flags:
    """True at the row where a ship has first got far enough from where it entered a corridor's outline."""
    completed = np.zeros(len(mmsi), np.bool_)
    entry, last, counted = -1, -1, False
    for row in np.flatnonzero(area < len(needed_nm)):
        same = last >= 0 and mmsi[row] == mmsi[last] and area[row] == area[last]
        if not same or time[row] - time[last] > _VISIT_GAP_SECONDS:
            entry, counted = -1, False
        if entry < 0 and corridor[row] >= 0:
            entry = int(row)
        if entry >= 0 and not counted and _apart(lat, lon, entry, int(row)) >= needed_nm[area[row]]:
            completed[row] = counted = True
        last = int(row)
    return completed
