"""Each endpoint in the API's schema, on a home of the usual size and on one ten times larger.

Memory is that of the server and its two workers together, at its most during the requests.
"""

import statistics
import time
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.homes import SIZES, planted_proposal
from benchmarks.measure import Result, report
from benchmarks.sampling import sampled
from benchmarks.served import served, solved
from sage_core.contracts.days import DayRange

# What-ifs are limited to four at once. A slow endpoint is asked fewer times.
REPEATS, ENOUGH_MS = 4, 2000
DAY = "2026-03-15"
# These keep no history, or would be empty on DAY.
_AS_OF_NOW = {"health", "backtest", "scoreboard", "proposals", "runs", "run"}
_BODIES: dict[str, dict[str, object]] = {
    "sign_in": {"token": "none is set"},
    "estimate": {"close": ["hormuz=0.5"], "days": 45},
    "launch": {"close": ["hormuz=0.5"], "days": 45},
    "ask": {"question": "Why is Hormuz critical?"},
    "approve": {"by": "benchmark"},
    "reject": {"by": "benchmark"},
}


def _values(api: httpx.Client, home: Path) -> dict[str, Any]:
    """For parameters, by name."""
    briefs = api.get("briefs", params={"status": "confirmed", "known_at": DAY}).json()["items"]
    ids = [brief["scenario_id"] for brief in briefs[:2]]
    return {
        "entity": "corridor_hormuz",
        "known_at": DAY,
        "name": f"corridor_hormuz@{DAY}",
        "q": "tanker attacked near Hormuz",
        "scenario_id": ids[0],
        "id": ids,
        "proposal_id": planted_proposal(home),
        "run_id": solved(api, {"close": ["suez"], "days": 7})["run_id"],
    }


def _request(api: httpx.Client, method: str, path: str, operation: Any, values: Any) -> httpx.Request:
    """A new endpoint whose required parameter or body is not given here raises KeyError."""
    name = operation["operationId"]
    optional = {"entity"} if name in _AS_OF_NOW else {"entity", "known_at"}
    query = {
        each["name"]: values[each["name"]]
        for each in operation.get("parameters", ())
        if each["in"] == "query" and (each["required"] or each["name"] in optional)
    }
    body = _BODIES[name] if "requestBody" in operation else None
    return api.build_request(method, path.removeprefix("/api/").format(**values), params=query, json=body)


def _measured(api: httpx.Client, server: psutil.Process, request: httpx.Request) -> str:
    times_ms: list[float] = []
    processes = [server, *server.children()]
    with sampled(lambda: [sum(each.memory_info().rss for each in processes) / 2**20], 0.02) as samples:
        while len(times_ms) < REPEATS and sum(times_ms) < ENOUGH_MS:
            started = time.perf_counter()
            reply = api.send(request).raise_for_status()
            times_ms.append(1000 * (time.perf_counter() - started))
    median = f"{statistics.median(times_ms):,.0f} ms (first {times_ms[0]:,.0f})"
    return f"{median}, {max(samples):,.0f} MB{'; null' * (reply.content == b'null')}"


def _all(days: DayRange) -> dict[str, str]:
    with served(days) as (server, api):
        values = _values(api, Path(server.env["SAGE_HOME"]))
        process = psutil.Process(server.process.pid)
        paths = api.get("openapi.json").json()["paths"]
        operations = [(method.upper(), path, each) for path in paths for method, each in paths[path].items()]
        # What-ifs go on after their reply, and would slow whatever came next.
        operations.sort(key=lambda each: (each[0], each[2]["operationId"] == "launch"))
        return {
            f"`{method} {path}`": _measured(api, process, _request(api, method, path, operation, values))
            for method, path, operation in operations
        }


def run() -> list[Result]:
    usual, tenfold = map(_all, SIZES)
    return [Result(name, usual[name], tenfold=tenfold[name]) for name in usual]


if __name__ == "__main__":
    report(run())
