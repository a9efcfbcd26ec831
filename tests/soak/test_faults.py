"""A full disk, Neo4j gone and back, and everything at once."""

import pytest

from sage_core.knowledge.graph import graph_session
from tests.command import Command
from tests.daemon import Daemon
from tests.neo4j_server import Neo4jServer
from tests.series import day
from tests.soak.processes import Process
from tests.soak.states import LONG, backfill, copy_of, long_only, state_of

WHAT_IF = "sandbox", "--close", "hormuz=0.5", "--days", "10"


@pytest.mark.parametrize("free_kb", [4, 40, 150, 300, 500, 800, 1200, 1800] if LONG else [500])
def test_a_backfill_on_a_full_disk_fails_in_one_line_and_is_finished_later(
    free_kb, lived_in, in_crisis, tmp_path
):
    sage = copy_of(lived_in, tmp_path)
    (outcome,) = Process(sage.home, backfill(0, 1), free_bytes=free_kb * 1024).wait().outcomes
    assert (outcome.code, outcome.err.splitlines()[-1][:6]) == (1, "sage: ")
    assert "Traceback" not in outcome.err
    Process(sage.home, backfill(0, 1)).succeed()
    assert state_of(sage) == state_of(in_crisis)


@pytest.mark.parametrize("free_kb", [4, 12, 20, 28, 44, 60] if LONG else [20])
def test_an_import_on_a_full_disk_stores_nothing_broken(free_kb, imports, imported, tmp_path):
    (sage := Command(tmp_path / "home"))("status")
    outcomes = Process(sage.home, *imports, free_bytes=free_kb * 1024).wait().outcomes
    codes = [outcome.code for outcome in outcomes]
    assert max(codes) == 1
    assert sage("verify")["ok"]
    Process(sage.home, *(command for command, code in zip(imports, codes, strict=True) if code)).succeed()
    held = [sorted(path.name for path in one.home.glob("archive/vintages/*/*")) for one in (sage, imported)]
    assert held[0] == held[1]
    assert sage("verify")["ok"]


@pytest.fixture
def neo4j(tmp_path):
    """A server of this test's own, since it is killed."""
    with Neo4jServer(tmp_path / "neo4j") as server:
        yield server


def edges(server):
    with graph_session(server.settings) as session:
        found = session.run("MATCH (a:Sage)-[r]->(b) RETURN a.id, type(r), b.id, r.valid_at, r.invalid_at")
        return sorted(map(str, found.values()))


@long_only
def test_neo4j_gone_and_back(neo4j, lived_in, in_crisis, tmp_path):
    sage, settings = copy_of(lived_in, tmp_path), neo4j.env
    Process(sage.home, backfill(-1, -1), **settings).succeed()
    before = edges(neo4j)
    neo4j.kill()

    (outcome,) = Process(sage.home, backfill(0, 1), **settings).wait().outcomes
    assert (outcome.code, "Neo4j" in outcome.err.splitlines()[-1]) == (1, True)
    assert sage.digest() == in_crisis.digest()

    neo4j.start()
    Process(sage.home, backfill(0, 1), **settings).succeed()
    caught_up = edges(neo4j)
    assert state_of(sage) == state_of(in_crisis)
    assert len(caught_up) > len(before)
    for path in sage.home.glob("ledger.sqlite*"):
        path.unlink()
    Process(sage.home, ("repair",), **settings).succeed()
    assert edges(neo4j) == caught_up


@long_only
def test_two_backfills_two_what_ifs_and_a_prune_at_once(lived_in, in_crisis, tmp_path):
    sage = copy_of(lived_in, tmp_path)
    commands = backfill(-1, 1), backfill(0, 1), WHAT_IF, WHAT_IF, ("prune",)
    for process in [Process(sage.home, command) for command in commands]:
        process.succeed()
    assert state_of(sage)["digest"] == in_crisis.digest()
    assert [entry["kind"] for entry in sage("sandbox", "list")].count("speculative") == 1


@long_only
def test_sensors_beside_backfills_and_what_ifs(lived_in, tmp_path):
    """The daemon imports a late file and re-runs the days that it made stale, while commands run too."""
    (late := tmp_path / "ovx.csv").write_text(f"date,OVXCLS\n{day(-3)},31\n{day(-2)},58\n")
    alone, sage = copy_of(lived_in, tmp_path / "alone"), copy_of(lived_in, tmp_path)
    Process(alone.home, ("import", "prices", late), backfill(-2, 1)).succeed()
    with Daemon(sage.home, "--offline") as daemon:
        daemon.wait_for("the inbox", (sage.home / "inbox/prices").exists)
        processes = [Process(sage.home, command) for command in (backfill(-1, 1), backfill(0, 1), WHAT_IF)]
        late.rename(sage.home / "inbox/prices" / late.name)
        for process in processes:
            process.succeed()
        daemon.wait_for("the import", lambda: list(sage.home.glob("inbox/imported/*/*")))
        daemon.wait_for("no stale day", lambda: "stale" not in str(sage("status")["notes"]), every=2)
        daemon.wait_until_idle()
        assert {run["status"] for run in daemon.runs()} == {"SUCCESS"}
    # The daemon has also scored the last three weeks.
    assert sage.risk("malacca", day(-2), day(1)) == alone.risk("malacca", day(-2), day(1))
    today = sage(
        "sql", "SELECT min(day) AS first, max(day) AS last FROM core_risk__scores WHERE day > '2023-01-01'"
    )
    Process(
        alone.home, ("backfill", "--offline", "--from", today[0]["first"], "--to", today[0]["last"])
    ).succeed()
    assert state_of(sage)["digest"] == alone.digest()
