"""Keeps the index in `cache/search` in step with the ledger.

The ledger's rows are only ever added or withdrawn, so a segment covers a range of row ids. New rows
make a new segment, which takes in smaller ones before it; one that lost a row is built again. The
manifest is replaced last, so a process that is killed leaves only folders that nothing names.
"""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock
from pydantic import BaseModel

from sage_core.contracts.episode import Episode
from sage_core.contracts.home import replacing
from sage_core.contracts.ids import digest
from sage_core.contracts.knowledge import Head
from sage_core.knowledge.language import sentences
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.receipts import passed_through, read_head
from sage_core.knowledge.schema import LIVE, episodes
from sage_core.knowledge.search import segment, vectors, words
from sage_core.knowledge.search.segment import Segment
from sage_core.knowledge.search.vectors import Embedder

# This bounds the memory of a build, and the work that one withdrawn episode causes.
SEGMENT_ROWS = 25_000


class _Part(BaseModel):
    """A segment with the live rows whose ids are above `after`, up to and including `last`."""

    name: str
    after: int
    last: int
    rows: int


class _Manifest(BaseModel):
    head: Head | None = None
    parts: list[_Part] = []


@dataclass(frozen=True)
class Index:
    head: Head
    segments: list[Segment]


@cache
def _code_version() -> str:
    """Of the modules that decide what a segment holds."""
    modules = (sentences, words, vectors, segment)
    return digest([Path(str(module.__file__)).read_text(encoding="utf-8") for module in modules])


def open_index(ledger: Ledger, embedder: Embedder | None) -> Index:
    """The index of all that the ledger holds now. One that is missing, damaged or stale is mended first."""
    model = digest(embedder.name)[:12] if embedder else "words"
    folder = ledger.home.cache / "search" / f"{model}-{_code_version()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{model}.lock")), ledger.engine.connect() as connection:
        manifest, head = _stored(folder, connection), read_head(connection)
        if manifest.head != head:
            parts = _Update(connection, folder, embedder).parts_after(manifest)
            manifest = _Manifest(head=head, parts=parts)
            with replacing(folder / "manifest.json") as scratch:
                scratch.write_text(manifest.model_dump_json(), encoding="utf-8")
            named = {folder, *(folder / part.name for part in parts)}
            for stale in {*folder.parent.glob(f"{model}-*"), *folder.glob("segment-*")} - named:
                shutil.rmtree(stale, ignore_errors=True)
        return Index(head, [Segment.load(folder / part.name) for part in manifest.parts])


def _stored(folder: Path, connection: sa.Connection) -> _Manifest:
    """An empty manifest, unless the stored one is whole and comes from this ledger's own history."""
    try:
        manifest = _Manifest.model_validate_json((folder / "manifest.json").read_bytes())
        for part in manifest.parts:
            Segment.load(folder / part.name)
    except (OSError, ValueError, EOFError):
        return _Manifest()
    return manifest if manifest.head and passed_through(connection, manifest.head) else _Manifest()


@dataclass(frozen=True)
class _Update:
    connection: sa.Connection
    folder: Path
    embedder: Embedder | None

    def parts_after(self, manifest: _Manifest) -> list[_Part]:
        since = manifest.head.revision if manifest.head else 0
        row_ids = self.connection.scalars(
            sa.select(episodes.c.row_id).where(episodes.c.revision > since)
        ).all()
        kept = list(manifest.parts)
        after = kept[-1].last if kept else 0
        rows = sum(row_id > after for row_id in row_ids)
        while kept and kept[-1].rows <= 2 * rows and kept[-1].rows + rows <= SEGMENT_ROWS:
            absorbed = kept.pop()
            after, rows = absorbed.after, rows + absorbed.rows
        parts: list[_Part] = []
        for part in kept:
            lost_a_row = any(part.after < row_id <= part.last for row_id in row_ids)
            parts += self._build(part.after, episodes.c.row_id <= part.last) if lost_a_row else [part]
        return [*parts, *self._build(after)]

    def _build(self, after: int, *where: sa.ColumnElement[bool]) -> Iterator[_Part]:
        live = sa.select(episodes.c.row_id, episodes.c.body).where(LIVE, *where).order_by(episodes.c.row_id)
        while rows := self.connection.execute(
            live.where(episodes.c.row_id > after).limit(SEGMENT_ROWS)
        ).all():
            row_ids, bodies = zip(*rows, strict=True)
            name = f"segment-{os.urandom(6).hex()}"
            held = [Episode.model_validate_json(body) for body in bodies]
            Segment.build(row_ids, held, self.embedder).save(self.folder / name)
            yield _Part(name=name, after=after, last=row_ids[-1], rows=len(rows))
            after = row_ids[-1]
