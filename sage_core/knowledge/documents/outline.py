"""A document's visible text, and the passages that it is cut into."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from sage_core.knowledge.language.sentences import split_sentences

PASSAGE_CHARS = 800
MAX_TITLE_CHARS = 150


@dataclass(frozen=True)
class Block:
    place: str  # its headings, or its page
    text: str


@dataclass(frozen=True)
class Outline:
    title: str
    blocks: list[Block]
    pages_without_text: int = 0


def tidy(text: str) -> str:
    """Single spaces, and no character that a reader cannot see."""
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join("".join(filter(str.isprintable, text)).split())


def _pieces(block: Block) -> Iterator[str]:
    """Each follows what parts it from the piece before: a line break, or within a block a space."""
    whole = [block.text] if len(block.text) <= PASSAGE_CHARS else split_sentences(block.text)
    parts = (part for sentence in whole for part in textwrap.wrap(sentence, PASSAGE_CHARS))
    return ((" " if at else "\n") + part for at, part in enumerate(parts))


def passages(outline: Outline) -> Iterator[Block]:
    """None crosses a heading or a page, or ends within a sentence that would have fitted."""
    for place, blocks in groupby(outline.blocks, lambda block: block.place):
        text = ""
        for piece in (piece for block in blocks for piece in _pieces(block)):
            if len(text) + len(piece) > PASSAGE_CHARS + 1:
                yield Block(place, text[1:])
                text = ""
            text += piece
        if text:
            yield Block(place, text[1:])
