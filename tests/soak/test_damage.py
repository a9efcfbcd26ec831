import json
import shutil
import sqlite3
from contextlib import closing

import pyarrow.parquet as pq
import pytest
import typer

from sage_app.cli import app
from sage_core.feeds import staging
from tests.command import Command
from tests.manual import printed
from tests.series import day
from tests.soak.processes import Process, Writes
from tests.soak.states import backfill, copy_of, hashes_of, long_only, state_of


@pytest.fixture
def sage(in_crisis, tmp_path):
    return copy_of(in_crisis, tmp_path)


@pytest.fixture(scope="module")
def expected(in_crisis):
    return state_of(in_crisis)


def flip_a_bit(path):
    """In a column's values, where the file still opens and reads."""
    chunk, content = pq.read_metadata(path).row_group(0).column(0), bytearray(path.read_bytes())
    content[chunk.data_page_offset - 1] ^= 1
    path.write_bytes(content)


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def problems(sage):
    outcome = sage.run("verify", "--json")
    assert outcome.code == 1
    return json.loads(outcome.out)["problems"]


def partition(sage, table, offset):
    return sage.home / "lake" / table / f"{day(offset)}.parquet"


def test_damaged_partitions_are_named_and_a_plain_rerun_mends_them(sage, expected):
    harms = {
        partition(sage, "core_risk__scores", 0): flip_a_bit,
        partition(sage, "core_prices__closes", 0): halve,
        partition(sage, "core_risk__scores", 1): lambda path: path.unlink(),
    }
    for path, harm in harms.items():
        harm(path)
    assert {line.split()[0] for line in problems(sage)} == set(map(str, harms))
    Process(sage.home, backfill(0, 1)).succeed()
    assert state_of(sage) == expected


def test_a_command_that_meets_a_damaged_partition_says_so_in_one_line(sage):
    halve(partition(sage, "core_risk__scores", 0))
    outcome = sage.run("risk", "--from", day(0), "--to", day(0))
    assert (outcome.code, len(outcome.err.splitlines()), "sage repair" in outcome.err) == (1, 1, True)


def test_repair_mends_a_yearbook_that_still_opens(sage):
    risk = "risk", "--from", day(0), "--to", day(0)
    before = sage(*risk)
    (yearbook,) = sage.home.glob(f"cache/yearbooks/core_risk__scores/{day(0).year}.parquet")
    with yearbook.open("r+b") as file:
        file.write(b"PAR1" + bytes(200))
    assert "sage repair" in sage.run(*risk).err
    sage("repair")
    assert sage(*risk) == before


def test_repair_mends_archive_lake_and_ledger_even_if_it_is_killed(sage, expected):
    archived = hashes_of(sage.home / "archive")
    for rows in (vintages := list(sage.home.glob("archive/vintages/*/*.parquet"))):
        halve(rows)
    halve(partition(sage, "core_signals__triaged", -1))
    with (sage.home / "ledger.sqlite").open("r+b") as ledger:
        ledger.seek(ledger.seek(0, 2) // 8192 * 4096)
        ledger.write(b"\xff" * 8192)
    assert len(found := problems(sage)) == len(vintages) + 2
    assert all("`sage repair`" in line for line in found)
    assert Process(sage.home, ("repair",), writes=Writes(("dagster", 30))).wait().killed
    Process(sage.home, ("repair",)).succeed()
    assert state_of(sage) == expected
    assert hashes_of(sage.home / "archive") == archived


def test_rebuild_needs_only_the_archive_and_keeps_approvals_documents_and_notes(sage, tmp_path):
    (tmp_path / "report.md").write_text("# Berths\n\nThe second berth at Paradip is being dredged.")
    sage("docs", "add", tmp_path / "report.md")
    documents = (
        "SELECT text FROM episodes WHERE kind = 'document' "
        "UNION ALL SELECT evidence FROM facts WHERE evidence LIKE 'Vadinar cuts%' ORDER BY 1"
    )
    before = sage.digest(), sage("sql", documents)
    for folder in ("lake", "cache", "briefs"):
        shutil.rmtree(sage.home / folder)
    for path in sage.home.glob("ledger.sqlite*"):
        path.unlink()
    Process(sage.home, printed("sage rebuild")).succeed()
    state = state_of(sage)
    assert (state["digest"], sage("sql", documents), state["notes"]) == (*before, [1])
    assert "dredged" in str(before) and "Vadinar cuts" in str(before)


def test_repair_does_not_hide_a_lost_approval(sage):
    next(sage.home.glob("archive/journal/*decision*/*.json")).unlink()
    outcome = sage.run("repair")
    assert (outcome.code, "restore it from a backup" in outcome.err) == (1, True)
    assert problems(sage)


@long_only
def test_an_altered_row_is_mended_and_what_ifs_are_kept(sage, expected):
    what_ifs = sage("sandbox", "list")
    with closing(sqlite3.connect(sage.home / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE claims SET object = 'band_calm' WHERE object = 'band_elevated'")
    assert problems(sage)
    Process(sage.home, ("repair",)).succeed()
    assert (state_of(sage), sage("sandbox", "list")) == (expected, what_ifs)


def test_importing_a_file_again_mends_its_raw_copy_and_rows(imported, imports, tmp_path):
    sage = copy_of(imported, tmp_path)
    for path in (*sage.home.glob("archive/raw/*/*"), *sage.home.glob("archive/vintages/*/*.parquet")):
        halve(path)
    assert "import transits.csv again" in " ".join(problems(sage))
    assert sage.run("repair").code == 1
    for command in imports:
        sage(*command)
    assert hashes_of(sage.home / "archive") == hashes_of(imported.home / "archive")


def test_rows_are_mended_though_the_writer_has_changed_since(imported, imports, tmp_path, monkeypatch):
    sage = copy_of(imported, tmp_path)
    (rows,) = sage.home.glob("archive/vintages/portwatch/*.parquet")
    before = pq.read_table(rows)
    halve(rows)
    monkeypatch.setattr(staging, "_BATCH_ROWS", 100)
    sage(*imports[0])
    assert sage("verify")["ok"]
    assert (pq.read_table(rows), pq.read_metadata(rows).num_row_groups > 1) == (before, True)


def command_lines(command, file, words=()):
    """Every command, with something plausible for each thing that it requires."""
    for name, below in getattr(command, "commands", {}).items():
        yield from command_lines(below, file, (*words, name))
    if words and (not hasattr(command, "commands") or command.invoke_without_command):
        values = {"feed": "prices", "first": day(0), "last": day(0), "window": "hormuz-2026"}
        line = list(words)
        for parameter in (each for each in command.params if each.required):
            flag = parameter.opts[:1] if parameter.opts[0].startswith("-") else []
            line += [*flag, values.get(parameter.name, file if parameter.name in ("file", "files") else "1")]
        yield line


@pytest.mark.parametrize(
    ("marker", "said"), [('{"format": 999, "later": true}', "newer SAGE"), ('{"form', "home.json is damaged")]
)
def test_every_command_leaves_a_newer_or_unreadable_home_untouched(marker, said, imported, imports, tmp_path):
    sage = copy_of(imported, tmp_path)
    (sage.home / "home.json").write_text(marker)
    before, refused = hashes_of(sage.home), set()
    needs_no_home = ("demo", "prepare", "bundle")
    lines = [
        line
        for line in command_lines(typer.main.get_command(app), imports[1][-1])
        if line[0] not in needs_no_home and line[0] != "backup"
    ]
    lines += [backfill(0, 0), ("backup", tmp_path / "b"), ("bundle", "upgrade", "india-energy-2026")]
    for line in (*lines, ("sandbox", "--close", "hormuz", "--days", "5")):
        outcome = Command(sage.home).run(*line)
        assert hashes_of(sage.home) == before, line
        refused |= {line[0]} if outcome.code and said in outcome.err + outcome.out else set()
    assert {"import", "backfill", "sandbox", "up", "verify", "backup", "repair", "prune", "bundle"} <= refused
