"""When each claim stops holding, and when that became known.

Claims that can supersede one another form a timeline. Its order depends on the claims alone, so
neither does any interval depend on the order of recording.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import merge
from operator import itemgetter
from typing import NamedTuple

from sage_core.contracts.knowledge import SINGLE_VALUED
from sage_core.knowledge.rows import Stored
from sage_core.knowledge.schema import EDGE

Timeline = tuple[str, ...]  # what its claims share


class Step(NamedTuple):
    """A claim's place in its timeline. At one valid time the later word stands, and a start beats an end."""

    valid_at: int
    available_at: int
    holds: bool
    hash: str
    object: str


class Ending(NamedTuple):
    """`former_ends` is JSON: the [end, known at] pairs that were believed before this end became known."""

    invalid_at: int | None = None
    invalid_known_at: int | None = None
    former_ends: str | None = None


_edge_of, _step_of, _ending_of = (itemgetter(*names) for names in (EDGE, Step._fields, Ending._fields))


def timeline_of(claim: Stored) -> Timeline:
    subject, relation, *_ = edge = _edge_of(claim)
    return (subject, relation) if relation in SINGLE_VALUED else tuple(edge)


def step_of(claim: Stored) -> Step:
    return Step(*_step_of(claim))


def stored_ending(claim: Stored) -> Ending:
    return Ending(*_ending_of(claim))


def endings(timeline: Iterable[Step]) -> Iterator[tuple[str, Ending]]:
    """The hash and ending of each claim that holds: the next start ends it, or an end naming its object."""
    starts: list[Step] = []
    ends: dict[str, list[Step]] = defaultdict(list)
    for step in sorted(timeline, reverse=True):
        if step.holds:
            named = ends.get(step.object)
            following = merge(reversed(starts), reversed(named)) if named else reversed(starts)
            yield step.hash, _ending(step, following)
        stack = starts if step.holds else ends[step.object]
        # A step that comes later and was known no sooner can never be the first known end.
        while stack and stack[-1].available_at >= step.available_at:
            stack.pop()
        stack.append(step)


def _ending(step: Step, following: Iterable[Step]) -> Ending:
    known: list[tuple[int, int]] = []
    for later in following:
        if not known or later.available_at < known[-1][1]:
            known.append((later.valid_at, max(later.available_at, step.available_at)))
        if later.available_at <= step.available_at:
            break
    if not known:
        return Ending()
    return Ending(*known[0], json.dumps(known[1:]) if len(known) > 1 else None)


def known_ends(row: Stored) -> list[tuple[int, int]]:
    """Each (end, known at) of a stored claim, the most recently learned first."""
    if row["invalid_at"] is None:
        return []
    former = json.loads(row["former_ends"]) if row["former_ends"] else []
    return [(row["invalid_at"], row["invalid_known_at"]), *former]


def end_known_by(row: Stored, known: int) -> int | None:
    return next((end for end, learned in known_ends(row) if learned <= known), None)
