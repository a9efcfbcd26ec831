"""GDELT's DOC 2.0 API, which limits its callers hard and reports errors as text with HTTP 200."""

import json
import re
import threading
import time
from datetime import UTC, datetime
from typing import Any

from sage_core.contracts.errors import FeedUnavailable
from sage_core.feeds.feed import FeedSettings
from sage_core.feeds.http import Http, Transient, pause, with_retries
from sage_core.reading.files import MB

SECONDS_BETWEEN_REQUESTS = 5
_HTTP = Http("GDELT DOC API", 20 * MB, quota_seconds=2 * SECONDS_BETWEEN_REQUESTS)
_ESCAPE = re.compile(r'\\(["\\/bfnrt]|u[0-9a-fA-F]{4})?')


class DocSettings(FeedSettings):
    gdelt_doc_url: str = "https://api.gdeltproject.org/api/v2/doc/doc"


class QueryRefused(FeedUnavailable):
    """The API is up, but will not run this query."""


class _Pacer:
    """Spaces out the whole process's requests."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._next = 0.0

    def wait(self) -> None:
        with self._lock:
            pause(self._next - time.monotonic())
            self._next = time.monotonic() + SECONDS_BETWEEN_REQUESTS


_PACER = _Pacer()


def decode(content: bytes) -> dict[str, Any]:
    """A reply's JSON, whose titles may hold stray backslashes and control characters. Raises ValueError."""
    text = content.decode("utf-8-sig", errors="replace")
    return dict(json.loads(_ESCAPE.sub(lambda match: match[0] if match[1] else r"\\", text), strict=False))


def search(query: str, mode: str, start: datetime, end: datetime, **options: str | int) -> bytes:
    """A reply as it was sent, which `decode` can read. No match is `{}`; a failure is never that."""
    stamps = {"startdatetime": start, "enddatetime": end}
    params = {"query": query, "mode": mode, "format": "json", **options} | {
        name: f"{moment.astimezone(UTC):%Y%m%d%H%M%S}" for name, moment in stamps.items()
    }

    def attempt() -> bytes:
        _PACER.wait()
        body = _HTTP.get_once(DocSettings().gdelt_doc_url, params)
        start = " ".join(body[:200].decode("utf-8-sig", errors="replace").split())
        if start.startswith("Please limit requests"):
            raise Transient(f"{_HTTP.publisher}'s rate limit was reached", _HTTP.quota_seconds)
        if start and not start.startswith(("{", "<")):
            raise QueryRefused(f"{_HTTP.publisher} refused the query {query[:60]!r}: {start}")
        try:
            decode(body)
        except (ValueError, RecursionError):
            raise Transient(f"{_HTTP.publisher}'s reply is cut short or is not JSON") from None
        return body

    return with_retries(attempt)
