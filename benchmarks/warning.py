"""Features and scores for every corridor over eight years, and the whole backtest."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path

from benchmarks.measure import Result, data_folder, median_seconds, report
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.home import Home
from sage_core.feeds import history
from sage_core.feeds.catalog import feed_named
from sage_core.feeds.feed import RawFile
from sage_core.feeds.ingest import import_files
from sage_core.lake.inputs import Inputs
from sage_core.response.report.backtest_page import backtest_html
from sage_core.risk.backtest import backtest
from sage_core.risk.replay import replay

_FILES = (
    ("portwatch", "portwatch/chokepoints_daily_merged.csv.gz", None),
    ("prices", "prices/brent_spot_eia*.csv", "brent_spot"),
    ("prices", "prices/ovx_fred*.csv", "ovx"),
    ("news-volume", "news_daily/gdelt_chokepoint_volume_daily.csv", None),
    ("gpr", "news_daily/data_gpr_daily_recent.xls.gz", None),
)
LAST_DAY = date(2026, 12, 31)


def real_history(home: Path, data: Path) -> Inputs:
    inputs = Inputs(Home.open(home), load_bundle())
    for feed, pattern, series in _FILES:
        files = [RawFile(path, path.name, series) for path in sorted(data.glob(pattern))]
        import_files(inputs, feed_named(feed), files)
    return inputs


def _seconds(work: Callable[[], object], repeats: int) -> float:
    """From the archive each time, though a process would keep the feeds' tables."""

    def afresh() -> None:
        history._evaluate.cache_clear()
        work()

    return median_seconds(afresh, repeats)


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        inputs = real_history(Path(folder), data_folder())
        params = dict(inputs.bundle.params)
        params["warning_force_model"] = replace(params["warning_force_model"], value=1)
        by_model = replace(inputs, bundle=replace(inputs.bundle, params=params))
        model = _seconds(lambda: replay(by_model, LAST_DAY), 3)
        transparent = _seconds(lambda: replay(inputs, LAST_DAY), 3)
        whole = _seconds(lambda: backtest_html(backtest(inputs)), 1)
    return [
        Result(
            "Features and model scores, every corridor, eight years",
            f"{model:.2f} s",
            "under 3 s",
            model < 3,
            f"the transparent score: {transparent:.2f} s",
        ),
        Result("The backtest and its report", f"{whole:.1f} s", "under 60 s", whole < 60),
    ]


if __name__ == "__main__":
    report(run())
