"""A bundle's nodes and edges as ledger facts."""

from collections.abc import Iterator
from datetime import timedelta
from functools import lru_cache
from typing import Any

from sage_core.bundle.model import Bundle, Row
from sage_core.bundle.schema import EDGES
from sage_core.contracts.bands import BAND_FLOORS
from sage_core.contracts.days import FIRST_DAY, start_of
from sage_core.contracts.ids import file_sha256
from sage_core.contracts.knowledge import Claim, Entity, Knowledge, Recorded
from sage_core.knowledge.gate.tiers import tier_of
from sage_core.knowledge.ledger import ALL_DAYS, Ledger


def load_bundle_facts(ledger: Ledger, bundle: Bundle) -> Recorded:
    """Make `bundle` the ledger's structure. What only an earlier bundle said is withdrawn."""
    known = start_of(FIRST_DAY)
    entities = [
        Entity(
            entity_id=node.entity_id,
            type=node.type,
            name=node.name,
            attributes=_attributes(bundle, node),
            available_at=known,
            source=node.source,
        )
        for node in bundle.entities.values()
    ]
    entities += [
        Entity(
            entity_id=f"band_{band}",
            type="Band",
            name=band,
            attributes={"floor": floor},
            available_at=known,
            source="SAGE risk bands",
        )
        for band, floor in BAND_FLOORS.items()
    ]
    return ledger.record("bundle", ALL_DAYS, Knowledge(entities, list(bundle_claims(bundle))))


def ensure_bundle_facts(ledger: Ledger, bundle: Bundle) -> None:
    """For a home on which no run has loaded a bundle yet."""
    if not ledger.entity("band_calm"):
        load_bundle_facts(ledger, bundle)


def _attributes(bundle: Bundle, row: Row) -> dict[str, Any]:
    """No line number, so that adding a row to a file leaves the facts of the others alone."""
    attributes = {**row.cells, "tier": row.tier, "file": row.file}
    if citation := bundle.citations.get(row.source):
        attributes["citation"] = {"label": citation.label, "url": citation.url}
    return attributes


@lru_cache(maxsize=64)
def _sha256(bundle: Bundle, file: str) -> str:
    return file_sha256(bundle.path / file)


def row_provenance(bundle: Bundle, row: Row) -> dict[str, Any]:
    return {
        "level": "FACT" if row.tier == "real" else "INFERENCE",
        "source_tier": tier_of(bundle, row.source),
        "evidence": f"{row.file}:{row.line}",
        "raw_sha256": _sha256(bundle, row.file),
    }


def bundle_claims(bundle: Bundle) -> Iterator[Claim]:
    for edge in bundle.relations:
        variant = " ".join(str(edge.get(column, "")) for column in EDGES[edge.type].key)
        spell = {True: edge.get("valid_from", FIRST_DAY)}
        if last_day := edge.get("valid_to"):
            spell[False] = last_day + timedelta(1)
        for holds, day in spell.items():
            yield Claim(
                subject=edge.src,
                relation=edge.type,
                object=edge.dst,
                variant=variant,
                attributes=_attributes(bundle, edge),
                valid_at=start_of(day),
                available_at=start_of(day),
                source=edge.source,
                holds=holds,
                **row_provenance(bundle, edge),
            )
