"""The `gdelt` feed: GDELT's event and GKG files, counted by corridor."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from sage_core.bundle.model import Bundle
from sage_core.contracts.days import DayRange
from sage_core.contracts.tables import AVAILABLE_AT, OBSERVED_AT, Column, Table
from sage_core.feeds.feed import Feed, Parsed, RawFile
from sage_core.feeds.gdelt.corridors import Article, CorridorNames
from sage_core.feeds.gdelt.extracts import Part, read_parts
from sage_core.feeds.gdelt.fetch import FEED_NAME, fetch
from sage_core.feeds.gdelt.fields import MAX_BYTES

_THREADS = min(4, os.cpu_count() or 1)

FILES = Table(
    "raw_gdelt__files",
    "What each GDELT file said of each corridor. An empty or missing file has nulls, not zeros.",
    (
        Column("series", "VARCHAR", "events, gkg, events_daily, events_translated or gkg_translated."),
        Column("entity_id", "VARCHAR", "The corridor."),
        OBSERVED_AT,
        AVAILABLE_AT,
        Column("status", "VARCHAR", "received, empty, or missing at GDELT."),
        Column("total_records", "BIGINT", "Records in the file.", nullable=True),
        Column("total_articles", "BIGINT", "Distinct addresses in the file.", nullable=True),
        Column("articles", "BIGINT", "Those that concern the corridor.", nullable=True),
        Column("tone", "DOUBLE", "Their mean tone, from -100 to 100.", nullable=True),
        Column("severity", "DOUBLE", "Their mean severity, from 0 to 1.", nullable=True),
        Column("titles", "VARCHAR[]", "Their headlines, which only GKG has."),
        Column("urls", "VARCHAR[]", "The address of each headline."),
    ),
    key=("series", "observed_at", "entity_id"),
)


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None and math.isfinite(value)]
    return round(math.fsum(known) / len(known), 4) + 0.0 if known else None


def _measures(articles: Sequence[Article], received: bool) -> dict[str, object]:
    return {
        "articles": len(articles) if received else None,
        "tone": _mean([article.tone for article in articles]),
        "severity": _mean([article.severity for article in articles]),
        "titles": [article.title for article in articles if article.title],
        "urls": [article.url for article in articles if article.title],
    }


def _count(names: CorridorNames, part: Part) -> list[dict[str, object]]:
    about, records, received = part.about, part.records, part.about.status == "received"
    found = names.articles(records) if received else {}
    shared = {
        "series": about.series,
        "observed_at": about.at,
        "available_at": about.slot.available_at,
        "status": about.status,
        "total_records": len(records) if received else None,
        "total_articles": pc.count_distinct(records["url"]).as_py() if received else None,
    }
    return [
        {**shared, "entity_id": node.entity_id, **_measures(found.get(node.entity_id, []), received)}
        for node in names.corridors
    ]


def _parse(names: CorridorNames, file: RawFile) -> Parsed:
    parts = read_parts(file)
    first = parts[0].about
    return Parsed(
        [pa.Table.from_pylist([row for part in parts for row in _count(names, part)], FILES.arrow_schema)],
        first.rejects,
        # The fetcher knows a slot is held by a vintage's series and time.
        series=None if parts[1:] else first.series,
        published_at=parts[-1].about.slot.available_at,
        covers=DayRange(first.at.date(), first.at.date()),
        more_rejected=first.more_rejected,
    )


class _Batch:
    """An import's files, parsed in threads while earlier ones are staged: inflating frees the interpreter."""

    def __init__(self, files: Sequence[RawFile]) -> None:
        self._files = files
        self._parsed: Iterator[Parsed] | None = None

    def next_parsed(self, bundle: Bundle) -> Parsed:
        if self._parsed is None:
            pool = ThreadPoolExecutor(_THREADS)
            self._parsed = pool.map(partial(_parse, CorridorNames(bundle)), self._files)
            pool.shutdown(wait=False)
        return next(self._parsed)


@dataclass(frozen=True)
class _Batched(RawFile):
    batch: _Batch = field(kw_only=True)


def in_one_batch(files: Sequence[RawFile], _scratch: Path) -> Sequence[RawFile]:
    """The same files, a vintage each, to be parsed once and in this order."""
    batch = _Batch(files)
    return [_Batched(**vars(file), batch=batch) for file in files]


def parse(file: RawFile, bundle: Bundle) -> Parsed:
    """Count the articles of a file, or of an extract, by the bundle's corridors."""
    return (
        file.batch.next_parsed(bundle) if isinstance(file, _Batched) else _parse(CorridorNames(bundle), file)
    )


GDELT = Feed(
    name=FEED_NAME,
    publisher="GDELT",
    parsed=FILES,
    parse=parse,
    max_bytes=MAX_BYTES,
    fetch=fetch,
    poll_every=timedelta(minutes=15),
    stale_after=timedelta(hours=2),
    join=in_one_batch,
)
