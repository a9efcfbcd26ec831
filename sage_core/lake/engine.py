"""DuckDB, always in memory: a shared database file would lock other processes out."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import duckdb

from sage_core.contracts.tables import Table

_SESSION = "SET TimeZone = 'UTC'; SET enable_progress_bar = false"


def connect_alone() -> duckdb.DuckDBPyConnection:
    """A database of its own, for work that sets limits or creates tables. Opening one takes 20 ms."""
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    )
    return connection.execute(_SESSION)


@cache
def _database_of(process_id: int) -> duckdb.DuckDBPyConnection:
    """A forked child needs its own, since the parent's threads are not there."""
    return connect_alone()


# A child that inherits one hangs or crashes at its exit, waiting for those threads. Open sessions go on.
os.register_at_fork(before=_database_of.cache_clear)


def connect() -> duckdb.DuckDBPyConnection:
    """A session in the process's database. What it registers or creates as TEMP is its own."""
    return _database_of(os.getpid()).cursor().execute(_SESSION)


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def scan(table: Table, files: Sequence[Path]) -> str:
    """A SELECT over a table's Parquet files, with the declared columns even when there are none."""
    if not files:
        columns = ", ".join(f'NULL::{column.type} AS "{column.name}"' for column in table.columns)
        return f"SELECT {columns} WHERE false"
    return f"SELECT * FROM read_parquet([{', '.join(map(literal, files))}], hive_partitioning = false)"
