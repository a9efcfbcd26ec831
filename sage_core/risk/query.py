"""Stored risk, for readers."""

from datetime import date, datetime
from typing import Any

import duckdb

from sage_core.contracts.days import DayRange
from sage_core.contracts.home import Home
from sage_core.contracts.risk import FACTORS, RISK_SCORES
from sage_core.lake.engine import connect, literal, scan
from sage_core.lake.store import Lake
from sage_core.lake.yearbooks import fewest_files


def select_risk(connection: duckdb.DuckDBPyConnection, home: Home, days: DayRange) -> str:
    held = scan(RISK_SCORES, fewest_files(connection, home, RISK_SCORES, days))
    return f"SELECT * FROM ({held}) WHERE day BETWEEN '{days.first}' AND '{days.last}'"


def packed_risk(selected: str, also: str = "") -> str:
    """A SELECT over the risk table as readers see it: by day, with the factors packed together."""
    factors = ", ".join(f"{factor} := {factor}" for factor in FACTORS)
    parts = ", ".join(f"{factor} := {factor}_log_odds" for factor in FACTORS)
    packed = ", ".join(f"{factor}, {factor}_log_odds" for factor in FACTORS)
    return (
        f"SELECT * EXCLUDE ({packed}, available_at), struct_pack({factors}) AS factors, "
        f"CASE WHEN model_score IS NOT NULL THEN struct_pack({parts}) END AS attributions, {also} "
        f"FROM ({selected}) ORDER BY day, entity_id"
    )


def risk_between(
    home: Home, days: DayRange, entity_id: str | None = None, known_at: datetime | None = None
) -> list[dict[str, Any]]:
    # A parameter would make DuckDB import pandas, which takes longer than the whole query.
    named = f"entity_id = {literal(entity_id)}" if entity_id else "true"
    known = f"available_at <= {literal(known_at)}::TIMESTAMPTZ" if known_at else "true"
    with connect() as connection:
        rows = select_risk(connection, home, days)
        result = connection.execute(packed_risk(f"FROM ({rows}) WHERE {named} AND {known}"))
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def scored_days(home: Home) -> list[date]:
    return [date.fromisoformat(path.stem) for path in Lake(home.lake).files(RISK_SCORES)]


def any_scored(home: Home, days: DayRange) -> bool:
    with connect() as connection:
        known = f"FROM ({select_risk(connection, home, days)}) WHERE score IS NOT NULL LIMIT 1"
        return connection.execute(known).fetchone() is not None
