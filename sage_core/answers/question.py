"""What a question asks for, read without a model: its topics, entities and days."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial, reduce

from sage_core.answers.cues import PLAIN_WORDS, Topic, topics_of, type_asked
from sage_core.answers.view import View
from sage_core.bundle.registry import names_of
from sage_core.contracts.days import DayRange
from sage_core.contracts.prose import spoken
from sage_core.knowledge.search.neighbours import named_entities
from sage_core.knowledge.search.periods import split_periods, unread_day
from sage_core.knowledge.search.words import terms

_WORD = re.compile(r"[^\W_]+")
_FOLLOWS_ON = re.compile(r"^\W*(?:and|but|so|also|(?:what|how) about)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|that|those|(?<!is )(?<!are )there|then)\b", re.IGNORECASE
)
_SHIFT = re.compile(
    r"\b(?:(?P<count>\d{1,3}|a|one|the) (?P<unit>day|week)s? (?P<way>before|earlier|after|later)\W*$"
    r"|(?P<next>next|previous|following) (?P<step>day|week)\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    text: str  # as asked, and then what it takes over from earlier questions
    topics: tuple[Topic, ...]
    entity_ids: tuple[str, ...]
    days: DayRange | None
    current: bool  # it asks about the present in so many words
    of_type: str | None  # as in "which refineries"
    other_words: tuple[str, ...]  # neither a name, a day nor one of the plain words
    unread_day: str | None  # such as 31 February, or 03/04/2026

    @property
    def other_names(self) -> list[str]:
        """Those of the other words that bear a capital within the sentence."""
        names = (word for word in self.other_words if word[0].isupper() and not self.text.startswith(word))
        return [] if self.text.isupper() or self.text.istitle() else list(dict.fromkeys(names))

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})", self.text, re.IGNORECASE))


def _in_bundle(view: View, text: str) -> list[str]:
    """In order of mention. A corridor also goes by the end of its id, as in "at Panama"."""
    registry = view.reader.registry
    short = (registry.find(word, "Corridor") for word in _WORD.findall(text))
    return list(dict.fromkeys([*registry.mentions(text), *(node.entity_id for node in short if node)]))


def _ships(view: View, text: str, about_ships: bool, in_bundle: Sequence[str]) -> dict[str, set[str]]:
    """Each with the words of the name by which it was called."""
    # One word is taken for a ship's name only with a capital, which people leave out.
    words = [word.title() if about_ships and not _is_plain(word) else word for word in text.split()]
    named = named_entities(" ".join(words), view.reader.registry, view.reader.ledger, view.known_at)
    ships = {key: set(terms(name)) for key, name in named.items() if view.type_of(key) == "Vessel"}
    # Of "North Star" and "Star" only the longer is meant, and a ship named "Hormuz" is not.
    taken = [_name_terms(view, key) for key in in_bundle]
    return {
        key: name
        for key, name in ships.items()
        if not any(name < other for other in ships.values())
        and not any(name <= other for other in taken)
        and (about_ships or not name <= PLAIN_WORDS)
    }


def _is_plain(word: str) -> bool:
    return PLAIN_WORDS.issuperset(terms(word))


def _name_terms(view: View, entity_id: str) -> set[str]:
    return set(terms(" ".join(names_of(view.bundle.entities[entity_id]))))


def _alone(view: View, text: str) -> Question:
    scored = view.reader.risk_days(view.known_at)
    newest = scored[-1] if scored else view.today
    rest, periods = split_periods(text, view.today, newest)
    present = [*split_periods("latest", view.today, newest)[1], DayRange(view.today, view.today)]
    dated = [days for days in periods if days not in present]
    topics = topics_of(text)
    in_bundle = _in_bundle(view, rest)
    ships = _ships(view, rest, "sanctions" in topics, in_bundle)
    names = [terms(f"{view.region} {view.region}n"), *(_name_terms(view, key) for key in in_bundle)]
    known = PLAIN_WORDS.union(*names, *ships.values())
    words = _WORD.findall(_SHIFT.sub("", rest))
    return Question(
        text=text,
        topics=topics,
        entity_ids=tuple(dict.fromkeys([*in_bundle, *ships])),
        days=DayRange(min(d.first for d in dated), max(d.last for d in dated)) if dated else None,
        current=len(dated) < len(periods),
        of_type=type_asked(text),
        other_words=tuple(word for word in words if set(terms(word)) - known),
        unread_day=unread_day(rest),
    )


def _shifted(text: str, days: DayRange | None) -> DayRange | None:
    if not (days and (said := _SHIFT.search(text))):
        return days
    count = int(said["count"]) if (said["count"] or "").isdigit() else 1
    back = (said["way"] or said["next"]).lower() in ("before", "earlier", "previous")
    step = timedelta(
        count * (7 if (said["unit"] or said["step"]).lower() == "week" else 1) * (-1 if back else 1)
    )
    try:
        return DayRange(days.first + step, days.last + step)
    except OverflowError:
        return days


def _following(view: View, before: Question, new: Question) -> Question:
    """A question that leaves out its subject, topic or day takes them from the one before."""
    elliptical = bool(_FOLLOWS_ON.search(new.text)) or not (new.topics or new.other_words)
    lacks_subject = not new.entity_ids and (
        bool(_POINTS_BACK.search(new.text)) or not (new.other_words or new.of_type or new.current)
    )
    if not (elliptical or lacks_subject or re.search(r"\b(?:then|that day)\b", new.text, re.IGNORECASE)):
        return new
    entity_ids = new.entity_ids or before.entity_ids
    days = new.days if new.days or new.current else _shifted(new.text, before.days)
    topics = new.topics or (before.topics if elliptical and not _has_words(new) else ())
    context = [view.name(key) for key in entity_ids if key not in new.entity_ids]
    if "what_if" in before.topics and set(topics) <= {"what_if", "purchases", "reserve", "cost"}:
        topics, context = ("what_if", *(topic for topic in topics if topic != "what_if")), [before.text]
    elif not (topics or _has_words(new)):
        context += before.other_words
    if days and not new.days:
        context.append(f"from {spoken(days.first)} to {spoken(days.last)}")
    return replace(
        new,
        text=" ".join([_SHIFT.sub("", new.text), *context]),
        topics=topics,
        entity_ids=entity_ids,
        days=days,
        of_type=new.of_type or (None if new.topics or new.entity_ids else before.of_type),
    )


def _has_words(question: Question) -> bool:
    return any(not word.isdigit() and word.lower() != "half" for word in question.other_words)


def read_question(view: View, text: str, earlier: Sequence[str] = ()) -> Question:
    return reduce(partial(_following, view), (_alone(view, each) for each in (*earlier, text)))
