"""Which GDELT files the archive lacks, and getting them."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from pydantic import Field

from sage_core.contracts.days import DayRange, start_of
from sage_core.contracts.errors import BadInput, FeedUnavailable
from sage_core.feeds.feed import FeedSettings, FetchRequest, RawFile
from sage_core.feeds.gdelt.extracts import Part, read_parts, slot_part, write_extract
from sage_core.feeds.gdelt.slots import DAILY_EVENTS, EVENTS, GKG, Slot, slot_named
from sage_core.feeds.http import Http, Refused
from sage_core.lake.archive import Archive
from sage_core.reading.files import MB

FEED_NAME = "gdelt"
FIRST_DAILY_FILE = date(2013, 4, 1)
# A listed file has been seen to answer 404 for an hour, and the daily file comes "about" on time.
HOLE_AFTER = {EVENTS: timedelta(hours=6), GKG: timedelta(hours=6), DAILY_EVENTS: timedelta(hours=24)}
_FIRST_POLL = timedelta(hours=2)
_MAX_UNUSABLE = 5
_HTTP = Http("GDELT", 100 * MB)


class GdeltFileSettings(FeedSettings):
    gdelt_files_url: str = "https://storage.googleapis.com/data.gdeltproject.org"
    gdelt_catch_up_hours: int = Field(default=48, ge=1, le=24 * 366)
    gdelt_backfill_max_files: int = Field(default=200, ge=0)


def _newest_listed(base: str) -> datetime:
    """It also shows that the host is GDELT and is up, without which no 404 may be taken for a hole."""
    listing = _HTTP.get(f"{base}/{EVENTS.folder}/lastupdate.txt").decode(errors="replace")
    listed = [slot for url in re.findall(r"(?m)^\d+ \w{32} (\S+)", listing) if (slot := slot_named(url))]
    if not listed:
        raise FeedUnavailable("GDELT's lastupdate.txt lists no file")
    return max(slot.at for slot in listed)


def _lacking(archive: Archive, slots: list[Slot]) -> list[Slot]:
    if not slots:
        return []
    days = [slot.at.date() for slot in slots]
    vintages = archive.vintages(FEED_NAME, DayRange(min(days), max(days)))
    held = {(vintage.series, vintage.published_at) for vintage in vintages}
    return [slot for slot in slots if (slot.series.name, slot.available_at) not in held]


def _first_followed(archive: Archive, since: datetime, now: datetime) -> datetime:
    """Where this home's 15-minute files begin, so that a new home does not start with days of downloads."""
    for days in (DayRange(since.date(), now.date()), None):
        times = [
            v.published_at for v in archive.vintages(FEED_NAME, days) if v.series in (EVENTS.name, GKG.name)
        ]
        if times and min(times) <= since:
            return since
    return min([*times, now - _FIRST_POLL])


def _live_slots(request: FetchRequest, now: datetime, listed: datetime) -> list[Slot]:
    since = now - timedelta(hours=GdeltFileSettings().gdelt_catch_up_hours)
    first = max(since, _first_followed(request.inputs.archive, since, now))
    slots = [slot for series in (EVENTS, GKG) for slot in series.slots(first, min(now, listed))]
    slots += DAILY_EVENTS.slots(since - DAILY_EVENTS.delay, now - DAILY_EVENTS.delay)
    return sorted(slots, key=lambda slot: slot.at, reverse=True)


def _history_slots(request: FetchRequest, now: datetime) -> list[Slot]:
    """The daily files of the range, then those before it that a baseline needs."""
    lead_in = int(request.inputs.bundle.value("gdelt_lead_in_days"))
    first = start_of(max(request.days.first, FIRST_DAILY_FILE + timedelta(lead_in))) - timedelta(lead_in)
    return list(DAILY_EVENTS.slots(first, min(start_of(request.days.last), now - DAILY_EVENTS.delay)))


def _fetch_slot(request: FetchRequest, base: str, slot: Slot, listed: datetime) -> Part | None:
    file = RawFile(request.scratch / "download", slot.file_name)
    try:
        _HTTP.download(f"{base}/{slot.series.folder}/{slot.file_name}", file.path)
    except Refused as refusal:
        if refusal.status != 404:
            raise
        overdue = min(listed, request.now) - slot.available_at > HOLE_AFTER[slot.series]
        return slot_part(file.name, slot, "missing") if overdue else None
    return read_parts(file, slot)[0]


def _fetch_slots(request: FetchRequest, base: str, slots: list[Slot], listed: datetime) -> Iterator[RawFile]:
    """An outage ends the fetch at once; a damaged file is left for the next one."""
    unusable: list[str] = []
    for slot in slots:
        try:
            if part := _fetch_slot(request, base, slot, listed):
                yield write_extract(part, request.scratch / "extract")
        except BadInput as damage:
            unusable.append(str(damage))
            if len(unusable) == _MAX_UNUSABLE:
                break
    if unusable:
        raise FeedUnavailable(f"{len(unusable)} of GDELT's files could not be read: {unusable[0]}")


def fetch(request: FetchRequest) -> Iterator[RawFile]:
    settings, archive, now = GdeltFileSettings(), request.inputs.archive, request.now.astimezone(UTC)
    base, limit = settings.gdelt_files_url.rstrip("/"), settings.gdelt_backfill_max_files
    if request.live:
        listed = _newest_listed(base)
        yield from _fetch_slots(request, base, _lacking(archive, _live_slots(request, now, listed)), listed)
    elif lacking := _lacking(archive, _history_slots(request, now)):
        if left := len(lacking[limit:]):
            request.notes.append(
                f"the {left} oldest daily file(s) are left for another backfill "
                f"(SAGE_GDELT_BACKFILL_MAX_FILES is {limit})"
            )
        if limit:
            yield from _fetch_slots(request, base, lacking[:limit], _newest_listed(base))
