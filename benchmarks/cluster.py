"""A year's backfill on two workers against one machine, and the room that AIS takes on a node.

The servers' programs come from `deploy/servers/install`, or from the folder in SAGE_TEST_SERVERS.
"""

import os
import tempfile
from pathlib import Path

from benchmarks.ais import EVER, imported
from benchmarks.homes import YEAR
from benchmarks.measure import Result, data_folder, report, run_process
from sage_core.contracts.home import SHIPPED
from sage_core.signals.ais.detect import detect
from tests.cluster.servers import Node, running_servers, wait_for_workers, working
from tests.command import Command
from tests.daemon import SAGE
from tests.isolation import isolated

REAL_AIS = "noaa/VirginiaBeach_2020_06_04_to_06.csv.gz"


def _seconds(sage: Command, *arguments: str) -> float:
    return run_process([SAGE, *arguments], {**sage.env, "SAGE_HOME": str(sage.home)}).seconds


def _backfills(folder: Path) -> list[Result]:
    backfill = ("backfill", "--from", str(YEAR.first), "--to", str(YEAR.last), "--offline")
    single = Command(folder / "single").import_real(data_folder())
    alone = _seconds(single, *backfill)
    with running_servers(Path(os.environ.get("SAGE_TEST_SERVERS", SHIPPED / ".servers/programs"))) as servers:
        env = servers.new_cluster()
        asker, first, second, new = (Node(folder / name, **env) for name in ("asker", "w1", "w2", "new"))
        asker.import_real(data_folder())
        with working(first), working(second):
            wait_for_workers(asker, 2)
            spread = _seconds(asker, *backfill)
        filling = _seconds(new, "brief")
        reads = [min(_seconds(sage, "brief") for _ in range(3)) for sage in (new, single)]
        same = new.digest() == single.digest()
    return [
        Result(
            "365 days on two workers",
            f"{spread:.1f} s",
            "the same digest",
            same,
            f"One machine: {alone:.1f} s",
        ),
        Result("A new node's first command, which fetches that year", f"{filling:.1f} s"),
        Result("`sage brief` on a node", f"{reads[0]:.2f} s", peer=f"One machine: {reads[1]:.2f} s"),
    ]


def _room(name: str, path: Path, folder: Path) -> Result:
    inputs, rows = imported(path, folder)
    list(detect(inputs, EVER))
    parts = {"raw": "archive/raw", "parsed": "archive/vintages", "cache": "cache"}
    sizes = {
        part: sum(file.stat().st_size for file in (inputs.home.root / at).rglob("*") if file.is_file())
        for part, at in parts.items()
    }
    return Result(
        f"Bytes a position, {name}", ", ".join(f"{part} {size / rows:.1f}" for part, size in sizes.items())
    )


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as scratch, isolated(Path(scratch, "home")):
        folder = Path(scratch)
        return [*_backfills(folder), _room("NOAA's gzipped CSV", data_folder() / "ais" / REAL_AIS, folder)]


if __name__ == "__main__":
    report(run())
