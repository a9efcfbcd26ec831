"""Fetching lists that are replaced in place, so that only a changed one becomes a vintage."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from sage_core.contracts.errors import BadInput, FeedUnavailable
from sage_core.contracts.home import write_text
from sage_core.contracts.ids import digest
from sage_core.feeds.feed import FetchRequest, RawFile
from sage_core.feeds.http import Http, Refused
from sage_core.feeds.sanctions.edition import MAX_XML_BYTES, Edition, checked
from sage_core.feeds.sanctions.entries import LISTS, entries_of, read_entries
from sage_core.lake.archive import Vintage

_NOT_MODIFIED = 304


@dataclass(frozen=True)
class Source:
    list_id: str
    name: str
    url: str
    read: Callable[[RawFile], Edition]


def wants_the_present(request: FetchRequest) -> bool:
    """Today's list says nothing about what was known on an earlier day."""
    return request.live or request.days.last >= request.now.date()


def newest_fetched(request: FetchRequest, source: Source) -> Vintage | None:
    vintages = request.inputs.archive.vintages(LISTS[source.list_id].feed)
    return next((vintage for vintage in reversed(vintages) if vintage.file_name == source.name), None)


def poll(request: FetchRequest, sources: Iterable[Source]) -> Iterator[RawFile]:
    """Each list that has changed. One that fails does not stop the others."""
    failures = []
    for source in sources:
        try:
            yield from _poll_one(request, source)
        except (FeedUnavailable, BadInput) as failure:
            failures.append(str(failure) if source.name in str(failure) else f"{source.name}: {failure}")
    if failures:
        raise FeedUnavailable("; ".join(failures))


def _poll_one(request: FetchRequest, source: Source) -> Iterator[RawFile]:
    held = newest_fetched(request, source)
    file = RawFile(request.scratch / source.name, source.name)
    known = _etag_path(request, source, held)
    headers = json.loads(known.read_text(encoding="utf-8")) if known.exists() else {}
    try:
        reply = Http(LISTS[source.list_id].publisher, MAX_XML_BYTES).download(
            source.url, file.path, None, headers
        )
    except Refused as refusal:
        if refusal.status == _NOT_MODIFIED and headers:
            return
        raise
    edition = checked(source.read(file), source.name)
    if list(edition.lists) != [source.list_id]:
        raise FeedUnavailable(f"{source.name} is not {LISTS[source.list_id].title}")
    if not held or not _says_the_same(request, held, edition, source.list_id):
        yield replace(file, published_at=_publication_time(request, source, edition, held))
        if (newest := newest_fetched(request, source)) == held:
            return  # it was not archived, so its ETag must not stop the next download
        held = newest
    if "ETag" in reply:
        write_text(_etag_path(request, source, held), json.dumps({"If-None-Match": reply["ETag"]}))


def _etag_path(request: FetchRequest, source: Source, held: Vintage | None) -> Path:
    """An ETag stands for the vintage that it came with, and for no later one."""
    return request.inputs.home.cache / "etags" / f"{digest([source.url, held and held.vintage_id])}.json"


def _says_the_same(request: FetchRequest, held: Vintage, edition: Edition, list_id: str) -> bool:
    """By entries, since the UN and the EU stamp an unchanged list with a new date every day."""
    return set(entries_of(edition.lists[list_id])) == set(
        read_entries(request.inputs.archive.rows_path(held), list_id)
    )


def _publication_time(
    request: FetchRequest, source: Source, edition: Edition, held: Vintage | None
) -> datetime:
    published_at = min(edition.dated or request.now, request.now)
    if held is None or published_at > held.published_at:
        return published_at
    held_date = source.read(RawFile(request.inputs.archive.raw_path(held.raw_sha256), source.name)).dated
    if edition.dated and held_date and edition.dated < held_date:
        raise FeedUnavailable(f"{source.name} of {edition.dated.date()} is older than the one already held")
    # A second list of one day carries the first one's date, and must still come after it.
    return request.now
