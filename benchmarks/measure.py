"""What every benchmark shares: a result row, timers and the printed table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

REPORT_FILE = "SAGE_BENCH_REPORT"


@dataclass(frozen=True)
class Result:
    name: str
    measured: str
    target: str = ""
    met: bool | None = None  # None where there is no target
    peer: str = ""
    tenfold: str = ""  # measured at ten times the usual size

    def __post_init__(self) -> None:
        object.__setattr__(self, "met", None if self.met is None else bool(self.met))


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_mb: float
    stdout: str

    def __str__(self) -> str:
        return f"{self.seconds:.{2 if self.seconds < 10 else 0}f} s, {self.peak_mb:,.0f} MB"


def data_folder() -> Path:
    if not os.environ.get("SAGE_TEST_DATA"):
        sys.exit("Set SAGE_TEST_DATA to the folder of real publishers' files.")
    return Path(os.environ["SAGE_TEST_DATA"]).resolve()


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """Median wall time of `work`, after one untimed call to load and compile."""
    work()
    return statistics.median(seconds_of(work) for _ in range(repeats))


def run_process(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Finished:
    """Wall time and peak resident memory of a command, which must succeed."""
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(
            [sys.executable, "-I", "-S", Path(__file__).with_name("stopwatch.py"), figures.name, *command],
            env={**os.environ, **(env or {})},
            input="",
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
        seconds, peak_mb = map(float, figures.read().split())
    return Finished(seconds, peak_mb, done.stdout)


def table(results: Sequence[Result]) -> str:
    """In Markdown, without the columns that no result fills."""
    sized = any(result.tenfold for result in results)
    columns = {
        "What": [result.name for result in results],
        "Usual size" if sized else "Measured": [result.measured for result in results],
        "Ten times": [result.tenfold for result in results],
        "Peer": [result.peer for result in results],
        "Target": [f"**{each.target}: missed**" if each.met is False else each.target for each in results],
    }
    filled = {title: cells for title, cells in columns.items() if any(cells)}
    rows = [filled, ["---"] * len(filled), *zip(*filled.values(), strict=True)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def report(results: Sequence[Result]) -> None:
    print(table(results))
    if path := os.environ.get(REPORT_FILE):
        Path(path).write_text(table(results), encoding="utf-8")
