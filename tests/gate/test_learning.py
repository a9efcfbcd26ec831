from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sage_app.api.jobs import survey
from sage_core.contracts.days import DayRange, end_of, now
from sage_core.contracts.errors import BadInput
from sage_core.contracts.scenario import Known, Learned, Scenario, Shock
from sage_core.impact.audit import audit_flows
from sage_core.impact.exposure import barrel_paths, learned_paths
from sage_core.impact.flows import simulate_flows
from sage_core.impact.learned import bundle_on, with_learned
from sage_core.impact.network import build_network
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.structure import load_bundle_facts
from sage_core.response.case import case_of
from sage_core.response.crisis import due_scenarios
from sage_core.risk.replay import replay
from sage_core.risk.rows import risk_rows
from sage_core.risk.staleness import input_versions, mark_materialised, stale_days
from sage_core.upkeep.review import decide, record_learned
from tests.gate.desk import HORMUZ, VADINAR, read, shares, suggest
from tests.knowledge.builders import at
from tests.risk.world import day, days, load_traffic

CLOSURE = Scenario(shocks=(Shock(kind="close", entity_id=HORMUZ),), days=30)


def pin(subject, object, share):
    relation = "FEEDS" if subject.startswith("corridor") else "SUPPLIES"
    return Learned(subject=subject, relation=relation, object=object, share=share, proposal_id="p")


def carried(paths, *stops):
    return sum(path.volume_mbpd for path in paths if set(stops) <= set(path.stops))


@settings(max_examples=15)
@given(
    st.lists(
        st.builds(
            pin,
            st.sampled_from((HORMUZ, "corridor_suez", "supplier_russia", "supplier_iraq", "supplier_norway")),
            st.sampled_from((VADINAR, "port_mundra", "refinery_panipat", "refinery_nayara")),
            st.sampled_from((0, 0.1, 0.25, 0.8, 1)),
        ),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(((), (pin("port_mundra", "refinery_panipat", 0.7),))),
)
def test_the_last_share_holds_and_barrels_add_up_whatever_was_learned(bundle, learned, landing):
    changed = with_learned(bundle, (*landing, *learned))
    paths, usual, last = barrel_paths(changed), barrel_paths(bundle), learned[-1]
    assert carried(paths, last.subject, last.object) == pytest.approx(
        last.share * carried(paths, last.object)
    )
    for refinery in bundle.nodes("Refinery"):
        assert carried(paths, refinery.entity_id) == pytest.approx(carried(usual, refinery.entity_id))
    assert carried(paths, HORMUZ, "port_kochi") == pytest.approx(carried(usual, HORMUZ, "port_kochi"))
    if landing:
        assert carried(paths, "port_mundra", "refinery_panipat") == pytest.approx(
            0.7 * carried(paths, "refinery_panipat")
        )
    assert all(check.passed for check in audit_flows(simulate_flows(build_network(changed), CLOSURE)))


@pytest.mark.parametrize("supplier", ["supplier_venezuela", "supplier_norway"])
def test_a_supplier_that_sold_nothing_can_gain_a_share(inputs, ledger, supplier):
    evidence = "It now supplies 10% of Jamnagar's crude."
    proposal = suggest(
        inputs, subject=supplier, relation="SUPPLIES", object="Jamnagar", share=0.1, evidence=evidence
    )
    decide(inputs, proposal.proposal_id, True, "someone")
    assert shares(ledger, "refinery_jamnagar", now())[supplier] == 0.1
    usual, changed = barrel_paths(inputs.bundle), bundle_on(inputs, now().date())
    assert carried(usual, supplier) == 0
    assert carried(barrel_paths(changed), supplier) == pytest.approx(
        0.1 * carried(usual, "refinery_jamnagar")
    )
    assert all(check.passed for check in audit_flows(simulate_flows(build_network(changed), CLOSURE)))


def test_a_scenario_with_a_lower_share_loses_less_and_is_staged_apart(bundle):
    learned = CLOSURE.model_copy(update={"known": Known(learned=(pin(HORMUZ, VADINAR, 0.25),))})
    usual, lower = case_of(bundle, CLOSURE), case_of(bundle, learned)
    lost = [np.sum(simulate_flows(case.network, case.modelled).national_gap_mbpd) for case in (usual, lower)]
    assert lost[1] < 0.95 * lost[0]
    assert usual.fingerprint != lower.fingerprint
    assert usual.scenario_id != lower.scenario_id


def test_an_approval_supersedes_from_the_articles_day_but_is_known_only_from_now(inputs, ledger):
    (found,) = read(inputs, ledger, ("2026-03-10", "Vadinar cuts its Hormuz intake to about 25%"))
    load_bundle_facts(ledger, inputs.bundle)
    usual, before = shares(ledger, VADINAR), now()
    decide(inputs, found.proposal_id, True, "someone")
    assert shares(ledger, VADINAR, at("2026-03-09")) == usual == shares(ledger, VADINAR, before, before)
    learned = shares(ledger, VADINAR, at("2026-03-11"))
    assert learned[HORMUZ] == 0.25
    assert learned["corridor_suez"] == pytest.approx(
        usual["corridor_suez"] * 0.75 / (1 - usual[HORMUZ]), abs=2e-4
    )
    old, new = (fact for fact in ledger.facts(VADINAR) if fact.subject == HORMUZ)
    assert (old.invalid_at, new.attributes["tier"], new.evidence) == (
        at("2026-03-10"),
        "learned",
        found.evidence,
    )

    def loaded(valid_at):
        facts = (
            f for node in inputs.bundle.nodes("Supplier") for f in ledger.facts(node.entity_id, valid_at)
        )
        return sum(fact.attributes["volume_mbpd"] for fact in facts if fact.relation == "LOADS_AT")

    assert loaded(now()) == pytest.approx(loaded(at("2026-01-01")), abs=1e-3)
    approved_until = now()
    decide(inputs, found.proposal_id, False, "someone")
    assert shares(ledger, VADINAR, now()) == usual
    assert shares(ledger, VADINAR, now(), approved_until) == learned
    assert ledger.problems() == []


def test_an_older_article_approved_later_fills_its_own_stretch_and_all_survives_a_rebuild(inputs, ledger):
    headlines = [
        ("2026-03-01", "Vadinar's Hormuz share is 30%"),
        ("2026-04-01", "Vadinar's Hormuz share is 10%"),
    ]
    for proposal in reversed(read(inputs, ledger, *headlines)):
        decide(inputs, proposal.proposal_id, True, "someone")
    assert [shares(ledger, VADINAR, at(each))[HORMUZ] for each in ("2026-03-15", "2026-04-15")] == [0.3, 0.1]
    digest = ledger.digest()
    ledger.close()
    for path in inputs.home.root.glob("ledger.sqlite*"):
        path.unlink()
    rebuilt = Ledger(inputs.home)
    record_learned(inputs, rebuilt)
    load_bundle_facts(rebuilt, inputs.bundle)
    assert (rebuilt.digest(), rebuilt.problems()) == (digest, [])


@pytest.fixture
def crisis(inputs):
    load_traffic(inputs, {HORMUZ: [100] * 90 + [3] * 28})
    span = days(95, 115)
    mark_materialised(inputs.home, input_versions(inputs, span))
    by_day = replay(inputs, span.last)

    def outcome():
        rows = risk_rows(inputs, by_day, span, barrel_paths(inputs.bundle), learned_paths(inputs)).to_pylist()
        return rows, due_scenarios(inputs, by_day, DayRange(day(0), span.last))

    return outcome


def test_a_hypothesis_never_moves_a_score_even_when_approved(inputs, ledger, crisis):
    before = crisis()
    (found,) = read(inputs, ledger, (day(80), "Vadinar plans to cut its Hormuz intake to 5%"))
    decide(inputs, found.proposal_id, True, "someone", as_of=end_of(day(81)))
    assert crisis() == before
    (fact,) = (each for each in ledger.facts(VADINAR) if each.level == "HYPOTHESIS")
    assert fact.attributes["proposed_share"] == 0.05
    assert shares(ledger, VADINAR, now())[HORMUZ] > 0.4


def test_scores_and_briefs_use_an_approval_from_its_day_on_and_never_before(inputs, ledger, crisis):
    rows, scenarios = crisis()
    late, early = read(
        inputs, ledger, (day(80), "Vadinar's Hormuz share is 5%"), (day(81), "Sikka's Hormuz share is 5%")
    )
    mark_materialised(inputs.home, input_versions(inputs, days(95, 115)))
    decide(inputs, late.proposal_id, True, "someone")
    assert (crisis(), stale_days(inputs)) == ((rows, scenarios), [])
    assert survey(inputs.home).pipeline.stale == []
    decide(inputs, early.proposal_id, True, "someone", as_of=end_of(day(105)))
    assert stale_days(inputs) == list(days(105, 115))
    assert survey(inputs.home).pipeline.stale == [days(105, 115)]
    pairs = [
        (was, row) for was, row in zip(rows, crisis()[0], strict=True) if row["entity_id"] == "port_sikka"
    ]
    assert [row["day"] for was, row in pairs if row["score"] != was["score"]] == list(days(105, 115))
    assert survey(inputs.home).pipeline.stale == [days(105, 115)]
    assert next(row for _, row in pairs if row["day"] == day(105))["available_at"] == end_of(day(105))
    (earliest,) = [
        p for p in read(inputs, ledger, (day(82), "Mundra's Hormuz share is 5%")) if "mundra" in p.object
    ]
    decide(inputs, earliest.proposal_id, True, "someone", as_of=end_of(day(83)))
    assert [each.object for each in crisis()[1][0].known.learned] == ["port_mundra"]


def test_a_decision_cannot_precede_its_evidence_or_set_a_share_that_nothing_can_balance(inputs):
    proposal_id = suggest(inputs).proposal_id
    for as_of in (at("2026-01-01"), now() + timedelta(1)):
        with pytest.raises(BadInput, match=r"not available until|future"):
            decide(inputs, proposal_id, True, "someone", as_of=as_of)
    with pytest.raises(BadInput, match="no other crude or route"):
        decide(inputs, suggest(inputs, subject="Panama Canal").proposal_id, True, "someone")
