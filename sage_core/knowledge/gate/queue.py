"""Every proposal in one queue, and the edges on which sources disagree."""

from collections import defaultdict
from contextlib import closing
from datetime import datetime

import sqlalchemy as sa

from sage_core.bundle.irregular import INTAKE_SHARE
from sage_core.bundle.model import Bundle, Edge
from sage_core.contracts.errors import BadInput, NotFound
from sage_core.contracts.knowledge import PLAIN_VALUED, Fact
from sage_core.contracts.proposal import Disagreement, Proposal, Queued, Side, Status
from sage_core.knowledge import schema
from sage_core.knowledge.gate.journal import decided, kept_proposals, queued
from sage_core.knowledge.gate.rules import bundle_edge
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.structure import row_provenance
from sage_core.lake.inputs import Inputs


def _found(inputs: Inputs) -> list[Proposal]:
    with closing(Ledger(inputs.home)) as ledger, ledger.engine.connect() as connection:
        bodies = connection.scalars(sa.select(schema.proposals.c.body).where(schema.LIVE)).all()
    return [Proposal.model_validate_json(body) for body in bodies]


def proposals(inputs: Inputs, status: Status | None = None, known_at: datetime | None = None) -> list[Queued]:
    """Oldest first, each as it stood at `known_at`."""
    every = {each.proposal_id: queued(each, ()) for each in (*_found(inputs), *kept_proposals(inputs.home))}
    every |= {each.proposal_id: queued(each, each.decisions, known_at) for each in decided(inputs.home)}
    wanted = (
        each
        for each in every.values()
        if status in (None, each.status) and (known_at is None or each.available_at <= known_at)
    )
    return sorted(wanted, key=lambda each: (each.available_at, each.proposal_id))


def proposal_named(inputs: Inputs, name: str, known_at: datetime | None = None) -> Queued:
    """By its id, or the start of just one."""
    start = name.strip().lower().removeprefix("proposal_")
    every = proposals(inputs, known_at=known_at) if start else []
    found = [each for each in every if each.proposal_id.startswith(f"proposal_{start}")]
    if not found:
        raise NotFound(f"no proposal has the id {name[:80]!r}; `sage review list` lists them")
    if len(found) > 1:
        raise BadInput(f"{name!r} could be any of {len(found)} proposals; give more of the id")
    return found[0]


def _bundle_side(bundle: Bundle, edge: Edge) -> Side:
    told = row_provenance(bundle, edge)
    del told["raw_sha256"]
    return Side(value=edge[INTAKE_SHARE], source=edge.source, status="bundle", valid_at=None, id=None, **told)


def disagreements(
    inputs: Inputs, entity_id: str | None = None, known_at: datetime | None = None
) -> list[Disagreement]:
    """Each share for which the bundle and the proposals that were not rejected give several values."""
    by_edge: dict[tuple[str, str, str], list[Side]] = defaultdict(list)
    for each in proposals(inputs, known_at=known_at):
        if (
            each.share is not None
            and each.status != "rejected"
            and entity_id in (None, each.subject, each.object)
        ):
            shown = each.model_dump(include=set(Side.model_fields))
            by_edge[each.edge].append(Side(value=each.share, id=each.proposal_id, **shown))
    for key, sides in by_edge.items():
        if edge := bundle_edge(inputs.bundle, *key):
            sides.insert(0, _bundle_side(inputs.bundle, edge))
    return [
        Disagreement(subject=subject, relation=relation, object=object, sides=tuple(sides))
        for (subject, relation, object), sides in sorted(by_edge.items())
        if len({side.value for side in sides}) > 1
    ]


def disagreement_on(
    inputs: Inputs, edge: tuple[str, str, str], known_at: datetime | None = None
) -> Disagreement | None:
    found = disagreements(inputs, edge[0], known_at)
    return next((each for each in found if (each.subject, each.relation, each.object) == edge), None)


def rival_statements(ledger: Ledger, fact: Fact, known_at: datetime) -> Disagreement | None:
    """Every name, flag or MMSI that the lists have given a ship, if they have given several."""
    if fact.relation not in PLAIN_VALUED:
        return None
    rivals = [each for each in ledger.facts(fact.subject, None, known_at) if each.relation == fact.relation]
    sides = tuple(
        Side(
            value=each.object,
            status="superseded" if each.invalid_at else "current",
            id=each.fact_id,
            **each.model_dump(include=set(Side.model_fields)),
        )
        for each in rivals
    )
    several = len({side.value for side in sides}) > 1
    return (
        Disagreement(subject=fact.subject, relation=fact.relation, object=None, sides=sides)
        if several
        else None
    )
