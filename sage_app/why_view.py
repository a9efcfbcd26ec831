"""Proposals, disagreements and trails of evidence, as text."""

from collections.abc import Iterator, Sequence

from sage_app.output import note, print_lines, print_table
from sage_core.contracts.days import now
from sage_core.contracts.proposal import Disagreement, Queued, Why
from sage_core.knowledge.gate.learned import moves_models, shares_in_force
from sage_core.lake.inputs import Inputs

_CLOCK = "%Y-%m-%d %H:%M UTC"


def show_disagreements(found: Sequence[Disagreement]) -> None:
    header = ("value", "source", "source_tier", "level", "status", "valid_at", "evidence", "id")
    for each in found:
        print_lines("", f"Sources disagree on {each.subject} {each.relation} {each.object or ''}")
        print_table(header, [[getattr(side, name) for name in header] for side in each.sides], "")


def show_proposal(proposal: Queued, others: Disagreement | None) -> None:
    print_lines(
        f"{proposal.proposal_id} is {proposal.status}: {proposal.describe()}",
        f"  evidence   {proposal.evidence}",
        f"  source     {proposal.source}, tier {proposal.source_tier}, from {proposal.valid_at:{_CLOCK}}",
        f"  level      {proposal.level}, proposed by {proposal.proposed_by} ({proposal.origin})",
        f"  raw file   {proposal.raw_sha256 or 'unknown'}",
        *(
            f"  {'approved' if each.approved else 'rejected'}   by {each.by}, known from "
            f"{each.known_at:{_CLOCK}}. {each.note}"
            for each in proposal.decisions
        ),
    )
    show_disagreements([others] if others else [])


def show_outcome(inputs: Inputs, proposal: Queued) -> None:
    show_proposal(proposal, None)
    day = proposal.decisions[-1].known_at.date()
    stale = (
        f"Risk and briefs from {day} on are stale: `sage up` remakes them, "
        f"and so does `sage backfill --from {day} --to DAY`."
    )
    if not moves_models(proposal) or not any(each.approved for each in proposal.decisions):
        note("No score or scenario changes.")
    elif proposal.status == "approved" and proposal.proposal_id not in {
        each.proposal_id for each in shares_in_force(inputs)
    }:
        note("A later statement of this share is approved too, and stays in force.")
        if day < now().date():
            note(stale)
    else:
        note(f"Facts and what-ifs follow it now. {stale}")


def _trail(step: Why, stem: str, twig: str) -> Iterator[str]:
    marks = [
        step.level,
        step.source_tier is not None and f"tier {step.source_tier}",
        step.available_at and f"known {step.available_at:{_CLOCK}}",
        step.receipt and f"receipt {step.receipt}",
    ]
    told = ", ".join(str(mark) for mark in marks if mark)
    yield f"{stem}{twig}{step.kind} {step.id}" + (f" [{told}]" if told else "")
    stem += {"": "", "|- ": "|  ", "`- ": "   "}[twig]
    lines = [step.summary]
    if raw := step.raw:
        lines.append(f"{raw.path or 'The file is gone.'}{'' if raw.intact or not raw.path else ' (ALTERED)'}")
        lines += [f"line {raw.line}: {raw.excerpt}"] if raw.excerpt else []
    yield from (f"{stem}{'|' if step.because else ' '}  {line}" for line in lines)
    for place, cause in enumerate(step.because, 1):
        yield from _trail(cause, stem, "`- " if place == len(step.because) else "|- ")


def _disputes(step: Why) -> Iterator[Disagreement]:
    if step.disagreement:
        yield step.disagreement
    for cause in step.because:
        yield from _disputes(cause)


def show_why(trail: Why) -> None:
    print_lines(*_trail(trail, "", ""))
    show_disagreements(list(dict.fromkeys(_disputes(trail))))
