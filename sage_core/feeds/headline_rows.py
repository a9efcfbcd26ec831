"""Headlines and incident reports, from a table or from a saved reply of the DOC API or NewsAPI."""

import html
import re
import unicodedata
from collections import Counter
from datetime import datetime, time, timedelta
from typing import Any

import pyarrow as pa

from sage_core.bundle.model import Bundle
from sage_core.contracts.days import end_of, now
from sage_core.contracts.errors import BadInput
from sage_core.contracts.tables import AVAILABLE_AT, OBSERVED_AT, Column, Table
from sage_core.feeds.feed import Parsed, RawFile, Reject
from sage_core.feeds.gdelt.doc_api import decode
from sage_core.reading.files import MB, read_bytes
from sage_core.reading.formats import read_table, sheet_of_records
from sage_core.reading.replies import is_json
from sage_core.reading.tabular import Sheet
from sage_core.reading.times import parse_times

FEED_NAME = "headlines"
MAX_BYTES = 50 * MB
MAX_TEXT_CHARS = 4_000

HEADLINE_ROWS = Table(
    "raw_news__headlines",
    "Headlines and incident reports. One dated only by its day is available at that day's last moment.",
    (
        OBSERVED_AT,
        AVAILABLE_AT,
        Column("title", "VARCHAR", "The headline."),
        Column("url", "VARCHAR", "Its address.", nullable=True),
        Column("outlet", "VARCHAR", "Who printed it.", nullable=True),
        Column("language", "VARCHAR", "As the source names it.", nullable=True),
        Column("details", "VARCHAR", "The text of an incident report.", nullable=True),
        Column("location", "VARCHAR", "Where the report places it.", nullable=True),
        Column("incident_id", "VARCHAR", "The reporting body's number for it.", nullable=True),
        Column("incident_type", "VARCHAR", "Such as Attack or Advisory.", nullable=True),
        Column("copy", "BIGINT", "Counts rows with the same time and title, from 1."),
    ),
    key=("observed_at", "title", "copy"),
)

_TIME = (
    "seendate",
    "publishedat",
    "published_at",
    "published",
    "publish_date",
    "datetime",
    "timestamp",
    "date",
)
_TEXTS = {
    "title": ("title", "headline"),
    "url": ("url", "link"),
    "outlet": ("outlet", "source", "publisher", "domain"),
    "language": ("language",),
    "details": ("details",),
    "location": ("location",),
    "incident_id": ("incident_id",),
    "incident_type": ("incident_type", "event_type"),
}
_REQUIRED = (("date", *_TIME), _TEXTS["title"])
_CLOCK = re.compile(r":|\dT\d|^\d{9}", re.IGNORECASE)
_HOST = re.compile(r"https?://(?:[^/@]*@)?(?:www\.)?([\w.-]+)", re.IGNORECASE)
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_ENTITY = re.compile(r"&#?\w{1,10};")
_WITHDRAWN = "[Removed]"  # NewsAPI's stand-in


def outlet_of(url: str) -> str | None:
    return found[1].lower() if (found := _HOST.match(url)) else None


def clean_text(text: str) -> str:
    """One line of bounded length, with HTML's entities read and no control characters."""
    plain = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text[:MAX_TEXT_CHARS])
    return " ".join(_CONTROLS.sub(" ", unicodedata.normalize("NFC", plain)).split())


def _article(article: Any) -> dict[str, object]:
    article = article if isinstance(article, dict) else {}
    source = article.get("source")
    return {
        "date": article.get("seendate") or article.get("publishedAt") or "-",
        "title": article.get("title"),
        "url": article.get("url"),
        "outlet": source.get("name") if isinstance(source, dict) else article.get("domain"),
        "language": article.get("language"),
    }


def _sheet_of_reply(content: bytes, name: str) -> Sheet:
    try:
        reply = decode(content)
    except (ValueError, RecursionError):
        raise BadInput(f"{name} is cut short, or is not one JSON reply") from None
    if reply.get("status") == "error":
        raise BadInput(f"{name} is NewsAPI's error {str(reply.get('code'))[:40]!r}, not articles")
    if not isinstance(reply.get("articles"), list) or not reply["articles"]:
        raise BadInput(f"{name} has no articles")
    return sheet_of_records([_article(article) for article in reply["articles"]], name)


def _texts(sheet: Sheet) -> list[dict[str, str | None]]:
    found = {name: column for name, titles in _TEXTS.items() if (column := sheet.layout.find(*titles))}
    columns = [[clean_text(text) or None for text in sheet.column(column).texts] for column in found.values()]
    return [dict(zip(found, row, strict=True)) for row in zip(*columns, strict=True)]


def _fault(moment: datetime | None, title: str | None, latest: datetime) -> str | None:
    if moment is None:
        return "no date"
    if moment > latest:
        return f"{moment:%Y-%m-%d} is in the future"
    return {None: "no title", _WITHDRAWN: "withdrawn by its outlet"}.get(title)


def parse(file: RawFile, _bundle: Bundle) -> Parsed:
    content = read_bytes(file.path, file.name, MAX_BYTES)
    is_reply = is_json(content)
    sheet = (
        _sheet_of_reply(content, file.name)
        if is_reply
        else read_table(content, file.name, _REQUIRED, MAX_BYTES)
    )
    cells = sheet.column(sheet.layout.find(*_TIME) or "date")
    times, misshapen, latest = parse_times(cells), sheet.misshapen(), now() + timedelta(days=1)
    # A spreadsheet writes a bare day as its midnight.
    all_days = not is_reply and all(moment.time() == time.min for moment in times.values if moment)
    rows: list[dict[str, object]] = []
    rejects, copies = [], Counter[object]()
    for index, (moment, texts) in enumerate(zip(times.values, _texts(sheet), strict=True)):
        fault = misshapen.get(index) or times.faults.get(index) or _fault(moment, texts["title"], latest)
        if fault or moment is None:
            rejects.append(
                Reject(sheet.lines[index], str(fault), clean_text(",".join(sheet.rows[index]))[:200])
            )
            continue
        day_only = moment.time() == time.min and (all_days or not _CLOCK.search(cells.texts[index]))
        outlet = texts.get("outlet") or outlet_of(texts.get("url") or "")
        available_at = end_of(moment.date()) if day_only else moment
        rows.append({**texts, "outlet": outlet, "observed_at": moment, "available_at": available_at})
    # Sorted, so that copies are numbered alike however the file is ordered.
    for row in sorted(rows, key=lambda row: [str(row.get(name)) for name in _TEXTS]):
        copies[row["observed_at"], row["title"]] += 1
        row["copy"] = copies[row["observed_at"], row["title"]]
    return Parsed([pa.Table.from_pylist(rows, HEADLINE_ROWS.arrow_schema)], rejects)
