"""AIS speed: a large generated file from import to signals, and gap finding against MovingPandas."""

import json
import sys
import tempfile
import time
import warnings
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from benchmarks.measure import Result, data_folder, report, run_process
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.days import DayRange
from sage_core.contracts.home import Home
from sage_core.feeds.ais.feed import AIS
from sage_core.feeds.feed import RawFile
from sage_core.feeds.ingest import import_files
from sage_core.lake.engine import connect
from sage_core.lake.inputs import Inputs
from sage_core.signals.ais.detect import detect
from sage_core.signals.ais.slots import slot_files, sources_by_day
from sage_core.signals.ais.tracks import NEVER, Heard, read_heard

POSITIONS = 20_000_000
GAP_POSITIONS = 500_000
START, MINUTES = np.datetime64("2024-05-01T00:00:00"), 2 * 24 * 60
SHIPS_A_LANE, LANE_NM = 100, 120
DARK_SHIPS, EVENT_MINUTE = 8, 30 * 60
EVER = DayRange(date(2019, 1, 1), date(2026, 1, 1))
# File, hours, and the gaps and ships that a plain script counts.
REAL_GAPS = (
    ("suez_ever_given_2021-03.csv.gz", {2: (323, 163), 6: (141, 94), 12: (53, 48)}),
    ("noaa/VirginiaBeach_2020_06_04_to_06.csv.gz", {1: (40, 25), 6: (28, 22)}),
)

Piece = tuple[int, int, int]  # a ship and the first and last microsecond of an unbroken track


def generate(path: Path, positions: int) -> None:
    """Two days in NOAA's layout: ships shuttle along lanes or lie at anchor, reporting every minute.

    One in ten has a gap of a few hours. On the second day one ship stops and eight go dark together.
    """
    random, count = np.random.default_rng(0), -(-positions * 101 // 100 // MINUTES)
    ship = np.arange(count)
    lane, anchored = ship // SHIPS_A_LANE, ship % SHIPS_A_LANE >= 70
    knots, phase = random.uniform(9, 16, count) * ~anchored, random.uniform(0, 2 * LANE_NM, count)
    phase[anchored] = random.uniform(0, 8, anchored.sum())
    side_nm = np.where(anchored, random.uniform(3, 8, count), random.uniform(-0.2, 0.2, count))
    gap_from = np.where(ship % 10 == 9, random.integers(0, MINUTES, count), MINUTES)
    gap_to = gap_from + random.integers(130, 300, count)
    dark = np.flatnonzero(anchored)[:DARK_SHIPS]
    gap_from[dark], gap_to[dark] = EVENT_MINUTE, MINUTES
    names, imos = (pa.array([f"{prefix}{9_000_000 + n}" for n in ship]) for prefix in ("SHIP ", "IMO"))
    with path.open("wb") as file:
        for first in range(0, MINUTES, 60):
            minute, who = np.repeat(np.arange(first, first + 60), count), np.tile(ship, 60)
            heard = (minute < gap_from[who]) | (minute >= gap_to[who])
            minute, who = minute[heard], who[heard]
            sailed = phase[who] + knots[who] * np.where(who == 0, minute.clip(max=EVENT_MINUTE), minute) / 60
            along_nm = np.abs((sailed + LANE_NM) % (2 * LANE_NM) - LANE_NM)
            times = pa.array(START + (minute * 60 + who % 60).astype("timedelta64[s]")).cast(pa.string())
            columns = {
                "MMSI": 300_000_000 + who,
                "BaseDateTime": pc.replace_substring(times, " ", "T"),
                "LAT": (26.4 - lane[who] % 20 * 2 + side_nm[who] / 60).round(5),
                "LON": (55.5 + lane[who] // 20 * 4 + along_nm / 54).round(5),
                "SOG": knots[who].round(1),
                "COG": random.uniform(0, 359, len(who)).round(1),
                "Heading": np.full(len(who), 511),
                "VesselName": names.take(who),
                "IMO": imos.take(who),
                "CallSign": pa.repeat("CALL1", len(who)),
                "VesselType": 70 + who % 2 * 10,
                "Status": anchored[who].astype(int),
                **{name: np.full(len(who), 20) for name in ("Length", "Width", "Draft", "Cargo")},
                "TransceiverClass": pa.repeat("A", len(who)),
            }
            csv.write_csv(
                pa.table(columns), file, csv.WriteOptions(include_header=not first, quoting_style="none")
            )


def imported(path: Path, folder: Path, *, synthetic: bool = False) -> tuple[Inputs, int]:
    inputs = Inputs(Home.open(Path(tempfile.mkdtemp(dir=folder)), synthetic=synthetic), load_bundle())
    return inputs, import_files(inputs, AIS, [RawFile(path, path.name)], synthetic=synthetic).rows


def _file_to_signals(path: Path) -> None:
    inputs, rows = imported(path, path.parent, synthetic=True)
    kinds = Counter(signal.kind for signal in detect(inputs, EVER))
    started = time.perf_counter()
    detect(inputs, EVER)
    print(json.dumps({"rows": rows, "kinds": kinds, "again_ms": (time.perf_counter() - started) * 1000}))


def _scale(folder: Path, positions: int) -> list[Result]:
    path = folder / "large_SYNTHETIC.csv"
    for size in (MINUTES * SHIPS_A_LANE, positions):  # the small run compiles the kernels
        generate(path, size)
        done = run_process([sys.executable, "-m", "benchmarks.ais", "--signals", path])
    found = json.loads(done.stdout)
    rate, kinds = found["rows"] / done.seconds, found["kinds"]
    name = f"{found['rows']:,} AIS positions ({path.stat().st_size / 1e9:.1f} GB) from file to signals"
    return [
        Result(name, f"{rate:,.0f} a second", "500,000 a second", rate >= 500_000),
        Result("Peak memory of that run", f"{done.peak_mb:,.0f} MB", "under 2 GB", done.peak_mb < 2000),
        Result(
            "Its signals",
            ", ".join(f"{count} `{kind}`" for kind, count in kinds.items()),
            "the two planted",
            kinds == {"dark_vessels": 1, "stopped_in_lane": 1},
        ),
        Result("The same days again, unchanged", f"{found['again_ms']:.1f} ms"),
    ]


def _heard(inputs: Inputs) -> Heard:
    days = sources_by_day(inputs, date.max)
    with connect() as connection:
        return read_heard(connection, [file for day in days for file in slot_files(inputs, days[day], day)])


def _our_pieces(heard: Heard, hours: float) -> set[Piece]:
    ends = heard.gaps(hours)
    pieces = zip(
        heard.mmsi[ends], heard.first_us[np.append(0, ends[:-1] + 1)], heard.last_us[ends], strict=True
    )
    # MovingPandas drops a piece of one position.
    return {(int(ship), int(first), int(last)) for ship, first, last in pieces if last > first}


def _peer_pieces(inputs: Inputs, hours: float) -> tuple[set[Piece], float]:
    with warnings.catch_warnings(action="ignore"):
        import movingpandas as mpd
        import pandas as pd

        [vintage], started = inputs.archive.vintages("ais"), time.perf_counter()
        columns = ["mmsi", "observed_at", "latitude", "longitude"]
        rows = pd.read_parquet(inputs.archive.rows_path(vintage), columns=columns)
        tracks = mpd.TrajectoryCollection(rows, "mmsi", t="observed_at", x="longitude", y="latitude")
        # By default it drops pieces of zero length, which ships at anchor have.
        tracks.min_length = -1
        split = mpd.ObservationGapSplitter(tracks).split(gap=timedelta(hours=hours))
        seconds = time.perf_counter() - started
    spans = ((piece.id, piece.get_start_time(), piece.get_end_time()) for piece in split)
    micros = [
        (int(name.split("_")[0]), *(pd.Timestamp(end).value // 1000 for end in ends)) for name, *ends in spans
    ]
    return set(micros), seconds


def _gap_speed(folder: Path) -> list[Result]:
    """Both sides read the same archived Parquet file, and ours starts without its cache."""
    path, times = folder / "gaps_SYNTHETIC.csv", []
    generate(path, GAP_POSITIONS)
    for _ in range(5):
        inputs, rows = imported(path, folder, synthetic=True)
        started = time.perf_counter()
        ours = _our_pieces(_heard(inputs), 2)
        times.append(time.perf_counter() - started)
    theirs, peer_seconds = _peer_pieces(inputs, 2)
    seconds = float(np.median(times))
    measured = f"{rows / seconds:,.0f} a second, {peer_seconds / seconds:.0f}x"
    peer, met = f"MovingPandas {rows / peer_seconds:,.0f} a second", peer_seconds >= 100 * seconds
    return [
        Result(f"Gaps in {rows:,} positions", measured, "100x, same pieces", met and ours == theirs, peer)
    ]


def _gap_agreement(folder: Path) -> list[Result]:
    results = []
    for name, expected in REAL_GAPS:
        inputs, _ = imported(data_folder() / "ais" / name, folder)
        heard, counts = _heard(inputs), {}
        for hours in expected:
            ships = heard.mmsi[
                [row for row in heard.gaps(hours) if heard.following(heard.slot)[row] != NEVER]
            ]
            counts[hours] = (len(ships), len(set(ships)))
        ours, (theirs, _) = _our_pieces(heard, min(expected)), _peer_pieces(inputs, min(expected))
        told = [f"{gaps} of {hours} h in {ships} ships" for hours, (gaps, ships) in counts.items()]
        measured, met = f"{', '.join(told)}; {len(ours)} pieces", counts == expected and ours == theirs
        peer = f"MovingPandas {len(theirs)} pieces"
        results.append(Result(f"Gaps in `{Path(name).name}`", measured, "the known counts", met, peer))
    return results


def run(positions: int = POSITIONS) -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [*_scale(folder, positions), *_gap_speed(folder), *_gap_agreement(folder)]


if __name__ == "__main__":
    if sys.argv[1:2] == ["--signals"]:
        _file_to_signals(Path(sys.argv[2]))
    else:
        report(run(*map(int, sys.argv[1:])))
