"""Dagster's SQLite event log with one engine and batched writes.

Bookkeeping is most of a backfill's cost: the stock storage opens a new engine for every statement.
This leans on Dagster's internals, which is why Dagster is pinned.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from dagster import EventLogEntry
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster._core.storage.event_log.schema import SqlEventLogStorageTable
from dagster._core.storage.event_log.sqlite.consolidated_sqlite_event_log import (
    ConsolidatedSqliteEventLogStorage,
)
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS

from sage_resources.event_batches import Batching, Row, ask_for_batches, newest_of_each_asset


class BatchedEventLog(Batching, ConsolidatedSqliteEventLogStorage):
    @cached_property
    def _engine(self) -> sa.Engine:
        ask_for_batches()
        engine = sa.create_engine(
            self._conn_string, max_overflow=-1, connect_args={"timeout": SQLITE_BUSY_TIMEOUT_SECONDS}
        )
        sa.event.listen(engine, "connect", lambda raw, _: raw.execute("PRAGMA synchronous = NORMAL"))
        return engine

    @cached_property
    def _tables(self) -> frozenset[str]:
        return frozenset(sa.inspect(self._engine).get_table_names())

    @cached_property
    def _asset_key_columns(self) -> frozenset[str]:
        return frozenset(column["name"] for column in sa.inspect(self._engine).get_columns("asset_keys"))

    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        # The parent waits for the database file to change, but with connections kept open only its WAL does.
        return SqlPollingEventWatcher(self)

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def has_table(self, table_name: str) -> bool:
        return table_name in self._tables

    def _has_asset_key_col_on_connection(self, conn: sa.Connection, column_name: str) -> bool:
        return column_name in self._asset_key_columns

    def _store_asset_events(self, events: Sequence[EventLogEntry], rows: Sequence[Row]) -> None:
        table = SqlEventLogStorageTable
        with self._connect() as connection:
            connection.execute(table.insert(), rows)
            # The insert holds SQLite's only write lock, so the batch has the newest ids.
            last_id = connection.execute(sa.select(sa.func.max(table.c.id))).scalar_one()
            ids = list(range(last_id - len(events) + 1, last_id + 1))
            self._store_asset_event_tags(connection, events, ids)
            for position in newest_of_each_asset(rows):
                self._store_asset_event(connection, events[position], ids[position])

    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        self._watcher.close()
        self._engine.dispose()
