"""`sage up` with its real webserver and daemon, against loopback publishers."""

import os
import shutil
from datetime import timedelta

import pytest

from sage_core.contracts.days import DayRange, now
from sage_core.knowledge.graph import graph_session
from tests import series
from tests.command import Command
from tests.daemon import Daemon
from tests.loopback import Reply
from tests.manual import printed
from tests.publishers import GdeltDoc, Yahoo
from tests.sanctions_files import Party
from tests.sanctions_servers import OfacServer

MALACCA, SHIP = "corridor_malacca", Party(77, "NIGHT HERON", "Vessel", imo="9191711")


@pytest.fixture
def graph(request):
    """The Neo4j server if there is one. The rest of the test needs no Java."""
    return request.getfixturevalue("neo4j_server") if os.environ.get("SAGE_TEST_NEO4J_URI") else None


def test_a_publisher_changes_and_signal_graph_wiki_and_risk_follow(sage, tmp_path, bundle, graph):
    today = now().date()
    calm = DayRange(today - timedelta(120), today - timedelta(3))
    query, parties = bundle.entities[MALACCA]["news_query"], [Party(n, f"FIRM {n}") for n in range(1, 30)]

    def band():
        return next((row["band"] for row in sage.risk(MALACCA, today, today)), None)

    def settled():
        daemon.wait_until_idle()
        return sage("status")["stale"] == []

    with GdeltDoc() as gdelt, OfacServer() as ofac, Yahoo() as yahoo:
        gdelt.shares[query] = series.news(calm, closed_on=today)
        ofac.publish(parties, today - timedelta(2))
        yahoo.failure = Reply("Too Many Requests", 429)
        env = gdelt.env | ofac.env | yahoo.env
        if graph:
            env |= {"NEO4J_URI": graph.uri, "NEO4J_PASSWORD": graph.password}
        with Daemon(sage.home, *printed("sage up")[1:], env=env) as daemon:
            second = sage.run("up", "--port", daemon.twin_port)
            assert second.code == 2 and "already runs" in second.err
            daemon.wait_for("the first calm score", lambda: band() == "calm", every=1)
            daemon.wait_for("the first list", lambda: ofac.downloads)
            daemon.wait_until_idle()

            gdelt.shares[query] |= {today - timedelta(2): 2.0, today - timedelta(1): 2.0}
            ofac.publish([*parties, SHIP], today - timedelta(1))
            daemon.poll_now("news_volume_sensor")
            daemon.poll_now("ofac_sensor")
            daemon.wait_for("risk to follow", lambda: band() in ("elevated", "action", "critical"), every=1)
            daemon.wait_for("the ship", lambda: sage.run("facts", SHIP.imo).code == 0, every=1)

            series.write_series(
                sage.home / "inbox" / "prices" / "brent_spot.csv", "price", series.brent(calm)
            )
            daemon.launch("what_if", {"ops": {"sandbox_request": {"config": {"close": ["suez"], "days": 9}}}})
            daemon.wait_for("the what-if", lambda: "suez-9d" in sage.run("briefs").out, every=1)
            daemon.wait_for("the inbox", lambda: list(sage.home.glob("inbox/imported/*/brent_spot.csv")))
            daemon.wait_for("all to settle", settled, every=1)
            runs = daemon.runs()

    kinds = {signal["kind"] for signal in sage("signals", "--from", calm.last, "--to", today)}
    assert {"news_surge", "listed"} <= kinds
    assert sage("brief")["scenario"]["trigger"]["entity_id"] == MALACCA
    assert SHIP.name in (sage.home / "wiki" / "vessel" / f"vessel_imo_{SHIP.imo}.md").read_text()
    if graph:
        with graph_session(graph) as session:
            state = "MATCH ({id: $id})-[r:RISK_STATE]->(b) WHERE r.invalid_at IS NULL RETURN b.id"
            assert session.run(state, id=MALACCA).value() == [f"band_{band()}"]
        assert graph.password not in daemon.log.read_text() + repr(runs)

    prices = next(feed for feed in sage("status")["feeds"] if feed["feed"] == "prices")
    assert prices["outcome"] == "failed"
    assert {run["status"] for run in runs if run.get("sage/feed") == "prices"} == {"FAILURE"}
    assert {run["status"] for run in runs if run["job"] != "poll"} == {"SUCCESS"}

    replayed = Command(tmp_path / "replayed")
    shutil.copytree(sage.home / "archive", replayed.home / "archive")
    (lived,) = sage("status")["materialised"]
    replayed.backfill(lived["first"], lived["last"])
    assert replayed.digest() == sage.digest()
