import pytest

from sage_core.answers.briefs import newest_brief
from sage_core.answers.view import View
from sage_core.contracts.knowledge import Recorded
from sage_core.knowledge.sql import run_query
from sage_core.reads.reader import Reader
from tests.knowledge.builders import at, brief, claim, days, entity, say

HORMUZ = "corridor_hormuz"


def test_a_confirmed_brief_joins_the_graph_on_its_day(ledger):
    say(ledger, entity(HORMUZ))
    confirmed = brief("hormuz-30d", day=3)
    assert ledger.record_briefs(days(3), [confirmed]) == Recorded(added=3)
    assert ledger.brief("hormuz-30d") == confirmed
    assert ledger.facts(HORMUZ, known_at=at(3)) == []
    assert [(f.relation, f.object) for f in ledger.facts(HORMUZ, at(0), at(4))] == [
        ("AFFECTS_SCENARIO", "hormuz-30d")
    ]
    assert ledger.entity("hormuz-30d").type == "Scenario"
    assert ledger.problems() == []
    assert ledger.record_briefs(days(3), [brief("hormuz-30d", 3, timings_ms={"total": 9})]) == Recorded(
        unchanged=3
    )
    assert ledger.record_briefs(days(3), []) == Recorded(withdrawn=3)
    assert ledger.brief("hormuz-30d") is ledger.newest_brief() is None


def test_the_newest_brief_is_by_its_day_and_confirmed(ledger):
    ledger.record_briefs(days(9), [brief("late", 9)])
    ledger.record_briefs(days(2), [brief("early", 2)])
    ledger.save_speculative(brief("what-if", 20, "speculative"))
    ledger.save_speculative(brief("undated", None, "speculative"))
    assert ledger.newest_brief().scenario_id == "late"
    assert [found.scenario_id for found in ledger.briefs()] == ["early", "late", "what-if", "undated"]
    assert [found.day for found in ledger.briefs("confirmed")] == [at(2).date(), at(9).date()]
    assert [row["day"] for row in run_query(ledger.home, "FROM briefs")][2:] == [at(20).date(), None]


def test_speculation_touches_no_live_state_until_it_is_promoted(ledger):
    say(ledger, entity(HORMUZ))
    before = ledger.digest()
    for title in ("First run", "Second run"):
        ledger.save_speculative(brief("staged", status="speculative", title=title))
    assert ledger.brief("staged").title == "Second run"
    assert (ledger.digest(), ledger.facts(HORMUZ), ledger.entity("staged")) == (before, [], None)
    ledger.record_briefs(days(0), [brief("staged")])
    assert [found.status for found in ledger.briefs()] == [ledger.brief("staged").status] == ["confirmed"]
    assert ledger.digest() != before
    assert ledger.problems() == []


def test_each_kind_of_brief_has_one_way_in(ledger):
    with pytest.raises(ValueError, match="not a confirmed"):
        ledger.record_briefs(days(0), [brief("a", status="speculative")])
    with pytest.raises(ValueError, match="is confirmed"):
        ledger.save_speculative(brief("a"))


def test_a_what_if_in_live_facts_is_a_problem(ledger):
    ledger.save_speculative(brief("what-if", status="speculative"))
    say(ledger, entity(HORMUZ), claim(HORMUZ, "NAMED", "Closed", 0, source="what-if"))
    assert ledger.problems() == ["scenario what-if is not confirmed, but is in live knowledge"]


def test_answers_take_the_same_of_a_days_briefs_as_the_command_does(ledger, bundle):
    ledger.record_briefs(days(2), [brief("one", 2), brief("other", 2)])
    assert newest_brief(View(Reader(ledger.home, bundle))) == ledger.newest_brief()
