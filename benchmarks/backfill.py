"""The whole graph over a range of days, beside stock Dagster doing nothing over the same days."""

import sys
import tempfile
from pathlib import Path

from benchmarks.homes import SIZES, YEAR, backfilled, timed_backfill
from benchmarks.measure import Finished, Result, data_folder, report, run_process
from sage_core.contracts.days import DayRange
from tests.command import Command
from tests.isolation import isolated


def _peer(days: DayRange) -> Finished:
    with tempfile.TemporaryDirectory() as scratch:
        module = [sys.executable, "-m", "benchmarks.stock_dagster"]
        return run_process([*module, scratch, str(days.first), str(days.last)])


def _beside_the_peer(name: str, days: DayRange, ours: Finished, share: float) -> Result:
    peer = _peer(days)
    return Result(
        f"{days}: {len(days):,} days, {name}",
        f"{ours}: {ours.seconds / peer.seconds:.2f} of the peer",
        f"{share} of the peer",
        ours.seconds <= share * peer.seconds,
        f"14 empty assets: {peer}",
    )


def _aim(ours: Finished, seconds: int, gigabytes: float) -> Result:
    met = ours.seconds < seconds and ours.peak_mb < 1024 * gigabytes
    return Result("The same, against the aim", str(ours), f"{seconds} s, {gigabytes} GB", met)


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as scratch, isolated(home := Path(scratch, "home")):
        Command(home).import_real(data_folder())
        year = timed_backfill(YEAR)
    results = [_beside_the_peer("no headlines", YEAR, year, 0.5), _aim(year, 40, 1.5)]
    for days, share in zip(SIZES, (0.5, 0.25), strict=True):
        with backfilled(days) as (_, built):
            results.append(_beside_the_peer(f"{built.partitions:,} partitions", days, built.whole, share))
    return [*results, _aim(built.whole, 180, 2)]


if __name__ == "__main__":
    report(run())
