"""A column's text, and the values and faults that are read from it."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from sage_core.contracts.errors import BadInput

T = TypeVar("T")

# FRED writes a holiday as "."
BLANKS = frozenset({"", ".", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none"})


@dataclass(frozen=True)
class Cells:
    """One column's text."""

    file: str
    column: str
    texts: Sequence[str]
    lines: Sequence[int]
    separator: str = ","

    def ambiguous(self, text: str, problem: str) -> BadInput:
        line = self.lines[self.texts.index(text)]
        return BadInput(f"{self.file} line {line}: {self.column} {text!r} {problem}")


@dataclass(frozen=True)
class Values(Generic[T]):
    values: list[T | None]  # None where the cell is blank or unreadable
    faults: dict[int, str]  # by row index, why a cell is unreadable


def convert(cells: Cells, read: Callable[[str], T], expected: str) -> Values[T]:
    known: dict[str, T | None] = {}
    unreadable = set()
    for text in set(cells.texts):
        try:
            known[text] = None if text.lower() in BLANKS else read(text)
        except (ValueError, OverflowError):
            known[text] = None
            unreadable.add(text)
    faults = {
        index: f"{cells.column} {text[:40]!r} is not {expected}"
        for index, text in enumerate(cells.texts if unreadable else ())
        if text in unreadable
    }
    return Values(list(map(known.__getitem__, cells.texts)), faults)


def plain(text: str) -> str:
    """With full-width digits and the typographic minus as ASCII."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("\u2212", "-")
