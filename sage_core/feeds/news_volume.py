"""Each corridor's daily share of world news, from a table or from the GDELT DOC API's timelines."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, timedelta

from sage_core.bundle.model import Bundle
from sage_core.bundle.registry import Registry
from sage_core.contracts.days import DayRange, end_of, start_of
from sage_core.contracts.errors import BadInput, FeedUnavailable
from sage_core.contracts.ids import digest
from sage_core.contracts.tables import AVAILABLE_AT, OBSERVED_AT, Column, Table
from sage_core.feeds.daily import DAY_COLUMNS, MAX_DAILY_BYTES, DailyRows
from sage_core.feeds.feed import Feed, FeedSkipped, FetchRequest, Parsed, RawFile
from sage_core.feeds.gdelt import doc_api
from sage_core.feeds.missing_days import days_to_fetch
from sage_core.reading.files import read_bytes
from sage_core.reading.formats import read_table, sheet_of_grid
from sage_core.reading.replies import expecting, is_json

VOLUME = Table(
    "raw_gdelt__volume",
    "The share of each day's world news that is about a corridor or supplier.",
    (
        Column("series", "VARCHAR", "The collection. Two series are never spliced."),
        Column("entity_id", "VARCHAR", "What the articles are about."),
        Column("day", "DATE", "The day they appeared."),
        Column("share_pct", "DOUBLE", "Percent of all coverage."),
        OBSERVED_AT,
        AVAILABLE_AT,
    ),
    ("series", "entity_id", "day"),
)
IMPORTED = "imported"
_SUBJECTS = ("Corridor", "Supplier")
# A day's last quarter hours reach the API about this late.
_SETTLING = timedelta(hours=1)


def _daily_shares(content: bytes, file: RawFile) -> list[tuple[date, float]]:
    """A timeline's whole days. Points are counts out of `norm` or, without one, already percentages."""
    matched: dict[date, float] = defaultdict(float)
    monitored: dict[date, float] = defaultdict(float)
    with expecting("a GDELT timeline of daily or finer volume", file.name):
        reply = doc_api.decode(content)
        timeline = reply["timeline"][0]
        resolution = reply.get("query_details", {}).get("date_resolution")
        if "tone" in timeline.get("series", "").lower() or resolution in ("week", "month", "year"):
            raise ValueError("another kind of timeline")
        for point in timeline["data"]:
            day = datetime.fromisoformat(point["date"]).date()
            matched[day] += point["value"]
            monitored[day] += point.get("norm", 100)
    # Nothing monitored is a hole in GDELT, not a calm day.
    whole = [day for day in matched if not file.published_at or end_of(day) <= file.published_at]
    return [(day, 100 * matched[day] / monitored[day]) for day in whole if monitored[day]]


def parse(file: RawFile, bundle: Bundle) -> Parsed:
    """A table has a column an entity. A timeline's series is `ENTITY` or `COLLECTION:ENTITY`."""
    content, registry = read_bytes(file.path, file.name, MAX_DAILY_BYTES), Registry(bundle)
    series = file.series or IMPORTED
    if is_json(content):
        shares = _daily_shares(content, file)
        if not file.series:
            raise BadInput(f"{file.name} does not say what it is about; name the corridor with --series")
        collection, _, name = series.rpartition(":")
        entity_id = registry.resolve(name, _SUBJECTS).entity_id
        sheet, series = sheet_of_grid([("date", entity_id), *shares], file.name), collection or "timeline"
    else:
        sheet = read_table(content, file.name, [DAY_COLUMNS], MAX_DAILY_BYTES)
    subjects = {column: node for column in sheet.columns if (node := registry.find(column, _SUBJECTS))}
    if not subjects:
        found = ", ".join(sheet.columns)[:120]
        raise BadInput(
            f"{file.name} has no column named for a corridor or supplier of the bundle; it has: {found}"
        )
    rows = DailyRows(sheet, file)
    for column, node in subjects.items():
        rows.add_all((series, node.entity_id), [rows.numbers(column, 0, 100)])
    rows.warn_unread(
        [*DAY_COLUMNS, *subjects], "name no corridor or supplier of the bundle, and were not read"
    )
    return rows.parsed(VOLUME, series=file.series or IMPORTED)


def fetch(request: FetchRequest) -> Iterator[RawFile]:
    corridors = [node for node in request.inputs.bundle.nodes("Corridor") if node.get("news_query")]
    if not corridors:
        raise FeedSkipped("no corridor of the bundle has a news_query")
    held = request.inputs.archive.vintages(NEWS_VOLUME.name)
    newest = (request.now - _SETTLING).date() - timedelta(1)
    wanted = DayRange(min(request.days.first, newest), newest) if request.live else request.days
    failures = []
    for corridor in corridors:
        query = corridor["news_query"]
        # Another query counts other articles, and so starts another series.
        series = f"doc_api_{digest(query)[:6]}:{corridor.entity_id}"
        days = days_to_fetch([vintage for vintage in held if vintage.series == series], wanted, newest)
        if days is None:
            continue
        try:
            reply = doc_api.search(query, "timelinevolraw", start_of(days.first), end_of(days.last))
        except doc_api.QueryRefused as refusal:
            failures.append(str(refusal))
            continue
        if not doc_api.decode(reply).get("timeline"):
            request.notes.append(f"no articles match {corridor.entity_id}'s news_query")
            continue
        path = request.scratch / f"{corridor.entity_id}.json"
        path.write_bytes(reply)
        yield RawFile(path, path.name, series, request.now)
    if failures:
        raise FeedUnavailable("; ".join(failures[:3]))


NEWS_VOLUME = Feed(
    name="news-volume",
    publisher="The GDELT Project",
    parsed=VOLUME,
    parse=parse,
    max_bytes=MAX_DAILY_BYTES,
    fetch=fetch,
    poll_every=timedelta(hours=1),
    stale_after=timedelta(days=3),
    drops_repeats=True,
)
