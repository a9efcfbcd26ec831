"""A person's decisions, and keeping the ledger in step with the journal."""

from collections.abc import Iterator
from contextlib import closing
from datetime import datetime

from sage_core.bundle.irregular import INTAKE_SHARE
from sage_core.bundle.model import Bundle
from sage_core.contracts.days import now
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import locked
from sage_core.contracts.knowledge import Knowledge, Recorded
from sage_core.contracts.proposal import MAX_EVIDENCE_CHARS, MAX_NAME_CHARS, Decision, Queued
from sage_core.impact.mix import can_shift, share_of
from sage_core.impact.network import build_network
from sage_core.knowledge.gate import journal
from sage_core.knowledge.gate.attest import attest_journal
from sage_core.knowledge.gate.intake import check_length
from sage_core.knowledge.gate.learned import moves_models, shares_in_force
from sage_core.knowledge.gate.queue import proposal_named
from sage_core.knowledge.gate.rules import bundle_edge
from sage_core.knowledge.ledger import ALL_DAYS, Ledger
from sage_core.knowledge.structure import ensure_bundle_facts
from sage_core.knowledge.synthesis.revisions import revision_episodes
from sage_core.lake.inputs import Inputs
from sage_core.upkeep.learned_facts import learned_claims


def record_learned(inputs: Inputs, ledger: Ledger) -> Recorded:
    """Make the ledger's learned facts those that follow from the journal and this bundle."""
    # Or one who read the journal earlier could write later, and withdraw an approval.
    with locked(inputs.home.root / "review.lock"):
        attest_journal(ledger)
        claims = learned_claims(inputs)
        episodes = list(revision_episodes(claims, inputs.bundle))
        return ledger.record("learned", ALL_DAYS, Knowledge(claims=claims, episodes=episodes))


def _can_hold(bundle: Bundle, subject: str, object: str) -> bool:
    kinds = bundle.entities[subject].type, bundle.entities[object].type
    return kinds[0] != kinds[1] and can_shift(build_network(bundle), subject, object)


def _check_usable(bundle: Bundle, proposal: Queued) -> None:
    if gone := {proposal.subject, proposal.object} - bundle.entities.keys():
        raise BadInput(f"this bundle has no {min(gone)}")
    if moves_models(proposal) and not _can_hold(bundle, proposal.subject, proposal.object):
        usual = share_of(build_network(bundle), proposal.subject, proposal.object) or 0
        raise BadInput(
            f"{proposal.subject} gives {usual:.0%} of {proposal.object}'s imports, and the bundle has no "
            "other crude or route to rebalance it with; reject it, or edit the bundle"
        )


def _known_at(proposal: Queued, as_of: datetime | None, moment: datetime) -> datetime:
    if as_of is None:
        return max(moment, proposal.available_at)
    if as_of > moment:
        raise BadInput("a decision cannot be dated in the future")
    if as_of < proposal.available_at:
        raise BadInput(f"its evidence was not available until {proposal.available_at:%Y-%m-%d %H:%M} UTC")
    if proposal.decisions and as_of <= proposal.decisions[-1].known_at:
        raise BadInput("a decision cannot be dated before the one that it reverses")
    return as_of


def decide(
    inputs: Inputs, proposal_id: str, approve: bool, by: str, note: str = "", as_of: datetime | None = None
) -> Queued:
    """It counts from now, or from `as_of`. Repeating it changes nothing; the opposite reverses it."""
    check_length("the reviewer's name", by, MAX_NAME_CHARS)
    check_length("the note", note, MAX_EVIDENCE_CHARS)
    if not by.strip():
        raise BadInput("say who decides")
    proposal, moment = proposal_named(inputs, proposal_id), now()
    if proposal.status != ("approved" if approve else "rejected"):
        if approve:
            _check_usable(inputs.bundle, proposal)
        known_at = _known_at(proposal, as_of, moment)
        decision = Decision(approved=approve, by=by.strip(), note=note, known_at=known_at, decided_at=moment)
        if not journal.keep_decision(inputs.home, proposal, decision, turn=len(proposal.decisions)):
            raise BadInput(f"someone has just decided {proposal.proposal_id}; look at it again")
    with closing(Ledger(inputs.home)) as ledger:
        ensure_bundle_facts(ledger, inputs.bundle)
        record_learned(inputs, ledger)
    return proposal_named(inputs, proposal.proposal_id)


def _own_share(bundle: Bundle, key: tuple[str, str, str]) -> float:
    """As its row states it or, for a pair with no row, as its loadings and routes imply to a percent."""
    if edge := bundle_edge(bundle, *key):
        return float(edge[INTAKE_SHARE])
    return round(share_of(build_network(bundle), key[0], key[2]) or 0, 2)


def clashes(inputs: Inputs, new: Bundle) -> Iterator[str]:
    """A line for each learned share in force whose own value `new` changes, or that cannot hold there."""
    for each in shares_in_force(inputs):
        key = (each.subject, each.relation, each.object)
        learned = f"{' '.join(key)} was learned as {100 * each.share:g}% ({each.proposal_id})"
        if gone := {each.subject, each.object} - new.entities.keys():
            yield f"{learned}, but the new bundle has no {min(gone)}; it lapses"
        elif not _can_hold(new, each.subject, each.object):
            yield f"{learned}, but the new bundle has no crude or route to rebalance it with; it lapses"
        elif (given := _own_share(new, key)) not in (_own_share(inputs.bundle, key), each.share):
            says = f"the new bundle says {100 * given:g}%"
            yield f"{learned}, and {says}; the learned value stands until it is rejected"
