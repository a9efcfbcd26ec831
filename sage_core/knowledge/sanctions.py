"""Listed ships as ledger knowledge: who they are, what they were called, and who sanctioned them when."""

from collections.abc import Iterator
from typing import Any

from sage_core.bundle.model import Bundle
from sage_core.bundle.registry import name_key
from sage_core.contracts.days import DayRange
from sage_core.contracts.ids import vessel_id
from sage_core.contracts.knowledge import Claim, Entity, Knowledge
from sage_core.feeds.sanctions.entries import LISTS
from sage_core.knowledge.gate.tiers import tier_of
from sage_core.lake.inputs import Inputs
from sage_core.signals.sanctions.history import Step
from sage_core.signals.sanctions.ships import Register, Sanction, ShipChange, ShipEntry, ship_changes

_ATTRIBUTES = {"NAMED": "name", "USES_MMSI": "mmsi", "FLAGGED_IN": "flag"}

# A ship's IMO number, the relation, its value, whether that holds, and the source.
Statement = tuple[str, str, str, bool, str]


def _stated(entry: ShipEntry | None) -> dict[str, str | None]:
    if entry is None:
        return dict.fromkeys(_ATTRIBUTES)
    return {"NAMED": entry.name, "USES_MMSI": next(iter(entry.mmsis), None), "FLAGGED_IN": entry.flag}


class _Descriptions:
    """Each ship's present name, MMSI and flag: the newest that any list has stated."""

    def __init__(self) -> None:
        self._present: dict[str, dict[str, str]] = {}

    def update(self, change: ShipChange) -> Iterator[Statement]:
        if change.new is None:
            return
        imo, present = change.new.imo, self._present.setdefault(change.new.imo, {})
        before = _stated(change.old if change.old and change.old.imo == imo else None)
        for relation, value in _stated(change.new).items():
            if value == before[relation]:
                continue  # another list may have said something newer since
            if value and name_key(value) != name_key(present.get(relation, "")):
                present[relation] = value
                yield imo, relation, value, True, change.source
            elif not value and change.is_amendment and present.get(relation) == before[relation]:
                yield imo, relation, present.pop(relation), False, change.source

    def entity(self, imo: str, step: Step, source: str) -> Entity:
        attributes = {_ATTRIBUTES[relation]: value for relation, value in self._present[imo].items()}
        return Entity(
            entity_id=vessel_id(imo),
            type="Vessel",
            name=attributes.pop("name", f"IMO {imo}"),
            attributes={"imo": imo, **attributes},
            available_at=step.published_at,
            source=source,
        )


def _provenance(bundle: Bundle, step: Step, imo: str) -> dict[str, Any]:
    listing = LISTS[step.list_id]
    return {
        "source_tier": tier_of(bundle, listing.citation),
        "evidence": f"IMO {imo} in {listing.title} of {step.published_at.date()}",
        "raw_sha256": step.vintage.raw_sha256,
    }


def _sanction_claim(bundle: Bundle, step: Step, sanction: Sanction) -> Claim:
    entry = sanction.change.new if sanction.holds else None
    return Claim(
        subject=vessel_id(sanction.imo),
        relation="SANCTIONED_BY",
        object=LISTS[step.list_id].authority_id,
        attributes={"list": step.list_id, "entry_id": entry.entry_id, "programs": entry.programs}
        if entry
        else {},
        valid_at=sanction.at,
        available_at=step.published_at,
        source=sanction.change.source,
        holds=sanction.holds,
        **_provenance(bundle, step, sanction.imo),
    )


def _description_claim(bundle: Bundle, step: Step, statement: Statement) -> Claim:
    """From the list's publication: a listing date says nothing of what the ship was called then."""
    imo, relation, value, holds, source = statement
    return Claim(
        subject=vessel_id(imo),
        relation=relation,
        object=value,
        valid_at=step.published_at,
        available_at=step.published_at,
        source=source,
        holds=holds,
        **_provenance(bundle, step, imo),
    )


def _authority(step: Step) -> Entity:
    kind = LISTS[step.list_id]
    return Entity(
        entity_id=kind.authority_id,
        type="Authority",
        name=kind.publisher,
        available_at=step.published_at,
        source=kind.citation,
    )


def sanctions_knowledge(inputs: Inputs, days: DayRange) -> Knowledge:
    """What the lists published in `days` said about ships, baselines included."""
    knowledge, register, descriptions = Knowledge(), Register(), _Descriptions()
    for step, changes in ship_changes(inputs, days.last):
        sanctions = register.update(step, changes)
        statements = [statement for change in changes for statement in descriptions.update(change)]
        if step.published_at.date() in days:
            described = {sanction.imo: sanction.change.source for sanction in sanctions if sanction.holds}
            described.update((imo, source) for imo, *_, source in statements)
            knowledge.entities += [
                descriptions.entity(imo, step, source) for imo, source in described.items()
            ]
            knowledge.claims += [
                _description_claim(inputs.bundle, step, statement) for statement in statements
            ]
            knowledge.claims += [_sanction_claim(inputs.bundle, step, sanction) for sanction in sanctions]
            if sanctions and LISTS[step.list_id].authority_id not in inputs.bundle.entities:
                knowledge.entities.append(_authority(step))
    return knowledge
