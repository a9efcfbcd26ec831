"""SAGE_OFFLINE: nothing is fetched, and no model beyond this machine is called."""

import os


def is_offline() -> bool:
    return os.environ.get("SAGE_OFFLINE", "").lower() not in {"", "0", "false", "no"}
