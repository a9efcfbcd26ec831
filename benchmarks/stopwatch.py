"""Runs a command, and writes its seconds and peak memory to a file.

A child's peak starts at its parent's size, so the parent must be as small as this.
"""

import os
import sys
import time

figures, *command = sys.argv[1:]
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
with open(figures, "w") as file:  # noqa: PTH123
    print(time.perf_counter() - started, usage.ru_maxrss / 1024, file=file)
sys.exit(status != 0)
