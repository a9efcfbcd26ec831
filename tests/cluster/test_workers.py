"""Two workers that share no folder, against the same backfill on a single machine."""

from contextlib import chdir, closing, contextmanager
from datetime import date, timedelta

import boto3
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sage_app.spread import split
from sage_core.contracts.days import DayRange
from sage_core.contracts.home import Home
from sage_core.knowledge.graph import graph_session, sync_graph
from sage_core.knowledge.ledger import Ledger
from sage_resources.partitions import DAYS_A_WORKER
from tests.cluster.servers import Node, finish, wait_for_workers, working
from tests.command import Command
from tests.manual import printed
from tests.soak.states import long_only
from tests.waiting import eventually

BACKFILL = (*printed("sage backfill --from 2026-02-16 --to 2026-03-01 --offline"), "--json")
FIRST, LAST = BACKFILL[2], BACKFILL[4]
_RUNS_BY_WORKER = """
    SELECT value, status FROM runs JOIN run_tags USING (run_id) WHERE key = 'sage/worker' ORDER BY runs.id
"""
_WORKERS_MIDWAY = """
    SELECT DISTINCT value FROM runs JOIN run_tags USING (run_id) JOIN event_logs USING (run_id)
    WHERE key = 'sage/worker' AND status = 'STARTED' AND step_key = 'core_signals__detected'
      AND dagster_event_type = 'STEP_START' AND runs.id > {after}
"""


@pytest.fixture(scope="module")
def single(data, tmp_path_factory):
    """The machine, the folder with a backup of its imports, and what its backfill gave."""
    folder = tmp_path_factory.mktemp("single")
    sage = Command(folder / "home").import_real(data)
    sage("backup", folder / "home.tar.zst")
    result = sage.backfill(FIRST, LAST)
    assert result["briefs"]
    return sage, folder, result, sage.digest()


@pytest.fixture
def cluster(servers, single, tmp_path, request):
    """Makes nodes, and has the two workers by process id. They use Neo4j if the test does."""
    env, passwords = servers.new_cluster(), servers.passwords
    if "neo4j_server" in request.fixturenames:
        graph = request.getfixturevalue("neo4j_server")
        env |= {"NEO4J_URI": graph.uri, "NEO4J_PASSWORD": graph.password}
        passwords.append(graph.password)

    def node(name):
        return Node(tmp_path / name, **env)

    with chdir(single[1]):
        node("a")(*printed("sage restore home.tar.zst"))
    with working(node("w1")) as first, working(node("w2")) as second:
        wait_for_workers(node("a"), 2)
        yield node, {first.pid: first, second.pid: second}
    written = [*tmp_path.glob("*.log"), *tmp_path.glob("*/dagster/dagster.yaml")]
    stored = node("a").sql("SELECT run_body FROM runs UNION ALL SELECT event FROM event_logs")
    everything = "".join([*(path.read_text() for path in written), *(text for (text,) in stored)])
    assert not [password for password in passwords if password in everything]


@contextmanager
def midway(node):
    """A backfill, once a worker is in the middle of a range, with that worker's process id."""
    ((after,),) = node.sql("SELECT coalesce(max(id), 0) FROM runs")
    with node.start(*BACKFILL) as backfill:
        try:
            found = eventually(lambda: backfill.poll() or node.sql(_WORKERS_MIDWAY.format(after=after)))
            assert backfill.poll() is None, backfill.stderr.read()
            yield backfill, int(found[0][0].partition("@")[0])
        finally:
            backfill.kill()


def same_result(result, expected):
    return all(result[part] == expected[part] for part in ("days", "crossings", "briefs", "warnings"))


def take_graph(server):
    """Its nodes and edges, but for when they were stored. The database is left empty."""
    with graph_session(server) as session:
        nodes = session.run("MATCH (n:Sage) RETURN n.id, n{.*}").values()
        edges = session.run(
            "MATCH (a)-[r]->(b) RETURN r.fact_id, a.id, b.id, r{.*, ingested_at: null}"
        ).values()
        session.run("MATCH (n) DETACH DELETE n").consume()
    return [sorted(rows, key=lambda row: row[0]) for rows in (nodes, edges)]


def same_graph(server, sage):
    written = take_graph(server)
    with closing(Ledger(Home.open(sage.home))) as ledger:
        assert sync_graph(ledger, server).edges
    return written == take_graph(server)


def test_a_killed_workers_range_is_taken_over(cluster, single, neo4j_server):
    node, workers = cluster
    with midway(node("b")) as (backfill, pid):
        workers[pid].kill()
        outcome = finish(backfill)
    assert outcome.code == 0, outcome.err
    assert same_result(outcome.out, single[2]) and node("c").digest() == single[3]
    assert same_graph(neo4j_server, single[0])
    runs = [(name.startswith(f"{pid}@"), status) for name, status in node("a").sql(_RUNS_BY_WORKER)]
    assert sorted(runs) == [(False, "SUCCESS"), (False, "SUCCESS"), (True, "FAILURE")]


@long_only
def test_after_each_server_was_gone_a_plain_rerun_gives_the_single_machines_digest(cluster, single, servers):
    node, workers = cluster
    for server, named in (("s3", "s3://sage/"), ("postgres", "Postgres at")):
        with midway(node("b")) as (backfill, _), servers.without(server):
            outcome = finish(backfill)
        assert outcome.code == 1 and "Traceback" not in outcome.err, outcome.err
        assert named in outcome.err.splitlines()[-1]
    with servers.without("redis"):
        assert "Redis at" in node("b").run(*BACKFILL).err
    wait_for_workers(node("a"), 2)
    assert same_result(node("b").backfill(FIRST, LAST), single[2]) and node("c").digest() == single[3]
    runs = node("a").sql(_RUNS_BY_WORKER)
    assert {(int(name.partition("@")[0]), status) for name, status in runs[-2:]} == {
        (pid, "SUCCESS") for pid in workers
    }
    assert not node("a").sql("SELECT 1 FROM runs WHERE status NOT IN ('SUCCESS', 'FAILURE', 'CANCELED')")


def test_a_backup_goes_from_a_single_machine_to_a_cluster_and_back(node, single, tmp_path):
    sage, _, _, digest = single
    sage("backup", tmp_path / "single.tar.zst")
    node("a")("restore", tmp_path / "single.tar.zst")
    assert node("b").digest() == digest
    node("a")("rebuild")
    assert node("b").digest() == digest
    assert node("b")("brief") == sage("brief")
    again = node("c").run("restore", tmp_path / "single.tar.zst")
    assert again.code == 2 and "not empty" in again.err
    what_if = node("b")("sandbox", "--close", "hormuz", "--days", 10)
    node("c")("backup", tmp_path / "cluster.tar.zst")
    back = Command(tmp_path / "back")
    back("restore", tmp_path / "cluster.tar.zst")
    assert back.digest() == digest and back("brief", what_if["scenario_id"])["seal"] == what_if["seal"]


@long_only
def test_repair_mends_the_shared_ledger_a_file_in_the_bucket_and_a_nodes_copy(node, single, tmp_path):
    sage, _, _, digest = single
    sage("backup", tmp_path / "single.tar.zst")
    here = node("a")
    here("restore", tmp_path / "single.tar.zst")
    what_if = here("sandbox", "--close", "hormuz", "--days", 10)
    in_bucket, on_node = (f"lake/core_risk__scores/{day}.parquet" for day in (FIRST, LAST))
    bucket, _, prefix = here.env["SAGE_S3_URL"].removeprefix("s3://").partition("/")
    with here.entered():
        boto3.client("s3").put_object(Bucket=bucket, Key=f"{prefix}/{in_bucket}", Body=b"damaged")
    assert node("b").run("verify").code == 1
    assert node("b")("repair")["days"] == 1

    (here.home / on_node).write_bytes(b"damaged")
    here.sql("UPDATE ledger.claims SET object = 'band_calm' WHERE object = 'band_elevated'")
    assert here.run("verify").code == 1
    assert "the ledger was started anew" in here("repair")["mended"]
    assert here.digest() == node("b").digest() == node("c").digest() == digest
    assert node("c")("brief", what_if["scenario_id"])["seal"] == what_if["seal"]


@given(st.integers(1, 4000), st.integers(1, 40))
def test_ranges_cover_each_day_once_and_are_even(length, slots):
    days = DayRange(date(2019, 1, 1), date(2019, 1, 1) + timedelta(length - 1))
    ranges = split(days, slots)
    sizes = [len(each) for each in ranges]
    assert [day for each in ranges for day in each] == list(days)
    assert max(sizes) <= min(DAYS_A_WORKER, min(sizes) + 1)
    assert len(ranges) >= min(slots, length // 7)
