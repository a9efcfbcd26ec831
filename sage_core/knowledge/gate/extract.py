"""Shares stated in prose, read with no model, and the guard that a model's or client's share must pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from sage_core.bundle.model import Bundle
from sage_core.bundle.registry import Registry
from sage_core.contracts.knowledge import Level
from sage_core.knowledge.gate import wording

_LONGEST_SENTENCE = 600

registry_of = lru_cache(maxsize=8)(Registry)


@dataclass(frozen=True)
class Figure:
    """A percentage that is given as a level: not a change, a bound, a range or a former value."""

    share: float
    level: Level
    span: tuple[int, int]  # of its sentence
    lead: str  # the clauses that its own is joined to by "and"
    before: str  # in its own clause
    after: str


@dataclass(frozen=True)
class Reading:
    subject: str
    relation: str
    object: str
    figure: Figure


def _sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    return pairwise([0, *(match.end() for match in wording.SENTENCE_END.finditer(text)), len(text)])


def _clause_spans(sentence: str) -> Iterator[tuple[int, int]]:
    """Before the first figure, "and" joins names rather than clauses."""
    cuts = (
        match.start()
        for match in wording.CLAUSE_END.finditer(sentence)
        if not wording.JOINS.match(match[0]) or wording.PERCENTAGE.search(sentence, 0, match.start())
    )
    return pairwise([0, *cuts, len(sentence)])


def _statement(sentence: str) -> str:
    """Without the circumstances that follow its last figure."""
    end = max(match.end() for match in wording.PERCENTAGE.finditer(sentence))
    return sentence[:end] + wording.CIRCUMSTANCE.sub("", sentence[end:])


def _level(sentence: str, own: str, year: int) -> Level:
    later = any(int(named) > year for named in wording.YEAR.findall(own))
    if later or wording.FORESEEN.search(_statement(sentence)):
        return "HYPOTHESIS"
    return "INFERENCE" if wording.HEARSAY.search(sentence) or wording.FORESEEN.search(sentence) else "FACT"


def _is_level(lead: str, before: str, after: str) -> bool:
    return not (
        wording.NOT_A_LEVEL_BEFORE.search(before)
        or wording.A_RANGE_BEFORE.search(lead + before)
        or wording.NOT_A_LEVEL_AFTER.search(after)
    )


def _is_bygone(own: str, year: int) -> bool:
    return bool(wording.BYGONE.search(own)) or any(int(y) < year for y in wording.YEAR.findall(own))


def _figures_of(sentence: str, span: tuple[int, int], year: int) -> Iterator[Figure]:
    for start, end in _clause_spans(sentence):
        lead, clause = sentence[:start], sentence[start:end]
        found = [] if wording.OPENS_COMPARISON.match(clause) else list(wording.PERCENTAGE.finditer(clause))
        shared = lead if wording.JOINS.match(clause) else ""
        for match in found:
            before, after = clause[: match.start()], clause[match.end() :]
            # A date beside "from 40%" is that figure's.
            own = wording.FORMER_VALUE.sub(" ", before) + wording.FORMER_VALUE.sub(" ", after)
            share = round(float(match[1].replace(",", ".")) / 100, 4)
            beyond = sentence[start + match.end() :]
            if share <= 1 and _is_level(lead, before, beyond) and not _is_bygone(own, year):
                yield Figure(share, _level(sentence, own, year), span, shared, before, after)


def _asserts(sentence: str) -> bool:
    return (
        len(sentence) <= _LONGEST_SENTENCE
        and wording.PERCENTAGE.search(sentence) is not None
        and not ("?" in sentence or wording.IMPERATIVE.search(sentence))
        and not wording.NEGATED.search(_statement(sentence))
    )


def figures(text: str, year: int) -> Iterator[Figure]:
    """Those that a text of that year asserts. Denials, questions and texts that give orders assert none."""
    if not wording.PERCENTAGE.search(text) or wording.ORDERS.search(text):
        return
    for (start, end), (_, next_end) in pairwise([*_sentence_spans(text), (len(text), len(text))]):
        start += dateline.end() if (dateline := wording.DATELINE.match(text[start:end])) else 0
        sentence = text[start:end].rstrip()
        if _asserts(sentence) and not wording.DENIED.search(text, start, next_end):
            yield from _figures_of(sentence, (start, start + len(sentence)), year)


def _named(bundle: Bundle, text: str, *types: str) -> list[str]:
    return [name for name in registry_of(bundle).mentions(text) if bundle.entities[name].type in types]


def _receivers(bundle: Bundle, text: str) -> list[str]:
    """A port that is named beside a refinery which it supplies only says where that is."""
    named = _named(bundle, text, "Port", "Refinery")
    landing = {edge.src for edge in bundle.edges("SUPPLIES") if edge.dst in named}
    return [name for name in named if name not in landing]


def _is_national(bundle: Bundle, own: str, receiver: str) -> bool:
    """The importer's name makes it the whole country's, unless it says where the receiver is."""
    region = re.escape(str(bundle.manifest.get("region") or ""))
    following = re.findall(rf"(?i)(?<!\bin )\b{region}\w*\b(?=((?:\W+\w+){{0,5}}))", own) if region else []
    return any(receiver not in registry_of(bundle).mentions(words) for words in following)


def _of_another_whole(bundle: Bundle, figure: Figure, source: str, receiver: str) -> bool:
    """As in "30% of Russia's crude", "of Vadinar's Hormuz cargoes", or "of Nayara", which is the firm."""
    whole = match[1] if (match := wording.WHOSE.match(figure.after)) else ""
    mentions = registry_of(bundle).mentions
    if receiver not in (named := mentions(whole)):
        return bool(named or wording.ANOTHERS.search(whole))
    kind, *crude = wording.OF_CRUDE.split(whole, maxsplit=1)
    return source in mentions(kind) or not (crude or wording.ANOTHERS.search(whole))


def _ends(bundle: Bundle, figure: Figure, own: str) -> tuple[str, str] | None:
    """Where the crude comes from and who gets it, if the words leave no choice."""
    sources = _named(bundle, own, "Corridor", "Supplier")
    receivers = _receivers(bundle, own) or _receivers(bundle, figure.lead)
    if not sources:
        sources, receivers = _named(bundle, own, "Port"), _named(bundle, own, "Refinery")
    if len(sources) != 1 or len(receivers) != 1:
        return None
    ends = sources[0], receivers[0]
    return None if _of_another_whole(bundle, figure, *ends) or _is_national(bundle, own, ends[1]) else ends


def _reading(bundle: Bundle, figure: Figure) -> Reading | None:
    stated = (
        wording.A_LEVEL_BEFORE.search(figure.before)
        or wording.A_LABEL_BEFORE.search(figure.before)
        or wording.A_LEVEL_AFTER.search(figure.after)
    )
    own = f"{wording.SPEAKER.sub('', figure.before)} {wording.ASIDE.split(figure.after)[0]}"
    if not stated or wording.OF_SOMETHING_ELSE.search(own) or not wording.OF_CRUDE.search(figure.lead + own):
        return None
    if not (ends := _ends(bundle, figure, own)):
        return None
    return Reading(
        ends[0], "FEEDS" if bundle.entities[ends[0]].type == "Corridor" else "SUPPLIES", ends[1], figure
    )


def read_shares(bundle: Bundle, text: str, year: int) -> list[Reading]:
    """Each stated share of a port's or refinery's crude. Two for one edge in one sentence cancel."""
    found = [reading for figure in figures(text, year) if (reading := _reading(bundle, figure))]
    places = [(each.subject, each.object, each.figure.span) for each in found]
    return [each for each, place in zip(found, places, strict=True) if places.count(place) == 1]
