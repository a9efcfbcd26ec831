"""The check on a model's prose: a sentence stands only if the sources that it cites say the same.

It compares words, not meanings: it refuses some true sentences, and a false one that is made of its source's
own words can pass.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sage_core.knowledge.language.mentions import Day, Figure, Mentions, mentions
from sage_core.knowledge.language.sentences import split_sentences
from sage_core.knowledge.language.vocabulary import Wording, is_noun, stem

MAX_SENTENCE_CHARS = 1_000
# The share of a sentence's meaningful words that its sources must hold.
LEAST_OVERLAP = 0.6

_MARK = re.compile(r"\s?\[(\d{1,4}(?:, ?\d{1,4})*)\]")
_MEASURES = re.compile(r"(minute|hour|day|week|month|year|barrel|ton|gallon|mile|km|knot)(?:ne)?s?")
_MARKUP = re.compile(r"<[a-zA-Z/!]|\]\(|\[\[|`|[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e]")


@dataclass(frozen=True)
class Checked:
    text: str  # without its citation marks
    cites: tuple[int, ...]
    objection: str | None


def _same_day(said: Day, given: Day) -> bool:
    return all(part is None or part == other for part, other in zip(said, given, strict=True))


def _same_measure(said: Figure, given: Figure) -> bool:
    """Unless one counts days and the other weeks, say."""
    return len({found[1] for each in (said, given) if (found := _MEASURES.fullmatch(each.noun))}) < 2


def _same_role(said: Figure, given: Figure) -> bool:
    """A change is never a level, nor is where something began the same as where it ended."""
    roles = {said.role, given.role}
    return len(roles) == 1 or ("change" not in roles and "unstated" in roles)


def _matching(said: Figure, given: Mentions) -> list[Figure]:
    alike = [
        each
        for each in given.figures
        if (said.unit == "%") == (each.unit == "%") and _same_measure(said, each)
    ]
    # Of "2 ships and 15 crew", "15 ships" takes a figure that belongs to something else.
    of_that = [figure for figure in alike if is_noun(said.noun) and stem(figure.noun) == stem(said.noun)]
    unclaimed = [figure for figure in alike if not is_noun(figure.noun)]
    return [
        figure
        for figure in (of_that + unclaimed if of_that else alike)
        if said.value == figure.value and said.unit in ("", figure.unit) and figure.negative >= said.negative
    ]


def _figure_fault(said: Figure, given: Mentions) -> str | None:
    if not said.unit and any(said.value == year for year, _, _ in given.days):
        return None
    if not (matching := _matching(said, given)):
        return f"number {said.written} is not in the source"
    if not any(_same_role(said, figure) for figure in matching):
        return f"number {said.written} is a level in one text, and a change or another level in the other"
    return None


def _unsupported(said: Mentions, given: Mentions) -> Iterator[str]:
    yield from (f"link {link} is not in the source" for link in said.links if link not in given.links)
    for day, written in said.days.items():
        if not any(_same_day(day, other) for other in given.days):
            yield f"date {written} is not in the source"
    yield from filter(None, (_figure_fault(figure, given) for figure in said.figures))


def objection(sentence: str, sources: Sequence[str], least_overlap: float = LEAST_OVERLAP) -> str | None:
    """Why `sources` do not bear out `sentence`, or None. The first word names the kind of fault."""
    if not sources:
        return "citation missing"
    if len(sentence) > MAX_SENTENCE_CHARS:
        return "length beyond a sentence's"
    whole = "\n".join(sources)
    if any(markup not in whole for markup in _MARKUP.findall(sentence)):
        return "markup that the source lacks"
    said, given = mentions(sentence), mentions(" | ".join(sources))
    if fault := next(_unsupported(said, given), None):
        return fault
    clauses = [Wording(mentions(part).rest) for part in split_sentences(whole)]
    return Wording(said.rest).departure(Wording(given.rest), clauses, least_overlap, bool(said.figures))


def check_sentence(marked: str, sources: Mapping[int, str], least_overlap: float = LEAST_OVERLAP) -> Checked:
    """`marked` cites `sources` by number, as in [1][3] or [1, 3]."""
    cites = tuple(dict.fromkeys(int(n) for mark in _MARK.findall(marked) for n in mark.split(",")))
    text = " ".join(_MARK.sub("", marked).split())
    if unknown := [number for number in cites if number not in sources]:
        return Checked(text, cites, f"citation [{unknown[0]}] names no source")
    return Checked(text, cites, objection(text, [sources[number] for number in cites], least_overlap))


def check_reply(
    reply: str, sources: Mapping[int, str], least_overlap: float = LEAST_OVERLAP
) -> list[Checked]:
    return [check_sentence(sentence, sources, least_overlap) for sentence in split_sentences(reply)]
