"""Runs the benchmarks, each in a process of its own, and writes their tables into docs/performance.md.

`python -m benchmarks NAME...` runs only those. Each NAME has a pair of markers in that page.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.homes import HOMES_FOLDER
from benchmarks.measure import REPORT_FILE, data_folder

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def _write(name: str, table: str) -> None:
    block = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    page = block.sub(lambda found: f"{found[1]}\n{table}\n{found[2]}", PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(page, encoding="utf-8")


def main(chosen: list[str]) -> None:
    data_folder()
    names = re.findall(r"<!-- (\w+) -->", PAGE.read_text(encoding="utf-8"))
    if unknown := set(chosen) - set(names):
        sys.exit(f"No benchmark is named {min(unknown)}; there are {', '.join(names)}.")
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in chosen or names:
            print(f"## {name}\n", flush=True)
            table, started = Path(scratch, f"{name}.md"), time.monotonic()
            env = {HOMES_FOLDER: scratch, **os.environ, REPORT_FILE: str(table)}
            if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], env=env).returncode:
                failed.append(name)
            else:
                _write(name, table.read_text(encoding="utf-8"))
            print(f"{name} took {time.monotonic() - started:.0f} s\n", flush=True)
    if failed:
        sys.exit(f"These failed, so their tables are as they were: {', '.join(failed)}")


main(sys.argv[1:])
