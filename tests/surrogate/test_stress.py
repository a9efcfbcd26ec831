import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from lxml import html

from sage_core.contracts.scenario import Scenario, Shock
from sage_core.impact.assess import assess
from sage_core.impact.flows import simulate_flows
from sage_core.impact.surrogate.accuracy import worst_first
from sage_core.impact.surrogate.shocks import Shocks
from sage_core.response.stress.investments import compare_investments
from sage_core.response.stress.page import published_stress, stress_html
from sage_core.response.stress.run import stress_test
from sage_core.response.stress.screen import exact_totals, screen
from sage_core.response.stress.space import build_space, exposed_columns
from tests.command import Command
from tests.manual import printed
from tests.networks import random_bundle

SCREENED = 2000


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    result = Command(tmp_path_factory.mktemp("home"))(*printed("sage stress --scenarios 2000"))
    assert result["screened"] == SCREENED
    return Path(result["page"])


@pytest.fixture(scope="module")
def report(page):
    return published_stress(page)


@pytest.fixture(scope="module")
def exact(network):
    return exact_totals(network, build_space(network, SCREENED, 0))


def run_cut(network, shocks, days):
    return simulate_flows(network, Scenario(shocks=shocks, days=days)).run_cut_mbpd.sum()


def test_the_space_holds_every_single_and_pair_once_and_fills_up_with_triples(network):
    space, targets = build_space(network, 100_000, 0), len(exposed_columns(network))
    rows = np.column_stack([space.shocks.depths, space.days])
    assert len({row.tobytes() for row in rows}) == len(rows) == 100_000
    _, singles, pairs, triples = np.bincount(np.count_nonzero(space.shocks.depths, axis=1))
    assert (singles, pairs) == (targets * 4 * 8, targets * (targets - 1) // 2 * 16 * 8)
    assert triples > 0
    some = np.arange(0, 100_000, 997)
    again = Shocks.of(network, [space.scenario(row) for row in some])
    assert again.depths == pytest.approx(space.shocks.depths[some])
    assert (again.lengths == space.shocks.lengths[some]).all()


def test_screening_finds_the_truly_worst_and_misses_no_break(bundle, network, shipped, exact, report):
    screening = screen(bundle, network, shipped, SCREENED, 0)
    assert set(worst_first(exact[:, 0])[:20]) <= set(worst_first(screening.shortfall_mbbl)[:40])
    assert screening.run_cut_mbbl[exact[:, 1] >= report.break_mbbl].min() > report.break_mbbl / 4
    truly = np.sort(exact[:, 0])[::-1][:100]
    assert [case.shortfall_mbbl.p50 for case in report.worst] == pytest.approx(truly, abs=0.01)


def test_reported_figures_are_the_exact_engines(bundle, network, report):
    for case in (report.worst[0], report.small_breakers[0]):
        impact = assess(bundle, network, Scenario(shocks=case.shocks, days=case.days))
        band = impact.supply_lost_band_mbbl.model_dump()
        assert case.shortfall_mbbl.model_dump() == pytest.approx(band, abs=0.01)
        assert case.gdp_impact_pct == pytest.approx(impact.gdp_impact_pct, abs=0.001)
        assert case.first_run_cut_day == impact.first_run_cut_day
        first = [n.entity_id for n in impact.node_impacts if n.first_run_cut_day == impact.first_run_cut_day]
        assert set(case.fails_first) == set(first)


def test_each_small_breaker_breaks_and_needs_all_its_shocks(network, report, exact):
    for case in report.small_breakers:
        assert run_cut(network, case.shocks, case.days) >= report.break_mbbl
        for spared in case.shocks:
            rest = tuple(shock for shock in case.shocks if shock != spared)
            assert run_cut(network, rest, case.days) < report.break_mbbl
    smallest = report.small_breakers[0]
    depths = Shocks.of(network, [Scenario(shocks=smallest.shocks, days=smallest.days)]).depths
    sizes = build_space(network, SCREENED, 0).stoppage_days
    assert depths.sum() * smallest.days == pytest.approx(sizes[exact[:, 1] >= report.break_mbbl].min())


def test_the_refinery_with_least_stock_fails_first(home, bundle):
    kochi = bundle.entities["refinery_kochi"]
    thin = {kochi.entity_id: replace(kochi, cells={**kochi.cells, "inventory_days": 10})}
    found = stress_test(home, replace(bundle, digest="thin", entities={**bundle.entities, **thin}), 150)
    assert (found.refineries[0].entity_id, found.refineries[0].first_share) == (kochi.entity_id, 1)
    assert found.summary["The first refinery to fail"].startswith(f"{kochi.name}:")


def test_investments_save_what_arithmetic_says(network):
    def saved(shock):
        scenario = Scenario(shocks=(shock,), days=180)
        return {each.label: each.run_saved_mbbl for each in compare_investments(network, [scenario])}

    def one(found, word):
        (value,) = (value for label, value in found.items() if word in label)
        return value

    hormuz = saved(Shock(kind="close", entity_id="corridor_hormuz"))
    assert one(hormuz, "Store") == pytest.approx(0.2 * 90, rel=0.02)
    assert one(hormuz, "Petroline") == pytest.approx(0.2 * 180, rel=0.1)
    assert one(hormuz, "United States") > 0 > one(hormuz, "Saudi")
    assert not any("Iran" in label for label in hormuz)
    assert one(saved(Shock(kind="sanction", entity_id="supplier_russia")), "Petroline") == 0


def test_the_page_has_heat_maps_and_shows_no_estimate(page, report, network):
    tree = html.parse(page)
    alone = report.heat_maps[0]
    cells = tree.xpath("(//figure[@class='heat'])[1]//td[@title]")
    assert [cell.text for cell in cells] == [f"{lost:.0f}" for row in alone.shortfall_mbbl for lost in row]
    assert [cell.get("class") == "breaks" for cell in cells] == [mark for row in alone.breaks for mark in row]
    hormuz = Scenario(shocks=(Shock(kind="close", entity_id="corridor_hormuz"),), days=180)
    shown = alone.shortfall_mbbl[alone.rows.index("Strait of Hormuz closed")][-1]
    assert shown == pytest.approx(simulate_flows(network, hormuz).gap_mbpd.sum(), abs=0.01)
    blind = tuple(case.model_copy(update={"estimated_shortfall_mbbl": 0.0}) for case in report.worst)
    assert stress_html(report.model_copy(update={"worst": blind})) == page.read_text()


def test_names_stay_text(report):
    hostile = report.worst[0].model_copy(update={"label": "<script>alert(1)</script>"})
    assert "<script" not in stress_html(report.model_copy(update={"worst": (hostile,)}))


@pytest.mark.parametrize("seed", range(3))
def test_the_exact_engine_takes_over_on_another_network(home, seed):
    found = stress_test(home, random_bundle(seed), 120)
    assert (found.model_sha256, found.estimated_error_share) == (None, None)
    assert all(case.estimated_shortfall_mbbl is None for case in found.worst)
    assert "The surrogate declined" in stress_html(found)


def test_the_command_leaves_live_state_alone_and_repeats(tmp_path):
    sage = Command(tmp_path)
    before = sage.digest()
    shown, again = sage.run("stress", "--scenarios", 1), sage("stress", "--scenarios", 1)
    assert shown.code == 0 and again["page"] in shown.out
    assert sage.digest() == before


@pytest.mark.parametrize("arguments", [("--scenarios", 0), ("--scenarios", 10**9), ("--seed", -1)])
def test_bad_options_are_refused_in_one_line(tmp_path, arguments):
    outcome = Command(tmp_path).run("stress", *arguments)
    assert (outcome.code, len(outcome.err.splitlines())) == (2, 1)
    assert not (tmp_path / "stress").exists()


def test_training_without_torch_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    outcome = Command(tmp_path).run("train-surrogate")
    assert outcome.code == 1
    assert "needs the extra `train`" in outcome.err.splitlines()[-1]
