"""Which days of a daily series the archive lacks."""

from collections.abc import Callable, Iterable
from datetime import date, timedelta

from sage_core.contracts.days import FIRST_DAY, DayRange, end_of
from sage_core.lake.archive import Vintage

# Baselines look a year back, so a range needs this much before it.
HISTORY = timedelta(days=400)
# Asked for again with each pull, since the newest days are the ones that get corrected.
_OVERLAP = timedelta(days=10)


def days_to_fetch(
    held: Iterable[Vintage], wanted: DayRange, newest: date, expected: Callable[[date], bool] = lambda _: True
) -> DayRange | None:
    """The days up to `newest` to ask for, if the vintages lack an expected day of `wanted` or its history."""
    first = day = wanted.first - HISTORY
    for vintage in sorted(held, key=lambda vintage: vintage.first_day):
        if any(expected(day + timedelta(n)) for n in range((vintage.first_day - day).days)):
            break
        settled = vintage.published_at >= end_of(vintage.last_day)
        day = max(day, vintage.last_day + timedelta(settled))
    if not any(expected(day + timedelta(n)) for n in range((min(wanted.last, newest) - day).days + 1)):
        return None
    # History always starts on the same day, so that backfilling in pieces archives the same rows.
    return DayRange(min(first, FIRST_DAY - HISTORY) if day == first else day - _OVERLAP, newest)
