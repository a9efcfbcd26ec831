"""One signal for each story, however many outlets print it."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from sage_core.bundle.registry import Registry, name_key
from sage_core.contracts.days import DayRange, from_micros
from sage_core.contracts.ids import stable_id
from sage_core.contracts.signal import NormalizedSignal
from sage_core.feeds.headline_rows import FEED_NAME, HEADLINE_ROWS, outlet_of
from sage_core.lake.engine import connect, scan
from sage_core.lake.inputs import Inputs
from sage_core.signals.news.daily_files import query_each_day

_ARTICLES = frozenset({"a", "an", "the"})
_CREDIT = re.compile(r"(?P<headline>.+) [-|\u2013\u2014\u2022] (?P<outlet>[^a-z\s]\S*(?: [^a-z\s]\S*){0,4})")
_LEAST_WORDS_BEFORE_CREDIT = 5
_SUMMARY_CHARS = 300

_GKG_HEADLINES = """
    SELECT DISTINCT epoch(observed_at), unnest(titles), unnest(urls), entity_id FROM files ORDER BY ALL
"""
_HEADLINES = """
    SELECT DISTINCT epoch_us(available_at), epoch_us(observed_at), title,
        coalesce(url, ''), coalesce(outlet, ''),
        coalesce(details, ''), coalesce(location, ''), coalesce(incident_id, ''), coalesce(incident_type, '')
    FROM ({rows}) WHERE available_at::DATE BETWEEN ? AND ?
"""


class Headline(NamedTuple):
    """In this order they sort, so that the first copy is the same whatever the order of import."""

    available_at: datetime
    observed_at: datetime
    title: str
    url: str
    outlet: str
    details: str = ""
    location: str = ""
    incident_id: str = ""
    incident_type: str = ""
    corridors: tuple[str, ...] = ()  # where GDELT places the article, which its title may not say


def _imported(inputs: Inputs, days: DayRange) -> Iterator[Headline]:
    archive = inputs.archive
    if files := [archive.rows_path(vintage) for vintage in archive.vintages(FEED_NAME, days)]:
        with connect() as connection:
            select = _HEADLINES.format(rows=scan(HEADLINE_ROWS, files))
            for available, observed, *texts in connection.execute(select, [days.first, days.last]).fetchall():
                yield Headline(from_micros(available), from_micros(observed), *texts)


def _from_gkg(inputs: Inputs, days: DayRange) -> Iterator[Headline]:
    rows = query_each_day(inputs, days, "gdelt-headlines", _GKG_HEADLINES)
    for (seconds, title, url), placed in groupby(rows, key=lambda row: row[:3]):
        at = datetime.fromtimestamp(seconds, UTC)
        corridors = tuple(row[3] for row in placed if row[3] in inputs.bundle.entities)
        yield Headline(at, at, title, url, outlet_of(url) or "", corridors=corridors)


def _wording(text: str) -> str:
    # Without spaces, since GDELT writes "U . S ." and "havent".
    return "".join(word for word in name_key(text) if word not in _ARTICLES)


def _marks(headline: Headline) -> list[str]:
    """Two headlines that share one of these are copies. The first names the story."""
    if headline.details or headline.incident_id:
        # Reports reuse one title and one address, and an update to an incident is news.
        return [f"report {headline.incident_id} {_wording(headline.details or headline.title)}"]
    marks = [_wording(headline.title)]
    credited = _CREDIT.fullmatch(headline.title)
    if credited and len(credited["headline"].split()) >= _LEAST_WORDS_BEFORE_CREDIT:
        marks.append(_wording(credited["headline"]))
    return marks


def _signal(headline: Headline, mark: str, registry: Registry) -> NormalizedSignal:
    text = f"{headline.title}. {headline.details}" if headline.details else headline.title
    named = registry.mentions(text) + registry.mentions(headline.location)
    summary = f"{headline.title}, {headline.location}" if headline.location else headline.title
    extras = {name: getattr(headline, name) for name in ("url", "location", "incident_id", "incident_type")}
    return NormalizedSignal(
        signal_id=stable_id("signal", "story", mark, headline.available_at.date()),
        source="news",
        kind="story",
        observed_at=headline.observed_at,
        available_at=headline.available_at,
        entity_refs=tuple(dict.fromkeys([*named, *headline.corridors])),
        summary=summary[:_SUMMARY_CHARS],
        severity=0.0,
        publisher=headline.outlet or "an imported file",
        text=text,
        payload={name: value for name, value in extras.items() if value},
    )


def stories(inputs: Inputs, days: DayRange, wanted: Callable[[str], object] = bool) -> list[NormalizedSignal]:
    """A headline is new unless a copy came shortly before, so a day needs only the few days before it."""
    memory = timedelta(int(inputs.bundle.value("story_copy_days")))
    reach = DayRange(days.first - memory, days.last)
    every = (*_imported(inputs, reach), *_from_gkg(inputs, reach))
    headlines = sorted(each for each in every if wanted(f"{each.title} {each.details}"))
    if not headlines:
        return []
    registry, signals = Registry(inputs.bundle), []
    last_seen: dict[str, date] = {}
    for headline in headlines:
        day, marks = headline.available_at.date(), _marks(headline)
        if day in days and all(day - last_seen.get(mark, date.min) > memory for mark in marks):
            signals.append(_signal(headline, marks[0], registry))
        last_seen.update(dict.fromkeys(marks, day))
    return signals
