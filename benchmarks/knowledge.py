"""The ledger, the wiki, and the graph on a Neo4j that it starts."""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from benchmarks.measure import Result, report, run_process, seconds_of
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.bands import band_of
from sage_core.contracts.days import FIRST_DAY, DayRange, end_of
from sage_core.contracts.home import Home
from sage_core.contracts.knowledge import Claim, Entity, Knowledge
from sage_core.knowledge.graph import GraphSettings, graph_session, sync_graph
from sage_core.knowledge.ledger import ALL_DAYS, Ledger
from sage_core.knowledge.structure import load_bundle_facts
from sage_core.knowledge.wiki.render import render_wiki
from tests.neo4j_server import Neo4jServer

YEARS = DayRange(FIRST_DAY, FIRST_DAY + timedelta(8 * 365))
MOMENTS = [end_of(day) for day in YEARS]
SHIPS = 2000
VERSIONS = 1_000_000
QUERY = """
import sys
from pathlib import Path
from sage_core.contracts.days import now
from sage_core.contracts.home import Home
from sage_core.knowledge.ledger import Ledger
assert Ledger(Home.open(Path(sys.argv[1]))).facts("corridor_0", now())
"""


def _risk(corridor: str) -> list[Claim]:
    """Eight years of daily scores that wander through the bands."""
    noise, score, claims = random.Random(corridor), 0.1, []
    for moment in MOMENTS:
        score = round(min(1, max(0, 0.98 * score + noise.gauss(0, 0.04))), 3)
        attributes = {"day": moment.date(), "score": score, "band": band_of(score), "flow_share": 1 - score}
        attributes |= {"factors": {"ais": score, "news": None}, "explanation": "Traffic was below normal."}
        edge = {"subject": corridor, "relation": "RISK_STATE", "object": f"band_{band_of(score)}"}
        edge |= {"source": "score", "evidence": f"portwatch on {moment.date()}", "raw_sha256": "0" * 64}
        claims.append(Claim(**edge, attributes=attributes, valid_at=moment, available_at=moment))
    return claims


def _ships() -> Knowledge:
    ships = Knowledge()
    for number in range(SHIPS):
        ship, name = f"vessel_imo_{9_000_000 + number}", f"SHIP {number}"
        origin = {"available_at": MOMENTS[number], "source": "OFAC"}
        ships.entities.append(Entity(entity_id=ship, type="Vessel", name=name, **origin))
        ships.claims += [
            Claim(subject=ship, relation=relation, object=target, valid_at=MOMENTS[number], **origin)
            for relation, target in (
                ("SANCTIONED_BY", "authority_ofac"),
                ("NAMED", name),
                ("FLAGGED_IN", "Panama"),
            )
        ]
    return ships


def _ledger(ledger: Ledger) -> Iterator[Result]:
    corridors = [f"corridor_{number}" for number in range(VERSIONS // len(MOMENTS) + 1)]
    seconds, count = 0.0, len(corridors) * len(MOMENTS)
    for corridor in corridors:
        claims, started = _risk(corridor), time.perf_counter()
        ledger.record(corridor, YEARS, Knowledge(claims=claims))
        seconds += time.perf_counter() - started
    yield Result(f"Ledger: record {count:,} versions", f"{count / seconds:,.0f} a second")
    choose = random.Random(0).choice
    times = [
        seconds_of(lambda: ledger.facts(choose(corridors), choose(MOMENTS), choose(MOMENTS)))
        for _ in range(2000)
    ]
    p95 = 1000 * statistics.quantiles(times, n=20)[-1]
    yield Result("Ledger: as-of query over them, p95", f"{p95:.1f} ms", "under 10 ms", p95 < 10)
    seconds = run_process([sys.executable, "-c", QUERY, ledger.home.root]).seconds
    yield Result("Ledger: import, open and query", f"{seconds:.2f} s", "under 0.5 s", seconds < 0.5)


def _wiki(ledger: Ledger) -> Iterator[Result]:
    def render() -> float:
        return seconds_of(lambda: render_wiki(ledger.home, ledger))

    bundle = load_bundle()
    load_bundle_facts(ledger, bundle)
    risk = [claim for node in bundle.nodes("Corridor") for claim in _risk(node.entity_id)]
    ledger.record("risk", YEARS, Knowledge(claims=[claim for claim in risk if claim.valid_at < MOMENTS[-1]]))
    seconds = render()
    name = f"Wiki: first render, {len(bundle.entities)} entities and eight years of risk"
    yield Result(name, f"{seconds:.2f} s", "under 1.5 s", seconds < 1.5)
    yield Result("Wiki: nothing changed", f"{render():.2f} s")
    ledger.record("sanctions", ALL_DAYS, _ships())
    yield Result(f"Wiki: {SHIPS:,} new ships", f"{render():.2f} s")
    today = Knowledge(claims=[claim for claim in risk if claim.valid_at == MOMENTS[-1]])
    seconds = seconds_of(lambda: ledger.record("risk", DayRange(YEARS.last, YEARS.last), today))
    yield Result("Ledger: record one more day of risk", f"{seconds:.2f} s")
    yield Result("Wiki: that day, with the ships", f"{render():.2f} s")
    yield Result(
        f"Ledger: check those {len(risk):,} scores and the receipts", f"{seconds_of(ledger.problems):.2f} s"
    )


def _versions_a_second(ledger: Ledger, settings: GraphSettings) -> tuple[float, int]:
    with graph_session(settings) as graph:
        graph.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
    started = time.perf_counter()
    edges = sync_graph(ledger, settings).edges
    return edges / (time.perf_counter() - started), edges


def _graph(usual: Ledger, large: Ledger, folder: Path) -> Iterator[Result]:
    """Java compiles Neo4j's code as it runs, which takes one of two cores during the first loads."""
    with Neo4jServer(folder) as server:
        loads = [_versions_a_second(ledger, server.settings) for ledger in (*[usual] * 4, large)]
    timed = {
        "on a server just started": loads[0],
        "median of 3 more": sorted(loads[1:4])[1],
        "next": loads[4],
    }
    for name, (rate, edges) in timed.items():
        yield Result(
            f"Neo4j: {edges:,} edge versions, {name}", f"{rate:,.0f} a second", "10,000", rate >= 10_000
        )


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        usual, large = (Ledger(Home.open(Path(folder, name), synthetic=True)) for name in ("usual", "large"))
        return [*_wiki(usual), *_ledger(large), *_graph(usual, large, Path(folder, "neo4j"))]


if __name__ == "__main__":
    report(run())
