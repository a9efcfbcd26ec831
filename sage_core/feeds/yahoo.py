"""Daily bars from Yahoo Finance. yfinance makes the request, and Yahoo's own reply is what is archived."""

import json
import threading
import warnings
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from sage_core.contracts.days import DayRange
from sage_core.contracts.errors import FeedUnavailable
from sage_core.feeds.feed import FeedSettings
from sage_core.feeds.http import HttpSettings, Transient, with_retries
from sage_core.reading.replies import expecting

SYMBOLS = {"brent_front": "BZ=F", "wti_front": "CL=F", "ovx": "^OVX"}

# yfinance keeps one session for the whole process.
_ONE_AT_A_TIME = threading.Lock()


class YahooSettings(FeedSettings):
    # Unset, yfinance uses Yahoo's several hosts; set, every request goes to this one.
    yahoo_url: str | None = None


class NoSuchBars(FeedUnavailable):
    """Yahoo is up, but has nothing for this symbol and these days."""


def chart_records(content: bytes, name: str) -> list[dict[str, object]]:
    """The bars of a chart reply, dated in the exchange's zone. A live bar replaces its day's earlier one."""
    with expecting("a Yahoo chart reply", name):
        chart = json.loads(content)["chart"]["result"][0]
        zone, symbol = ZoneInfo(chart["meta"]["exchangeTimezoneName"]), chart["meta"].get("symbol")
        if chart["meta"].get("dataGranularity", "1d") != "1d":
            raise ValueError("not daily bars")
        bars = zip(chart["timestamp"], chart["indicators"]["quote"][0]["close"], strict=True)
        closes = {datetime.fromtimestamp(at, zone).date(): close for at, close in bars if close is not None}
    return [
        {"date": day, "close": close} | ({"symbol": symbol} if symbol else {})
        for day, close in closes.items()
    ]


def _session(base_url: str | None, charts: list[Any]) -> Any:
    """A session that adds each chart response to `charts`. yfinance has no setting for its address."""
    from curl_cffi.requests import Session

    class Recording(Session):  # type: ignore[type-arg]
        def request(self, method: Any, url: str, *args: Any, **kwargs: Any) -> Any:
            parts = urlsplit(url)
            if base_url:
                url = base_url.rstrip("/") + parts._replace(scheme="", netloc="").geturl()
            response = super().request(method, url, *args, **kwargs)
            if "/finance/chart/" in parts.path:
                charts.append(response)
            return response

    return Recording(impersonate="chrome")


def _failure(symbol: str, error: Exception, status: int | None) -> FeedUnavailable:
    """The error's own text is left out, since it can quote the address with its crumb."""
    from yfinance.exceptions import YFRateLimitError, YFTickerMissingError

    if isinstance(error, YFRateLimitError) or status == 429:
        return Transient(f"Yahoo Finance's rate limit was reached (HTTP 429) asking for {symbol}")
    if status == 404 or (status == 200 and isinstance(error, YFTickerMissingError)):
        return NoSuchBars(f"Yahoo Finance has no bars for {symbol} (HTTP {status})")
    if status and status >= 400:
        return Transient(f"Yahoo Finance answered HTTP {status} for {symbol}")
    return Transient(f"Yahoo Finance gave no usable reply for {symbol} ({type(error).__name__})")


def fetch_chart(symbol: str, days: DayRange, cache: Path) -> bytes:
    import yfinance
    from yfinance.data import YfData

    def attempt() -> bytes:
        charts: list[Any] = []
        # Failed replies are cached too, so a retry would otherwise send nothing.
        YfData.cache_get.cache_clear()
        with _session(YahooSettings().yahoo_url, charts) as session, warnings.catch_warnings(action="ignore"):
            try:
                yfinance.Ticker(symbol, session=session).history(
                    start=str(days.first),
                    end=str(days.last + timedelta(1)),
                    auto_adjust=False,
                    actions=False,
                    timeout=HttpSettings().http_timeout_seconds,
                )
            # A bad reply surfaces as whatever yfinance trips over first, TypeError and KeyError included.
            except Exception as error:
                raise _failure(symbol, error, charts[-1].status_code if charts else None) from None
        return bytes(charts[-1].content)

    with _ONE_AT_A_TIME:
        yfinance.config.debug.hide_exceptions = False
        yfinance.set_tz_cache_location(str(cache))
        return with_retries(attempt)
