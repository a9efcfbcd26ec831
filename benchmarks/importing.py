"""Importing PortWatch's whole table, against pandas merely converting it to Parquet."""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measure import Result, data_folder, median_seconds, report
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.home import Home
from sage_core.feeds.feed import RawFile
from sage_core.feeds.ingest import import_files
from sage_core.feeds.portwatch import PORTWATCH
from sage_core.lake.inputs import Inputs


def _rows_imported(path: Path) -> int:
    """Into a new home, since one that holds the file already would store nothing."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(Home.open(Path(folder)), load_bundle())
        return import_files(inputs, PORTWATCH, [RawFile(path, path.name)]).rows


def run() -> list[Result]:
    path = data_folder() / "portwatch" / "chokepoints_daily_merged.csv.gz"
    rows, ours = _rows_imported(path), median_seconds(lambda: _rows_imported(path), 3)
    with tempfile.TemporaryDirectory() as folder:
        theirs = median_seconds(lambda: pd.read_csv(path).to_parquet(Path(folder) / "peer.parquet"), 3)
    return [
        Result(f"Import {rows:,} PortWatch rows", f"{ours:.2f} s", peer=f"pandas, unchecked: {theirs:.2f} s")
    ]


if __name__ == "__main__":
    report(run())
