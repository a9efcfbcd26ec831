"""Dagster's bookkeeping on Postgres."""

import subprocess
import sys
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta

import dagster as dg
import pytest
import sqlalchemy as sa

from sage_app import worker
from sage_core.contracts.days import DayRange
from sage_resources.broker import Broker
from sage_resources.cluster_runs import RELEASE_TAG, TAKEN_TAG, died_in_cluster
from sage_resources.instance import open_instance
from sage_resources.launcher import release
from sage_resources.partitions import DAILY, range_tags
from tests.cluster.servers import Node
from tests.waiting import eventually

Status = dg.DagsterRunStatus


@dg.asset(
    partitions_def=DAILY,
    backfill_policy=dg.BackfillPolicy.single_run(),
    check_specs=[dg.AssetCheckSpec("fine", asset="table")],
)
def table():
    return dg.MaterializeResult(check_results=[dg.AssetCheckResult(passed=True)])


@pytest.fixture
def instance(servers, tmp_path):
    with Node(tmp_path / "node", **servers.new_cluster()).entered() as home, open_instance(home) as instance:
        yield instance


_SLOW_TO_BEGIN = """
import sys, threading
from sage_resources.broker import TASK, Broker

def linger(run_id):
    if run_id == sys.argv[1]:
        print("received", flush=True)
        threading.Event().wait()

app = Broker().app
app.task(name=TASK)(linger)
app.Worker(pool="threads", concurrency=1, quiet=True, redirect_stdouts=False, without_mingle=True).start()
"""


@contextmanager
def holding(run_id):
    """A worker that has the run's message, and is killed before it begins."""
    with subprocess.Popen([sys.executable, "-c", _SLOW_TO_BEGIN, run_id], stdout=subprocess.PIPE) as process:
        try:
            assert b"received\n" in process.stdout
            yield
        finally:
            process.kill()


def test_a_range_is_recorded_day_by_day_in_fewer_statements_than_days(instance):
    days, statements = DayRange(date(2024, 1, 1), date(2024, 12, 31)), []
    engine = instance.event_log_storage._engine
    sa.event.listen(engine, "before_cursor_execute", lambda *_: statements.append(1))
    assert dg.materialize([table], instance=instance, tags=range_tags(days)).success
    assert len(statements) < len(days)
    assert instance.get_materialized_partitions(table.key) == set(map(str, days))


def test_a_run_is_dead_once_it_is_neither_held_nor_queued(instance):
    def died(run, seconds):
        record = instance.get_run_record_by_id(run.run_id)
        then = datetime.now(UTC) - timedelta(seconds=seconds)
        return died_in_cluster(instance, record._replace(update_timestamp=then))

    def new(status, **tags):
        return instance.add_run(dg.DagsterRun("daily", status=status, tags={RELEASE_TAG: "1", **tags}))

    sent, retry = new(Status.STARTING), new(Status.NOT_STARTED, **{TAKEN_TAG: "its parent"})
    Broker().send(sent.run_id, 6)
    assert not died(sent, 3600)
    with holding(sent.run_id):
        assert Broker().is_empty() and not died(sent, 3600)
    assert (died(sent, 1), died(sent, 60), died(retry, 60)) == (False, True, False)
    instance.run_storage.take(sent.run_id)
    instance.add_run_tags(sent.run_id, {TAKEN_TAG: sent.run_id})
    assert not died(sent, 3600)
    instance.run_storage.dispose()
    assert eventually(lambda: died(sent, 1))


def test_a_run_that_is_cancelled_while_its_worker_gets_ready_never_begins(instance, monkeypatch):
    job = worker.build_definitions(worker.Sage.from_environment()).resolve_job_def("retention")
    run = instance.create_run_for_job(job, status=Status.STARTING, tags={RELEASE_TAG: release()})

    def cancelled_meanwhile():
        instance.report_run_canceled(run)
        return release()

    monkeypatch.setenv(worker.WORKER, "1@test")
    monkeypatch.setattr(worker, "release", cancelled_meanwhile)
    worker._take(run.run_id)
    assert instance.get_run_by_id(run.run_id).status == Status.CANCELED
    assert not instance.all_logs(run.run_id, dg.DagsterEventType.RUN_START)
