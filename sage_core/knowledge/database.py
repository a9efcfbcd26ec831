"""Opening the ledger's database: all that is particular to SQLite or Postgres is here."""

import atexit
import sqlite3
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from weakref import WeakSet

import sqlalchemy as sa
from filelock import FileLock

from sage_core.contracts.errors import BadInput, SageError
from sage_core.contracts.home import Home
from sage_core.contracts.writes import note_write
from sage_core.knowledge.schema import SCHEMA_VERSION, head, metadata

WRITER_WAIT_SECONDS = 600

# Alembic keeps the migration in progress in module globals.
_alembic_in_use = threading.Lock()
_sqlite_engines: WeakSet[sa.Engine] = WeakSet()


@atexit.register
def _close_sqlite() -> None:
    """Closing folds the write-ahead log into the ledger's file, and leaves that file whole by itself."""
    for engine in list(_sqlite_engines):
        engine.dispose()


def open_database(path: Path) -> sa.Engine:
    """An engine on an up-to-date schema. Each connection block reads one consistent snapshot."""
    if mirror := Home(path.parent).mirror:
        return _open_postgres(mirror.settings.database_url)
    return _open_sqlite(path)


def _note_table(clauseelement: object, **_: object) -> None:
    if isinstance(clauseelement, sa.Insert | sa.Update | sa.Delete):
        note_write("ledger", clauseelement.table.description)


class _TextWithNul(sa.Text):
    """Postgres stores no NUL, which outside text may hold. It is escaped with a Unicode noncharacter."""

    def bind_processor(self, dialect: sa.Dialect) -> Callable[[str | None], str | None]:
        return lambda text: text and text.replace("\ufdd0", "\ufdd01").replace("\0", "\ufdd00")

    def result_processor(self, dialect: sa.Dialect, coltype: object) -> Callable[[str | None], str | None]:
        return lambda text: text and text.replace("\ufdd00", "\0").replace("\ufdd01", "\ufdd0")


@cache
def _open_postgres(url: str) -> sa.Engine:
    """The ledger has a schema of its own, since Dagster's tables share the database."""
    from sage_core.contracts.cluster.postgres import new_engine, postgres

    engine = new_engine(url, "ledger", "REPEATABLE READ")
    engine.dialect.colspecs = {**engine.dialect.colspecs, sa.Text: _TextWithNul}
    sa.event.listen(engine, "after_execute", _note_table, named=True)

    # The snapshot begins with the first query, so a writer that waits before it sees the last one's work.
    @sa.event.listens_for(engine, "before_execute", named=True)
    def take_turn(conn: sa.Connection, clauseelement: object, **_: object) -> None:
        if isinstance(clauseelement, sa.Update) and clauseelement.table is head:
            conn.exec_driver_sql("LOCK TABLE head IN EXCLUSIVE MODE")

    with postgres(url).lock("migrate"), engine.begin() as connection:
        if not sa.inspect(connection).has_schema("ledger"):
            connection.execute(sa.schema.CreateSchema("ledger"))
        if _bring_up_to_date(connection, "the cluster's ledger"):
            _sort_as_sqlite_does(connection)
    return engine


def _sort_as_sqlite_does(connection: sa.Connection) -> None:
    """By code point, whatever the server's locale."""
    quoted = connection.dialect.identifier_preparer.quote
    for table in metadata.tables.values():
        for name in (quoted(column.name) for column in table.c if isinstance(column.type, sa.Text)):
            connection.exec_driver_sql(f'ALTER TABLE {quoted(table.name)} ALTER {name} TYPE text COLLATE "C"')


def _open_sqlite(path: Path) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": WRITER_WAIT_SECONDS, "isolation_level": None},
    )
    _sqlite_engines.add(engine)

    # Python's driver opens no transaction for SELECT or DDL, so we do.
    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    sa.event.listen(engine, "after_execute", _note_table, named=True)

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA cache_size = -65536")

    try:
        # The switch to WAL does not wait for other processes, so the first connection is made under a lock.
        with FileLock(path.with_suffix(".lock")), engine.begin() as connection:
            _bring_up_to_date(connection, path)
    except SageError:
        engine.dispose()
        raise
    except sa.exc.DatabaseError as error:
        raise SageError(f"cannot open the ledger {path}: {error.orig}") from None
    return engine


def _bring_up_to_date(connection: sa.Connection, ledger: object) -> bool:
    """Whether the schema changed."""
    version = ""
    if sa.inspect(connection).has_table("alembic_version"):
        version = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one()
    if version > SCHEMA_VERSION:
        raise BadInput(f"{ledger} was written by a newer SAGE (schema {version}); upgrade SAGE")
    if version < SCHEMA_VERSION:
        from alembic import command, config

        settings = config.Config(attributes={"connection": connection})
        folder = Path(__file__).with_name("migrations")
        settings.set_main_option("script_location", str(folder).replace("%", "%%"))
        with _alembic_in_use:
            command.upgrade(settings, "head")
    return version < SCHEMA_VERSION
