"""The answer without a model: the figures asked for and the best passages, in their own words."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from sage_core.answers.figures import figures_for
from sage_core.answers.findings import Finding, Findings, clipped
from sage_core.answers.passages import best_sentences, passage_finding, sentences_of
from sage_core.answers.question import Question
from sage_core.answers.tools import Tools
from sage_core.contracts.days import DayRange
from sage_core.contracts.episode import EpisodeKind, Passage
from sage_core.knowledge.search.words import MAX_QUERY_CHARS, days_in, terms

_PASSAGES_ALONE = 4
_PASSAGES_BESIDE_FIGURES = 2
_SEARCHED = 12
# With this many words that no figure speaks to, the passages are the answer and the figures its background.
_WORDY = 2
# What is reported this long after a day may still be about it.
_REPORTING_LAG = timedelta(2)
_FUTURE = r"will\b|forecast|predict|tomorrow|next (?:month|quarter|year)"


@dataclass(frozen=True)
class Extract:
    said: list[tuple[Finding, list[str]]]
    notes: list[str]


def _is_about(passage: Passage, days: DayRange) -> bool:
    if passage.kind in ("entity", "document") or any(day in days for day in days_in(passage.text)):
        return True
    return days.first <= _day(passage) and _day(passage) - _REPORTING_LAG <= days.last


def _fits(passage: Passage, question: Question) -> bool:
    """Search ranks what is nearest; an answer also needs the names and days that were asked about."""
    names, asked = set(terms(" ".join(question.other_names))), set(question.entity_ids)
    return (
        (not names or bool(names & _words(passage)))
        and (not question.days or _is_about(passage, question.days))
        and (passage.kind != "entity" or not asked or bool(asked.intersection(passage.entity_ids)))
    )


def _words(passage: Passage) -> set[str]:
    return set(terms(f"{passage.title} {passage.text} {passage.source}"))


def _fullest(passages: list[Passage], question: Question) -> list[Passage]:
    """The first, and those that meet at least half as many of the question's own words as it does."""
    others = set(terms(" ".join(question.other_words)))
    met = [len(others & _words(passage)) for passage in passages]
    # A short question whose whole point no passage mentions has no answer; a long one may be a paraphrase.
    if others and len(others) <= _WORDY and not question.entity_ids and not any(met):
        return []
    return [passage for passage, count in zip(passages, met, strict=True) if 2 * count >= met[0]]


def _own_descriptions(passages: list[Passage], question: Question) -> list[Passage]:
    """An entity's own description makes those of its neighbours needless."""
    described = [passage for passage in passages if passage.kind == "entity"]
    own = [passage for passage in described if passage.entity_ids[0] in question.entity_ids]
    return [passage for passage in passages if not own or passage in own or passage not in described]


def _search(
    tools: Tools, question: Question, kinds: tuple[EpisodeKind, ...] = (), by_meaning: bool = True
) -> list[Passage]:
    passages = tools.searcher.search(
        question.text[:MAX_QUERY_CHARS],
        known_at=tools.view.known_at,
        limit=_SEARCHED,
        kinds=kinds,
        by_meaning=by_meaning,
    )
    fitting = [passage for passage in passages if _fits(passage, question)]
    return _own_descriptions(_fullest(fitting, question), question)


def _background(tools: Tools, question: Question, figures: Findings) -> list[Passage]:
    """Reports of the figures' own days and entities. An older brief or score would only contradict them."""
    dated = [item.data["day"] for item in figures.items if "day" in item.data]
    named = {key for item in figures.items for key in item.entity_ids[:1]} | set(question.entity_ids)
    kinds: tuple[EpisodeKind, ...] = ("signal", "document") if dated else ("document",)
    return [
        passage
        for passage in _search(tools, question, kinds, by_meaning=False)
        if named.intersection(passage.entity_ids)
        and (passage.kind == "document" or (passage.url and min(dated) <= _day(passage) <= max(dated)))
    ]


def _day(passage: Passage) -> date:
    return passage.observed_at.date()


def _least_cosine(tools: Tools, passage: Passage, own_words: set[str]) -> float:
    met, value = len(own_words & _words(passage)), tools.view.bundle.value
    if 2 * met > len(own_words):
        # The rows of a table are no sentence, and the model makes little of them.
        return -1 if passage.kind == "document" else value("answer_least_cosine")
    return value("answer_few_words_cosine" if met else "answer_no_words_cosine")


def _to_the_point(tools: Tools, question: Question, passages: list[Passage]) -> list[Passage]:
    """Those that speak to the question first; none if all merely share a name or a word with it."""
    own_words, asked = set(terms(" ".join(question.other_words))), set(terms(question.text))
    quoted = [
        p.title if p.url and p.title in p.text else " ".join(best_sentences(p, asked)) for p in passages
    ]
    cosines = tools.searcher.cosines(question.text, quoted) if own_words and passages else None
    if cosines is None:
        return passages
    apt = [
        p for p, cosine in zip(passages, cosines, strict=True) if cosine >= _least_cosine(tools, p, own_words)
    ]
    named = set(question.entity_ids)
    first = [passage for passage in apt if not named or named.intersection(passage.entity_ids)]
    first.sort(key=lambda passage: -len(own_words & _words(passage)))
    return apt and first + [passage for passage in passages if passage not in first]


def _passages(tools: Tools, question: Question, figures: Findings) -> list[Passage]:
    """Figures that were looked for and are missing are not made up for with passages on something else."""
    plain = not question.other_words or "what_if" in question.topics
    if plain and (figures.items or figures.notes):
        return _background(tools, question, figures)[:_PASSAGES_BESIDE_FIGURES]
    passages = _to_the_point(tools, question, _search(tools, question)[:_PASSAGES_ALONE])
    return passages[:_PASSAGES_BESIDE_FIGURES] if figures.items else passages


def _gaps(question: Question, figures: Findings, cited: list[Finding]) -> Iterator[str]:
    met = set(terms(" ".join(f"{each.data.get('title', '')} {each.text} {each.source}" for each in cited)))
    names = [clipped(name, 40) for name in question.other_names[:5]]
    # Beside figures only a name matters: a common word may be another way to ask for them.
    sought = names if figures.items else [clipped(word, 40) for word in question.other_words]
    if cited and (unmet := [f'"{word}"' for word in dict.fromkeys(sought) if met.isdisjoint(terms(word))]):
        yield f"This is the nearest evidence, but none of it has the word {' or '.join(unmet[:5])}."
    if cited and "what_if" not in question.topics and question.says(_FUTURE):
        yield "This is what is known so far, and no forecast."
    if question.entity_ids and question.other_words and not (cited or figures.notes):
        yield "`sage search` lists the nearest passages, which may put it in other words."
    if question.entity_ids or figures.items:
        return
    if "sanctions" in question.topics and question.other_words:
        yield "No ship or supplier that SAGE holds has that name or number. Only imported lists are searched."
    elif "risk" in question.topics and names:
        yield f"The bundle has nothing named {' '.join(names)}, so it has no risk score."


def extract(tools: Tools, question: Question) -> Extract:
    if day := question.unread_day:
        return Extract([], [f'"{day}" is no day, or could be either of two. Write it as in "3 April 2026".'])
    figures, asked = figures_for(tools, question), set(terms(question.text))
    quoted = [(passage_finding(p), best_sentences(p, asked)) for p in _passages(tools, question, figures)]
    stated = [(item, sentences_of(item.text)) for item in figures.items]
    wordy = len(question.other_words) >= _WORDY and "what_if" not in question.topics
    said = quoted + stated if wordy else stated + quoted
    gaps = _gaps(question, figures, [finding for finding, _ in said])
    return Extract(said, [*figures.notes, *gaps, *filter(None, [tools.searcher.notice])])
