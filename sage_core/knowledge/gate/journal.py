"""Proposals that cannot be found again, and all decisions, as sealed records in the archive."""

import os
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache

from sage_core.contracts.errors import SageError
from sage_core.contracts.home import Home
from sage_core.contracts.ids import digest
from sage_core.contracts.proposal import Decision, Proposal, Queued, Status
from sage_core.contracts.records import Record
from sage_core.lake.journal import Journal

PROPOSALS, DECISIONS = "proposals", "decisions"


def _add(home: Home, kind: str, key: object, record: Record) -> bool:
    return Journal(home, kind).add(key, record | {"seal": digest(record)})


def _records(home: Home, kind: str) -> Iterator[Record]:
    journal = Journal(home, kind)
    for record in journal.records():
        if record.pop("seal", None) != digest(record):
            raise SageError(f"a record in {journal.folder} does not match its seal; restore it from a backup")
        yield record


def broken_seals(home: Home) -> Iterator[str]:
    for kind in (PROPOSALS, DECISIONS):
        try:
            list(_records(home, kind))
        except SageError as error:
            yield str(error)


def _state(home: Home, kind: str) -> frozenset[tuple[str, int]]:
    folder = Journal(home, kind).folder
    entries = (
        [entry for entry in os.scandir(folder) if entry.name.endswith(".json")] if folder.is_dir() else []
    )
    return frozenset((entry.name, entry.stat().st_mtime_ns) for entry in entries)


def keep_proposal(home: Home, proposal: Proposal) -> bool:
    return _add(home, PROPOSALS, proposal.proposal_id, {"proposal": proposal.model_dump(mode="json")})


def kept_proposals(home: Home) -> list[Proposal]:
    return [Proposal.model_validate(record["proposal"]) for record in _records(home, PROPOSALS)]


def keep_decision(home: Home, proposal: Proposal, decision: Decision, turn: int) -> bool:
    """With the whole proposal, so that it stands by itself. False if that turn was taken."""
    record = {
        "proposal": proposal.model_dump(mode="json", include=set(Proposal.model_fields)),
        "decision": decision.model_dump(mode="json"),
        "turn": turn,
    }
    return _add(home, DECISIONS, [proposal.proposal_id, turn], record)


def queued(proposal: Proposal, decisions: tuple[Decision, ...], known_at: datetime | None = None) -> Queued:
    known = tuple(each for each in decisions if known_at is None or each.known_at <= known_at)
    status: Status = "pending" if not known else "approved" if known[-1].approved else "rejected"
    return Queued(**vars(proposal) | {"status": status, "decisions": known})


def decided(home: Home) -> tuple[Queued, ...]:
    """Every proposal that has had a decision."""
    return _decided(home, _state(home, DECISIONS))


@lru_cache(maxsize=2)
def _decided(home: Home, _files: object) -> tuple[Queued, ...]:
    by_id: dict[str, list[Record]] = defaultdict(list)
    for record in sorted(_records(home, DECISIONS), key=lambda record: record["turn"]):
        by_id[record["proposal"]["proposal_id"]].append(record)
    return tuple(
        queued(
            Proposal.model_validate(records[0]["proposal"]),
            tuple(Decision.model_validate(record["decision"]) for record in records),
        )
        for _, records in sorted(by_id.items())
    )
