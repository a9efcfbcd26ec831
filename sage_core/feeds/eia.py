"""Daily spot prices from the US Energy Information Administration's API, version 2."""

import json
from typing import Any

from pydantic import AliasChoices, Field, SecretStr

from sage_core.contracts.days import DayRange
from sage_core.contracts.errors import BadInput, FeedUnavailable
from sage_core.feeds.feed import FeedSettings
from sage_core.feeds.http import Http, Transient, with_retries
from sage_core.reading.files import MB
from sage_core.reading.replies import expecting

SERIES_IDS = {"brent_spot": "RBRTE", "wti_spot": "RWTC"}
PAGE_ROWS = 5000
_MAX_PAGES = 50
_HTTP = Http("EIA", 10 * MB)


class EiaSettings(FeedSettings):
    eia_url: str = "https://api.eia.gov/v2"
    eia_api_key: SecretStr | None = Field(
        None, validation_alias=AliasChoices("SAGE_EIA_API_KEY", "EIA_API_KEY")
    )


def spot_records(content: bytes, name: str) -> list[dict[str, object]]:
    with expecting("a Yahoo chart or EIA daily price reply", name):
        response = json.loads(content)["response"]
        if response.get("frequency", "daily") != "daily":
            raise ValueError("not daily prices")
        return [{"date": r["period"], "series": r["series"], "close": r["value"]} for r in response["data"]]


def fetch_spot(series_id: str, days: DayRange, key: str) -> bytes | None:
    """All pages as one reply, less the `request` part that repeats the key. None if there are no rows."""
    rows: list[Any] = []
    params = {
        "api_key": key,
        "frequency": "daily",
        "data[0]": "value",
        "facets[series][]": series_id,
        "start": str(days.first),
        "end": str(days.last),
        "sort[0][column]": "period",
        "sort[0][direction]": "asc",
    }

    def next_page() -> tuple[list[Any], int]:
        url = EiaSettings().eia_url.rstrip("/") + "/petroleum/pri/spt/data/"
        body = _HTTP.get_once(url, {**params, "offset": len(rows), "length": PAGE_ROWS})
        try:
            with expecting("a page of prices", "EIA's reply"):
                reply = json.loads(body.replace(key.encode(), b"[key]"))
                if "error" in reply:
                    raise Transient(f"EIA answered with an error: {json.dumps(reply['error'])[:200]}")
                page, total = list(reply["response"]["data"]), int(reply["response"]["total"])
        except BadInput as error:
            raise Transient(str(error)) from None
        if not page and len(rows) < total:
            raise Transient(f"EIA stopped after {len(rows)} of {total} rows")
        return page, total

    for _ in range(_MAX_PAGES):
        page, total = with_retries(next_page)
        rows += page
        if len(rows) >= total:
            return json.dumps({"response": {"total": total, "data": rows}}).encode() if rows else None
    raise FeedUnavailable(f"EIA gave over {_MAX_PAGES} pages for {series_id}")
