"""A Celery worker. It executes each run in a fresh process, on its own copy of the home."""

import os
import socket

import dagster as dg
from dagster._core.definitions.job_base import InMemoryJob
from dagster._core.execution.api import execute_run
from dagster._utils.interrupts import capture_interrupts

from sage_app.output import note
from sage_assets.build import build_definitions
from sage_core.contracts.days import now
from sage_core.contracts.errors import SageError
from sage_core.contracts.home import Home, default_root
from sage_core.knowledge.wiki.sharing import WORKER
from sage_core.signals.code_version import code_version
from sage_core.upkeep.retention import Retention, prune_files
from sage_resources.broker import TASK, Broker
from sage_resources.cluster_runs import RELEASE_TAG, TAKEN_TAG, shared_runs
from sage_resources.instance import open_instance
from sage_resources.launcher import OFFLINE_TAG, release
from sage_resources.platform import Sage

WORKER_TAG = "sage/worker"


def _name() -> str:
    return os.environ[WORKER]


def _execute(instance: dg.DagsterInstance, run: dg.DagsterRun) -> None:
    if run.tags[RELEASE_TAG] != release():
        raise SageError(f"the worker {_name()} has other code or another bundle than the node that asked")
    # The asking node's folders mean nothing here.
    config = dict(run.run_config)
    asked = config.pop("resources", {}).get("sage", {}).get("config", {})  # type: ignore[attr-defined]
    sage = Sage.from_environment(offline=bool(asked.get("offline")) or run.tags.get(OFFLINE_TAG) == "True")
    job = InMemoryJob(build_definitions(sage).resolve_job_def(run.job_name))
    # Dagster does not tell the launcher when it forces the end of a run that has not begun.
    if (latest := instance.get_run_by_id(run.run_id)) is None or latest.is_finished:
        return
    with capture_interrupts():
        execute_run(job, run._replace(run_config=config), instance)


def _take(run_id: str) -> None:
    # Refreshing the home can take long, and must not look like a lost message, so the run is taken first.
    with open_instance(Home(default_root())) as instance:
        runs = shared_runs(instance)
        assert runs
        runs.take(run_id)
        run = instance.get_run_by_id(run_id)
        # Redis delivers a message again after an hour without acknowledgement.
        if not run or run.status != dg.DagsterRunStatus.STARTING:
            return
        instance.add_run_tags(run_id, {WORKER_TAG: _name(), TAKEN_TAG: run_id})
        try:
            Home.open()
            _execute(instance, run)
        except (SageError, dg.DagsterError) as error:
            instance.report_run_failed(run, str(error))
            raise


def _execute_run(run_id: str) -> None:
    note(f"Run {run_id[:8]} begins")
    try:
        _take(run_id)
        # The scheduled pruning is a run, and reaches only one worker.
        prune_files(Home(default_root()), Retention.from_environment(), now())
    except SageError as error:
        note(f"Run {run_id[:8]} failed: {error}")
    else:
        note(f"Run {run_id[:8]} is over")


def work(runs_at_once: int) -> int:
    """Until SIGTERM or Ctrl-C, after which the runs in progress are finished."""
    broker = Broker()
    broker.is_empty()  # Celery itself would wait for Redis without end
    open_instance(Home.open()).dispose()
    code_version()  # of the code that is loaded, whatever is installed later
    os.environ[WORKER] = f"{os.getpid()}@{socket.gethostname()}"
    broker.app.task(name=TASK)(_execute_run)
    worker = broker.app.Worker(
        hostname=_name(),
        concurrency=runs_at_once,
        loglevel="WARNING",
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    note(f"The worker {_name()} executes {runs_at_once} at a time. Ctrl-C stops it.")
    worker.start()
    return int(worker.exitcode or 0)
