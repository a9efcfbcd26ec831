"""Runs the chain once on throwaway data, which leaves numba's compiled kernels in its cache."""

import tempfile
from pathlib import Path

from sage_core.bundle.model import Bundle
from sage_core.contracts.days import DayRange
from sage_core.contracts.home import Home
from sage_core.feeds.ais.feed import AIS
from sage_core.feeds.exercise import import_exercise
from sage_core.feeds.feed import RawFile
from sage_core.feeds.ingest import import_files
from sage_core.lake.inputs import Inputs
from sage_core.response.chain import solve
from sage_core.response.crisis import due_scenarios
from sage_core.risk.replay import replay
from sage_core.signals.detect import detect_signals


def _import_one_ship(inputs: Inputs, days: DayRange) -> None:
    path = inputs.home.root / "track.csv"
    track = (f"1,{days.first}T00:{minute:02}:00Z,{minute / 300},0" for minute in range(0, 60, 5))
    path.write_text("\n".join(["id,time,latitude,longitude", *track]), encoding="utf-8")
    import_files(inputs, AIS, [RawFile(path, path.name)], synthetic=True)


def compile_kernels(bundle: Bundle) -> None:
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(Home.open(Path(folder), synthetic=True), bundle)
        days = import_exercise(inputs)
        _import_one_ship(inputs, days)
        detect_signals(inputs, days)
        for scenario in due_scenarios(inputs, replay(inputs, days.last), days):
            solve(bundle, scenario, "confirmed")
