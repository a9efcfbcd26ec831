import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from sage_core.contracts.days import DayRange
from sage_core.contracts.tables import Column, Table
from sage_core.lake.engine import connect
from sage_core.lake.store import Lake

TABLE = Table(
    "notes",
    "Notes.",
    (Column("words", "VARCHAR[]", "Any."), Column("available_at", "TIMESTAMPTZ", "When it was known.")),
    ("available_at",),
)
DAYS = DayRange(date(2024, 2, 27), date(2024, 3, 2))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.lists(st.text(max_size=3), max_size=2), st.integers(0, 24 * len(DAYS) - 1))))
def test_a_write_gives_the_rows_that_a_later_run_would_read(tmp_path_factory, notes):
    start = datetime(2024, 2, 27, tzinfo=UTC)
    rows = [{"available_at": start + timedelta(hours=hours), "words": words} for words, hours in notes]
    lake = Lake(tmp_path_factory.mktemp("lake"))
    written = lake.write(TABLE, DAYS, pa.Table.from_pylist(rows, TABLE.arrow_schema))
    assert written.equals(lake.read(TABLE, DAYS))
    assert written.to_pylist() == sorted(rows, key=lambda row: row["available_at"].date())


def test_sessions_at_once_keep_their_own_names():
    with connect() as first, connect() as second:
        for number, session in enumerate((first, second)):
            session.register("notes", pa.table({"number": [number]}))
        assert [each.execute("FROM notes").fetchall() for each in (first, second)] == [[(0,)], [(1,)]]
    with connect() as later:
        assert later.execute("SHOW ALL TABLES").fetchall() == []


_FORK = """
import os, signal, sys
from sage_core.lake.engine import connect

def answer():
    with connect() as session:
        return session.execute("SELECT 7").fetchall()[0][0]

answer()
if not os.fork():
    signal.alarm(30)
    sys.exit(answer())
print(os.waitstatus_to_exitcode(os.wait()[1]), answer())
"""


def test_a_forked_child_queries_and_exits_cleanly():
    assert subprocess.check_output([sys.executable, "-c", _FORK], text=True) == "7 7\n"
