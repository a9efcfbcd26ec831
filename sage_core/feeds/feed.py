"""What a publisher's module provides: a table, a parser and usually a fetcher."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from sage_core.bundle.model import Bundle
from sage_core.contracts.days import DayRange
from sage_core.contracts.errors import SageError
from sage_core.contracts.tables import AVAILABLE_AT, INGESTED_AT, OBSERVED_AT, Column, Table
from sage_core.lake.inputs import Inputs

if TYPE_CHECKING:
    import pyarrow as pa

# The archive adds these to every parser's rows.
VINTAGE_COLUMNS = (
    Column("vintage_id", "VARCHAR", "The pull or file that the row came from."),
    Column("published_at", "TIMESTAMPTZ", "When that vintage was published."),
    INGESTED_AT,
)


class FeedSettings(BaseSettings):
    """Each feed subclasses this. Every address is a field whose name ends in `_url`."""

    model_config = SettingsConfigDict(env_prefix="SAGE_", env_ignore_empty=True)


def setting_faults(invalid: ValidationError) -> list[str]:
    """Each wrong setting by its variable. Its value is left out, since it may be a key."""
    return [f"SAGE_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in invalid.errors()]


class FeedSkipped(SageError):
    """A fetcher cannot run as configured. The message names the variable to set."""


@dataclass(frozen=True)
class RawFile:
    """A file to parse, plain or compressed, whether a user or a fetcher brought it."""

    path: Path
    name: str  # as the user or publisher called it; errors use it
    series: str | None = None
    published_at: datetime | None = None


@dataclass(frozen=True)
class Reject:
    line: int
    reason: str
    text: str


@dataclass
class Parsed:
    """`batches` may be lazy; the other fields are read once it is exhausted."""

    batches: "Iterable[pa.RecordBatch | pa.Table]"
    rejects: list[Reject] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # such as a column that went unread
    series: str | None = None
    published_at: datetime | None = None  # where the file itself says; else its newest `available_at`
    covers: DayRange | None = None  # set where no rows is a valid observation of these days
    more_rejected: int = 0  # rows set aside beyond those listed in `rejects`


@dataclass(frozen=True)
class FetchRequest:
    inputs: Inputs
    days: DayRange
    now: datetime
    scratch: Path  # for downloads
    live: bool = False  # a sensor's poll for what is new, as against a backfill's request for history
    notes: list[str] = field(default_factory=list)  # the fetcher adds to it, such as a source it skipped


@dataclass(frozen=True)
class Feed:
    name: str  # as in `sage import NAME`
    publisher: str
    # The parser's columns, `observed_at` and `available_at` among them.
    parsed: Table
    # Raises BadInput for a file that is unusable as a whole.
    parse: Callable[[RawFile, Bundle], Parsed]
    max_bytes: int  # once unpacked
    # Yields what the archive lacks for the request, each file as soon as it is down.
    # Raises FeedUnavailable or FeedSkipped; what it yielded before that is kept.
    fetch: Callable[[FetchRequest], Iterator[RawFile]] | None = None
    poll_every: timedelta | None = None
    stale_after: timedelta | None = None  # age of the newest record at which the feed counts as late
    # Makes one file, in the scratch folder given, of imported files that together are one vintage.
    join: Callable[[Sequence[RawFile], Path], Sequence[RawFile]] | None = None
    # Whether a fetched file is dropped when its series' newest vintage has the same rows for its days.
    drops_repeats: bool = False

    @property
    def data_columns(self) -> list[str]:
        """What a digest covers. Outside the key, a time only repeats the day or moves with publication."""
        times = {AVAILABLE_AT.name, OBSERVED_AT.name}.difference(self.parsed.key)
        return [column.name for column in self.parsed.columns if column.name not in times]

    @property
    def table(self) -> Table:
        """The archived rows."""
        parsed = self.parsed
        return Table(
            parsed.name, parsed.description, parsed.columns + VINTAGE_COLUMNS, ("vintage_id", *parsed.key)
        )
