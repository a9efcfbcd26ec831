"""Dagster's Postgres storages with kept connections and batched events.

They read their address from the environment, so no `dagster.yaml` holds a password.
"""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any, Self

import sqlalchemy as sa
from dagster import DagsterEvent, DagsterEventType, EventLogEntry
from dagster._core.storage.event_log.schema import SqlEventLogStorageTable
from dagster_postgres import PostgresEventLogStorage, PostgresRunStorage, PostgresScheduleStorage

from sage_core.contracts.cluster.postgres import new_engine, postgres
from sage_core.contracts.cluster.settings import DATABASE
from sage_resources.event_batches import Batching, Row, ask_for_batches, newest_of_each_asset

_ENDINGS = {DagsterEventType.RUN_SUCCESS, DagsterEventType.RUN_FAILURE, DagsterEventType.RUN_CANCELED}


@cache
def _engine(url: str) -> sa.Engine:
    return new_engine(url, "public")


def _url() -> str:
    return os.environ[DATABASE].strip()


class _Pooled:
    """The stock storages open a connection, and prove their password, for every statement."""

    def __init__(self, inst_data: Any) -> None:
        engine = _engine(_url())
        # An outage is then one line, rather than Dagster's logged retries.
        engine.connect().close()
        super().__init__(engine.url.render_as_string(hide_password=False), inst_data=inst_data)  # type: ignore[call-arg]
        self._engine = engine

    @classmethod
    def config_type(cls) -> Any:
        return {}

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(inst_data)

    def optimize_for_webserver(self, *_: Any, **__: Any) -> None:
        """Keeps the engine, which reconnects after an outage."""


class Schedules(_Pooled, PostgresScheduleStorage):
    pass


class Runs(_Pooled, PostgresRunStorage):
    """The process that executes a run holds a lock, so any node can tell when it has died."""

    def __init__(self, inst_data: Any) -> None:
        super().__init__(inst_data)
        self._postgres = postgres(_url())
        self._executing: dict[str, sa.Connection] = {}

    def take(self, run_id: str) -> None:
        if run_id not in self._executing:
            self._executing[run_id] = self._postgres.mark_alive(f"run {run_id}")

    def is_taken(self, run_id: str) -> bool:
        return self._postgres.is_alive(f"run {run_id}")

    def _let_go(self, run_id: str) -> None:
        if connection := self._executing.pop(run_id, None):
            connection.invalidate()
            connection.close()

    def handle_run_event(self, run_id: str, event: DagsterEvent, *more: Any, **named: Any) -> None:
        if event.event_type == DagsterEventType.RUN_START:
            self.take(run_id)
        super().handle_run_event(run_id, event, *more, **named)
        if event.event_type in _ENDINGS:
            self._let_go(run_id)

    def dispose(self) -> None:
        for run_id in list(self._executing):
            self._let_go(run_id)


class EventLog(_Pooled, Batching, PostgresEventLogStorage):
    def __init__(self, inst_data: Any) -> None:
        super().__init__(inst_data)
        ask_for_batches()

    def _store_asset_events(self, events: Sequence[EventLogEntry], rows: Sequence[Row]) -> None:
        table = SqlEventLogStorageTable
        with self.index_transaction() as connection:
            ids = list(
                connection.scalars(table.insert().returning(table.c.id, sort_by_parameter_order=True), rows)
            )
            self._store_asset_event_tags(connection, events, ids)
            for position in newest_of_each_asset(rows):
                self._store_asset_event(connection, events[position], ids[position])
