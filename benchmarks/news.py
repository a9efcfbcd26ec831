"""A day of GDELT files, from zips on disk to coverage rows."""

import csv
import gzip
import io
import re
import tempfile
import time
import zipfile
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from benchmarks.measure import Result, data_folder, median_seconds, report
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.days import DayRange, end_of, start_of
from sage_core.contracts.home import Home
from sage_core.feeds.feed import RawFile
from sage_core.feeds.gdelt.feed import GDELT
from sage_core.feeds.gdelt.slots import EVENTS, GKG, Series
from sage_core.feeds.ingest import import_files
from sage_core.lake.inputs import Inputs
from sage_core.signals.news.coverage import coverage

DAY = date(2021, 9, 3)
TARGET_SECONDS = 3
# Twelve copies of the 100-record excerpt zip to 4.8 MB, the size of the GKG file in the sample index.
GKG_COPIES = 12


def _event_bodies(data: Path) -> list[bytes]:
    return [gzip.decompress(path.read_bytes()) for path in sorted(data.glob("gdelt/v2/*.gz"))]


def _gkg_body(data: Path) -> bytes:
    excerpt = gzip.decompress((data / "gdelt/v2_excerpts/20180323221500.gkg.100rows.tsv.gz").read_bytes())
    return b"".join(excerpt.replace(b"\thttp", b"\thttp%d" % copy) for copy in range(GKG_COPIES))


def _day_of(series: Series, bodies: Sequence[bytes], folder: Path) -> Iterator[RawFile]:
    for number, slot in enumerate(series.slots(start_of(DAY), end_of(DAY))):
        body, path = bodies[number % len(bodies)], folder / slot.file_name
        stamp = re.findall(rb"\t(\d{14})\t", body[:20_000])[0]
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(path.stem, body.replace(stamp, slot.file_name[:14].encode()))
        yield RawFile(path, path.name)


def _to_coverage(files: Sequence[RawFile]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(Home.open(Path(folder)), load_bundle())
        import_files(inputs, GDELT, files)
        if set(coverage(inputs, DayRange(DAY, DAY))["slots_received"].to_pylist()) != {96}:
            raise RuntimeError("the day is not whole")


def _standard_library_seconds(files: Sequence[RawFile]) -> float:
    """Only unzipping and splitting the rows, with nothing counted or stored."""
    csv.field_size_limit(10**7)
    started = time.perf_counter()
    for file in files:
        with zipfile.ZipFile(file.path) as archive, archive.open(file.path.stem) as member:
            for _ in csv.reader(io.TextIOWrapper(member, "utf-8"), delimiter="\t", quoting=csv.QUOTE_NONE):
                pass
    return time.perf_counter() - started


def _result(name: str, files: Sequence[RawFile], peer_seconds: float) -> Result:
    seconds = median_seconds(lambda: _to_coverage(files), repeats=3)
    return Result(
        f"A day of GDELT, {name} ({sum(file.path.stat().st_size for file in files) / 1e6:.0f} MB zipped)",
        f"{seconds:.2f} s",
        f"under {TARGET_SECONDS} s",
        seconds < TARGET_SECONDS,
        f"zipfile and csv, reading only: {peer_seconds:.2f} s",
    )


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        events = list(_day_of(EVENTS, _event_bodies(data_folder()), Path(folder)))
        gkg = list(_day_of(GKG, [_gkg_body(data_folder())], Path(folder)))
        events_peer, gkg_peer = _standard_library_seconds(events), _standard_library_seconds(gkg)
        return [
            _result("96 event files", events, events_peer),
            _result("96 GKG files", gkg, gkg_peer),
            _result("all 192 files", events + gkg, events_peer + gkg_peer),
        ]


if __name__ == "__main__":
    report(run())
