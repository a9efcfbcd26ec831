"""What a home may forget. Raw data, knowledge and notes are never among it."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home
from sage_core.contracts.ids import file_sha256
from sage_core.contracts.leftovers import SCRATCH_NAME, sweep
from sage_core.feeds.inbox import IMPORTED
from sage_core.feeds.mending import is_intact
from sage_core.knowledge.wiki import history
from sage_core.knowledge.wiki.vault import lock
from sage_core.lake.archive import Archive

# These replace their own entries, and do not mark them when they are used.
_SELF_KEPT = {"mirror", "search", "solutions", "sql", "yearbooks", "yfinance"}
_CACHE_UNUSED = timedelta(days=2)


class Retention(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SAGE_KEEP_", env_ignore_empty=True)

    routine_days: float = Field(1, gt=0, le=36500)  # runs that a sensor or schedule started, if they worked
    failure_days: float = Field(7, gt=0, le=36500)  # those that did not, and sensors' ticks
    days: float = Field(30, gt=0, le=36500)  # runs that a person started, and imported inbox files

    @classmethod
    def from_environment(cls) -> "Retention":
        try:
            return cls()
        except ValidationError as invalid:
            first = invalid.errors()[0]
            raise BadInput(f"SAGE_KEEP_{str(first['loc'][0]).upper()}: {first['msg']}") from None


def _unused_entries(folder: Path) -> Iterator[Path]:
    """Counted from the folder's own last use, so that a week switched off costs no recomputing."""
    used = {}
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            used[path] = path.stat().st_mtime
    since = max(used.values(), default=0) - _CACHE_UNUSED.total_seconds()
    return (path for path, at in used.items() if at < since and not SCRATCH_NAME.fullmatch(path.name))


def _prune_cache(home: Home) -> int:
    folders = [path for path in home.cache.glob("[!.]*") if path.is_dir() and path.name not in _SELF_KEPT]
    unused = [path for folder in folders for path in _unused_entries(folder)]
    # Moved first, so that no reader finds half a folder.
    with home.scratch() as wastebasket:
        for number, path in enumerate(unused):
            with suppress(FileNotFoundError):
                path.rename(wastebasket / str(number))
    return len(unused)


def _prune_inbox(home: Home, before: datetime) -> int:
    """Only files of which the archive has an intact copy."""
    archive, removed = Archive(home.archive), 0
    for folder in home.inbox.glob(f"{IMPORTED}/*/"):
        for path in folder.iterdir() if folder.stat().st_mtime < before.timestamp() else ():
            if path.is_file() and is_intact(archive.raw_path(sha256 := file_sha256(path)), sha256):
                path.unlink()
                removed += 1
        if not any(folder.iterdir()):
            folder.rmdir()
    return removed


def prune_files(home: Home, keep: Retention, at: datetime) -> dict[str, int]:
    """How many of each kind went."""
    if not home.mirror:  # in a cluster, every node holds the history's files
        with lock(home):
            history.pack(home.wiki)
    return {
        "scratch_files": sweep(home.root),
        "cache_entries": _prune_cache(home),
        "inbox_copies": _prune_inbox(home, at - timedelta(keep.days)),
    }
