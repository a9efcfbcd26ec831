"""Text as the terms and days that search compares."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from itertools import chain

from py_rust_stemmers import SnowballStemmer

from sage_core.contracts.errors import BadInput

MAX_QUERY_CHARS = 1_000
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905

# The two ways in which episodes spell a day.
DAY = re.compile(rf"\b(?:\d{{4}}-\d\d-\d\d|\d\d? (?:{'|'.join(MONTHS)}) \d{{4}})\b")

# A number keeps its decimals, and initials such as U.S. stay one word.
_WORD = re.compile(r"\d+(?:[.,]\d+)*|(?:[a-z]\.){2,}|[^\s\d!-/:-@\[-`{-\u00bf\u2000-\u2bff\u3000-\u303f]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_STOP_WORDS = frozenset(
    """a about after again all also am an and any anything are as at be because been before being between
    both but by can could did do does doing during each for from get give got had happen happened happening
    has have having he her here him his how i if in into is it its know known many me much my of on or our s
    she should show so some such t tell than that the their them then there these they this those to was we
    were what when where whether which while who whom whose why will with would you your""".split()  # noqa: SIM905
)
_stemmer = SnowballStemmer("english")


@lru_cache(maxsize=200_000)
def _terms_of(word: str) -> tuple[str, ...]:
    if word[0].isdigit():
        number = word.replace(",", "")
        whole = number.partition(".")[0]
        return (number, whole) if 1 < len(whole) < len(number) else (number,)  # so that 102 finds 102.38
    return () if word in _STOP_WORDS else (_stemmer.stem_word(word.replace(".", "")),)


def one_line(text: str, name: str) -> str:
    """A query or a question, with single spaces. One that is empty or too long is BadInput."""
    text = " ".join(text.encode(errors="replace").decode().split())
    if not 0 < len(text) <= MAX_QUERY_CHARS:
        raise BadInput(f"a {name} has 1 to {MAX_QUERY_CHARS:,} characters, and this has {len(text):,}")
    return text


def terms(text: str) -> list[str]:
    """Stemmed words and numbers, in order, without case, accents, days or words that say nothing."""
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return list(chain.from_iterable(map(_terms_of, _WORD.findall(DAY.sub(" ", text).casefold()))))


def days_in(text: str) -> Iterator[date]:
    for written in DAY.findall(text):
        with suppress(ValueError):
            if "-" in written:
                yield date.fromisoformat(written)
            else:
                day, month, year = written.split()
                yield date(int(year), MONTHS.index(month) + 1, int(day))
