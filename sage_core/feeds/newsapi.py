"""NewsAPI's `everything` endpoint. It is off without a key, and never goes past a day's cap."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import Field, SecretStr

from sage_core.bundle.model import Bundle
from sage_core.contracts.errors import FeedUnavailable
from sage_core.contracts.home import Home, locked, write_text
from sage_core.feeds.feed import FeedSettings, FetchRequest, RawFile
from sage_core.feeds.http import Http, Refused
from sage_core.reading.files import MB

SERIES = "newsapi"
PAGE_SIZE = 100
MAX_QUERY_CHARS = 500
# The free plan shows an article 24 hours late.
LOOK_BACK = timedelta(hours=48)
_CAP_PERIOD = timedelta(days=1)
_HTTP = Http("NewsAPI", 5 * MB)


class NewsApiSettings(FeedSettings):
    newsapi_url: str = "https://newsapi.org/v2/everything"
    newsapi_key: SecretStr | None = None
    newsapi_daily_requests: int = Field(default=100, ge=0)


def _spend_request(home: Home, now: datetime, cap: int) -> bool:
    """Counted before it is sent, and over any 24 hours, so it holds whenever NewsAPI's own day begins."""
    path = home.root / "quota" / "newsapi.json"
    path.parent.mkdir(exist_ok=True)
    with locked(path.with_suffix(".lock")):
        sent = json.loads(path.read_text()) if path.exists() else []
        recent = [seconds for seconds in sent if seconds > (now - _CAP_PERIOD).timestamp()]
        if len(recent) >= cap:
            return False
        write_text(path, json.dumps([*recent, now.timestamp()]))
    return True


def _query(bundle: Bundle) -> str:
    """The corridors by name, busiest first, as far as a query's length allows."""
    corridors = sorted(bundle.nodes("Corridor"), key=lambda node: -node.get("throughput_mbpd", 0))
    phrases = [json.dumps(node.name.replace('"', ""), ensure_ascii=False) for node in corridors]
    while len(" OR ".join(phrases)) > MAX_QUERY_CHARS:
        phrases.pop()
    return " OR ".join(phrases)


def _error_code(body: bytes) -> str:
    # Only the code: the message is free text, and could repeat the key.
    found = re.search(rb'"code"\s*:\s*"([A-Za-z]{1,30})"', body)
    return found[1].decode() if found else "no error code"


def _articles(body: bytes) -> list[Any]:
    try:
        reply = json.loads(body)
        if reply["status"] == "ok":
            return list(reply["articles"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise FeedUnavailable("NewsAPI's reply is not its usual JSON") from None
    raise FeedUnavailable(f"NewsAPI reported an error ({_error_code(body)})")


def fetch(request: FetchRequest) -> Iterator[RawFile]:
    """The newest page: one request a poll, never retried, since a retry would count too."""
    settings = NewsApiSettings()
    if (key := settings.newsapi_key) is None:
        request.notes.append("NewsAPI is off: SAGE_NEWSAPI_KEY is not set")
        return
    secret = key.get_secret_value().strip()
    if not (secret.isascii() and secret.isprintable()):
        raise FeedUnavailable("SAGE_NEWSAPI_KEY holds characters that no key has")
    if not _spend_request(request.inputs.home, request.now, settings.newsapi_daily_requests):
        request.notes.append(f"NewsAPI is at its cap of {settings.newsapi_daily_requests} requests a day")
        return
    params: dict[str, str | int] = {
        "q": _query(request.inputs.bundle),
        "from": f"{request.now.astimezone(UTC) - LOOK_BACK:%Y-%m-%dT%H:%M:%S}",
        "language": "en",
        "sortBy": "publishedAt",
        "pageSize": PAGE_SIZE,
    }
    try:
        body = _HTTP.get_once(settings.newsapi_url, params, {"X-Api-Key": secret})
    except Refused as refusal:
        raise FeedUnavailable(f"{refusal} ({_error_code(refusal.body)})") from None
    if _articles(body):
        path = request.scratch / "newsapi.json"
        path.write_bytes(body)
        yield RawFile(path, path.name, SERIES)
