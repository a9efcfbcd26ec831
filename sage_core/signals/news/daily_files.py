"""The archive's GDELT files a day at a time, with what is derived from each day kept on disk."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cache, partial
from typing import Any

import pyarrow.parquet as pq

from sage_core.contracts.days import DayRange
from sage_core.feeds.gdelt.feed import FILES
from sage_core.feeds.gdelt.fetch import FEED_NAME
from sage_core.lake.archive import Listed
from sage_core.lake.engine import connect, scan
from sage_core.lake.inputs import Inputs
from sage_core.signals.code_version import code_version

# Of several copies of one slot, the fullest stands: a file over a hole, the whole over an excerpt.
_ONE_A_SLOT = """
    QUALIFY row_number() OVER (
        PARTITION BY series, observed_at, entity_id
        ORDER BY total_records DESC NULLS LAST, articles DESC NULLS LAST, status, vintage_id
    ) = 1
"""


def _days_of(vintage: Listed) -> set[date]:
    """Several, where someone joined GDELT's files into one."""
    if vintage.first_day == vintage.last_day:
        return {vintage.first_day}
    return {
        at.date() for at in pq.ParquetFile(vintage.rows_path).read(["observed_at"])[0].unique().to_pylist()
    }


def query_each_day(inputs: Inputs, days: DayRange, name: str, select: str) -> Iterator[list[Any]]:
    """The rows of a SELECT over `files`, run on each stamp day in turn. Its values must suit JSON."""
    held: dict[date, list[Listed]] = defaultdict(list)
    for vintage in inputs.archive.listed(FEED_NAME, days):
        for day in _days_of(vintage):
            held[day].append(vintage)

    def compute(day: date) -> list[tuple[Any, ...]]:
        rows = scan(FILES, [vintage.rows_path for vintage in held[day]])
        files = f"FROM ({rows}) WHERE observed_at::DATE = ? {_ONE_A_SLOT}"
        return connection().execute(f"WITH files AS ({files}) {select}", [day]).fetchall()

    connection = cache(connect)
    for day in sorted(day for day in held if day in days):
        depends_on = [code_version(), day, [vintage.stem for vintage in held[day]]]
        yield from inputs.memo(name, depends_on, partial(compute, day))
