"""Runs one untrusted SELECT in a process of its own, which the system stops at its time or memory limit.

DuckDB's own limits are not enough: it cannot be interrupted within a function, nor does it count strings.
"""

import json
import pickle
import resource
import signal
import sys
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import duckdb

from sage_core.contracts.errors import BadInput
from sage_core.lake.engine import connect_alone, literal

# Others write logs, load extensions, show settings or run text as SQL, even from a SELECT.
_TABLE_FUNCTIONS = frozenset(
    {"range", "generate_series", "unnest", "json_each", "json_tree", "read_parquet"}
    | {"duckdb_tables", "duckdb_views", "duckdb_columns", "duckdb_functions"}
)
_MOST_THREADS = 4


class Limits(NamedTuple):
    rows: int = 1_000_000
    seconds: int = 60
    memory_mb: int = 4096
    result_mb: int = 512


class Job(NamedTuple):
    query: str
    setup: list[str]
    folders: list[str]
    files: list[str]
    limits: Limits


def _table_functions(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        if node.get("type") == "TABLE_FUNCTION":
            yield node["function"]["function_name"].lower()
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _table_functions(child)


def _checked(connection: duckdb.DuckDBPyConnection, query: str) -> duckdb.Statement:
    [(text,)] = connection.execute(f"SELECT json_serialize_sql({literal(query)})").fetchall()
    tree = json.loads(text)
    if tree.get("error_type") == "parser":
        raise BadInput(f"Parser Error: {tree['error_message'].splitlines()[0]}")
    if len(tree.get("statements", ())) != 1:
        raise BadInput("give one SELECT statement; SQL here is read-only")
    if refused := set(_table_functions(tree)) - _TABLE_FUNCTIONS:
        allowed = ", ".join(sorted(_TABLE_FUNCTIONS))
        raise BadInput(f"{min(refused)[:60]}() is not allowed; the table functions are {allowed}")
    return connection.extract_statements(query)[0]


def _plain(value: object) -> object:
    """DuckDB types `0.5` as DECIMAL, which would reach JSON as a string."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return float(value) if isinstance(value, Decimal) else value


def _rows(connection: duckdb.DuckDBPyConnection, job: Job) -> list[dict[str, Any]]:
    """One more than the limit, if there are more."""
    statement = _checked(connection, job.query)
    for step in job.setup:
        connection.execute(step)
    connection.execute(
        f"SET allowed_directories = [{', '.join(literal(f'{folder}/') for folder in job.folders)}];"
        f"SET allowed_paths = [{', '.join(map(literal, job.files))}];"
        "SET enable_external_access = false; SET lock_configuration = true"
    )
    result = connection.execute(statement)
    names = [column[0] for column in result.description]
    if len(set(names)) < len(names):
        raise BadInput("two columns of the result share a name; rename one with AS")
    return [dict(zip(names, map(_plain, row), strict=True)) for row in result.fetchmany(job.limits.rows + 1)]


def _confine(connection: duckdb.DuckDBPyConnection, limits: Limits) -> None:
    [(threads,)] = connection.execute("SELECT current_setting('threads')").fetchall()
    connection.execute(
        f"SET threads = {min(threads, _MOST_THREADS)}; SET temp_directory = '';"
        f"SET memory_limit = '{limits.memory_mb // 2}MiB'; SET python_enable_replacements = false"
    )
    for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, limits.memory_mb << 20)):
        ceiling = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (most if ceiling == resource.RLIM_INFINITY else min(most, ceiling), ceiling))
    signal.alarm(limits.seconds)


def _reply(connection: duckdb.DuckDBPyConnection, job: Job) -> bytes:
    """The rows, or one line that says why there are none."""
    try:
        rows = pickle.dumps(_rows(connection, job))
        if len(rows) <= job.limits.result_mb << 20:
            return rows
        cause = f"the result is over {job.limits.result_mb} MB; select fewer rows or columns"
    except (duckdb.OutOfMemoryException, MemoryError):
        cause = f"the query needs over {job.limits.memory_mb} MB of memory"
    except duckdb.CatalogException as error:
        cause = f"{str(error).splitlines()[0]} SHOW TABLES lists the tables"
    except RecursionError:
        cause = "the query is nested too deeply"
    except (duckdb.Error, BadInput) as error:
        cause = str(error).splitlines()[0][:500]
    return pickle.dumps(cause)


def main() -> None:
    with connect_alone() as connection:
        job = pickle.load(sys.stdin.buffer)
        _confine(connection, job.limits)
        sys.stdout.buffer.write(_reply(connection, job))
