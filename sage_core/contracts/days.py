"""UTC days, ranges of them, and the times that users type."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import SupportsInt

from sage_core.contracts.errors import BadInput

# PortWatch begins here, and so do the daily partitions.
FIRST_DAY = date(2019, 1, 1)
UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def end_of(day: date) -> datetime:
    return datetime.combine(day, time.max, UTC)


def as_utc(moment: datetime) -> datetime:
    """A time without a zone is in UTC already."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def from_micros(microseconds: SupportsInt) -> datetime:
    """Exact, which `fromtimestamp` of a float is not."""
    return UNIX_EPOCH + timedelta(microseconds=int(microseconds))


def parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise BadInput(f"{text!r} is not a day; write it as YYYY-MM-DD") from None


def check_partition(day: date) -> None:
    if not FIRST_DAY <= day <= now().date():
        raise BadInput(f"{day} is outside the partitions, which run from {FIRST_DAY} to today")


def parse_time(text: str) -> datetime:
    """An ISO time, UTC unless it says otherwise. A bare day means that day's last moment."""
    text = text.strip()
    try:
        if len(text) <= len("YYYY-MM-DD"):
            return end_of(date.fromisoformat(text))
        return as_utc(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        raise BadInput(f"{text!r} is not a time; write it as YYYY-MM-DD or YYYY-MM-DDTHH:MM:SSZ") from None


def parse_publication(text: str) -> datetime:
    """As `parse_time`, but today's date means now, since the day's last moment is still to come."""
    moment, current = parse_time(text), now()
    return current if moment == end_of(current.date()) else moment


@dataclass(frozen=True)
class DayRange:
    """Consecutive days, both ends included."""

    first: date
    last: date

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise BadInput(f"the range ends ({self.last}) before it starts ({self.first})")

    def __iter__(self) -> Iterator[date]:
        return (self.first + timedelta(offset) for offset in range(len(self)))

    def __len__(self) -> int:
        return (self.last - self.first).days + 1

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    def overlaps(self, other: "DayRange") -> bool:
        return self.first <= other.last and other.first <= self.last

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"
