"""The real feeds since 2019, through the command line."""

import pytest

from tests.command import Command
from tests.manual import printed

AT_ACTION = {"action", "critical"}


@pytest.fixture(scope="module")
def real(data, tmp_path_factory):
    sage = Command(tmp_path_factory.mktemp("real") / "home").import_real(data)
    sage("import", "headlines", *sorted(data.glob("incidents/headlines_*")))
    return sage


@pytest.fixture(scope="module")
def hormuz(real):
    return real(*printed("sage backfill hormuz-2026 --offline"))


def test_hormuz_stays_at_action_from_march_to_may(real, hormuz):
    days = real.risk("Strait of Hormuz", "2026-03-01", "2026-05-31")
    assert len(days) == 92
    assert {day["band"] for day in days} <= AT_ACTION
    assert min(day["score"] for day in days) >= 0.7
    assert days[-1]["flow_share"] < 0.15


def test_the_closure_leaves_a_confirmed_brief_a_page_and_facts(real, hormuz):
    first = next(
        c for c in hormuz["crossings"] if c["entity_id"] == "corridor_hormuz" and c["band"] in AT_ACTION
    )
    assert first["day"] == "2026-02-28"
    brief = real("brief")
    assert brief["scenario_id"] in hormuz["briefs"]
    assert brief["scenario"]["shocks"][0] | {"observed": []} == {
        "kind": "close",
        "entity_id": "corridor_hormuz",
        "size": 1,
        "observed": [],
    }
    assert any(brief["summary"][0][:25] in page.read_text() for page in (real.home / "wiki").rglob("*.md"))
    relations = {fact["relation"] for fact in real("facts", "hormuz", "--valid-at", "2026-05-31")}
    assert {"RISK_STATE", "EXPORTS_VIA", "FEEDS", "AFFECTS_SCENARIO"} <= relations
    assert real("verify")["ok"]


def test_no_brief_sends_a_cargo_through_the_closed_strait(real, hormuz):
    briefs = [real("brief", scenario_id) for scenario_id in hormuz["briefs"]]
    confirmed_shut = [brief for brief in briefs if brief["scenario"]["known"]["brent_usd_bbl"] > 89]
    cargoes = [cargo for brief in confirmed_shut for cargo in brief["procurement"]["cargoes"]]
    assert cargoes
    assert not [cargo for cargo in cargoes if "corridor_hormuz" in cargo["route_via"]]


def test_each_source_signals_the_closure(real, hormuz):
    signals = real("signals", "--from", "2026-02-28", "--to", "2026-03-08")
    assert {"traffic_drop", "news_surge", "price_shock"} <= {signal["kind"] for signal in signals}
    assert {signal["route"] for signal in signals if signal["kind"] != "story"} == {"extract"}


def test_search_and_answers_meet_their_targets(embedding_model, real, hormuz):
    result = real(*printed("sage eval"))
    assert len(result["questions"]) >= 60
    assert not result["skipped"]
    for half in result["halves"].values():
        fused, bm25, vectors = half["retrieval"].values()
        assert fused["hit_rate"] >= 0.9
        assert fused["ndcg"] > max(bm25["ndcg"], vectors["ndcg"])
        assert half["from_later"] == 0
        assert min(half["answered"] / half["answerable"], half["declined"] / half["unanswerable"]) >= 0.9


def test_suez_reaches_action_in_the_week_of_the_ever_given(real):
    crossings = real(*printed("sage backfill suez-2021 --offline"))["crossings"]
    alarms = [
        (c["entity_id"], c["day"])
        for c in crossings
        if c["band"] in AT_ACTION and "corridor" in c["entity_id"]
    ]
    assert {entity for entity, _ in alarms} == {"corridor_suez"}
    assert "2021-03-23" <= alarms[0][1] <= "2021-03-29"


def test_longer_closures_lose_more(real):
    lost = [
        real("sandbox", "--close", "hormuz", "--days", days)["impact"]["supply_lost_mbbl"]
        for days in (30, 60, 90)
    ]
    assert 0 < 1.5 * lost[0] < lost[1] < lost[2] / 1.3


def test_the_hindcast_sets_the_model_beside_what_happened(real):
    months = {month["month"]: month for month in real("hindcast", "hormuz-2026")["months"]}
    seen = [round(months[name]["observed_brent_usd_bbl"]) for name in ("2026-03", "2026-04", "2026-05")]
    assert seen == [103, 117, 107]
    assert "all exposed lost" in real.run("hindcast", "suez-2021").out
