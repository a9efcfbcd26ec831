"""How each feed's last fetch went, kept for `sage status`."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from sage_core.contracts.home import Home, write_text

Outcome = Literal["ok", "skipped", "failed"]


@dataclass(frozen=True)
class Attempt:
    outcome: Outcome
    reason: str  # why it was skipped or failed; after a success, any source that was left out
    at: datetime
    last_ok_at: datetime | None


def _path(home: Home, feed: str) -> Path:
    return home.root / "status" / f"{feed}.json"


def last_attempt(home: Home, feed: str) -> Attempt | None:
    try:
        record = json.loads(_path(home, feed).read_bytes())
    except (FileNotFoundError, ValueError):  # a power cut can empty it, and the next fetch writes it anew
        return None
    times = {name: record[name] and datetime.fromisoformat(record[name]) for name in ("at", "last_ok_at")}
    return Attempt(**{**record, **times})


def record_attempt(home: Home, feed: str, outcome: Outcome, reason: str, at: datetime) -> None:
    before = last_attempt(home, feed)
    attempt = Attempt(outcome, reason, at, at if outcome == "ok" else before.last_ok_at if before else None)
    write_text(_path(home, feed), json.dumps(asdict(attempt), default=str))
