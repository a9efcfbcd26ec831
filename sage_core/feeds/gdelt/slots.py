"""GDELT's file series: how each is named, how often it comes, and when it can first be had."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from sage_core.contracts.days import UNIX_EPOCH

_QUARTER_HOUR = timedelta(minutes=15)
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Series:
    """One collection of files. No two are ever spliced."""

    name: str
    folder: str
    suffix: str
    step: timedelta = _QUARTER_HOUR
    delay: timedelta = timedelta(0)  # from a file's stamp to its posting

    @property
    def slots_a_day(self) -> int:
        return _DAY // self.step

    @property
    def stamp_digits(self) -> int:
        return 8 if self.step == _DAY else 14

    def slots(self, first: datetime, last: datetime) -> "Iterator[Slot]":
        """Those stamped from `first` to `last`, newest first."""
        at = UNIX_EPOCH + (last - UNIX_EPOCH) // self.step * self.step
        while at >= first:
            yield Slot(self, at)
            at -= self.step

    def slot(self, stamp: str) -> "Slot | None":
        if not (len(stamp) == self.stamp_digits and stamp.isdecimal()):
            return None
        try:
            return Slot(self, datetime.fromisoformat(f"{stamp[:8]}T{stamp[8:] or '00'}Z"))
        except ValueError:
            return None


@dataclass(frozen=True)
class Slot:
    """The place of one file in a series."""

    series: Series
    at: datetime  # in UTC, as GDELT's stamps are

    @property
    def available_at(self) -> datetime:
        return self.at + self.series.delay

    @property
    def file_name(self) -> str:
        return f"{self.at:%Y%m%d%H%M%S}"[: self.series.stamp_digits] + f".{self.series.suffix}.zip"


EVENTS = Series("events", "gdeltv2", "export.CSV")
GKG = Series("gkg", "gdeltv2", "gkg.csv")
# Posted at about 06:00 US Eastern on the next day, which in winter is 11:00 UTC.
DAILY_EVENTS = Series("events_daily", "events", "export.CSV", _DAY, _DAY + timedelta(hours=11))
TRANSLATED_EVENTS = Series("events_translated", "gdeltv2", "translation.export.CSV")
TRANSLATED_GKG = Series("gkg_translated", "gdeltv2", "translation.gkg.csv")
SERIES = {series.name: series for series in (EVENTS, GKG, DAILY_EVENTS, TRANSLATED_EVENTS, TRANSLATED_GKG)}


def slot_named(file_name: str) -> Slot | None:
    """The slot of a file that still has GDELT's name for it."""
    for series in SERIES.values():
        found = re.search(rf"(\d+)\.{re.escape(series.suffix)}", file_name, re.IGNORECASE)
        if found and (slot := series.slot(found[1])):
            return slot
    return None
