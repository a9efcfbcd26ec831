"""Which documents a home holds, read from the journal of additions and removals."""

from collections import Counter

from pydantic import AwareDatetime, Field

from sage_core.contracts.frozen import Frozen
from sage_core.contracts.home import Home
from sage_core.knowledge.documents.outline import Block
from sage_core.lake.journal import Journal

ADDED, REMOVED = "documents", "document-removals"


class Document(Frozen):
    document_id: str
    name: str
    title: str
    sha256: str = Field(description="Of the file, which the archive keeps.")
    published_at: AwareDatetime
    added_at: AwareDatetime
    pages_without_text: int
    passages: tuple[Block, ...] = Field(description="Kept, so that a newer parser changes no citation.")


def times_removed(home: Home) -> Counter[str]:
    return Counter(record["document_id"] for record in Journal(home, REMOVED).records())


def held_documents(home: Home) -> list[Document]:
    """By publication. A file that was removed and added again has a record for each turn."""
    removed = times_removed(home)
    records = Journal(home, ADDED).records()
    held = [Document(**r["document"]) for r in records if r["turn"] == removed[r["document"]["document_id"]]]
    return sorted(held, key=lambda document: (document.published_at, document.document_id))
