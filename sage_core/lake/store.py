"""Daily partitions as Parquet files: one file a table and day, swapped in atomically."""

from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sage_core.contracts.cores import on_all_cores
from sage_core.contracts.days import DayRange
from sage_core.contracts.home import put_in_place
from sage_core.contracts.leftovers import scratch_folder
from sage_core.contracts.tables import Table
from sage_core.lake.engine import connect, scan

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray


def _days_of(rows: "pa.Table") -> "NDArray[np.datetime64]":
    days: NDArray[np.datetime64] = rows["available_at"].to_numpy().astype("datetime64[D]")
    return days


def _in_order_of_days(rows: "pa.Table") -> "pa.Table":
    days = _days_of(rows)
    return rows if (days[:-1] <= days[1:]).all() else rows.take(days.argsort(kind="stable"))


def split_by_day(rows: "pa.Table") -> "dict[date, pa.Table]":
    """Rows by their partition, which is the day they became available."""
    import numpy as np

    ordered = _in_order_of_days(rows)
    found, starts, counts = np.unique(_days_of(ordered), return_index=True, return_counts=True)
    return {
        day: ordered.slice(start, count)
        for day, start, count in zip(found.tolist(), starts.tolist(), counts.tolist(), strict=True)
    }


@dataclass(frozen=True)
class Lake:
    root: Path

    def folder(self, table: Table) -> Path:
        return self.root / table.name

    def files(self, table: Table, days: DayRange | None = None) -> list[Path]:
        paths = sorted(self.folder(table).glob("*.parquet"), key=lambda path: path.name)
        return [path for path in paths if days is None or date.fromisoformat(path.stem) in days]

    def select(self, table: Table, days: DayRange | None = None) -> str:
        return scan(table, self.files(table, days))

    def read(self, table: Table, days: DayRange | None = None) -> "pa.Table":
        with connect() as connection:
            return connection.sql(self.select(table, days)).to_arrow_table().cast(table.arrow_schema)

    def write(self, table: Table, days: DayRange, rows: "pa.Table") -> "pa.Table":
        """Replace these days, and give what `read` now would. A day without rows has no file."""
        import pyarrow.parquet as pq

        schema = table.arrow_schema
        stored = _in_order_of_days(rows.select(schema.names).cast(schema))
        by_day = split_by_day(stored)
        if strays := [day for day in by_day if day not in days]:
            raise ValueError(f"{table.name} has rows for {strays[0]}, outside {days}")
        write = partial(pq.write_table, write_statistics=False, store_schema=False, write_page_checksum=True)
        folder = self.folder(table)
        self.root.mkdir(parents=True, exist_ok=True)
        with scratch_folder(self.root) as scratch:
            on_all_cores(lambda day: write(by_day[day], scratch / str(day)), by_day)
            put_in_place(
                {folder / f"{day}.parquet": scratch / str(day) if day in by_day else None for day in days}
            )
        return stored
