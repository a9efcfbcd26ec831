from pathlib import Path

import pytest

from sage_core.contracts.days import now
from sage_core.contracts.home import replacing
from sage_core.knowledge.graph import sync_graph
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.structure import load_bundle_facts
from sage_core.knowledge.wiki.vault import write_page
from sage_core.response import publish
from sage_core.response.chain import solve
from sage_core.response.form import Form, as_known, stated_scenario
from sage_core.response.isolation import speculating, trespasses
from sage_core.response.overrides import RANGES
from sage_core.response.procurement import plan as procurement
from sage_core.response.reserve import plan as reserve
from tests import series
from tests.series import day

SHORT = ("sandbox", "--close", "hormuz", "--days", 12)


def assumed(brief):
    return {each["name"]: each for each in brief["assumptions"]}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--as-of 2018-01-01", "2019-01-01"),
        ("--as-of 2999-01-01", "today"),
        ("--as-of yesterday", "YYYY-MM-DD"),
        ("--brent 0", "brent"),
        ("--brent nan", "brent"),
        ("--war-risk -1", "war_risk"),
        ("--reserve-fill 60", "0 to 1"),
        ("--set recovery_day=3", "did you mean recovery_days"),
        ("--set risk_weight_ais=1", "cannot set"),
        ("--set recovery_days", "PARAM=NUMBER"),
        ("--set recovery_days=inf", "from 1 to 365"),
        ("--set recovery_days=2 --set recovery_days=3", "more than once"),
        ("--save ../up", "name"),
        ("--load never-saved", "never-saved"),
        ("list", "after its name"),
    ],
)
def test_a_mistake_is_one_line_and_stores_nothing(sage, options, cause):
    outcome = sage.run(*SHORT, *options.split())
    assert (outcome.code, len(outcome.err.splitlines())) == (2, 1)
    assert cause in outcome.err
    assert {path.name for path in sage.home.rglob("*")} <= {"home.json"}


def test_a_past_day_uses_only_what_was_known_then(tense, sage, copy_of, inputs_of, bundle, tmp_path):
    copy = copy_of(tense)
    brief = copy(*SHORT, "--as-of", day(-1))
    traced = [copy.run("why", brief["scenario_id"], "--known-at", day(back)).code for back in (-1, -2)]
    assert traced == [0, 2]
    known = brief["scenario"]["known"]
    assert (brief["status"], known["brent_usd_bbl"]) == ("counterfactual", series.brent()[day(-1)])
    assert brief["impact"]["base_brent_usd_bbl"] == known["brent_usd_bbl"]
    assert 0.45 <= known["corridor_risk"]["corridor_malacca"] < 0.7

    series.import_closure(sage, tmp_path, until=day(-1), feeds=("portwatch", "prices"))
    news = series.write_series(tmp_path / "news.csv", "malacca", series.news_of_tension(until=day(-1)))
    sage("import", "news-volume", news)
    stated = stated_scenario(bundle, Form(close=["hormuz"], days=12, as_of=str(day(-1))))
    assert as_known(inputs_of(sage), stated).scenario_id(bundle.digest) == brief["scenario_id"]

    later = as_known(inputs_of(tense), stated.model_copy(update={"onset": day(1)}))
    assert any("Malacca stood at" in caveat for caveat in later.caveats)


def test_what_a_person_states_is_used_and_labelled_and_the_rest_are_defaults(sage):
    plain = sage(*SHORT)
    assert (plain["status"], plain["scenario"]["onset"]) == ("speculative", str(now().date()))
    assert "default" in assumed(plain)["baseline_brent_usd_per_bbl"]["note"]
    changed = sage(
        *SHORT, "--brent", 97, "--war-risk", 0, "--reserve-fill", 1, "--set", "cargo_notice_days=0"
    )
    assert changed["impact"]["base_brent_usd_bbl"] == 97
    assert changed["reserve"]["start_mmt"] == pytest.approx(changed["reserve"]["capacity_mmt"])
    assert changed["procurement"]["unmet_mbbl"] < plain["procurement"]["unmet_mbbl"]
    by_hand = {name for name, each in assumed(changed).items() if each["source"] == "Set for this what-if"}
    assert by_hand == {"base_brent_usd_bbl", "war_risk_usd_bbl", "reserve_fill_share", "cargo_notice_days"}
    assert changed["bundle_digest"] == plain["bundle_digest"]
    compared = sage("sandbox", "compare", plain["scenario_id"], changed["scenario_id"])
    assert "reserve_fill_share = 1, war_risk_usd_bbl = 0" in Path(compared["page"]).read_text()


def test_every_parameter_of_the_plan_can_be_set(bundle):
    assert {*procurement.PARAMS, *reserve.PARAMS} <= RANGES.keys() <= bundle.params.keys()
    assert all(least <= bundle.value(name) <= most for name, (least, most) in RANGES.items())


@pytest.mark.parametrize("end", [0, 1])
def test_the_ends_of_the_ranges_give_a_sound_brief(bundle, end):
    planning = [f"{name}={RANGES[name][end]}" for name in (*procurement.PARAMS, *reserve.PARAMS)]
    scenario = stated_scenario(bundle, Form(close=["hormuz"], days=12, overrides=planning))
    assert solve(bundle, scenario, "speculative").sound


def test_save_load_compare_and_discard(sage):
    first = sage(*SHORT, "--save", "Gulf")
    second = sage("sandbox", "--load", "gulf", "--days", 5)
    assert second["scenario"]["shocks"] == first["scenario"]["shocks"]
    assert "discard it first" in sage.run(*SHORT, "--brent", 80, "--save", "gulf").err
    assert [each["kind"] for each in sage("sandbox", "list")] == ["saved", "speculative", "speculative"]

    compared = sage("sandbox", "compare", "hormuz-12d", "hormuz-5d")
    lost = compared["figures"]["If nothing is done"]["Crude that fails to arrive, million barrels"]
    assert lost == [f"{brief['impact']['supply_lost_mbbl']:.1f}" for brief in (first, second)]
    assert Path(compared["page"]).read_text().count("<svg") == 6
    assert lost[1] in sage.run("sandbox", "compare", "hormuz-12d", "hormuz-5d").out
    for mistaken in (
        ["compare", "hormuz-5d"],
        ["compare", "hormuz-5d", "hormuz-5"],
        ["discard", "hormuz"],
        ["discard", "hormuz-5d", "nothing"],
        ["discard"],
    ):
        assert sage.run("sandbox", *mistaken).code == 2

    page = sage.home / "wiki" / "sandbox" / f"{second['scenario_id']}.md"
    page.write_text(page.read_text() + "\nAsk the ministry.\n")
    assert sage("sandbox", "discard", "hormuz-5d")["discarded"] == [second["scenario_id"]]
    assert "Ask the ministry." in (sage.home / "wiki" / "recovered" / page.name).read_text()
    assert sage("sandbox", "discard", "--all")["discarded"] == [first["scenario_id"]]
    sage("sandbox", "discard", "gulf")
    assert sage("sandbox", "list") == sage("briefs") == list(sage.home.glob("briefs/*")) == []
    assert sage("verify")["ok"]


def test_a_confirmed_brief_cannot_be_discarded(tense, copy_of):
    sage = copy_of(tense)
    (confirmed,) = sage.backfill(day(0), day(0))["briefs"]
    assert sage.run("sandbox", "discard", confirmed).code == 2
    assert sage("sandbox", "discard", "--all")["discarded"] == []


def test_a_run_that_writes_a_live_fact_or_page_fails_its_check_and_verify(sage, bundle, monkeypatch):
    def leaking(home, brief):
        load_bundle_facts(Ledger(home), bundle)
        write_page(home.wiki, "corridor/corridor_hormuz", "Closed.")

    monkeypatch.setattr(publish, "write_sandbox_page", leaking)
    outcome = sage.run(*SHORT)
    assert outcome.code == 1
    assert "touched_nothing_live" in outcome.err.splitlines()[-1]
    problems = sage.run("verify").out
    assert "ledger claims" in problems and "file wiki/corridor/corridor_hormuz.md" in problems


def test_writes_are_laid_to_the_run_that_made_them(home):
    ledger = Ledger(home)
    for run_id, path in (("tidy", home.cache / "a"), ("careless", home.lake / "risk.parquet")):
        with speculating(ledger, run_id), replacing(path) as scratch:
            scratch.touch()
    with replacing(home.lake / "live.parquet") as scratch:
        scratch.touch()
    assert trespasses(ledger, "tidy") == []
    assert trespasses(ledger) == ["the speculative run careless wrote to live state: file lake/risk.parquet"]


def test_opening_neo4j_is_a_trespass(home, neo4j_server):
    ledger = Ledger(home)
    with speculating(ledger, "careless"):
        sync_graph(ledger, neo4j_server)
    assert "neo4j" in trespasses(ledger)[0]
