"""One day and the few before it, as the detectors see them.

A detector decides at the end of a slot, from slots up to that one. The decision is available with the
first record of any later slot, which is the proof that the deciding slot is complete.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sage_core.contracts.days import from_micros, start_of
from sage_core.lake.engine import connect
from sage_core.lake.inputs import Inputs
from sage_core.signals.ais import walks
from sage_core.signals.ais.geography import Chart, Flags, Ints, cell_at, cells_within, distance_nm
from sage_core.signals.ais.slots import SLOT_SECONDS, US, slot_files
from sage_core.signals.ais.tracks import SLOTS, Fixes, Heard, fixes_of, read_clock, read_heard

_MERCHANT_TYPES = (70, 89)
_TANKER_TYPES = (80, 89)
# A resolution 6 cell leaves these bits of its number unused, and a slot fits in them.
_SLOT_BITS = 27


def is_tanker(ship_type: Ints) -> Flags:
    return (ship_type >= _TANKER_TYPES[0]) & (ship_type <= _TANKER_TYPES[1])


@dataclass(frozen=True)
class _Day:
    files: list[str]
    heard: Heard
    fixes: Fixes
    clock: Ints


class Window:
    def __init__(self, day: date, days: Sequence[_Day], chart: Chart) -> None:
        self.day, self.chart, self.bundle, self.value = day, chart, chart.bundle, chart.bundle.value
        self.files, self.todays_files = [file for each in days for file in each.files], days[-1].files
        self.midnight = int(start_of(day).timestamp()) // SLOT_SECONDS
        self.clock = np.concatenate([each.clock for each in days])
        self._clock_slots = self.clock // (SLOT_SECONDS * US)
        self.first_slot = int(self._clock_slots[0])
        earlier = self._clock_slots[self._clock_slots < self.midnight]
        # The slots whose decisions become available on this day.
        self.deciding = range(
            int(earlier[-1]) if len(earlier) else self.first_slot, int(self._clock_slots[-1])
        )

        self.heard = heard = Heard.joined([each.heard for each in days])
        every = Fixes.joined([each.fixes for each in days])
        believed = walks.believable(every.mmsi, every.time, every.lat, every.lon, self.value("ais_max_knots"))
        jumped = ~believed & (every.slot >= self.midnight)
        self.fixes = fixes = every if believed.all() else every.take(believed)
        self.jump_areas = every.area[np.maximum.accumulate(np.arange(len(every)) * believed)[jumped]]
        self.heard_row = np.flatnonzero(heard.fix >= 0)[believed]  # of each fix
        track = (fixes.mmsi, fixes.time, fixes.lat, fixes.lon)
        self.origin, self.knots = walks.steps(*track, self.value("ais_max_knots"))
        self.rest_start = walks.rest_starts(*track, self.value("ais_rest_radius_nm"))
        self.rested_minutes = (fixes.time - fixes.time[self.rest_start]) / 60
        self.moored = heard.moored[self.heard_row]

    def decides(self, slots: Ints) -> Flags:
        return (slots >= self.deciding.start) & (slots < self.deciding.stop)

    def available_at(self, slot: int) -> datetime:
        return from_micros(self.clock[np.searchsorted(self._clock_slots, slot, "right")])

    def time_of(self, fix: int) -> datetime:
        return from_micros(self.fixes.time[fix] * US)

    @cached_property
    def heard_type(self) -> Ints:
        """For each slot heard, the type that the ship had last stated; 0 if none."""
        stated = self.heard.latest(self.heard.ship_type > 0)
        return np.where(stated >= 0, self.heard.ship_type[stated], 0)

    @cached_property
    def merchant(self) -> Flags:
        """For each fix: a cargo ship, a tanker, or of unknown type and no speedboat."""
        kind = self.heard_type[self.heard_row]
        raced = self.fixes.latest(self.knots > self.value("ais_merchant_max_knots")) >= 0
        return np.where(kind == 0, ~raced, (kind >= _MERCHANT_TYPES[0]) & (kind <= _MERCHANT_TYPES[1]))

    @cached_property
    def _by_cell(self) -> tuple[Ints, Ints]:
        keys = self.fixes.cell >> _SLOT_BITS << _SLOT_BITS | self.fixes.slot
        order = np.argsort(keys)
        return keys[order], order

    def near(self, lat: float, lon: float, radius_nm: float, first_slot: int, last_slot: int) -> Ints:
        """The fixes within a distance, from one slot to another inclusive."""
        keys, order = self._by_cell
        cells = cells_within(cell_at(lat, lon), radius_nm) >> _SLOT_BITS << _SLOT_BITS
        starts = np.searchsorted(keys, cells | first_slot)
        counts = np.maximum(np.searchsorted(keys, cells | last_slot, "right") - starts, 0)
        rows = order[np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())]
        found: Ints = rows[distance_nm(lat, lon, self.fixes.lat[rows], self.fixes.lon[rows]) <= radius_nm]
        return found

    @cached_property
    def identities(self) -> dict[int, list[tuple[int, str | None, int | None]]]:
        """By MMSI, each name and IMO number sent, with the slot of its first use, in order."""
        query = f"""
            SELECT mmsi, min(slot), ship_name, imo_number FROM {SLOTS}
            WHERE mmsi IS NOT NULL AND (ship_name IS NOT NULL OR imo_number IS NOT NULL)
            GROUP BY ALL ORDER BY ALL"""
        found: dict[int, list[tuple[int, str | None, int | None]]] = {}
        with connect() as connection:
            for mmsi, slot, name, imo in connection.execute(query, {"files": self.files}).fetchall():
                found.setdefault(mmsi, []).append((slot, name, imo))
        return found

    def describe(self, fix: int, slot: int) -> dict[str, Any]:
        """A ship at one of its fixes, as it had named itself by `slot`."""
        mmsi = int(self.fixes.mmsi[fix])
        known = [sent for sent in reversed(self.identities.get(mmsi, [])) if sent[0] <= slot]
        return {
            "mmsi": mmsi,
            "name": next((name for _, name, _ in known if name), None),
            "imo": next((imo for _, _, imo in known if imo), None),
            "ship_type": int(self.heard_type[self.heard_row[fix]]) or None,
            "latitude": round(float(self.fixes.lat[fix]), 5),
            "longitude": round(float(self.fixes.lon[fix]), 5),
        }


class Windows:
    """Builds windows, keeping the days and the window that the next request will need again."""

    def __init__(self, inputs: Inputs, sources: Mapping[date, Sequence[Path]]) -> None:
        self._inputs, self._sources = inputs, sources
        self._chart = Chart(inputs.bundle)
        self._days: dict[date, _Day] = {}
        self._last: Window | None = None

    def _read(self, day: date) -> _Day:
        files = slot_files(self._inputs, self._sources[day], day)
        with connect() as connection:
            heard = read_heard(connection, files)
            return _Day(files, heard, fixes_of(heard, self._chart), read_clock(connection, files))

    def of(self, days: Sequence[date]) -> Window:
        if self._last is None or self._last.day != days[-1]:
            # What is no longer needed goes first, so that two windows are never in memory at once.
            self._last = None
            kept = {day: self._days[day] for day in days if day in self._days}
            self._days = kept
            self._days = {day: kept.get(day) or self._read(day) for day in days}
            self._last = Window(days[-1], list(self._days.values()), self._chart)
        return self._last
