"""Days and times, whose order of day and month is decided from the whole column and never guessed."""

import re
from datetime import UTC, date, datetime, timedelta

from sage_core.contracts.days import UNIX_EPOCH, as_utc
from sage_core.reading.values import Cells, Values, convert, plain

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = (
    r"(?:(?:,? +|t)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|(?P<offset>[+-]\d\d(?::?\d\d)?))? ?(?:utc|gmt)?)?"
)
_EITHER_ORDER = re.compile(
    r"(?P<first>\d{1,2})(?P<mark>[./-]) ?(?P<next>\d{1,2})(?P=mark) ?(?P<year>\d{4}|\d\d)" + _CLOCK
)
_ONE_ORDER = [
    re.compile(pattern + _CLOCK)
    for pattern in (
        r"(?P<year>\d{4})[./-](?P<month>\d{1,2})[./-](?P<day>\d{1,2})",
        _WEEKDAY
        + r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?[ /-](?P<month>[a-z]{3,9})[.,]?[ /-](?P<year>\d{4}|\d\d)",
        _WEEKDAY + r"(?P<month>[a-z]{3,9})\.?[ -](?P<day>\d{1,2})(?:st|nd|rd|th)?,?[ -](?P<year>\d{4})",
    )
]
_BARE_NUMBER = re.compile(r"(\d+)(?:[.,](\d+))?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def is_day_first(cells: Cells, usually: bool | None = None) -> bool:
    """Whether dates like 01/02/2024 put the day first. `usually` settles it where the column cannot."""
    found = {text: m for text in dict.fromkeys(cells.texts) if (m := _EITHER_ORDER.fullmatch(text.lower()))}
    day_first = [text for text, m in found.items() if int(m["next"]) <= 12 < int(m["first"]) <= 31]
    month_first = [text for text, m in found.items() if int(m["first"]) <= 12 < int(m["next"]) <= 31]
    fix = "write dates as YYYY-MM-DD"
    if day_first and month_first:
        raise cells.ambiguous(month_first[0], f"has the month first but {day_first[0]!r} the day; {fix}")
    if month_first:
        return False
    for text, match in found.items():
        if match["mark"] == "." or usually is not None:
            continue
        if len(match["year"]) == 2:
            raise cells.ambiguous(text, f"could have the day, the month or the year first; {fix}")
        if not day_first and int(match["first"]) != int(match["next"]):
            raise cells.ambiguous(text, f"could have the day or the month first; {fix}")
    return bool(day_first) or usually is not False


def _from_number(digits: str, fraction: str | None) -> datetime:
    """Compact dates, spreadsheet serial days and Unix times, which differ in their number of digits."""
    number = float(f"{digits}.{fraction or 0}")
    # As milliseconds, twelve digits that begin with 20 would be a day in 1976, before any of our series.
    if len(digits) in (8, 14) or (len(digits) == 12 and digits.startswith("20")):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}Z")
    if len(digits) == 5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if len(digits) in (9, 10):
        return UNIX_EPOCH + timedelta(seconds=number)
    if len(digits) in (12, 13):
        return UNIX_EPOCH + timedelta(milliseconds=number)
    raise ValueError(digits)


def _from_parts(parts: dict[str, str], month: str, day: str) -> datetime:
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 2000 if year < 69 else 1900  # as POSIX strptime does
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    number = int(month) if month.isdecimal() else [name.startswith(month) for name in _MONTHS].index(True) + 1
    clock = f"{hour:02}:{parts['minute'] or '00'}:{parts['second'] or '00'}.{parts['fraction'] or 0}"
    return datetime.fromisoformat(f"{year:04}-{number:02}-{int(day):02}T{clock}{parts['offset'] or ''}")


def _moment(text: str, day_first: bool) -> datetime:
    """The time as written, with its own offset or none."""
    text = plain(text).lower()
    if match := _BARE_NUMBER.fullmatch(text):
        return _from_number(*match.groups())
    if match := _EITHER_ORDER.fullmatch(text):
        day, month = (match["first"], match["next"]) if day_first else (match["next"], match["first"])
        return _from_parts(match.groupdict(), month, day)
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        for pattern in _ONE_ORDER:
            if match := pattern.fullmatch(text):
                return _from_parts(match.groupdict(), match["month"], match["day"])
        raise


def parse_days(cells: Cells, usually_day_first: bool | None = None) -> Values[date]:
    """Each cell's calendar day as written, whatever time or offset follows. Unix times are UTC."""
    day_first = is_day_first(cells, usually_day_first)
    return convert(cells, lambda text: _moment(text, day_first).date(), "a date")


def parse_times(cells: Cells, usually_day_first: bool | None = None) -> Values[datetime]:
    """Each cell's time in UTC, which is also the zone of a time without one. A bare day is its midnight."""
    day_first = is_day_first(cells, usually_day_first)
    return convert(cells, lambda text: as_utc(_moment(text, day_first)), "a time")
