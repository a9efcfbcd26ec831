"""What the readers of daily series share: a sheet's rows, keyed by day."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

import pyarrow as pa

from sage_core.contracts.days import end_of, now, start_of
from sage_core.contracts.errors import BadInput
from sage_core.contracts.tables import Table
from sage_core.feeds.feed import Parsed, RawFile, Reject
from sage_core.reading.files import MB
from sage_core.reading.numbers import parse_numbers
from sage_core.reading.tabular import Sheet
from sage_core.reading.times import parse_days
from sage_core.reading.values import Values

MAX_DAILY_BYTES = 64 * MB
DAY_COLUMNS = ("date", "day", "observation_date", "period", "datetime", "timestamp")
_EARLIEST_DAY = date(1900, 1, 1)


class DailyRows:
    """Collects a sheet's observations for a table of key columns, `day`, values and the two times."""

    def __init__(self, sheet: Sheet, file: RawFile) -> None:
        self._sheet, self._file = sheet, file
        self._kept: dict[tuple[Any, ...], tuple[int, tuple[Any, ...]]] = {}
        self._disputed: set[tuple[Any, ...]] = set()
        self._rejects: list[Reject] = []
        self.warnings: list[str] = []
        column = sheet.layout.find(*DAY_COLUMNS) or ""
        days = parse_days(sheet.column(column))
        faults = days.faults | sheet.misshapen()
        today = now().date()
        # By row index; a row without a usable day is rejected here.
        self.days: dict[int, date] = {}
        for index, day in enumerate(days.values):
            if index in faults or day is None:
                self.reject(index, faults.get(index, f"{column} is blank"))
            elif not _EARLIEST_DAY <= day <= today:
                self.reject(index, f"{day} is {'in the future' if day > today else 'too early'}")
            else:
                self.days[index] = day

    def numbers(
        self, column: str | None, low: float = -math.inf, high: float = math.inf, whole: bool = False
    ) -> Values[float]:
        """A column's numbers, those out of range being faults. A column that is absent is all blank."""
        if column is None or column not in self._sheet.columns:
            return Values([None] * len(self._sheet), {})
        read = parse_numbers(self._sheet.column(column))
        wrong = {n for n in set(read.values) if n is not None and (not low <= n <= high or (whole and n % 1))}
        for index, number in enumerate(read.values if wrong else ()):
            if number in wrong:
                kind = "a whole number" if whole else "a number"
                limits = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
                read.faults[index] = f"{column} {number:g} is not {kind} {limits}"
        return read

    def reject(self, index: int, reason: str) -> None:
        text = self._sheet.layout.separator.join(self._sheet.rows[index])
        self._rejects.append(Reject(self._sheet.lines[index], reason, text[:500]))

    def add(self, subjects: Mapping[int, tuple[str, ...]], columns: Sequence[Values[float]]) -> None:
        """Keep these rows' values, unless one is faulty. A row of blanks is a day without an observation."""
        faults = {index: fault for column in reversed(columns) for index, fault in column.faults.items()}
        rows, blank = list(zip(*(column.values for column in columns), strict=True)), (None,) * len(columns)
        for index, subject in subjects.items():
            if index in faults:
                self.reject(index, faults[index])
            elif (values := rows[index]) != blank:
                key = (*subject, self.days[index])
                first, held = self._kept.setdefault(key, (index, values))
                if first != index or held != values:
                    self._judge_repeat(key, first, index, held == values)

    def _judge_repeat(self, key: tuple[Any, ...], first: int, index: int, agrees: bool) -> None:
        """Of rows that disagree none can be trusted, and keeping one would depend on their order."""
        if not agrees or key in self._disputed:
            for disputed in (index,) if key in self._disputed else (first, index):
                self.reject(disputed, f"{' '.join(map(str, key))} is given twice with different values")
            self._disputed.add(key)

    def add_all(self, subject: tuple[str, ...], columns: Sequence[Values[float]]) -> None:
        self.add(dict.fromkeys(self.days, subject), columns)

    def warn_unread(self, known: Iterable[str | None], why: str = "were not read") -> None:
        if unread := sorted(set(self._sheet.columns).difference(known)):
            self.warnings.append(f"these columns {why}: {', '.join(unread)[:300]}")

    def parsed(
        self, table: Table, series: str | None = None, released: Callable[[date], datetime] = end_of
    ) -> Parsed:
        """`released` gives the time at which a day is published on schedule."""
        rows = sorted(key + values for key, (_, values) in self._kept.items() if key not in self._disputed)
        rejects = sorted(self._rejects, key=lambda reject: reject.line)
        if rows and len(rejects) > len(rows):
            first = rejects[0]
            raise BadInput(f"{self._file.name} is mostly unusable; line {first.line}: {first.reason}")
        if not rows:
            return Parsed([], rejects)
        columns: list[Sequence[Any]] = list(zip(*rows, strict=True))
        columns += self._times(columns[len(table.key) - 1], released)
        schema = table.arrow_schema
        return Parsed([pa.table(columns, names=schema.names).cast(schema)], rejects, self.warnings, series)

    def _times(self, days: Sequence[date], released: Callable[[date], datetime]) -> list[pa.Array]:
        published = self._file.published_at
        if published and published < start_of(max(days)):
            raise BadInput(
                f"{self._file.name} runs to {max(days)}, so was not published on {published.date()}"
            )
        encoded = pa.array(days).dictionary_encode()
        distinct = encoded.dictionary.to_pylist()
        available = [min(released(day), published) if published else released(day) for day in distinct]
        return [pa.array(times).take(encoded.indices) for times in (map(start_of, distinct), available)]
