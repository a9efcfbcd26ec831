"""Volume, tone and severity for each corridor, GDELT series and day."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

import pyarrow as pa

from sage_core.contracts.days import DayRange
from sage_core.contracts.tables import AVAILABLE_AT, Column, Table
from sage_core.feeds.gdelt.slots import SERIES
from sage_core.lake.inputs import Inputs
from sage_core.signals.news.daily_files import query_each_day

COVERAGE = Table(
    "core_gdelt__coverage",
    "How much GDELT's files said of each corridor each day, and how gravely. Series are never spliced.",
    (
        Column("series", "VARCHAR", "events or gkg (2.0), events_daily (1.0), or a translated 2.0 series."),
        Column("entity_id", "VARCHAR", "The corridor."),
        Column("day", "DATE", "The day on which GDELT added the articles."),
        Column("slots_expected", "BIGINT", "Files that the series has in a whole day."),
        Column("slots_received", "BIGINT", "Files held that have records. With none, the measures are null."),
        Column("slots_missing", "BIGINT", "Files that GDELT left empty or never posted."),
        Column("total_articles", "BIGINT", "Articles on any subject in the files received.", nullable=True),
        Column("articles", "BIGINT", "Those that concern the corridor.", nullable=True),
        Column("share_pct", "DOUBLE", "Articles as a percentage of the total.", nullable=True),
        Column("tone", "DOUBLE", "Their mean tone, from -100 to 100.", nullable=True),
        Column(
            "severity", "DOUBLE", "From 0 to 1: hostility of events, or GKG's conflict share.", nullable=True
        ),
        AVAILABLE_AT,
    ),
    key=("series", "entity_id", "day"),
)

# Sums of decimals are exact, so the order in which files are read cannot move a digit.
_A_DAY = """
    SELECT series, entity_id, min(observed_at)::DATE::VARCHAR,
        epoch(coalesce(max(available_at) FILTER (status = 'received'), max(available_at))),
        count(*) FILTER (status = 'received'), count(*) FILTER (status != 'received'),
        sum(total_articles), sum(articles),
        round(sum(try_cast(tone AS DECIMAL(9, 4)) * articles) / sum(articles) FILTER (tone IS NOT NULL), 4),
        round(sum(try_cast(severity AS DECIMAL(9, 4)) * articles)
            / sum(articles) FILTER (severity IS NOT NULL), 4)
    FROM files GROUP BY series, entity_id ORDER BY series, entity_id
"""


class DayCoverage(NamedTuple):
    series: str
    entity_id: str
    day: date
    available_at: datetime
    slots_received: int
    slots_missing: int
    total_articles: int | None
    articles: int | None
    tone: float | None
    severity: float | None

    @property
    def share_pct(self) -> float | None:
        return 100 * (self.articles or 0) / self.total_articles if self.total_articles else None

    @property
    def slots_expected(self) -> int:
        return SERIES[self.series].slots_a_day


def daily_coverage(inputs: Inputs, stamped: DayRange) -> Iterator[DayCoverage]:
    """Oldest day first."""
    for series, entity_id, day, seconds, *measures in query_each_day(
        inputs, stamped, "gdelt-coverage", _A_DAY
    ):
        if entity_id in inputs.bundle.entities:
            available_at = datetime.fromtimestamp(seconds, UTC)
            yield DayCoverage(series, entity_id, date.fromisoformat(day), available_at, *measures)


def coverage(inputs: Inputs, days: DayRange) -> pa.Table:
    """The rows that became available in `days`. A daily file's row comes on the day after its own."""
    stamped = DayRange(days.first - timedelta(1), days.last)
    rows = [row for row in daily_coverage(inputs, stamped) if row.available_at.date() in days]
    schema = COVERAGE.arrow_schema
    return pa.table({name: [getattr(row, name) for row in rows] for name in schema.names}, schema)
