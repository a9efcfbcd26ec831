"""Python's garbage collector, set for a process of ours."""

import atexit
import gc


def collect_rarely() -> None:
    # Imports and backfills make millions of lasting objects, which the default would scan again and again.
    gc.set_threshold(100_000, 20, 20)
    # Nor are they worth collecting at exit, which takes a fifth of a read's time.
    atexit.register(gc.freeze)
