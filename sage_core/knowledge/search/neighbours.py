"""The entities that a query names, and those that the graph joined to them at the time."""

from collections.abc import Iterator
from datetime import date, datetime

import sqlalchemy as sa

from sage_core.bundle.registry import Registry, names_of
from sage_core.contracts.days import end_of, now
from sage_core.contracts.ids import vessel_id
from sage_core.contracts.knowledge import PLAIN_VALUED
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.rows import fold, micros
from sage_core.knowledge.schema import LIVE, entities

_NO_EDGE = PLAIN_VALUED | {"RISK_STATE"}
_LONGEST_NAME = 6  # words

_NAMED = sa.select(entities.c.entity_id, entities.c.name).where(
    LIVE,
    entities.c.folded_name.in_(sa.bindparam("names", expanding=True)),
    entities.c.available_at <= sa.bindparam("known"),
    entities.c.type != "Band",
)


def _possible_names(words: list[str]) -> Iterator[str]:
    for start, word in enumerate(words):
        # Ships bear names such as "Price", so one word is a name only with a capital.
        shortest = 1 if word[:1].isupper() else 2
        for end in range(start + shortest, min(start + _LONGEST_NAME, len(words)) + 1):
            yield fold(" ".join(words[start:end]))


def named_entities(
    query: str, registry: Registry, ledger: Ledger, known_at: datetime | None
) -> dict[str, str]:
    """Ids with their names: the bundle's by any alias, and the ledger's by name or IMO number."""
    words = [word.strip("?!,.;:\"'()") for word in query.split()]
    given = {"names": list(_possible_names(words)), "known": micros(known_at or end_of(date.max))}
    with ledger.engine.connect() as connection:
        named = dict(sorted(connection.execute(_NAMED, given).all()))
    named |= {vessel_id(word): word for word in words if len(word) == 7 and word.isdigit()}
    for entity_id in registry.mentions(query):
        named[entity_id] = " ".join(names_of(registry.resolve(entity_id)))
    return named


def neighbours_of(entity_id: str, ledger: Ledger, known_at: datetime | None) -> frozenset[str]:
    facts = ledger.facts(entity_id, known_at or now(), known_at)
    edges = [fact for fact in facts if fact.relation not in _NO_EDGE and fact.level != "HYPOTHESIS"]
    return frozenset(end for edge in edges for end in (edge.subject, edge.object)) - {entity_id}
