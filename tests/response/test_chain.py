import csv
import io
import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from datetime import date
from itertools import cycle

import numpy as np
import pytest

from sage_core.bundle.loader import load_bundle
from sage_core.contracts.brief import seal_of
from sage_core.contracts.errors import BadInput
from sage_core.contracts.scenario import Known, Trigger
from sage_core.impact.flows import simulate_flows
from sage_core.impact.network import build_network
from sage_core.response.chain import solve
from sage_core.response.export import cargo_csv
from sage_core.response.procurement.topsis import closeness
from sage_core.response.recheck import audit_cargoes, audit_reserve
from sage_core.response.whatif import build_scenario


def what_if(bundle, changes=None, **options):
    scenario = build_scenario(bundle, **options).model_copy(update=changes)
    brief = solve(bundle, scenario, "speculative")
    assert [audit for audit in brief.audits if not audit.passed] == []
    return brief


def with_params(bundle, **values):
    changed = {name: replace(bundle.params[name], value=value) for name, value in values.items()}
    return replace(bundle, digest=str(values), params={**bundle.params, **changed})


@pytest.fixture(scope="module")
def hormuz(bundle):
    return what_if(bundle, close=["hormuz"], days=90)


def test_a_closure_is_met_with_cargoes_and_the_reserve(hormuz):
    bought, reserve = hormuz.procurement, hormuz.reserve
    assert 0 < hormuz.mitigated.supply_lost_mbbl < bought.unmet_mbbl < hormuz.impact.supply_lost_mbbl / 2
    assert all("corridor_hormuz" not in each.route_via for each in (*bought.cargoes, *bought.ranked))
    assert 0 < bought.gap < 0.05
    assert bought.excluded["supplier_iran"] == "sanctions bar its crude"
    assert {"corridor", "availability"} <= {limit.kind for limit in bought.binding}
    assert sum(each.planned_mbbl for each in bought.ranked) == pytest.approx(bought.bought_mbbl)
    costs = reserve.expected_cost_usd_mn
    assert costs["policy"] < costs["draw_at_once"] < costs["never_draw"]
    assert 0 < reserve.option_value_of_waiting < (costs["never_draw"] - costs["policy"]) / 2
    assert {day.action for day in reserve.daily_plan} == {"draw", "hold", "refill"}


def test_a_source_is_called_weak_only_where_most_others_beat_it(hormuz):
    reasons = " ".join(each.reason for each in hormuz.procurement.ranked)
    places = re.findall(r"weakest on [^(]+\([^)]+; place (\d+) of (\d+)\)", reasons)
    assert places and all(int(place) > int(among) / 3 for place, among in places)


def test_every_id_has_a_name_and_every_assumption_a_source(hormuz):
    body = hormuz.model_dump_json(exclude={"assumptions", "names"})
    mentioned = set(re.findall(r'"((?:corridor|supplier|grade|terminal|port|refinery|spr)_\w+)"(?!:)', body))
    assert len(mentioned) > 40
    assert mentioned <= hormuz.names.keys()
    names = [assumption.name for assumption in hormuz.assumptions]
    assert len(names) == len(set(names))
    assert all(assumption.source for assumption in hormuz.assumptions)
    stages = [hormuz.timings_ms[stage] for stage in ("flows", "price", "ario", "procurement", "reserve")]
    assert min(stages) > 0 and sum(stages) <= hormuz.timings_ms["total"]


def test_the_seal_is_the_same_in_another_process(hormuz):
    code = (
        "from sage_core.bundle.loader import load_bundle; from sage_core.response.chain import solve;"
        "from sage_core.response.whatif import build_scenario; bundle = load_bundle();"
        "print(solve(bundle, build_scenario(bundle, close=['hormuz'], days=90), 'confirmed').seal)"
    )
    other = {**os.environ, "PYTHONHASHSEED": "7", "OMP_NUM_THREADS": "1"}
    assert subprocess.check_output([sys.executable, "-c", code], env=other, text=True).strip() == hormuz.seal
    assert seal_of(hormuz.model_copy(update={"status": "confirmed", "timings_ms": {}})) == hormuz.seal
    assert seal_of(hormuz.model_copy(update={"mitigated": hormuz.impact})) != hormuz.seal


def test_a_crisis_under_way_is_planned_from_today(bundle):
    trigger = Trigger(
        entity_id="corridor_hormuz", band="action", score=0.8, evidence="News\nsurged.", depth_observed=False
    )
    known = Known(
        brent_usd_bbl=120,
        war_risk_usd_bbl=5,
        corridor_risk={"corridor_bab_el_mandeb": 0.6},
        reserve_fill_share=1,
    )
    changes = {
        "onset": date(2026, 3, 1),
        "elapsed_days": 20,
        "trigger": trigger,
        "known": known,
        "synthetic": True,
    }
    brief = what_if(bundle, changes, close=["hormuz"], days=90)
    bought = brief.procurement
    assert min(cargo.load_day for cargo in bought.cargoes) >= 20 + bundle.value("cargo_notice_days")
    assert next(day.day for day in brief.reserve.daily_plan if day.action == "draw") == 20
    assert brief.reserve.start_mmt == pytest.approx(brief.reserve.capacity_mmt)
    assert bought.brent_usd_bbl == 120
    assert {
        ("corridor_bab_el_mandeb" in each.route_via, each.war_risk_usd_bbl) for each in bought.cargoes
    } == {
        (True, 2.5),
        (False, 0.0),
    }
    assert brief.title.startswith("Synthetic") and brief.summary[0].startswith("Synthetic")
    assert "21 March 2026. News surged." in brief.summary[0]
    assert "no traffic count confirms it" in brief.summary[4]


def test_a_licence_lets_cargoes_load_only_until_it_ends(bundle):
    def venezuelan_load_days(onset):
        brief = what_if(bundle, {"onset": onset}, close=["hormuz"], days=120)
        return [each.load_day for each in brief.procurement.cargoes if each.supplier == "supplier_venezuela"]

    onset, licence_ends = date(2024, 3, 1), date(2024, 4, 17)
    assert 0 < max(venezuelan_load_days(onset)) <= (licence_ends - onset).days
    assert venezuelan_load_days(date(2022, 3, 1)) == []


def test_tight_blend_limits_keep_sour_crude_out(bundle, hormuz):
    def sulfur(brief):
        cargoes = brief.procurement.cargoes
        grades = [bundle.entities[cargo.grade]["sulfur_pct"] for cargo in cargoes]
        return np.average(grades, weights=[cargo.volume_mbbl for cargo in cargoes])

    sweet = {
        node.entity_id: replace(node, cells={**node.cells, "sulfur_max_pct": 0.6})
        for node in bundle.nodes("Refinery")
    }
    brief = what_if(
        replace(bundle, digest="sweet", entities={**bundle.entities, **sweet}), close=["hormuz"], days=90
    )
    assert sulfur(brief) < 0.7 < 1 < sulfur(hormuz)
    assert "sulfur_max" in {limit.kind for limit in brief.procurement.binding}


def test_a_shut_port_gets_no_cargo(bundle):
    brief = what_if(bundle, close=["hormuz"], outage=["port_sikka"], days=60)
    assert brief.procurement.cargoes
    assert "port_sikka" not in {cargo.port for cargo in brief.procurement.cargoes}


def test_the_reserve_reaches_a_shut_ports_refinery_only_by_pipeline(bundle):
    assert what_if(bundle, outage=["port_sikka"], days=30).reserve.drawn_mmt == 0
    assert what_if(bundle, outage=["port_mangaluru"], days=30).reserve.drawn_mmt > 0
    both = what_if(bundle, close=["hormuz"], outage=["port_sikka"], days=30)
    lost = [
        {n.entity_id: n.supply_lost_mbbl for n in case.node_impacts} for case in (both.impact, both.mitigated)
    ]
    assert both.reserve.drawn_mmt > 0
    assert lost[0]["refinery_jamnagar"] == lost[1]["refinery_jamnagar"]


def test_crude_afloat_is_bought_only_while_its_report_is_known_and_fresh(bundle):
    def bought_off_oman(onset, **options):
        brief = what_if(bundle, {"onset": onset}, close=["hormuz"], days=30, **options)
        place = ("supplier_russia", "terminal_mina_al_fahal")
        volume = sum(c.volume_mbbl for c in brief.procurement.cargoes if (c.supplier, c.terminal) == place)
        assert not volume or any(each.name.startswith("afloat:") and each.url for each in brief.assumptions)
        return volume

    assert 7 < bought_off_oman(date(2026, 1, 13)) <= 8.4 + 1e-9
    assert bought_off_oman(date(2026, 1, 13), sanction=["russia"]) == 0
    assert [bought_off_oman(onset) for onset in (None, date(2026, 1, 12), date(2026, 6, 1))] == [0, 0, 0]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("afloat:January:supplier_russia:terminal_kerteh", 1, "not a day"),
        ("afloat:2026-01-01:supplier_russia", 1, "Supplier and Terminal"),
        ("afloat:2026-01-01:supplier_russia:port_sikka", 1, "Supplier and Terminal"),
        ("afloat:2026-01-01:supplier_russia:terminal_kerteh", -1, "negative"),
    ],
)
def test_a_faulty_dated_figure_is_refused(bundle, name, value, cause):
    params = {**bundle.params, name: replace(bundle.params["afloat_fresh_days"], value=value)}
    with pytest.raises(BadInput, match=cause):
        build_network(replace(bundle, digest=name, params=params))


def test_every_preset_and_profile_solves(bundle):
    presets = sorted({row["name"] for row in bundle.table("presets")})
    for preset, profile in zip(presets, cycle(["resolving", "escalating", "constant"])):
        brief = what_if(bundle, preset=preset, profile=profile, days=40)
        assert brief.mitigated.supply_lost_mbbl <= brief.impact.supply_lost_mbbl > 0


def test_the_words_fit_when_there_is_nothing_to_do(bundle):
    brief = what_if(with_params(bundle, cargo_notice_days=60), close=["suez"], days=3)
    assert "which refinery tanks absorb" in brief.summary[1]
    assert brief.summary[2].startswith("Buy nothing extra: no whole cargo can reach")
    assert brief.summary[3].startswith("Hold the reserve")
    low = what_if(bundle, close=["hormuz"], days=20, known=Known(reserve_fill_share=0.1))
    assert "already below" in low.summary[3]
    assert low.reserve.prob_above_buffer == 0


def test_a_bundle_in_the_plain_format_solves_and_says_what_was_assumed(data):
    brief = what_if(load_bundle(data / "bundles/india-energy-2026.context"), close=["hormuz"], days=90)
    assert brief.procurement.cargoes and brief.reserve.drawn_mmt > 0
    assert all("corridor_hormuz" not in cargo.route_via for cargo in brief.procurement.cargoes)
    assumed = json.dumps([assumption.model_dump() for assumption in brief.assumptions])
    assert "since the bundle does not say" in assumed and "This bundle lacks it" in assumed


def failing(audits):
    return [audit.name for audit in audits if not audit.passed and audit.offending and audit.worst_residual]


def test_the_recheck_catches_a_tampered_cargo(bundle, hormuz):
    network = build_network(bundle)
    flows, cargo = simulate_flows(network, hormuz.scenario), hormuz.procurement.cargoes[0]

    def caught(scenario=hormuz.scenario, **changes):
        return failing(audit_cargoes(flows, scenario, [cargo.model_copy(update=changes)]))

    gulf = network.routes[
        network.ways[network.position["terminal_basrah"], network.position["port_sikka"]][0]
    ]
    through_hormuz = {
        "supplier": "supplier_iraq",
        "grade": "grade_basrah_medium",
        "terminal": "terminal_basrah",
        "port": "port_sikka",
        "route_via": ("corridor_hormuz",),
        "load_day": 40,
        "arrival_day": 40 + gulf.days,
    }
    assert caught() == []
    assert caught(**through_hormuz) == caught(arrival_day=cargo.load_day) == ["cargoes_sail_open_routes"]
    assert caught(load_day=0, arrival_day=cargo.arrival_day - cargo.load_day) == [
        "cargoes_within_availability"
    ]
    assert caught(volume_mbbl=0.123) == ["cargoes_fit_their_ships"]
    barring = hormuz.scenario.model_copy(update={"known": Known(barred_suppliers=(cargo.supplier,))})
    assert caught(barring) == ["cargoes_from_allowed_suppliers"]


def test_the_recheck_catches_a_tampered_reserve_plan(bundle, hormuz):
    network, reserve = build_network(bundle), hormuz.reserve

    def caught(**changes):
        plan = (reserve.daily_plan[0].model_copy(update=changes),)
        return failing(
            audit_reserve(network, hormuz.scenario, reserve.model_copy(update={"daily_plan": plan}))
        )

    assert caught() == []
    assert caught(reserve_after_mmt=reserve.start_mmt - 0.01) == ["reserve_stock_adds_up"]
    flood = {
        "volume_mmt": 0.5,
        "caverns_mmt": {"spr_padur": 0.5},
        "reserve_after_mmt": reserve.start_mmt - 0.5,
    }
    assert caught(action="draw", **flood) == ["reserve_within_pump_limits"]


def test_the_csv_holds_the_cargoes_and_no_formula(hormuz):
    cargoes = hormuz.procurement.cargoes
    hostile = {
        cargoes[0].supplier: '=HYPERLINK("x"),\n',
        cargoes[0].port: " @SUM(A1)",
        cargoes[0].grade: "-2+3",
    }
    dated = hormuz.scenario.model_copy(update={"onset": date(2026, 1, 1)})
    brief = hormuz.model_copy(update={"names": hormuz.names | hostile, "scenario": dated})
    rows = list(csv.DictReader(io.StringIO(cargo_csv(brief))))
    assert [float(row["volume_mbbl"]) for row in rows] == [cargo.volume_mbbl for cargo in cargoes]
    assert [rows[0][f"{part}_name"] for part in ("supplier", "port", "grade")] == [
        f"'{n}" for n in hostile.values()
    ]
    assert rows[0]["load_date"] == f"2026-01-{1 + cargoes[0].load_day:02}"


def test_topsis_on_a_case_worked_by_hand():
    # Both columns have length 13, so these are distances on the plain grid, to (0, 12) and from (12, 3).
    criteria = np.array([[0.0, 3.0], [5.0, 4.0], [12.0, 12.0]])
    scores = closeness(criteria, np.array([0.5, 0.5]), np.array([False, True]))
    np.testing.assert_allclose(scores, [12 / 21, 50**0.5 / (50**0.5 + 89**0.5), 9 / 21])
