import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from sage_core.contracts.days import now
from sage_core.contracts.errors import BadInput, SageError
from sage_core.contracts.knowledge import Recorded
from sage_core.knowledge import schema
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.sql import run_query
from sage_core.knowledge.views import VIEWS
from tests.knowledge.builders import at, claim, days, entity, say, signal

SHIP, OFAC = "vessel_imo_9000001", "authority_ofac"


def sanction(valid, known=None, **more):
    return claim(SHIP, "SANCTIONED_BY", OFAC, valid, known, **more)


def intervals(ledger, **when):
    return [(fact.valid_at, fact.invalid_at) for fact in ledger.facts(SHIP, **when)]


def run_sql(ledger, statement):
    with closing(sqlite3.connect(ledger.home.ledger)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_a_fact_that_holds_twice_has_two_intervals(ledger):
    say(ledger, sanction("2026-01-01"), sanction("2026-03-01", holds=False), sanction("2026-06-01"))
    assert intervals(ledger) == [(at("2026-01-01"), at("2026-03-01")), (at("2026-06-01"), None)]
    held = [len(ledger.facts(OFAC, at(day))) for day in ("2026-01-15", "2026-04-15", "2026-07-15")]
    assert held == [1, 0, 1]


def test_only_the_same_subject_and_a_single_valued_relation_supersede(ledger):
    say(
        ledger,
        claim("a", "FLAGGED_IN", "Panama", 0),
        claim("b", "FLAGGED_IN", "Gabon", 1),
        claim("b", "FLAGGED_IN", "Palau", 2),
        claim("a", "SANCTIONED_BY", "us", 1),
        claim("a", "SANCTIONED_BY", "eu", 2),
    )
    assert [fact.object for fact in ledger.facts("a", at(9))] == ["Panama", "us", "eu"]
    assert [fact.object for fact in ledger.facts("b", at(9))] == ["Palau"]


def test_a_backfilled_fact_keeps_its_own_time_and_is_recorded_now(ledger):
    before = now()
    say(ledger, claim("event_attack", "INVOLVES", "corridor_hormuz", "2019-06-13"))
    (fact,) = ledger.facts("corridor_hormuz", known_at=at("2019-06-14"))
    assert fact.valid_at == fact.available_at == at("2019-06-13")
    assert before <= fact.ingested_at <= now()


def test_an_end_shows_only_once_it_is_known(ledger):
    say(ledger, sanction(0), sanction(20, known=25, holds=False), sanction(10, known=30, holds=False))
    ends = [intervals(ledger, known_at=at(known))[0][1] for known in (24, 25, 30)]
    assert ends == [None, at(20), at(10)]
    assert [len(ledger.facts(SHIP, at(15), at(known))) for known in (-1, 24, 25, 30)] == [0, 1, 1, 0]


def test_a_rerun_replaces_its_own_days_and_deletes_nothing(ledger):
    first = (sanction(0), sanction(5, holds=False), signal("s", 5), entity(SHIP))
    assert say(ledger, *first) == Recorded(added=4)
    say(ledger, signal("other", 5), producer="other")
    before, digest = ledger.facts(SHIP), ledger.digest()
    assert say(ledger, *first) == Recorded(unchanged=4)
    assert ledger.facts(SHIP) == before

    assert say(ledger, within=days(5)) == Recorded(withdrawn=2)
    assert intervals(ledger) == [(at(0), None)]
    assert [bool(ledger.signal(name)) for name in ("s", "other")] == [False, True]
    assert run_sql(ledger, "SELECT count(*), count(withdrawn_at) FROM claims") == [(2, 1)]
    assert ledger.digest() != digest

    assert say(ledger, *first) == Recorded(added=2, unchanged=2)
    assert ledger.digest() == digest


def test_an_item_outside_the_days_stores_nothing(ledger):
    with pytest.raises(ValueError, match="2026-01-03"):
        say(ledger, entity(SHIP), sanction(2), within=days(0, 1))
    assert ledger.entity(SHIP) is None


def test_a_signal_comes_back_as_it_was_and_is_the_same_in_any_time_zone(ledger):
    late, news = signal("late", 1, known=8, payload={"share": None}), signal("news", 2, source="news")
    say(ledger, news, late)
    assert [ledger.signal("late"), ledger.signal("news")] == [late, news]
    elsewhere = late.model_copy(update={"observed_at": at(1).astimezone(timezone(timedelta(hours=-5)))})
    assert say(ledger, elsewhere, within=days(8)) == Recorded(unchanged=1)


def test_entities_are_found_by_id_name_or_imo_number(ledger):
    say(ledger, entity(SHIP, "NEW NAME", known=5), entity(SHIP, "OLD NAME"))
    for name in (SHIP, "new  name", "9000001", "IMO 9000001"):
        assert ledger.find_entity(name).name == "NEW NAME"
    assert ledger.find_entity("old name") is None
    say(ledger, entity("vessel_imo_9000002", "New Name"), producer="other")
    with pytest.raises(BadInput, match="vessel_imo_9000002"):
        ledger.find_entity("new name")


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("UPDATE claims SET attributes = '{\"n\":1}'", "does not match its hash"),
        ("UPDATE signals SET body = replace(body, 'fell', 'rose')", "does not match its hash"),
        ("UPDATE claims SET invalid_at = NULL", "overlap on 2026-01-06"),
        ("UPDATE claims SET invalid_at = invalid_at - 1", "do not follow from its claims"),
        (f"DELETE FROM entities WHERE entity_id = '{OFAC}'", f"refers to {OFAC}"),
    ],
)
def test_damage_is_found(ledger, damage, problem):
    name = claim(SHIP, "NAMED", "A plain value", 0)
    say(ledger, entity(SHIP), entity(OFAC), sanction(0), sanction(5), name, signal("s", 0))
    assert ledger.problems() == []
    run_sql(ledger, damage)
    assert any(problem in line for line in ledger.problems())


def test_views_have_their_declared_columns_and_only_live_rows(ledger):
    for name in ("facts", "entities", "signals", "briefs"):
        described = run_query(ledger.home, f"DESCRIBE {name}")
        assert [row["column_name"] for row in described] == VIEWS[name].arrow_schema.names
    say(ledger, sanction(1))
    say(ledger, entity(SHIP), sanction(0), sanction(5, holds=False), signal("s", 0, payload={"n": 1}))
    (row,), (fact,) = run_query(ledger.home, "FROM facts"), ledger.facts(SHIP)
    assert (row["fact_id"], row["valid_at"], row["invalid_at"]) == (fact.fact_id, at(0), at(5))
    (row,) = run_query(ledger.home, "FROM signals")
    assert (row["entity_refs"], row["payload"], row["observed_at"]) == (
        ["corridor_hormuz"],
        '{"n": 1}',
        at(0),
    )
    assert run_query(ledger.home, "SELECT entity_id FROM entities") == [{"entity_id": SHIP}]


def test_migrations_build_the_declared_schema(ledger):
    with ledger.engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.SCHEMA_VERSION
    assert run_sql(ledger, "PRAGMA journal_mode") == [("wal",)]


def test_a_newer_or_damaged_ledger_is_refused(ledger, home):
    run_sql(ledger, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(BadInput, match="newer SAGE"):
        Ledger(home)
    ledger.close()
    home.ledger.write_text("not a database " * 100)
    with pytest.raises(SageError, match="cannot open the ledger"):
        Ledger(home)


OPEN = """
import sys
from pathlib import Path
from sage_core.contracts.home import Home
from sage_core.knowledge.ledger import Ledger
ledger = Ledger(Home.open(Path(sys.argv[1])))
"""


def test_a_query_imports_nothing_heavy(ledger, home):
    script = OPEN + "ledger.facts('x'); print({'alembic', 'pyarrow', 'neo4j', 'jinja2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script, home.root], text=True) == "set()\n"


def test_several_processes_create_and_write_one_ledger(home):
    script = (
        OPEN
        + """
from datetime import date, timedelta
from sage_core.contracts.days import DayRange, start_of
from sage_core.contracts.knowledge import Claim, Knowledge
for n in range(int(sys.argv[2]), 60, 3):
    day = date(2026, 1, 1) + timedelta(n)
    times = {"valid_at": start_of(day), "available_at": start_of(day)}
    name = Claim(subject="ship", relation="NAMED", object=str(n), source="test", **times)
    ledger.record("test", DayRange(day, day), Knowledge(claims=[name]))
"""
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, home.root, str(n)]) for n in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert [fact.invalid_at for fact in Ledger(home).facts("ship")] == [*map(at, range(1, 60)), None]
