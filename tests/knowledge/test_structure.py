from dataclasses import replace
from datetime import date

from sage_core.contracts.days import FIRST_DAY, end_of, start_of
from sage_core.contracts.knowledge import Recorded
from sage_core.knowledge.structure import load_bundle_facts
from sage_core.knowledge.views import read_view
from tests.knowledge.builders import at, risk, say


def test_every_row_of_the_bundle_is_a_cited_fact(ledger, bundle):
    first = load_bundle_facts(ledger, bundle)
    with ledger.engine.connect() as connection:
        assert len(read_view(connection, "facts")) == len(bundle.relations)
    assert ledger.problems() == []
    assert load_bundle_facts(ledger, bundle) == Recorded(unchanged=first.added)
    for edge in bundle.edges("LOADS_AT"):
        held = ledger.facts(edge.dst, start_of(FIRST_DAY), start_of(FIRST_DAY))
        (fact,) = (f for f in held if (f.subject, f.variant) == (edge.src, edge["grade_id"]))
        assert (fact.source, fact.attributes["tier"], fact.attributes["file"]) == (
            edge.source,
            edge.tier,
            edge.file,
        )
        assert fact.attributes["citation"]["label"] == bundle.citations[edge.source].label


def test_a_dated_edge_holds_through_its_last_day(ledger, bundle):
    edge = bundle.edges("SANCTIONED_BY")[0]
    spells = [
        {"valid_from": date(2020, 1, 1), "valid_to": date(2020, 2, 29)},
        {"valid_from": date(2020, 6, 1)},
    ]
    load_bundle_facts(
        ledger, replace(bundle, relations=tuple(replace(edge, cells=cells) for cells in spells))
    )
    moments = (at("2019-12-31"), end_of(date(2020, 2, 29)), at("2020-03-01"), at("2020-06-01"))
    assert [len(ledger.facts(edge.src, moment)) for moment in moments] == [0, 1, 0, 1]


def test_a_new_bundle_withdraws_what_went_and_leaves_risk_alone(ledger, bundle):
    load_bundle_facts(ledger, bundle)
    say(ledger, risk("corridor_hormuz", 0, "calm", 0.1))
    gone = bundle.edges("SUPPLIES")[0]
    rest = tuple(replace(edge, line=edge.line + 1) for edge in bundle.relations if edge is not gone)
    recorded = load_bundle_facts(ledger, replace(bundle, relations=rest))
    assert (recorded.added, recorded.withdrawn) == (0, 1)
    assert gone.src not in [fact.subject for fact in ledger.facts(gone.dst)]
    assert len(ledger.facts("band_calm")) == 1
