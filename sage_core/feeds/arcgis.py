"""Pages of an ArcGIS FeatureServer query, the service that PortWatch is published through."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sage_core.contracts.errors import BadInput, FeedUnavailable
from sage_core.feeds.http import Http, Transient, with_retries
from sage_core.reading.replies import expecting

# The server never gives more, whatever is asked.
PAGE_ROWS = 1000
_MAX_PAGES = 50
_NOT_SPACE = re.compile(r"\S")


class EmptyReply(Transient):
    """No rows where some are due, which is one way that the server throttles."""


class _ServerError(BadInput):
    def __init__(self, name: str, error: dict[str, Any]) -> None:
        cause = " ".join(" ".join([error.get("message") or "", *(error.get("details") or ())]).split())
        super().__init__(f"{name} is an ArcGIS error {error.get('code')}: {cause[:200]}")
        self.code = error.get("code")


@dataclass(frozen=True)
class Page:
    text: str
    records: list[dict[str, Any]]
    more: bool


def read_pages(content: bytes, name: str) -> list[Page]:
    """One reply, or several one after another."""
    pages = []
    with expecting("an ArcGIS query reply", name):
        text = content.decode("utf-8-sig")
        end = 0
        while found := _NOT_SPACE.search(text, end):
            reply, end = json.JSONDecoder().raw_decode(text, found.start())
            if "error" in reply:
                raise _ServerError(name, reply["error"])
            records = [
                dict(feature.get("attributes") or feature["properties"]) for feature in reply["features"]
            ]
            pages.append(Page(text[found.start() : end], records, bool(reply.get("exceededTransferLimit"))))
    return pages


def query(http: Http, url: str, where: str) -> Iterator[Page]:
    """Every page of a query that is known to have rows."""

    def next_page() -> Page:
        # Paging needs a fixed order. The date field has been renamed before, and the object id has not.
        params: dict[str, str | int] = {
            "where": where,
            "outFields": "*",
            "orderByFields": "ObjectId",
            "f": "json",
        }
        body = http.get_once(url, params | {"resultOffset": offset, "resultRecordCount": PAGE_ROWS})
        try:
            pages = read_pages(body, f"{http.publisher}'s reply")
        except _ServerError as error:
            # Even a 400 can be overload.
            raise Transient(str(error), http.quota_seconds if error.code == 429 else None) from None
        except BadInput as error:
            raise Transient(str(error)) from None
        if not pages or not pages[0].records:
            raise EmptyReply(f"{http.publisher} gave no rows for {where} from row {offset}")
        return pages[0]

    offset = 0
    for _ in range(_MAX_PAGES):
        page = with_retries(next_page)
        yield page
        if not page.more:
            return
        offset += len(page.records)
    raise FeedUnavailable(f"{http.publisher} gave over {_MAX_PAGES} pages for {where}")
