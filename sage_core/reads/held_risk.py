"""Daily risk in memory, for a server. Planning a DuckDB query alone takes longer than a read here."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from sage_core.contracts.days import DayRange
from sage_core.contracts.home import Home
from sage_core.contracts.risk import RISK_SCORES
from sage_core.knowledge.rows import micros
from sage_core.lake.engine import connect_alone
from sage_core.lake.store import Lake
from sage_core.reads.models import Page, RiskRow, RiskSeries, Span
from sage_core.risk.query import packed_risk, select_risk

Places = NDArray[np.intp]

_SERIES = ("score", "band", "status", "flow_share")
# A folder's time may be this coarse, so a recent one could hide a second change.
_CLOCK_GRAIN_SECONDS = 3


class _Year:
    """Its rows by day and entity, and the arrays by which they are found."""

    def __init__(self, home: Home, year: int) -> None:
        keys = "day - DATE '0001-01-01' + 1 AS ordinal, epoch_us(available_at) AS known"
        with connect_alone() as connection:
            connection.execute("SET threads = 1")
            selected = select_risk(connection, home, DayRange(date(year, 1, 1), date(year, 12, 31)))
            table = connection.sql(packed_risk(selected, keys)).to_arrow_table().combine_chunks()
        self.ordinals, self._known = (
            np.array(table[key].to_pylist(), np.int64) for key in ("ordinal", "known")
        )
        self.table = table.drop_columns(["ordinal", "known"])
        entities = table["entity_id"].combine_chunks().dictionary_encode()
        self._codes = {entity_id: code for code, entity_id in enumerate(entities.dictionary.to_pylist())}
        self._entities = np.array(entities.indices.to_pylist(), np.int32)

    def find(self, days: DayRange, entity_id: str | None, known_at: datetime | None) -> Places:
        start, stop = self.ordinals.searchsorted([days.first.toordinal(), days.last.toordinal() + 1])
        places = np.arange(start, stop)
        if entity_id:
            places = places[self._entities[start:stop] == self._codes.get(entity_id, -1)]
        return places[self._known[places] <= micros(known_at)] if known_at else places


def _listing(folder: Path) -> dict[date, tuple[int, int]]:
    files = {}
    for entry in os.scandir(folder) if folder.is_dir() else ():
        if entry.name.endswith(".parquet"):
            with suppress(FileNotFoundError):
                files[date.fromisoformat(entry.name[:10])] = entry.inode(), entry.stat().st_mtime_ns
    return files


class HeldRisk:
    """As of the last `refresh`. One thread refreshes it, while any number read."""

    def __init__(self, home: Home) -> None:
        self._home, self._folder = home, Lake(home.lake).folder(RISK_SCORES)
        self.days: list[date] = []
        self._years: dict[int, _Year] = {}
        self._files: dict[date, tuple[int, int]] = {}
        self._settled: float | None = None
        self.refresh()

    def refresh(self) -> DayRange | None:
        """Take in what any process has written since, and return the range that holds those days."""
        touched = self._folder.stat().st_mtime if self._folder.is_dir() else 0.0
        if touched == self._settled:
            return None
        settled = touched if time.time() - touched > _CLOCK_GRAIN_SECONDS else None
        files = _listing(self._folder)
        changed = {day for day, _ in files.items() ^ self._files.items()}
        years = self._years | {year: _Year(self._home, year) for year in {day.year for day in changed}}
        self._years = dict(sorted(years.items()))
        self.days, self._files, self._settled = sorted(files), files, settled
        return DayRange(min(changed), max(changed)) if changed else None

    def _find(
        self, days: DayRange, entity_id: str | None, known_at: datetime | None
    ) -> Iterator[tuple[_Year, Places]]:
        for number, year in self._years.items():
            if days.first.year <= number <= days.last.year:
                yield year, year.find(days, entity_id, known_at)

    def rows(
        self, days: DayRange, entity_id: str | None, known_at: datetime | None, span: Span
    ) -> Page[RiskRow]:
        rows: list[RiskRow] = []
        total = 0
        for year, places in self._find(days, entity_id, known_at):
            wanted = places[max(span.offset - total, 0) :][: span.limit and span.limit - len(rows)]
            rows += cast(list[RiskRow], year.table.take(wanted).to_pylist()) if len(wanted) else []
            total += len(places)
        return Page(rows, total)

    def series(self, days: DayRange, entity_id: str, known_at: datetime | None) -> RiskSeries:
        daily = {name: np.full(len(days), None) for name in _SERIES}
        for year, places in self._find(days, entity_id, known_at):
            found, offsets = (
                year.table.select(_SERIES).take(places),
                year.ordinals[places] - days.first.toordinal(),
            )
            for name, values in daily.items():
                values[offsets] = found[name].to_pylist()
        return cast(
            RiskSeries, {"entity_id": entity_id} | {name: each.tolist() for name, each in daily.items()}
        )
