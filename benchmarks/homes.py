"""The two homes that commands, assets and endpoints are timed on: all days since 2019, and a tenth."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from pathlib import Path

import psutil

from benchmarks.measure import Finished, data_folder, run_process
from benchmarks.sampling import sampled
from sage_core.contracts.days import FIRST_DAY, DayRange, now
from sage_core.contracts.home import Home
from sage_core.contracts.proposal import Draft
from sage_core.knowledge.gate.intake import propose
from sage_core.reads.reader import Reader
from sage_resources.instance import open_instance
from tests.command import Command
from tests.daemon import SAGE
from tests.isolation import isolated

# A folder in which the homes are built once, for all the benchmarks that are given it.
HOMES_FOLDER = "SAGE_BENCH_HOMES"

ALL_DAYS = DayRange(FIRST_DAY, now().date())
# It ends with the real series, so that it holds the 2026 closure whenever it is run.
_SERIES_END = min(ALL_DAYS.last, date(2026, 11, 15))
USUAL_DAYS = DayRange(_SERIES_END - timedelta(len(ALL_DAYS) // 10 - 1), _SERIES_END)
SIZES = (USUAL_DAYS, ALL_DAYS)
YEAR = DayRange(date(2025, 8, 1), date(2026, 7, 31))  # with the closure of 2026 and its briefs


@dataclass(frozen=True)
class Built:
    whole: Finished
    steps: dict[str, Finished]  # memory is that of the whole process, at its most during the step
    partitions: int


def _childrens_memory() -> Iterator[tuple[float, float]]:
    with suppress(psutil.Error):
        for child in psutil.Process().children(recursive=True):
            yield time.time(), child.memory_info().rss / 2**20


def timed_backfill(days: DayRange) -> Finished:
    return run_process([SAGE, "backfill", "--from", str(days.first), "--to", str(days.last), "--offline"])


def _backfill(home: Path, days: DayRange) -> Built:
    sage = Command(home).import_real(data_folder())
    sage("import", "headlines", *sorted(data_folder().glob("incidents/headlines_*")))
    with sampled(_childrens_memory, 0.05) as samples:
        whole = timed_backfill(days)
    with open_instance(Home.open(home)) as instance:
        steps = {
            step.step_key: Finished(
                step.end_time - step.start_time,
                max(mb for at, mb in samples if step.start_time - 0.5 <= at <= step.end_time + 0.1),
                "",
            )
            for step in instance.get_run_step_stats(instance.get_runs()[0].run_id)
            if step.start_time and step.end_time
        }
        shown = [instance.get_materialized_partitions(key) for key in instance.all_asset_keys()]
    daily = [keys for keys in shown if str(days.last) in keys]
    assert all(keys == set(map(str, days)) for keys in daily), "Dagster lacks a partition"
    return Built(Finished(whole.seconds, whole.peak_mb, ""), steps, len(daily) * len(days))


def _built(folder: Path, days: DayRange) -> tuple[Path, Built]:
    home, record = folder / f"{len(days)}-days", folder / f"{len(days)}-days.json"
    if not record.exists():
        shutil.rmtree(home, ignore_errors=True)
        with isolated(home):
            record.write_text(json.dumps(asdict(_backfill(home, days))))
    stored = json.loads(record.read_text())
    steps = {name: Finished(**step) for name, step in stored["steps"].items()}
    return home, Built(Finished(**stored["whole"]), steps, stored["partitions"])


@contextmanager
def backfilled(days: DayRange) -> Iterator[tuple[Path, Built]]:
    """A copy of the home, as SAGE_HOME, and what building it cost."""
    with tempfile.TemporaryDirectory() as scratch:
        original, built = _built(Path(os.environ.get(HOMES_FOLDER) or scratch), days)
        with isolated(home := shutil.copytree(original, Path(scratch, "home"))):
            os.sync()  # or writing the copy out would slow whatever is timed first
            yield home, built


def planted_proposal(home: Path) -> str:
    """The real headlines yield none."""
    draft = Draft(
        subject="Hormuz", relation="FEEDS", object="Vadinar", share=0.25, evidence="25% of its crude"
    )
    return propose(Reader(Home.open(home)).inputs, draft, "benchmark").proposal_id
