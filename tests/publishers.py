"""Loopback servers that speak each daily publisher's protocol. Change their data between requests at will.

with PortWatch() as server:
    server.add("chokepoint6", {date(2024, 1, 1): 50})
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
"""

import re
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from tests.loopback import Loopback, Reply

# Retries and rate limits keep their order but take no time.
NO_WAITING = {"SAGE_HTTP_WAIT_SCALE": "0"}


class PortWatch(Loopback):
    """`rows` holds each chokepoint's attributes by day. A page never has more than `page_rows`."""

    def __init__(self, page_rows=1000):
        super().__init__()
        self.rows, self.page_rows = {}, page_rows
        self.env = {"SAGE_PORTWATCH_URL": f"{self.url}/FeatureServer/0", **NO_WAITING}

    def add(self, portwatch_id, tankers_by_day, cargo_ships=30):
        for day, tankers in tankers_by_day.items():
            self.rows.setdefault(portwatch_id, {})[day] = {
                "date": str(day),
                "portid": portwatch_id,
                "n_tanker": tankers,
                "n_cargo": cargo_ships,
                "n_total": tankers + cargo_ships,
            }

    def answer(self, request):
        where = re.fullmatch(r"portid='(\w+)'", request.query.get("where", ""))
        if request.path != "/FeatureServer/0/query" or not where:
            return {"error": {"code": 400, "message": "", "details": ["'where' parameter is invalid"]}}
        rows = [row for _, row in sorted(self.rows.get(where[1], {}).items())]
        start = int(request.query["resultOffset"])
        end = start + min(self.page_rows, int(request.query["resultRecordCount"]))
        more = {"exceededTransferLimit": True} if end < len(rows) else {}
        return {"features": [{"attributes": row} for row in rows[start:end]], **more}


class Yahoo(Loopback):
    """`closes[symbol][day]`. While `failure` is set, it answers every chart request."""

    ZONE = "America/New_York"

    def __init__(self):
        super().__init__({"/": "", "/v1/test/getcrumb": "loopback-crumb"})
        self.closes, self.failure = {}, None
        self.env = {"SAGE_YAHOO_URL": self.url, **NO_WAITING}

    def answer(self, request):
        symbol = request.path.removeprefix("/v8/finance/chart/")
        if self.failure and symbol != request.path:
            return self.failure
        if symbol not in self.closes:
            error = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
            return Reply({"chart": {"result": None, "error": error}}, 404)
        start, end = int(request.query.get("period1", 0)), int(request.query.get("period2", 2**40))
        stamped = {
            int(datetime.combine(day, time.min, ZoneInfo(self.ZONE)).timestamp()): close
            for day, close in sorted(self.closes[symbol].items())
        }
        bars = {stamp: close for stamp, close in stamped.items() if start <= stamp < end}
        prices = list(bars.values())
        quote = dict.fromkeys(("open", "high", "low", "close"), prices) | {"volume": [1] * len(prices)}
        meta = {
            "symbol": symbol,
            "currency": "USD",
            "instrumentType": "FUTURE",
            "exchangeTimezoneName": self.ZONE,
            "dataGranularity": "1d",
            "validRanges": ["1d", "max"],
        }
        indicators = {"quote": [quote if bars else {}], "adjclose": [{"adjclose": prices}]}
        return {
            "chart": {
                "error": None,
                "result": [{"meta": meta, "timestamp": list(bars), "indicators": indicators}],
            }
        }


class Eia(Loopback):
    """`prices[series id][day]`. Like the real one, it repeats the key in its reply."""

    KEY = "loopback-eia-key"

    def __init__(self, page_rows=5000):
        super().__init__()
        self.prices, self.page_rows = {}, page_rows
        self.env = {"SAGE_EIA_URL": f"{self.url}/v2", "SAGE_EIA_API_KEY": self.KEY, **NO_WAITING}

    def answer(self, request):
        query = request.query
        if query.get("api_key") != self.KEY:
            return Reply({"error": {"code": "API_KEY_INVALID", "message": query.get("api_key")}}, 403)
        if request.path != "/v2/petroleum/pri/spt/data/" or query.get("data[0]") != "value":
            return Reply({"error": "no such route or data"}, 400)
        series = query["facets[series][]"]
        rows = [
            {"period": str(day), "series": series, "value": str(price), "units": "$/BBL"}
            for day, price in sorted(self.prices.get(series, {}).items())
            if query["start"] <= str(day) <= query["end"]
        ]
        page = rows[int(query["offset"]) :][: min(self.page_rows, int(query["length"]))]
        return {"response": {"total": str(len(rows)), "data": page}, "request": {"params": query}}


class GdeltDoc(Loopback):
    """`shares[query][day]` in percent, None being a hole. It lists no articles; `DocArticles` does."""

    MONITORED = 1_000_000

    def __init__(self):
        super().__init__()
        self.shares = {}
        self.env = {"SAGE_GDELT_DOC_URL": f"{self.url}/api/v2/doc/doc", **NO_WAITING}

    def answer(self, request):
        query = request.query
        start, end = (
            datetime.strptime(query[name], "%Y%m%d%H%M%S").replace(tzinfo=UTC)
            for name in ("startdatetime", "enddatetime")
        )
        if query["mode"] == "artlist":
            return {}
        points = [
            self._point(day, share)
            for day, share in sorted(self.shares.get(query["query"], {}).items())
            if start.date() <= day <= end.date()
        ]
        return {"timeline": [{"series": "Article Count", "data": points}]} if points else {}

    def _point(self, day: date, share):
        monitored = 0 if share is None else self.MONITORED
        return {
            "date": f"{day:%Y%m%d}T000000Z",
            "value": round((share or 0) / 100 * monitored),
            "norm": monitored,
        }
