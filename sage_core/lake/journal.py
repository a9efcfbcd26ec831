"""Dated inputs that no publisher can give again: approvals, model replies, notes. The archive keeps them."""

from dataclasses import dataclass
from pathlib import Path

from sage_core.contracts.home import Home, locked, write_text
from sage_core.contracts.ids import canonical_json, digest
from sage_core.contracts.records import Record, read_record


@dataclass(frozen=True)
class Journal:
    """Immutable JSON records of one kind, a file each. The first record under a key stands."""

    home: Home
    kind: str

    @property
    def folder(self) -> Path:
        return self.home.archive / "journal" / self.kind

    def _path(self, key: object) -> Path:
        return self.folder / f"{digest(key)[:32]}.json"

    def add(self, key: object, record: Record) -> bool:
        """False if the key has a record already."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.home.archive / ".lock"):
            if self._path(key).exists():
                return False
            write_text(self._path(key), canonical_json(record), durable=True)
        return True

    def get(self, key: object) -> Record | None:
        return read_record(self._path(key)) if self._path(key).exists() else None

    def records(self) -> list[Record]:
        """In an order that means nothing; sort by a time of your own."""
        return [read_record(path) for path in sorted(self.folder.glob("*.json"))]
