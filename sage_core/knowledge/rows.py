"""Between the contracts' models and the ledger's rows."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

import sqlalchemy as sa

from sage_core.contracts.days import UNIX_EPOCH, from_micros
from sage_core.contracts.episode import Episode
from sage_core.contracts.ids import canonical_json, digest, vessel_id
from sage_core.contracts.knowledge import Claim, Entity, Fact, Knowledge
from sage_core.contracts.signal import TriagedSignal
from sage_core.knowledge import schema

Values = dict[str, Any]
Stored = Mapping[Any, Any]

_MICROSECOND = timedelta(microseconds=1)


def micros(moment: datetime) -> int:
    return (moment - UNIX_EPOCH) // _MICROSECOND


def content_hash(table: sa.Table, row: Stored) -> str:
    content = [row[column] for column in schema.CONTENT[table]]
    return digest([row["producer"], row["available_at"], *content])[:32]


def fold(name: str) -> str:
    return " ".join(name.casefold().split())


def as_entity_id(name: str) -> str:
    """An IMO number, as people write it, stands for its ship's id."""
    imo = re.fullmatch(r"(?:imo[\s:]*)?(\d{7})", fold(name))
    return vessel_id(imo[1]) if imo else name.strip()


def _values(item: Entity | Claim) -> Values:
    return vars(item) | {
        "attributes": canonical_json(item.attributes),
        "available_at": micros(item.available_at),
    }


def _entity_row(entity: Entity) -> Values:
    return _values(entity) | {"folded_name": fold(entity.name)}


def _claim_row(claim: Claim) -> Values:
    return _values(claim) | {"valid_at": micros(claim.valid_at)}


def _signal_row(signal: TriagedSignal) -> Values:
    in_utc = {name: getattr(signal, name).astimezone(UTC) for name in ("observed_at", "available_at")}
    return {
        "signal_id": signal.signal_id,
        "source": signal.source,
        "route": signal.route,
        "entity_refs": "\n".join(signal.entity_refs),
        "body": canonical_json(signal.model_copy(update=in_utc).model_dump(mode="json")),
        **{name: micros(moment) for name, moment in in_utc.items()},
    }


def _episode_row(episode: Episode) -> Values:
    in_utc = {name: getattr(episode, name).astimezone(UTC) for name in ("observed_at", "available_at")}
    return {
        "episode_id": episode.episode_id,
        "kind": episode.kind,
        "body": episode.model_copy(update=in_utc).model_dump_json(),
        "available_at": micros(episode.available_at),
    }


def knowledge_rows(knowledge: Knowledge) -> dict[sa.Table, list[Values]]:
    return {
        schema.entities: [_entity_row(entity) for entity in knowledge.entities],
        schema.claims: [_claim_row(claim) for claim in knowledge.claims],
        schema.signals: [_signal_row(signal) for signal in knowledge.signals],
        schema.episodes: [_episode_row(episode) for episode in knowledge.episodes],
    }


def entity_of(row: Stored) -> Entity:
    return Entity(
        entity_id=row["entity_id"],
        type=row["type"],
        name=row["name"],
        attributes=json.loads(row["attributes"]),
        available_at=from_micros(row["available_at"]),
        source=row["source"],
    )


def episode_of(row: Stored) -> Episode:
    return Episode.model_validate_json(row["body"])


def fact_id(row: Stored) -> str:
    return f"fact_{row['hash']}"


def fact_of(row: Stored, invalid_at: int | None) -> Fact:
    return Fact(
        fact_id=fact_id(row),
        **{name: row[name] for name in (*schema.EDGE, "level", "source_tier", "evidence", "raw_sha256")},
        attributes=json.loads(row["attributes"]),
        valid_at=from_micros(row["valid_at"]),
        invalid_at=None if invalid_at is None else from_micros(invalid_at),
        available_at=from_micros(row["available_at"]),
        ingested_at=from_micros(row["ingested_at"]),
        source=row["source"],
    )
