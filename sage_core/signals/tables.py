"""Signals as lake tables, and back."""

import json
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from sage_core.contracts.ids import canonical_json
from sage_core.contracts.signal import NormalizedSignal, Signal
from sage_core.contracts.tables import AVAILABLE_AT, OBSERVED_AT, Column, Table

DETECTED = Table(
    "core_signals__detected",
    "What the detectors noticed: traffic drops, news surges, price shocks, ships, stories and listings.",
    (
        Column("signal_id", "VARCHAR", "Hash of the signal's natural key."),
        Column("source", "VARCHAR", "ais, news, price or sanctions."),
        Column("kind", "VARCHAR", "What was noticed, such as traffic_drop."),
        OBSERVED_AT,
        AVAILABLE_AT,
        Column("entity_refs", "VARCHAR[]", "The entities it concerns."),
        Column("summary", "VARCHAR", "One plain sentence."),
        Column("severity", "DOUBLE", "From 0 to 1."),
        Column("publisher", "VARCHAR", "Whom to credit for the evidence."),
        Column("text", "VARCHAR", "Outside prose, such as a headline.", nullable=True),
        Column("payload", "JSON", "The numbers behind it."),
    ),
    key=("signal_id",),
)
TRIAGED = replace(
    DETECTED,
    name="core_signals__triaged",
    description="Each signal's route: numbers to extract, sanctions to synthesize, text by similarity.",
    columns=(
        *DETECTED.columns,
        Column("route", "VARCHAR", "synthesize, extract, store, drop, or wait for the embedding model."),
        Column("route_reason", "VARCHAR", "Why."),
    ),
)


def to_rows(signals: Sequence[NormalizedSignal], table: Table) -> pa.Table:
    records = [{**vars(signal), "payload": canonical_json(signal.payload)} for signal in signals]
    return pa.Table.from_pylist(records, table.arrow_schema)


def from_rows(rows: pa.Table, model: type[Signal]) -> list[Signal]:
    return [model(**{**row, "payload": json.loads(row["payload"])}) for row in rows.to_pylist()]
