"""The archive's JSON records that no publisher can give again."""

import json
from pathlib import Path
from typing import Any

from sage_core.contracts.errors import SageError

Record = dict[str, Any]


def read_record(path: Path) -> Record:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise SageError(f"{path} is damaged; restore it from a backup") from None
