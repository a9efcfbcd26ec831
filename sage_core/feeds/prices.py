"""Prices: futures and OVX from Yahoo Finance, spot from the EIA."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from sage_core.contracts.days import DayRange
from sage_core.contracts.errors import FeedUnavailable
from sage_core.feeds import eia, yahoo
from sage_core.feeds.daily import MAX_DAILY_BYTES
from sage_core.feeds.feed import Feed, FetchRequest, RawFile
from sage_core.feeds.missing_days import days_to_fetch
from sage_core.feeds.price_files import CLOSES, parse

Download = Callable[[str, DayRange], bytes | None]


def _sources(request: FetchRequest) -> Iterator[tuple[dict[str, str], Download]]:
    """Each publisher's codes by series, and how to download one."""
    cache = request.inputs.home.cache / "yfinance"
    yield yahoo.SYMBOLS, lambda symbol, days: yahoo.fetch_chart(symbol, days, cache)
    if secret := eia.EiaSettings().eia_api_key:
        key = secret.get_secret_value().strip()
        yield eia.SERIES_IDS, lambda series_id, days: eia.fetch_spot(series_id, days, key)
    else:
        request.notes.append("spot prices skipped: SAGE_EIA_API_KEY is not set")


def fetch(request: FetchRequest) -> Iterator[RawFile]:
    """A file a series. With the fetch time as its publication, today's provisional bar is known from then."""
    held, today = request.inputs.archive.vintages(PRICES.name), request.now.date()
    wanted = DayRange(min(request.days.first, today), today) if request.live else request.days
    failures = []
    for codes, download in _sources(request):
        for series, code in codes.items():
            vintages = [vintage for vintage in held if vintage.series == series]
            # Futures open on Sunday evening, so only a backfill can count on weekdays alone.
            days = days_to_fetch(
                vintages, wanted, today, lambda day: day.weekday() < 5 or (request.live and day == today)
            )
            try:
                reply = download(code, days) if days else None
            except FeedUnavailable as failure:
                failures.append(str(failure))
                if isinstance(failure, yahoo.NoSuchBars):
                    continue
                break
            if reply:
                path = request.scratch / f"{series}.json"
                path.write_bytes(reply)
                yield RawFile(path, path.name, series, request.now)
    if failures:
        raise FeedUnavailable("; ".join(failures))


PRICES = Feed(
    name="prices",
    publisher="Yahoo Finance and the US EIA",
    parsed=CLOSES,
    parse=parse,
    max_bytes=MAX_DAILY_BYTES,
    fetch=fetch,
    poll_every=timedelta(minutes=5),
    stale_after=timedelta(days=5),
    drops_repeats=True,
)
