"""The home as it was known at one time. Every tool reads through this, so none can look ahead."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from sage_core.bundle.model import Bundle
from sage_core.contracts.days import now, parse_time
from sage_core.contracts.errors import BadInput, NotFound
from sage_core.contracts.knowledge import Fact
from sage_core.contracts.risk import NATIONAL_INDEX, is_national
from sage_core.knowledge.rows import as_entity_id, fold
from sage_core.reads.reader import Reader


@dataclass(frozen=True)
class View:
    reader: Reader
    known_at: datetime | None = None

    def as_of(self, time: str | None) -> "View":
        """It can only move back."""
        if not time:
            return self
        moment = parse_time(time)
        return replace(self, known_at=min(moment, self.known_at or moment))

    @property
    def bundle(self) -> Bundle:
        return self.reader.inputs.bundle

    @property
    def region(self) -> str:
        return str(self.bundle.manifest.get("region") or "the importer")

    @property
    def present(self) -> datetime:
        return min(self.known_at or now(), now())

    @property
    def today(self) -> date:
        return self.present.date()

    def type_of(self, entity_id: str) -> str:
        node = self.bundle.entities.get(entity_id)
        return node.type if node else entity_id.partition("_")[0].title()

    def name(self, entity_id: str) -> str:
        if entity_id == NATIONAL_INDEX:
            return f"{self.region}'s national index"
        if node := self.bundle.entities.get(entity_id):
            return node.name
        try:
            entity = self.reader.entity(entity_id, self.known_at)
        except BadInput:
            return entity_id
        imo = entity.attributes.get("imo")
        return f"{entity.name} (IMO {imo})" if imo else entity.name

    def resolve(self, name: str) -> str:
        """The id of what bore this name at the time: a ship's later name would give away its renaming."""
        if node := self.reader.registry.find(name):
            return node.entity_id
        if not self.known_at or is_national(name):
            return self.reader.entity_id(name)
        entity_id = as_entity_id(name)
        if self.reader.ledger.facts(entity_id, known_at=self.known_at):
            return entity_id
        alike = self.reader.entities(name=name, known_at=self.known_at).items if name.strip() else []
        named = [entity.entity_id for entity in alike if fold(entity.name) == fold(name)]
        if len(named) > 1:
            raise NotFound(f"{len(named)} entities are named {name!r}; give an id, such as {named[0]}")
        return named[0] if named else self.reader.registry.resolve(name).entity_id

    def facts(self, entity_id: str, valid_at: datetime | None) -> list[Fact]:
        """Without `valid_at`, every interval."""
        try:
            return self.reader.facts(entity_id, valid_at, self.known_at)
        except NotFound:
            return []
