"""Each year of a table's daily files as one cached file, since opening a file costs more than reading it."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import duckdb

from sage_core.contracts.days import DayRange
from sage_core.contracts.home import Home, replacing
from sage_core.contracts.ids import digest
from sage_core.contracts.tables import Table
from sage_core.lake.engine import connect, literal, scan
from sage_core.lake.store import Lake


def yearbooks_folder(home: Home) -> Path:
    return home.cache / "yearbooks"


def _years(home: Home, table: Table) -> Iterator[tuple[Path, list[Path]]]:
    """Each yearbook's path, and the daily files that it stands for."""
    for year, files in groupby(Lake(home.lake).files(table), key=lambda path: path.name[:4]):
        yield yearbooks_folder(home) / table.name / f"{year}.parquet", list(files)


def _stamp(files: list[Path]) -> str:
    states = ((path.name, path.stat()) for path in files)
    return digest([f"{name} {state.st_size} {state.st_mtime_ns}" for name, state in states])


def _stands_for(connection: duckdb.DuckDBPyConnection, yearbook: Path, files: list[Path]) -> bool:
    try:
        found = connection.execute(f"SELECT value FROM parquet_kv_metadata({literal(yearbook)})").fetchall()
    except duckdb.Error:  # missing or damaged, which a cache may be
        return False
    return (_stamp(files).encode(),) in found


def refresh_yearbooks(home: Home, table: Table) -> None:
    with connect() as connection:
        for yearbook, files in _years(home, table):
            if not _stands_for(connection, yearbook, files):
                stamp = _stamp(files)
                with replacing(yearbook) as scratch:
                    connection.execute(
                        f"COPY ({scan(table, files)}) TO {literal(scratch)} "
                        f"(FORMAT parquet, KV_METADATA {{stamp: {literal(stamp)}}})"
                    )


def fewest_files(
    connection: duckdb.DuckDBPyConnection, home: Home, table: Table, days: DayRange
) -> list[Path]:
    """They hold these days, and perhaps others. A year that changed after it was gathered is read by day."""
    first, last, found = str(days.first), str(days.last), []
    for yearbook, files in _years(home, table):
        if wanted := [path for path in files if first <= path.name[:10] <= last]:
            found += [yearbook] if _stands_for(connection, yearbook, files) else wanted
    return found
