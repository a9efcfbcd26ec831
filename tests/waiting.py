"""Waiting for another thread or process."""

import time

PATIENCE_SECONDS = 300


def eventually(found):
    """The first true value that `found` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := found()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result
