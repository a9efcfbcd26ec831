"""Adding and removing documents. Each step goes into the journal, and the ledger follows that."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from sage_core.bundle.registry import Registry
from sage_core.contracts.days import now
from sage_core.contracts.episode import Episode
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home, locked, replacing
from sage_core.contracts.ids import stable_id
from sage_core.contracts.knowledge import Knowledge, Recorded
from sage_core.contracts.proposal import SourceText
from sage_core.knowledge.documents.held import ADDED, REMOVED, Document, held_documents, times_removed
from sage_core.knowledge.documents.outline import MAX_TITLE_CHARS, passages, tidy
from sage_core.knowledge.gate.found import record_stated
from sage_core.knowledge.gate.wording import PARAGRAPH_BREAK
from sage_core.knowledge.ledger import ALL_DAYS, Ledger
from sage_core.lake.inputs import Inputs
from sage_core.lake.journal import Journal
from sage_core.reading.files import read_bytes


@dataclass(frozen=True)
class Addition:
    document: Document
    already_held: bool


class _Passage(NamedTuple):
    episode: Episode
    sha256: str  # of its file
    headings: tuple[str, ...]


def _in_turn(home: Home) -> AbstractContextManager[object]:
    return locked(home.root / "documents.lock")


def _read(path: Path, published_at: datetime) -> tuple[Document, bytes]:
    from sage_core.knowledge.documents.reading import max_bytes, read_document

    name = tidy(path.name)
    content = read_bytes(path, name, max_bytes(name))
    outline, sha256 = read_document(content, name), hashlib.sha256(content).hexdigest()
    document = Document(
        document_id=f"document_{sha256[:16]}",
        name=name,
        title=(outline.title or Path(name).stem)[:MAX_TITLE_CHARS],
        sha256=sha256,
        published_at=published_at,
        added_at=now(),
        pages_without_text=outline.pages_without_text,
        passages=tuple(dict.fromkeys(passages(outline))),
    )
    return document, content


def add_documents(
    inputs: Inputs, ledger: Ledger, paths: Sequence[Path], published_at: datetime | None = None
) -> list[Addition]:
    """If any file is refused, none is stored. Without a time, a document is known from now on."""
    if published_at and published_at > now():
        raise BadInput(f"{published_at:%Y-%m-%d %H:%M} is in the future, so nothing was published then")
    read = [_read(path, published_at or now()) for path in paths]
    with _in_turn(inputs.home):
        held = {document.document_id: document for document in held_documents(inputs.home)}
        for document, _ in read:
            if published_at and held.get(document.document_id, document).published_at != published_at:
                raise BadInput(f"{document.name} is held with another date; remove it first to change that")
        removed, additions = times_removed(inputs.home), []
        for document, content in read:
            with replacing(inputs.archive.raw_path(document.sha256), durable=True) as scratch:
                scratch.write_bytes(content)
            turn = removed[document.document_id]
            record = {"turn": turn, "document": document.model_dump(mode="json")}
            is_new = Journal(inputs.home, ADDED).add([document.document_id, turn], record)
            additions.append(Addition(held.setdefault(document.document_id, document), not is_new))
        _record(inputs, ledger)
    return additions


def remove_document(inputs: Inputs, ledger: Ledger, id_or_name: str) -> Document:
    """It leaves search as of every date. The archive keeps its file."""
    with _in_turn(inputs.home):
        named = [each for each in held_documents(inputs.home) if id_or_name in (each.document_id, each.name)]
        if not named:
            _record(inputs, ledger)  # a removal that was cut short is finished by asking again
            raise BadInput(f"no document has the id or name {id_or_name[:80]!r}; `sage docs list` has them")
        if len(named) > 1:
            ids = " or ".join(each.document_id for each in named)
            raise BadInput(f"{len(named)} documents are named {id_or_name!r}; write {ids}")
        document_id = named[0].document_id
        turn = times_removed(inputs.home)[document_id]
        record = {"document_id": document_id, "turn": turn, "removed_at": now().isoformat()}
        Journal(inputs.home, REMOVED).add([document_id, turn], record)
        _record(inputs, ledger)
    return named[0]


def _held_passages(inputs: Inputs) -> Iterator[_Passage]:
    """A passage that documents share is credited to the first published."""
    registry, seen = Registry(inputs.bundle), set()
    for document in held_documents(inputs.home):
        for passage in document.passages:
            # A page's number is no part of what it says, but a heading is: "Vadinar: no change."
            heading = "" if document.name.lower().endswith(".pdf") else passage.place
            if (wording := (heading.casefold(), *passage.text.casefold().split())) in seen:
                continue
            seen.add(wording)
            title = ": ".join(filter(None, [document.title, passage.place]))
            episode = Episode(
                episode_id=stable_id("episode", document.document_id, passage.place, passage.text),
                kind="document",
                title=title,
                text=passage.text,
                entity_ids=tuple(registry.mentions(f"{title}\n{passage.text}")),
                source=document.name,
                cites=(document.document_id,),
                observed_at=document.published_at,
                available_at=document.published_at,
            )
            yield _Passage(episode, document.sha256, (document.title, *heading.split(" > ")))


def _texts(held: Sequence[_Passage]) -> Iterator[SourceText]:
    """An article's headline may be its only figure, so each heading is read after its first passage."""
    seen: set[tuple[str, str]] = set()
    for episode, sha256, headings in held:
        unread = [heading for heading in headings if (sha256, heading) not in seen]
        seen.update((sha256, heading) for heading in unread)
        yield SourceText(
            text=PARAGRAPH_BREAK.join([*episode.text.split("\n"), *unread]),
            source=episode.source,
            cites=episode.episode_id,
            raw_sha256=sha256,
            observed_at=episode.observed_at,
            available_at=episode.available_at,
        )


def _record(inputs: Inputs, ledger: Ledger) -> Recorded:
    """The passages, and the changes of share that they state, which wait for a person's review."""
    held = list(_held_passages(inputs))
    recorded = ledger.record("documents", ALL_DAYS, Knowledge(episodes=[each.episode for each in held]))
    record_stated(inputs.bundle, ledger, "document_proposals", _texts(held))
    return recorded


def record_documents(inputs: Inputs, ledger: Ledger) -> Recorded:
    """Make the ledger hold the journal's documents, as after a rebuild."""
    with _in_turn(inputs.home):
        return _record(inputs, ledger)
