"""Cutting prose into sentences."""

import re

_END = re.compile(r"[.!?][\"'\u2019\u201d)]*(?:\s?\[[\d, ]+\])*\.?(?=\s+[^\sa-z\[])|\n")
_ABBREVIATION = re.compile(
    r"\b(?:[A-Z]|Mr|Mrs|Ms|Dr|St|No|Gen|Lt|Sen|vs|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec)$"
)
_BULLET = re.compile(r"^(?:[-*\u2022]|\d{1,2}[.)])\s+")


def split_sentences(text: str) -> list[str]:
    """Each keeps its citation marks, before or after its stop."""
    found, start = [], 0
    for end in _END.finditer(text):
        before = text[max(start, end.start() - 6) : end.start()]
        numbering = end.start() - start < 4 and before.strip().isdigit()
        if end[0] != "." or not (numbering or _ABBREVIATION.search(before)):
            found.append(text[start : end.end()])
            start = end.end()
    return [_BULLET.sub("", part.strip()) for part in (*found, text[start:]) if part.strip()]
