"""From a brief, score, fact, episode, proposal or signal back to the raw bytes."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from sage_core.contracts.days import end_of, parse_day
from sage_core.contracts.errors import NotFound
from sage_core.contracts.knowledge import Fact
from sage_core.contracts.proposal import Queued, Why
from sage_core.contracts.risk import NATIONAL_INDEX, is_national
from sage_core.knowledge.gate.extract import registry_of
from sage_core.knowledge.gate.queue import disagreement_on, proposal_named, rival_statements
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.origins import Origins
from sage_core.lake.inputs import Inputs
from sage_core.reads.why_raw import archived_file, bundle_row
from sage_core.reads.why_sources import files, signal_step, stated_row

if TYPE_CHECKING:
    from sage_core.reads.why_risk import ScoreTrails

_MOST_CITED = 12


class _Tracer:
    def __init__(self, inputs: Inputs, ledger: Ledger, known_at: datetime) -> None:
        self.inputs, self.ledger, self.known_at, self.origins = inputs, ledger, known_at, Origins(inputs)

    @cached_property
    def scores(self) -> "ScoreTrails":
        from sage_core.reads.why_risk import ScoreTrails  # loads the warning model

        return ScoreTrails(self.origins, self.trace)

    def trace(self, name: str) -> Why | None:
        """None if nothing has that id, or it was not yet known."""
        kinds = {
            "fact": self._fact,
            "signal": self._signal,
            "episode": self._episode,
            "proposal": self._proposal,
            "document": self._document,
        }
        if "@" in name:
            step = self._score(name)
        else:
            step = kinds.get(name.partition("_")[0], self._brief)(name) or self._entity(name)
        return step if step and (step.available_at or self.known_at) <= self.known_at else None

    def _each(self, names: Iterable[str]) -> tuple[Why, ...]:
        return tuple(filter(None, map(self.trace, list(dict.fromkeys(names))[:_MOST_CITED])))

    def _score(self, name: str) -> Why | None:
        entity, _, day = name.rpartition("@")
        national = is_national(entity)
        entity_id = NATIONAL_INDEX if national else registry_of(self.inputs.bundle).resolve(entity).entity_id
        return self.scores.of(entity_id, parse_day(day))

    def _signal(self, name: str) -> Why | None:
        signal = self.ledger.signal(name)
        return signal_step(self.origins, signal) if signal else None

    def _brief(self, name: str) -> Why | None:
        if not (brief := self.ledger.brief(name)):
            return None
        scenario, day = brief.scenario, brief.scenario.day
        shocked = [shock.entity_id for shock in scenario.shocks]
        triggers = [f"{entity_id}@{day}" for entity_id in shocked] if scenario.trigger else []
        described = (entity_id for entity_id in shocked if entity_id in self.inputs.bundle.entities)
        return Why(
            kind="brief",
            id=name,
            summary=f"{brief.title} ({brief.status}), seal {brief.seal}, bundle {brief.bundle_digest[:16]}.",
            level="INFERENCE" if brief.status == "confirmed" else "HYPOTHESIS",
            available_at=end_of(day) if day else None,
            because=self._each(
                [*triggers, *(each.proposal_id for each in scenario.known.learned), *described]
            ),
        )

    def _entity(self, name: str) -> Why | None:
        if node := registry_of(self.inputs.bundle).find(name):
            row = stated_row(self.inputs, node)
            return Why(
                kind="entity", id=node.entity_id, summary=f"{node.name} ({node.source})", because=(row,)
            )
        if not (
            facts := [fact for fact in self.ledger.facts(name, None, self.known_at) if fact.subject == name]
        ):
            return None
        because = self._each(fact.fact_id for fact in reversed(facts))
        return Why(kind="entity", id=name, summary="Known by these facts.", because=because)

    def _document(self, name: str) -> Why | None:
        from sage_core.knowledge.documents.held import held_documents

        for each in held_documents(self.inputs.home):
            if each.document_id == name:
                step = archived_file(self.inputs, each.sha256, each.name, "a document that you added.")
                return step.model_copy(update={"available_at": each.published_at})
        return None

    def _episode(self, name: str) -> Why | None:
        if not (episode := self.ledger.episode(name)):
            return None
        return Why(
            kind="episode",
            id=name,
            summary=f"{episode.text} (written by {episode.written_by})",
            available_at=episode.available_at,
            because=self._each(episode.cites),
        )

    def _proposal(self, name: str) -> Why | None:
        try:
            proposal = proposal_named(self.inputs, name, self.known_at)
        except NotFound:
            return None
        return Why(
            kind="proposal",
            id=proposal.proposal_id,
            summary=f'{proposal.describe()} is {proposal.status}. {proposal.source}: "{proposal.evidence}"',
            disagreement=disagreement_on(self.inputs, proposal.edge, self.known_at),
            because=(*_decisions(proposal), *(self._each([proposal.cites or ""]) or self._quoted(proposal))),
            **proposal.model_dump(include={"level", "source_tier", "available_at"}),
        )

    def _quoted(self, proposal: Queued) -> tuple[Why, ...]:
        about, words = (
            f"where {proposal.proposed_by} found it.",
            proposal.evidence.split('"')[proposal.origin == "list"],
        )
        sha256 = proposal.raw_sha256
        return (archived_file(self.inputs, sha256, proposal.source, about, [words]),) if sha256 else ()

    def _fact(self, name: str) -> Why | None:
        if not (found := self.ledger.fact(name, self.known_at)):
            return None
        fact, receipt = found
        value = "" if fact.figure is None else f" = {fact.figure:g}"
        until = f" until {fact.invalid_at:%Y-%m-%d}" if fact.invalid_at else ""
        edge = fact.subject, fact.relation, fact.object
        return Why(
            kind="fact",
            id=name,
            summary=f"{' '.join(edge)}{value}, from {fact.valid_at:%Y-%m-%d}{until} ({fact.source}).",
            receipt=receipt,
            disagreement=disagreement_on(self.inputs, edge, self.known_at)
            or rival_statements(self.ledger, fact, self.known_at),
            because=self._grounds(fact),
            **fact.model_dump(include={"level", "source_tier", "available_at"}),
        )

    def _grounds(self, fact: Fact) -> tuple[Why, ...]:
        if fact.relation == "RISK_STATE":
            score = self._score(f"{fact.subject}@{fact.attributes['day']}")
            return (score.model_copy(update={"available_at": fact.available_at}),) if score else ()
        if "file" in fact.attributes and fact.evidence and fact.raw_sha256:
            return (bundle_row(self.inputs, fact.evidence, fact.raw_sha256),)
        return self._each([fact.source]) or files(self.inputs, self.origins.listing(fact))


def _decisions(proposal: Queued) -> Iterator[Why]:
    for turn, each in enumerate(proposal.decisions, 1):
        verdict = "Approved" if each.approved else "Rejected"
        said = f"{verdict} by {each.by} on {each.decided_at.date()}. {each.note}"
        yield Why(kind="decision", id=str(turn), summary=said.strip(), available_at=each.known_at)


def why(inputs: Inputs, name: str, known_at: datetime | None = None) -> Why:
    """`name` is an id, or ENTITY@DAY for a score. No step is later than `known_at`."""
    with closing(Ledger(inputs.home)) as ledger:
        step = _Tracer(inputs, ledger, known_at or end_of(date.max)).trace(name.strip()[:300])
    if not step:
        raise NotFound(
            f"nothing {'known by then ' * bool(known_at)}has the id {name[:80]!r}; give that of a brief, "
            "fact, signal, episode or proposal, or ENTITY@DAY for a backfilled score"
        )
    return step
