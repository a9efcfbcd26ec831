"""The ledger's own tests again, on Postgres."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from sage_core.contracts.home import Home
from sage_core.knowledge import schema
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.views import read_view
from tests.cluster.servers import Node
from tests.knowledge import test_briefs, test_histories, test_ledger, test_structure
from tests.knowledge.builders import claim, days, entity, say

# They are about SQLite's file, or the time that it takes to import.
_OF_SQLITE = {
    "test_a_newer_or_damaged_ledger_is_refused",
    "test_a_query_imports_nothing_heavy",
    "test_migrations_build_the_declared_schema",
}

for module in (test_ledger, test_briefs, test_histories, test_structure):
    globals().update(
        (name, test)
        for name, test in vars(module).items()
        if name.startswith("test_") and name not in _OF_SQLITE
        if {"home", "ledger", "pair"} & inspect.signature(test).parameters.keys()
    )


@pytest.fixture
def home(node):
    with node("a").entered() as home:
        yield home


@pytest.fixture
def ledger(home, monkeypatch):
    def run_sql(ledger, statement):
        with ledger.engine.begin() as connection:
            result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else []

    monkeypatch.setattr(test_ledger, "run_sql", run_sql)
    ledger = Ledger(home)
    assert ledger.engine.dialect.name == "postgresql"
    yield ledger
    ledger.close()
    assert not home.ledger.exists()


@pytest.fixture(scope="module")
def pair(servers, tmp_path_factory):
    ledgers = []
    for _ in range(2):
        with Node(tmp_path_factory.mktemp("node"), **servers.new_cluster()).entered() as home:
            ledgers.append(Ledger(home))
    return ledgers


def test_migrations_build_the_declared_schema(ledger):
    with ledger.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": False})
        assert compare_metadata(context, schema.metadata) == []


def test_text_sorts_by_code_point_whatever_the_servers_locale(ledger):
    names = ["b", "B", "a_b", "ab", "É", "z"]
    say(ledger, *(entity(f"port_{number}", name) for number, name in enumerate(names)))
    with ledger.engine.connect() as connection:
        assert list(connection.scalars(sa.select(schema.entities.c.name).order_by("name"))) == sorted(names)


def test_text_with_a_nul_is_kept_as_sqlite_keeps_it(ledger, tmp_path):
    on_sqlite = Ledger(Home.open(tmp_path / "single"))
    for each in (ledger, on_sqlite):
        say(
            each,
            entity("vessel_a", "A\0B"),
            entity("vessel_b", "A\ufdd00B"),
            claim("vessel_a", "NAMED", "\0", 0),
        )
        assert [each.find_entity(name).entity_id for name in ("a\0b", "a\ufdd00b")] == [
            "vessel_a",
            "vessel_b",
        ]
        assert each.entity("vessel_a").name == "A\0B"
    assert (ledger.digest(), ledger.problems()) == (on_sqlite.digest(), on_sqlite.problems())


def test_a_reader_keeps_its_snapshot_while_others_write(ledger):
    count = sa.select(sa.func.count()).select_from(schema.entities)
    with ledger.engine.connect() as reader, ThreadPoolExecutor(4) as pool:
        assert reader.scalar(count) == 0
        list(pool.map(lambda day: say(ledger, entity(f"port_{day}", known=day), within=days(day)), range(12)))
        assert reader.scalar(count) == 0
    with ledger.engine.connect() as connection:
        assert len(read_view(connection, "entities")) == 12
