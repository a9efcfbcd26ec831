"""The `headlines` feed: GDELT's DOC API for each corridor and, with a key, NewsAPI."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field

from sage_core.bundle.model import Node
from sage_core.contracts.days import DayRange
from sage_core.contracts.errors import FeedUnavailable
from sage_core.feeds import newsapi
from sage_core.feeds.feed import Feed, FeedSettings, FeedSkipped, FetchRequest, RawFile
from sage_core.feeds.gdelt import doc_api
from sage_core.feeds.headline_rows import FEED_NAME, HEADLINE_ROWS, MAX_BYTES, parse

PAGE_SIZE = 250  # the most that the API gives; it has no paging
MAX_PAGES = 10  # for one corridor in one poll
# Articles are indexed some minutes after their stamp, so each poll looks again at the end of the last.
_OVERLAP = timedelta(minutes=30)


class HeadlineSettings(FeedSettings):
    headlines_catch_up_hours: int = Field(default=24, ge=1, le=24 * 90)


def _series(corridor: Node) -> str:
    return f"gdelt_doc:{corridor.entity_id}"


def _last_seen(articles: list[Any]) -> datetime:
    try:
        return max(datetime.strptime(article["seendate"], "%Y%m%dT%H%M%S%z") for article in articles)
    except (KeyError, TypeError, ValueError):
        raise FeedUnavailable("GDELT DOC API's reply has articles without a readable seendate") from None


def _corridor_pages(request: FetchRequest, corridor: Node, start: datetime) -> Iterator[RawFile]:
    """Oldest first, so that whatever stops it, the archive's newest article is where to go on from."""
    path = request.scratch / f"{corridor.entity_id}.json"
    for _ in range(MAX_PAGES):
        query = f"{corridor['news_query']} sourcelang:english"
        body = doc_api.search(query, "artlist", start, request.now, maxrecords=PAGE_SIZE, sort="dateasc")
        if not (articles := doc_api.decode(body).get("articles")):
            return
        path.write_bytes(body)
        yield RawFile(path, path.name, _series(corridor))
        if len(articles) < PAGE_SIZE:
            return
        if (last := _last_seen(articles)) <= start:
            request.notes.append(
                f"{corridor.name} has over {PAGE_SIZE} articles at {last:%H:%M}; some are lost"
            )
        start = max(last, start + timedelta(seconds=1))
        if request.now - start < _OVERLAP:
            return
    request.notes.append(f"{corridor.name} has more articles, which the next poll will take")


def _from_doc_api(request: FetchRequest) -> Iterator[RawFile]:
    since = request.now - timedelta(hours=HeadlineSettings().headlines_catch_up_hours)
    held = request.inputs.archive.vintages(FEED_NAME, DayRange(since.date(), request.now.date()))
    cursors = {vintage.series: min(vintage.published_at, request.now) - _OVERLAP for vintage in held}
    refusals = []
    for corridor in request.inputs.bundle.nodes("Corridor"):
        if corridor.get("news_query"):
            start = max(since, cursors.get(_series(corridor), since))
            try:
                yield from _corridor_pages(request, corridor, start)
            except doc_api.QueryRefused as refusal:
                refusals.append(refusal)
    if refusals:
        raise refusals[0]


def fetch(request: FetchRequest) -> Iterator[RawFile]:
    """One publisher's outage does not stop the other."""
    if not request.live:
        raise FeedSkipped("neither publisher keeps history dependably; use `sage import headlines`")
    outages = []
    for publisher in (newsapi.fetch, _from_doc_api):
        try:
            yield from publisher(request)
        except FeedUnavailable as outage:
            outages.append(str(outage))
    if outages:
        raise FeedUnavailable("; ".join(outages))


HEADLINES = Feed(
    name=FEED_NAME,
    publisher="GDELT DOC API and NewsAPI",
    parsed=HEADLINE_ROWS,
    parse=parse,
    max_bytes=MAX_BYTES,
    fetch=fetch,
    poll_every=timedelta(minutes=30),
    stale_after=timedelta(days=2),
)
