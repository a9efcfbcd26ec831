"""Each command as a whole process, on a home of the usual size and on one ten times larger."""

import json
import os
import shlex
import statistics
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.homes import SIZES, backfilled, planted_proposal
from benchmarks.measure import Finished, Result, data_folder, report, run_process
from sage_core.contracts.days import DayRange
from tests.daemon import SAGE

READ_SECONDS, DEMO_SECONDS = 1, 45
READS = (
    "risk hormuz --from {first} --to {last}",
    "risk --from 2026-03-01 --to 2026-05-31",
    "corridors --day 2026-03-15",
    "signals --from 2026-03-01 --to 2026-05-31",
    "facts hormuz --valid-at 2026-03-15",
    "facts hormuz",
    "brief",
    "briefs",
    'sql "SELECT band, count(*) FROM risk GROUP BY band"',
    'sql "SELECT relation, count(*) FROM facts GROUP BY relation"',
    "status",
    "windows",
    "model",
    "review list",
    "docs list",
    "review disagreements",
    "sandbox list",
    "sandbox params",
    "chat --list",
    "bundle validate",
)
# In this order, since some work on what earlier ones left.
OTHERS = (
    'search "tanker attacked near Hormuz"',
    'ask "What was the risk at Hormuz on 5 March 2026?"',
    'ask "Were any tankers attacked near Oman?"',
    "why corridor_hormuz@2026-03-05",
    "eval",
    "doctor",
    "verify",
    "repair",
    "scoreboard",
    "hindcast hormuz-2026",
    "backtest",
    "sandbox --close hormuz --days 90",
    "sandbox compare {brief} {other_brief}",
    "sandbox stage --as-of 2026-02-27",
    "sandbox hit-rate --from {first} --to {last}",
    "sandbox discard --all",
    "stress --scenarios {scenarios}",
    "review show {proposal}",
    "review approve {proposal}",
    "review reject {proposal}",
    "docs add {report}",
    "docs remove report.md",
    "bundle new Japan {scratch}/japan.context",
    "bundle routes {scratch}/japan.context",
    "bundle diff {scratch}/japan.context",
    "bundle upgrade india-energy-2026",
    "import portwatch {portwatch}",
    "outcome suez --from 2026-04-01 --to 2026-04-07 --quiet",
    "train",
    "backfill --from 2026-03-10 --to 2026-03-10 --offline",
    "backup {scratch}/backup",
    "prune",
    "rebuild",
    "prepare",
    "mcp",
)
IN_A_NEW_HOME = ("restore {scratch}/backup", "demo")
# The servers have benchmarks of their own, and training needs torch.
TIMED_ELSEWHERE = ("up", "worker", "train-surrogate")
_WITHOUT_JSON = ("prepare", "mcp")
_SHOWN = dict.fromkeys(("brief", "other_brief", "proposal"), "ID") | {
    "first": "FIRST",
    "last": "LAST",
    "scenarios": "N",
    "scratch": ".",
    "report": "report.md",
    "portwatch": "FILE",
}


def _timed(command: str, repeats: int = 1) -> Finished:
    words = [*shlex.split(command), *["--json"] * (command not in _WITHOUT_JSON)]
    runs = [run_process([SAGE, *words]) for _ in range(repeats)]
    return Finished(statistics.median(each.seconds for each in runs), runs[0].peak_mb, runs[0].stdout)


def _inputs(days: DayRange, scratch: Path) -> dict[str, object]:
    """Files and counts that grow with the home."""
    passages = json.loads(_timed("sql \"SELECT text FROM episodes WHERE kind = 'signal'\"").stdout)
    report_file = scratch / "report.md"
    report_file.write_text("\n\n".join(row["text"] for row in passages[: len(days) // 10]), encoding="utf-8")
    portwatch = data_folder() / "portwatch" / "chokepoints_daily_merged.csv.gz"
    files = {"scratch": scratch, "report": report_file, "portwatch": portwatch}
    scenarios = 100_000 if days == SIZES[-1] else 10_000
    quoted = {name: shlex.quote(str(path)) for name, path in files.items()}
    briefs = [brief["scenario_id"] for brief in json.loads(_timed("briefs").stdout)]
    ids = {"brief": briefs[0], "other_brief": briefs[1], "proposal": planted_proposal(scratch / "home")}
    return {"first": days.first, "last": days.last, "scenarios": scenarios, **quoted, **ids}


def _all(days: DayRange) -> Iterator[tuple[str, Finished]]:
    with backfilled(days) as (home, _):
        given = _inputs(days, home.parent)
        for command in (*READS, *OTHERS):
            yield command, _timed(command.format(**given), 3 if command in READS else 1)
        with patch.dict(os.environ, SAGE_HOME=str(home.with_name("restored"))):
            yield from ((command, _timed(command.format(**given))) for command in IN_A_NEW_HOME)


def run() -> list[Result]:
    usual, tenfold = (dict(_all(days)) for days in SIZES)
    limits = {**dict.fromkeys(READS, READ_SECONDS), "demo": DEMO_SECONDS}
    return [
        Result(
            f"`sage {command.format(**_SHOWN)}`",
            str(usual[command]),
            f"{limits[command]} s" if command in limits else "",
            max(usual[command].seconds, tenfold[command].seconds) < limits[command]
            if command in limits
            else None,
            tenfold=str(tenfold[command]),
        )
        for command in usual
    ]


if __name__ == "__main__":
    report(run())
