"""What the SQLite and Postgres event logs share in storing a range's events at once."""

import json
import os
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from dagster import DagsterEventType, EventLogEntry
from dagster._core.storage.event_log.sql_event_log import SqlEventLogStorage

Row = dict[str, Any]

_BATCH_SIZE = 1000
_PLANNED = DagsterEventType.ASSET_MATERIALIZATION_PLANNED
_BATCHED = {DagsterEventType.ASSET_MATERIALIZATION, _PLANNED}


def ask_for_batches() -> None:
    """Dagster hands a storage whole batches only when this is set."""
    os.environ.setdefault("DAGSTER_EVENT_BATCH_SIZE", str(_BATCH_SIZE))


def newest_of_each_asset(rows: Sequence[Row]) -> list[int]:
    """Their positions, in the order of the assets, so that two runs never wait for each other's rows."""
    newest = {(row["asset_key"], row["dagster_event_type"]): at for at, row in enumerate(rows)}
    return sorted(newest.values(), key=lambda at: (rows[at]["asset_key"], at))


def _for_partition(row: Row, partition: str) -> Row:
    old, new = (f'"partition": {json.dumps(key)}' for key in (row["partition"], partition))
    return row | {"partition": partition, "event": row["event"].replace(old, new)}


class Batching(SqlEventLogStorage):
    @abstractmethod
    def _store_asset_events(self, events: Sequence[EventLogEntry], rows: Sequence[Row]) -> None: ...

    def store_event_batch(self, events: Sequence[EventLogEntry]) -> None:
        if batch := [event for event in events if event.dagster_event_type in _BATCHED]:
            self._store_asset_events(batch, list(self._rows(batch)))
        for event in events:
            if event.dagster_event_type not in _BATCHED:
                self.store_event(event)

    def _rows(self, events: Sequence[EventLogEntry]) -> Iterator[Row]:
        """An asset's planned events differ only in partition, so one is serialised for them all."""
        plans: dict[object, Row] = {}
        for entry in events:
            event = entry.get_dagster_event()
            if event.event_type == _PLANNED and event.partition:
                plan = entry.run_id, event.asset_key
                if plan not in plans:
                    plans[plan] = self._event_to_row(entry)
                yield _for_partition(plans[plan], event.partition)
            else:
                yield self._event_to_row(entry)
