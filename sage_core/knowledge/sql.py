"""Read-only SQL over the archive, the lake and the ledger, today or as known at a time."""

import os
import pickle
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from typing import Any

from sage_core.contracts.days import DayRange
from sage_core.contracts.errors import BadInput, SageError
from sage_core.contracts.home import SHIPPED, Home
from sage_core.contracts.tables import Table
from sage_core.knowledge.catalog import lake_table, lake_table_names
from sage_core.knowledge.sql_worker import Job, Limits
from sage_core.lake.engine import connect, literal, scan
from sage_core.lake.yearbooks import fewest_files, yearbooks_folder

MAX_QUERY_CHARS = 100_000
# Named here too, so that a query of the lake alone need not load the ledger's libraries.
LEDGER_VIEWS = frozenset({"briefs", "entities", "episodes", "facts", "receipts", "signals"})
_SHORT_NAMES = {"risk": "core_risk__scores", "crossings": "out_risk__crossings"}
_CATALOGUE_WORDS = {"show", "information_schema", "duckdb_tables", "duckdb_views", "duckdb_columns"}
_WORKER = [sys.executable, "-P", "-c", "from sage_core.knowledge.sql_worker import main; main()"]


def run_query(home: Home, query: str, known_at: datetime | None = None) -> list[dict[str, Any]]:
    """All the rows of one SELECT."""
    limits = Limits()
    rows = first_rows(home, query, known_at, limits)
    if len(rows) > limits.rows:
        raise BadInput(f"the result has over {limits.rows:,} rows; add a LIMIT or a filter")
    return rows


def first_rows(home: Home, query: str, known_at: datetime | None, limits: Limits) -> list[dict[str, Any]]:
    """One more than `limits.rows`, if there are more."""
    if len(query) > MAX_QUERY_CHARS or re.search("[\0\ud800-\udfff]", query):
        raise BadInput(f"a query is text of at most {MAX_QUERY_CHARS:,} characters")
    pipe = subprocess.PIPE
    # The worker starts first, to load DuckDB while the ledger is read.
    with (
        subprocess.Popen(_WORKER, stdin=pipe, stdout=pipe, stderr=pipe, env=_bare_environment()) as worker,
        home.scratch() as folder,
    ):
        try:
            reply, _ = worker.communicate(pickle.dumps(_job(home, query, known_at, limits, folder)))
        finally:
            worker.kill()
    if worker.returncode == -signal.SIGALRM:
        raise BadInput(f"the query took over {limits.seconds} s; add a filter")
    if worker.returncode:
        raise SageError(f"DuckDB stopped, perhaps at the query's {limits.memory_mb} MB of memory")
    rows: list[dict[str, Any]] | str = pickle.loads(reply)
    if isinstance(rows, str):
        raise BadInput(rows)
    return rows


def _bare_environment() -> dict[str, str]:
    needed = {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "LD_"))}
    paths = filter(None, [needed.get("PYTHONPATH"), str(SHIPPED)])
    return needed | {"PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"}


def _job(home: Home, query: str, known_at: datetime | None, limits: Limits, scratch: Path) -> Job:
    """Only the tables that the query names, since each costs a listing or an import."""
    words = set(re.findall(r"\w+", query.lower()))
    listing = bool(words & _CATALOGUE_WORDS)
    tables = [*_lake_tables(home, words, listing, known_at), *_raw_tables(home, words, listing, known_at)]
    selects, files = _ledger_tables(home, words, listing, known_at, scratch)
    if known_at:
        # Files hold later rows too. So what was known is copied, and the query can then open no file at all.
        setup = [f"CREATE TABLE {name} AS {select}" for name, select in (*tables, *selects)]
        return Job(query, setup, [], [], limits)
    setup = [f"CREATE VIEW {name} AS {select}" for name, select in (*tables, *selects)]
    folders = home.lake, yearbooks_folder(home), home.archive / "vintages"
    return Job(query, setup, list(map(str, folders)), files, limits)


def _known(select: str, known_at: datetime | None) -> str:
    return f"SELECT * FROM ({select}) WHERE available_at <= {literal(known_at)}" if known_at else select


def _lake_tables(
    home: Home, words: set[str], listing: bool, known_at: datetime | None
) -> Iterator[tuple[str, str]]:
    days = DayRange(date.min, known_at.date() if known_at else date.max)
    with connect() as connection:
        for name in (*lake_table_names(), *_SHORT_NAMES):
            if listing or name in words:
                table = lake_table(_SHORT_NAMES.get(name, name))
                files = fewest_files(connection, home, table, days) if name in words else []
                yield name, _known(scan(table, files), known_at)


def _raw_tables(
    home: Home, words: set[str], listing: bool, known_at: datetime | None
) -> Iterator[tuple[str, str]]:
    if not (listing or any(word.startswith("raw_") for word in words)):
        return
    from sage_core.feeds.catalog import all_feeds
    from sage_core.lake.archive import Archive

    for feed in all_feeds():
        if listing or feed.table.name in words:
            vintages = Archive(home.archive).listed(feed.name) if feed.table.name in words else []
            select = _known(scan(feed.table, [vintage.rows_path for vintage in vintages]), known_at)
            yield feed.table.name, select + (_without_revisions(feed.table, known_at) if known_at else "")


def _without_revisions(table: Table, known_at: datetime) -> str:
    """A row that an earlier vintage held too is known only from its own vintage's publication."""
    key = ", ".join(f'"{name}"' for name in table.key if name != "vintage_id")
    first = f"min(published_at) OVER (PARTITION BY {key})"
    return f" QUALIFY published_at <= greatest({literal(known_at)}::TIMESTAMPTZ, {first})"


def _ledger_tables(
    home: Home, words: set[str], listing: bool, known_at: datetime | None, scratch: Path
) -> tuple[list[tuple[str, str]], list[str]]:
    """Each view's SELECT, and the files behind them."""
    if not (listing or words & LEDGER_VIEWS):
        return [], []
    from sage_core.knowledge.view_files import export_views
    from sage_core.knowledge.views import VIEWS

    empty = [(name, scan(table, [])) for name, table in VIEWS.items() if listing and name not in words]
    files = export_views(home, sorted(words & LEDGER_VIEWS), known_at, scratch)
    filled = [(name, scan(VIEWS[name], [path])) for name, path in files.items()]
    return empty + filled, list(map(str, files.values()))
