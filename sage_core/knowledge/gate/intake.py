"""The way in for models and outside clients. Nothing here changes a fact or a score."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from typing import Any, get_args

from sage_core.bundle.irregular import INTAKE_SHARE
from sage_core.bundle.model import Bundle
from sage_core.bundle.schema import EDGES
from sage_core.contracts.days import now
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import replacing
from sage_core.contracts.ids import stable_id
from sage_core.contracts.knowledge import UNVERIFIED, Level
from sage_core.contracts.proposal import (
    MAX_EVIDENCE_CHARS,
    MAX_NAME_CHARS,
    Draft,
    Proposal,
    Queued,
    SourceText,
)
from sage_core.knowledge.gate import journal, wording
from sage_core.knowledge.gate.attest import attest_journal
from sage_core.knowledge.gate.extract import Figure, figures, read_shares, registry_of
from sage_core.knowledge.gate.queue import proposal_named, proposals
from sage_core.knowledge.gate.rules import apply_rules
from sage_core.knowledge.gate.tiers import tier_of
from sage_core.knowledge.ledger import Ledger
from sage_core.lake.inputs import Inputs

MAX_PENDING_FROM_CLIENTS = 1_000


def check_length(name: str, text: str, most: int) -> None:
    if len(text) > most:
        raise BadInput(f"{name} has {len(text):,} characters; the most is {most:,}")
    if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in text):
        raise BadInput(f"{name} is not plain text")


def _checked_edge(bundle: Bundle, draft: Draft, by: str) -> dict[str, Any]:
    for name, text in {
        **draft.model_dump(include={"subject", "relation", "object", "source"}),
        "the proposer": by,
    }.items():
        check_length(name, text, MAX_NAME_CHARS)
    check_length("the evidence", draft.evidence, MAX_EVIDENCE_CHARS)
    if not draft.evidence.strip():
        raise BadInput("a proposal needs evidence: quote the words that say so")
    relation = draft.relation.strip().upper()
    if relation not in EDGES:
        raise BadInput(f"unknown relation {draft.relation!r}; choose from {', '.join(EDGES)}")
    kind, registry = EDGES[relation], registry_of(bundle)
    subject = registry.resolve(draft.subject, kind.sources).entity_id
    target = registry.resolve(draft.object, kind.targets).entity_id
    if subject == target:
        raise BadInput(f"an edge cannot join {subject} to itself")
    if draft.share is not None and INTAKE_SHARE not in kind.columns:
        raise BadInput(f"{relation} has no share; only FEEDS and SUPPLIES do")
    if draft.share is not None and not 0 <= draft.share <= 1:
        raise BadInput(f"a share is from 0 to 1, such as 0.25 for 25%, not {draft.share:g}")
    share = None if draft.share is None else abs(round(draft.share, 4))
    return {"subject": subject, "relation": relation, "object": target, "share": share}


def _stating(share: float, text: str, year: int, within: tuple[int, int]) -> Figure:
    for figure in figures(text, year):
        if figure.share == share and figure.span[0] < within[1] and within[0] < figure.span[1]:
            return figure
    raise BadInput(
        f"the evidence does not state {100 * share:g}% as a share; "
        "a change, a range, a denial, a question or an order does not count"
    )


def _weakest(*levels: Level) -> Level:
    """Whatever a model or a client says, it inferred."""
    order: tuple[Level, ...] = get_args(Level)
    return max(order[1], *levels, key=order.index)


def _quoting(bundle: Bundle, read: SourceText, span: tuple[int, int], **edge: Any) -> Proposal:
    quote = read.text[slice(*span)]
    key = (*(edge[name] for name in ("origin", "subject", "relation", "object", "share")), read.cites, quote)
    return Proposal(
        proposal_id=stable_id("proposal", *key),
        evidence=quote,
        span=span,
        source_tier=tier_of(bundle, read.source),
        valid_at=read.observed_at,
        **read.model_dump(include={"source", "cites", "raw_sha256", "available_at"}),
        **edge,
    )


def stated_in(bundle: Bundle, read: SourceText) -> Iterator[Proposal]:
    for reading in read_shares(bundle, read.text, read.observed_at.year):
        figure = reading.figure
        edge = {"subject": reading.subject, "relation": reading.relation, "object": reading.object}
        yield _quoting(
            bundle,
            read,
            figure.span,
            share=figure.share,
            level=figure.level,
            origin="text",
            proposed_by="sage",
            **edge,
        )


def _from_model(bundle: Bundle, draft: Draft, by: str, read: SourceText) -> Proposal:
    """The text's own source and dates stand, whatever the model says of them."""
    edge, quote = _checked_edge(bundle, draft, by), draft.evidence.strip()
    if (start := read.text.find(quote)) < 0:
        raise BadInput("the evidence is not a quotation from the text")
    if wording.ORDERS.search(read.text):
        raise BadInput("the text gives orders")
    span, level = (start, start + len(quote)), _weakest(draft.level)
    if edge["share"] is not None:
        figure = _stating(edge["share"], read.text, read.observed_at.year, span)
        span, level = figure.span, _weakest(level, figure.level)
    if unnamed := {edge["subject"], edge["object"]} - set(registry_of(bundle).mentions(read.text)):
        raise BadInput(f"the text does not name {min(unnamed)}")
    return _quoting(bundle, read, span, level=level, origin="model", proposed_by=by, **edge)


def _from_client(bundle: Bundle, draft: Draft, by: str) -> Proposal:
    """SAGE has only the client's word for the source, so it is unverified whatever it is called."""
    edge, text, moment = _checked_edge(bundle, draft, by), draft.evidence.strip(), now()
    valid_at, level = draft.valid_at or moment, _weakest(draft.level)
    if valid_at > moment:
        raise BadInput("valid_at is in the future; propose what is foreseen as a HYPOTHESIS, undated")
    if edge["share"] is not None:
        level = _weakest(level, _stating(edge["share"], text, valid_at.year, (0, len(text))).level)
    since = draft.valid_at and draft.valid_at.timestamp()
    return Proposal(
        proposal_id=stable_id("proposal", "client", edge, level, draft.source, text, since),
        level=level,
        origin="client",
        proposed_by=by,
        source=draft.source.strip() or by,
        source_tier=UNVERIFIED,
        evidence=text,
        span=None,
        cites=None,
        raw_sha256=hashlib.sha256(text.encode()).hexdigest(),
        valid_at=valid_at,
        available_at=moment,
        **edge,
    )


def _archive_evidence(inputs: Inputs, proposal: Proposal) -> None:
    """Keep a client's words as a raw file, unless too many wait."""
    waiting = {each.proposal_id for each in proposals(inputs, "pending") if each.origin == "client"}
    if len(waiting - {proposal.proposal_id}) >= MAX_PENDING_FROM_CLIENTS:
        raise BadInput(f"{len(waiting):,} proposals from clients already wait; `sage review` decides them")
    with replacing(inputs.archive.raw_path(str(proposal.raw_sha256)), durable=True) as scratch:
        scratch.write_bytes(proposal.evidence.encode())


def _admit(inputs: Inputs, proposal: Proposal) -> Queued:
    journal.keep_proposal(inputs.home, proposal)
    apply_rules(inputs, proposal, now())
    with closing(Ledger(inputs.home)) as ledger:
        attest_journal(ledger, journal.PROPOSALS, journal.DECISIONS)
    return proposal_named(inputs, proposal.proposal_id)


def propose(inputs: Inputs, draft: Draft, by: str, read: SourceText | None = None) -> Queued:
    """Queue an edge from the model `by`, which `read` a text, or else from the outside client `by`.

    The same draft again gives the same proposal. One that fails a check is BadInput, and nothing is stored.
    """
    if read:
        return _admit(inputs, _from_model(inputs.bundle, draft, by, read))
    proposal = _from_client(inputs.bundle, draft, by)
    _archive_evidence(inputs, proposal)
    return _admit(inputs, proposal)
