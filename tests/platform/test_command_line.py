import csv
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests import series
from tests.command import Command
from tests.publishers import GdeltDoc, PortWatch, Yahoo
from tests.series import day


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("risk atlantis --from 2026-01-01 --to 2026-01-02", "atlantis"),
        ("risk --from 2026-01-02 --to 2026-01-01", "before it starts"),
        ("risk --from 2026-01-02", "--to"),
        ("signals --from yesterday --to 2026-01-01", "yesterday"),
        ("signals --from 2026-01-01 --to 2026-01-01 --source rumour", "rumour"),
        ("facts atlantis", "atlantis"),
        ("facts hormuz --known-at noon", "noon"),
        ("backfill", "window"),
        ("backfill atlantis-1999", "hormuz-2026"),
        ("backfill hormuz-2026 --from 2026-01-01 --to 2026-01-02", "either"),
        ("backfill --from 2026-03-02 --to 2026-03-01", "before it starts"),
        ("backfill --from 2018-12-31 --to 2019-01-01", "2019-01-01"),
        ("backfill --from 2026-01-01 --to 2999-01-01", "today"),
        ("sandbox --close hormuz=1.5 --days 30", "between 0 and 1"),
        ("sandbox --close hormuz=-0.1 --days 30", "between 0 and 1"),
        ("sandbox --close atlantis --days 30", "atlantis"),
        ("sandbox --close hormuz --days 0", "days"),
        ("sandbox --close hormuz --days many", "--days"),
        ("brief", "no confirmed brief"),
        ("brief ../../x", "no brief"),
        ("import weather README.md", "weather"),
        ("import portwatch missing.csv", "missing.csv"),
        ("import portwatch README.md", "README.md"),
        ("bundle validate nowhere", "nowhere"),
        ("frobnicate", "frobnicate"),
    ],
)
def test_bad_input_is_one_line_and_stores_nothing(sage, arguments, cause):
    outcome = sage.run(*arguments.split())
    assert outcome.code == 2
    assert outcome.err.count("\n") == 1
    assert cause in outcome.err
    assert not any((sage.home / folder).exists() for folder in ("archive", "lake", "dagster", "scenarios"))


@pytest.mark.parametrize(
    "query",
    [
        "DROP VIEW risk",
        "SELECT 1; SELECT 2",
        "COPY (SELECT 1) TO '{outside}'",
        "SELECT * FROM read_text('{outside}')",
        "SELECT * FROM read_text('{home}/lake/../home.json')",
        "SELECT * FROM nothing",
        "SELECT FROM WHERE",
    ],
)
def test_sql_reads_only_and_only_the_lake(sage, tmp_path, query):
    outside = tmp_path / "outside.txt"
    outside.write_text("private")
    outcome = sage.run("sql", query.format(outside=outside, home=sage.home))
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert outside.read_text() == "private"


def test_sql_knows_every_table_of_a_fresh_home(sage):
    names = [row["name"] for row in sage("sql", "SHOW TABLES")]
    assert {"risk", "facts", "signals", "raw_portwatch__transits", "core_prices__closes"} <= set(names)
    assert all(sage("sql", f"SELECT * FROM {name}") == [] for name in names)
    assert sage("sql", "SELECT 0.5 AS half, 'nan'::DOUBLE AS unknown") == [{"half": 0.5, "unknown": None}]


def test_outside_text_cannot_steer_the_terminal(sage):
    assert "\x1b" not in sage.run("sql", "SELECT chr(27) || '[2J' AS headline").out


def test_a_backfill_fetches_what_the_archive_lacks_and_outlives_the_feeds_that_are_down(tmp_path, bundle):
    with PortWatch() as portwatch, GdeltDoc() as gdelt, Yahoo() as yahoo:
        for corridor in bundle.nodes("Corridor"):
            closed_on = day(0 if corridor.entity_id == "corridor_malacca" else 999)
            portwatch.add(corridor["portwatch_id"], series.ships(closed_on=closed_on), cargo_ships=0)
        gdelt.shares[bundle.entities["corridor_malacca"]["news_query"]] = series.news()
        yahoo.closes["BZ=F"] = series.brent()
        sage = Command(tmp_path / "home", **(portwatch.env | gdelt.env | yahoo.env))
        result = sage("backfill", "--from", day(-1), "--to", day(6))
    assert result["crossings"][0]["day"] == str(day(0))
    brief = sage("brief")
    assert brief["scenario"]["shocks"][0]["size"] == 1
    assert 70 < brief["scenario"]["known"]["brent_usd_bbl"] < 80
    assert any("ofac" in warning for warning in result["warnings"])


def test_a_sandbox_runs_on_a_fresh_home_and_exports_its_cargoes(sage, tmp_path):
    brief = sage("sandbox", "--preset", "hormuz-partial")
    assert sage("brief", brief["scenario_id"], "--cargoes", tmp_path / "plan.csv") == brief
    with (tmp_path / "plan.csv").open() as plan:
        assert len(list(csv.DictReader(plan))) == len(brief["procurement"]["cargoes"]) > 0
    assert brief["summary"][0][:30] in sage.run("brief", brief["scenario_id"]).out


def test_verify_finds_a_damaged_file_and_a_rerun_mends_the_lake(sage, tmp_path):
    series.import_closure(sage, tmp_path).backfill(day(-9), day(-8))
    digest = sage.digest()
    next((sage.home / "lake" / "core_risk__scores").glob("*.parquet")).write_bytes(b"PAR1")
    assert sage.run("verify").code == 1
    sage.backfill(day(-9), day(-8))
    assert sage.digest() == digest
    next((sage.home / "archive" / "raw").glob("*/*")).write_text("tampered")
    assert "does not match its hash" in sage.run("verify").out


@pytest.mark.parametrize("arguments", ["risk --from 2026-01-01 --to 2026-01-02", "facts hormuz", "briefs"])
def test_read_commands_load_no_heavy_library_and_leave_the_ledger_whole(tmp_path, monkeypatch, arguments):
    monkeypatch.setenv("SAGE_HOME", str(tmp_path))
    script = "import sys; from sage_app.cli import main; assert main() == 0; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, *arguments.split()], text=True).split()
    assert not {"dagster", "pandas", "numba", "ortools", "httpx"} & set(loaded)
    assert not list(tmp_path.glob("*-wal"))


def test_a_backfill_with_nothing_to_go_on_says_so(sage):
    outcome = sage.run("backfill", "--from", day(-9), "--to", day(-9), "--offline")
    assert (outcome.code, "No day could be scored" in outcome.err) == (0, True)


def test_it_tells_its_version_and_where_help_is(sage):
    assert sage.run("--version").out == f"sage {version('sage')}\n"
    assert "`sage bundle --help`" in sage.run("bundle").err
