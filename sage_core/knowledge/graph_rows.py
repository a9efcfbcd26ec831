"""Ledger rows as Neo4j properties, and the Cypher that writes them."""

import json
import re
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from sage_core.contracts.errors import SageError
from sage_core.contracts.knowledge import PLAIN_VALUED
from sage_core.knowledge.intervals import known_ends
from sage_core.knowledge.rows import Stored, Values, fact_id

Statement = tuple[str, list[Any]]  # Cypher, and its $rows

_TIMES = ("valid_at", "invalid_at", "invalid_known_at", "available_at", "ingested_at")
_PROVENANCE = ("level", "source_tier", "evidence", "raw_sha256")
_times_of, _provenance_of = itemgetter(*_TIMES), itemgetter(*_PROVENANCE)
_RESERVED = frozenset(
    {*_TIMES, *_PROVENANCE, "id", "fact_id", "variant", "former_ends", "former_ends_known_at"}
)


def checked(name: str) -> str:
    """A label or relation type that is safe to write into Cypher and is not one of the mirror's own."""
    if not re.fullmatch(r"(?!Sage)[A-Za-z][A-Za-z0-9_]{0,63}", name):
        raise SageError(f"{name!r} cannot be a Neo4j label or relation type")
    return name


def _properties(row: Stored) -> Values:
    """All attributes as JSON, and the plain ones as properties too, since Neo4j has no nested values."""
    plain = {name: value for name, value in json.loads(row["attributes"]).items() if _fits(name, value)}
    return plain | {"attributes": row["attributes"], "source": row["source"]}


def _fits(name: str, value: Any) -> bool:
    kind = type(value)
    storable = kind is str or kind is float or kind is bool or (kind is int and abs(value) < 2**63)
    return storable and name.isidentifier() and name not in _RESERVED


def node_row(entity_id: str, row: Stored | None) -> Values:
    """A withdrawn entity keeps only its id, for as long as an edge needs it."""
    if row is None:
        return {"id": entity_id}
    return _properties(row) | {"id": entity_id, "name": row["name"], "type": checked(row["type"])}


def _edge_row(row: Stored) -> list[Any]:
    """A list with times as integers, which the driver packs several times faster than a map of datetimes."""
    properties = _properties(row)
    properties.update(zip(_PROVENANCE, _provenance_of(row), strict=True), fact_id=fact_id(row))
    if row["variant"]:
        properties["variant"] = row["variant"]
    former = known_ends(row)[1:] or None
    return [row["subject"], row["relation"], row["object"], properties, former, *_times_of(row)]


def _time(micros: str) -> str:
    fraction = f"(({micros} % 1000000 + 1000000) % 1000000)"  # never negative, even before 1970
    moment = f"datetime.fromEpoch(({micros} - {fraction}) / 1000000, {fraction} * 1000)"
    return f"CASE WHEN {micros} IS NOT NULL THEN {moment} END"


UPSERT_NODES = """
UNWIND $rows AS row
MERGE (n:Sage {id: row.id})
WITH n, row, [old IN [n.type] WHERE old <> coalesce(row.type, '')] AS stale
REMOVE n:$(stale)
SET n = row, n:$([label IN [row.type] WHERE label IS NOT NULL])
"""


def edge_index(relation: str) -> str:
    name = checked(relation)
    return f"CREATE INDEX sage_{name}_by_id IF NOT EXISTS FOR ()-[r:{name}]-() ON (r.fact_id)"


def _remove_edges(relation: str) -> str:
    return f"UNWIND $rows AS id MATCH ()-[r:{checked(relation)} {{fact_id: id}}]->() DELETE r"


_MERGE_ENDS = "UNWIND $rows AS row MERGE (n:Sage {id: row[0]}) WITH n WHERE row[1] SET n:SageValue"
# One statement for all relations, since a server that has just started is slow to plan each.
_CREATE_EDGES = f"""
UNWIND $rows AS row
MATCH (s:Sage {{id: row[0]}}), (o:Sage {{id: row[2]}})
CREATE (s)-[r:$(row[1]) {{
    {", ".join(f"{name}: {_time(f'row[{index}]')}" for index, name in enumerate(_TIMES, 5))},
    former_ends: [pair IN row[4] | {_time("pair[0]")}],
    former_ends_known_at: [pair IN row[4] | {_time("pair[1]")}]
}}]->(o)
SET r += row[3]
"""


def edge_statements(claims: Sequence[Stored], replacing: bool) -> list[Statement]:
    """Remove, then create: MERGE would search every edge between two nodes, and some have thousands."""
    newest = {row["hash"]: row for row in claims}.values()
    live = [row for row in newest if row["withdrawn_at"] is None]
    values = {row["object"] for row in live if row["relation"] in PLAIN_VALUED}
    ends = sorted({row[end] for row in live for end in ("subject", "object")})
    removals = [
        (_remove_edges(relation), [fact_id(row) for row in newest if row["relation"] == relation])
        for relation in sorted({row["relation"] for row in newest if replacing})
    ]
    return [
        *removals,
        (_MERGE_ENDS, [[end, end in values] for end in ends]),
        (_CREATE_EDGES, [_edge_row(row) for row in live]),
    ]
