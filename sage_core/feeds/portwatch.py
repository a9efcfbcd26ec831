"""IMF PortWatch: daily ship counts at chokepoints, released weekly with the whole history revised."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sage_core.bundle.model import Bundle
from sage_core.bundle.registry import Registry
from sage_core.contracts.days import FIRST_DAY, DayRange
from sage_core.contracts.errors import BadInput, FeedUnavailable
from sage_core.contracts.tables import AVAILABLE_AT, OBSERVED_AT, Column, Table
from sage_core.feeds import arcgis
from sage_core.feeds.daily import MAX_DAILY_BYTES, DailyRows
from sage_core.feeds.feed import Feed, FeedSettings, FeedSkipped, FetchRequest, Parsed, RawFile
from sage_core.feeds.http import Http
from sage_core.feeds.missing_days import HISTORY
from sage_core.reading.files import MB, read_bytes
from sage_core.reading.formats import read_table, sheet_of_records
from sage_core.reading.replies import is_json
from sage_core.reading.tabular import Sheet


class PortWatchSettings(FeedSettings):
    portwatch_url: str = "https://services9.arcgis.com/weJ1QsnbMYJlCHdG/arcgis/rest/services/Daily_Chokepoints_Data/FeatureServer/0"


TRANSITS = Table(
    "raw_portwatch__transits",
    "Ships seen passing each chokepoint, as each PortWatch release gave them.",
    (
        Column("portwatch_id", "VARCHAR", "PortWatch's id for the chokepoint."),
        Column("day", "DATE", "The day the ships passed."),
        Column("n_total", "BIGINT", "Ships of every class.", nullable=True),
        Column("n_tanker", "BIGINT", "Tankers, not only of crude.", nullable=True),
        Column("n_cargo", "BIGINT", "Ships other than tankers.", nullable=True),
        Column("capacity_tanker_t", "DOUBLE", "The tankers' estimated cargo, in tonnes.", nullable=True),
        Column("capacity_t", "DOUBLE", "All ships' estimated cargo, in tonnes.", nullable=True),
        OBSERVED_AT,
        AVAILABLE_AT,
    ),
    ("portwatch_id", "day"),
)

_HTTP = Http("IMF PortWatch", 10 * MB, quota_seconds=60)
_RELEASE_TIME = time(9, tzinfo=ZoneInfo("America/New_York"))
_PLACES = ("portid", "port_id", "portwatch_id", "chokepoint_id", "portname", "port_name", "chokepoint")
_REQUIRED = ("date", _PLACES, ("n_tanker", "n_total"))
_COUNTS, _CAPACITIES = ("n_total", "n_tanker", "n_cargo"), ("capacity_tanker", "capacity")
_CLASSES = ("container", "dry_bulk", "general_cargo", "roro", "cargo")
_KNOWN = (
    *("date", "year", "month", "day", "objectid", "vintage", *_PLACES, *_COUNTS, *_CAPACITIES),
    *(f"{measure}_{ships}" for measure in ("n", "capacity") for ships in _CLASSES),
)
_ID = re.compile(r"chokepoint\d+")
_MAX_SHIPS = 100_000


def released_at(day: date) -> datetime:
    """The Tuesday after the day's week ends on Sunday."""
    return datetime.combine(day + timedelta(8 - day.weekday()), _RELEASE_TIME).astimezone(UTC)


def newest_released(at: datetime) -> date:
    sunday = at.date() - timedelta(at.weekday() + 1)
    return sunday if released_at(sunday) <= at else sunday - timedelta(7)


def _read_sheet(file: RawFile) -> tuple[Sheet, list[str]]:
    content = read_bytes(file.path, file.name, MAX_DAILY_BYTES)
    if not is_json(content):
        return read_table(content, file.name, _REQUIRED, MAX_DAILY_BYTES), []
    pages = arcgis.read_pages(content, file.name)
    records = [record for page in pages for record in page.records]
    for record in records:
        if "date_" in record:
            record["date"] = record.pop("date_")
    unfinished = ["the server had more pages; import them all in one command"] * all(p.more for p in pages)
    return sheet_of_records(records, file.name, _REQUIRED), unfinished


def _portwatch_id(place: str, registry: Registry) -> str | None:
    if _ID.fullmatch(place.lower()):
        return place.lower()
    corridor = registry.find(place, "Corridor")
    return corridor.get("portwatch_id") if corridor else None


def _doubts(rows: pa.Table, bundle: Bundle) -> Iterator[str]:
    """What will leave traffic unknown, or judged against too little, though every row is sound."""
    spans = rows.group_by("portwatch_id", use_threads=False).aggregate(
        [("day", "min"), ("day", "max"), ("day", "count")]
    )
    longest = pc.max(spans["day_count"]).as_py()
    if longest < (normal_days := bundle.value("traffic_normal_days")):
        yield (
            f"it has only {longest} day(s) of a chokepoint, and a day is compared with up to {normal_days:g} "
            "earlier ones of its own file alone; import a release's whole history as one file"
        )
    for span in spans.to_pylist():
        first, last = span["day_min"], span["day_max"]
        if missing := len(DayRange(first, last)) - span["day_count"]:
            yield f"{span['portwatch_id']} lacks {missing} day(s) between {first} and {last}"


def parse(file: RawFile, bundle: Bundle) -> Parsed:
    if file.series:
        raise BadInput("portwatch has no series; leave out --series")
    sheet, warnings = _read_sheet(file)
    rows, registry = DailyRows(sheet, file), Registry(bundle)
    places = sheet.column(sheet.layout.find(*_PLACES) or "").texts
    ids = {place: _portwatch_id(place, registry) for place in set(places)}
    columns = [rows.numbers(name, 0, _MAX_SHIPS, whole=True) for name in _COUNTS]
    columns += [rows.numbers(name, 0) for name in _CAPACITIES]
    subjects = {}
    for index in rows.days:
        if portwatch_id := ids[places[index]]:
            subjects[index] = (portwatch_id,)
        else:
            rows.reject(
                index, f"{places[index][:40]!r} is neither a chokepoint id nor a corridor of the bundle"
            )
    rows.add(subjects, columns)
    rows.warn_unread(_KNOWN)
    parsed = rows.parsed(TRANSITS, released=released_at)
    parsed.warnings += warnings + [doubt for table in parsed.batches for doubt in _doubts(table, bundle)][:5]
    return parsed


def _write_pages(pages: Iterable[arcgis.Page], path: Path) -> Path:
    # Sorted, so that the order in which pages are given does not change the vintage.
    path.write_text("\n".join(sorted({page.text for page in pages})), encoding="utf-8")
    return path


def join(files: Sequence[RawFile], scratch: Path) -> Sequence[RawFile]:
    """JSON replies given together are one vintage if any says that it is a page of a longer answer."""
    contents = ((file, read_bytes(file.path, file.name, MAX_DAILY_BYTES)) for file in files if len(files) > 1)
    replies = {file: arcgis.read_pages(content, file.name) for file, content in contents if is_json(content)}
    pages = [page for reply in replies.values() for page in reply]
    if len(replies) < 2 or not any(page.more for page in pages):
        return files
    first = min(replies, key=lambda file: file.name)
    name = f"{first.name} and {len(replies) - 1} more"
    joined = replace(first, path=_write_pages(pages, scratch / "pages.json"), name=name)
    return [joined, *(file for file in files if file not in replies)]


def _ids_held(request: FetchRequest) -> set[str]:
    """The chokepoints for which one vintage has both the days asked for and their baseline."""
    archive, newest = request.inputs.archive, newest_released(request.now)
    last = newest if request.live else min(request.days.last, newest)
    first = max(FIRST_DAY, min(request.days.first, last) - HISTORY)
    held: set[str] = set()
    for vintage in archive.vintages(PORTWATCH.name, DayRange(last, last)):
        rows = pq.ParquetFile(archive.rows_path(vintage)).read(["portwatch_id", "day"])
        spans = rows.group_by("portwatch_id").aggregate([("day", "min"), ("day", "max")]).to_pylist()
        held.update(s["portwatch_id"] for s in spans if s["day_min"] <= first and s["day_max"] >= last)
    return held


def fetch(request: FetchRequest) -> Iterator[RawFile]:
    """Every corridor's whole history. One that fails is left out whole, and so keeps its older vintage."""
    corridors = request.inputs.bundle.nodes("Corridor")
    ids = sorted({node["portwatch_id"] for node in corridors if _ID.fullmatch(node.get("portwatch_id", ""))})
    if not ids:
        raise FeedSkipped("no corridor of the bundle has a portwatch_id")
    if _ids_held(request).issuperset(ids):
        return
    url = PortWatchSettings().portwatch_url.rstrip("/").removesuffix("/query") + "/query"
    pages, failures = [], []
    for portwatch_id in ids:
        try:
            pages += list(arcgis.query(_HTTP, url, f"portid='{portwatch_id}'"))
        except FeedUnavailable as failure:
            failures.append(str(failure))
            if not isinstance(failure, arcgis.EmptyReply):
                break
    if pages:
        path = _write_pages(pages, request.scratch / "portwatch.json")
        yield RawFile(path, f"portwatch-{request.now.date()}.json", published_at=request.now)
    if failures:
        raise FeedUnavailable("; ".join(failures[:3]))


PORTWATCH = Feed(
    name="portwatch",
    publisher=_HTTP.publisher,
    parsed=TRANSITS,
    parse=parse,
    max_bytes=MAX_DAILY_BYTES,
    fetch=fetch,
    poll_every=timedelta(hours=1),
    stale_after=timedelta(days=12),
    join=join,
    drops_repeats=True,
)
