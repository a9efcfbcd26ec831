"""Deciding what SAGE may learn, and asking why it holds what it does."""

from datetime import datetime
from typing import Annotated, Literal

import typer

from sage_app.context import KnownAt, open_inputs, publication_option
from sage_app.output import Json, emit, note, print_table

app = typer.Typer()
review_app = typer.Typer(help="Approve or reject what was read from text or suggested by a model or client.")
app.add_typer(review_app, name="review")

Id = Annotated[str, typer.Argument(metavar="ID", help="A proposal's id, or its start.")]
By = Annotated[str | None, typer.Option(metavar="NAME", help="Who decides; by default your login name.")]
Note = Annotated[str, typer.Option("--note", metavar="TEXT", help="Why; kept with the decision.")]
AsOf = Annotated[
    datetime | None, publication_option("Count it from this past time; later days become stale.")
]
Shown = Literal["pending", "approved", "rejected", "all"]


@review_app.callback(invoke_without_command=True)
def review(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_proposals(as_json=as_json)


@review_app.command("list")
def list_proposals(
    status: Annotated[Shown, typer.Option(case_sensitive=False)] = "pending",
    known_at: KnownAt = None,
    as_json: Json = False,
) -> None:
    """Proposals with their evidence, oldest first."""
    from sage_core.knowledge.gate.queue import proposals

    found = proposals(open_inputs(), None if status == "all" else status, known_at)
    header = ("id", "status", "proposes", "level", "source", "tier", "evidence")
    rows = [
        (p.proposal_id, p.status, p.describe(), p.level, p.source, p.source_tier, p.evidence) for p in found
    ]
    empty = "No such proposals. `sage backfill` reads new headlines for them."
    emit(found, as_json, lambda: print_table(header, rows, empty))


@review_app.command()
def show(proposal_id: Id, as_json: Json = False) -> None:
    """One proposal: its evidence, its decisions, and what other sources say."""
    from sage_app.why_view import show_proposal
    from sage_core.knowledge.gate.queue import disagreement_on, proposal_named

    inputs = open_inputs()
    proposal = proposal_named(inputs, proposal_id)
    others = disagreement_on(inputs, proposal.edge)
    emit({**vars(proposal), "disagreement": others}, as_json, lambda: show_proposal(proposal, others))


@review_app.command()
def disagreements(known_at: KnownAt = None, as_json: Json = False) -> None:
    """Each share on which sources differ, side by side."""
    from sage_app.why_view import show_disagreements
    from sage_core.knowledge.gate import queue

    found = queue.disagreements(open_inputs(), known_at=known_at)
    emit(found, as_json, lambda: show_disagreements(found) if found else note("No sources disagree."))


def _decide(
    proposal_id: str, approved: bool, by: str | None, why: str, as_of: datetime | None, as_json: bool
) -> None:
    from getpass import getuser

    from sage_app.why_view import show_outcome
    from sage_core.upkeep.review import decide

    inputs = open_inputs()
    decided = decide(inputs, proposal_id, approved, getuser() if by is None else by, why, as_of)
    emit(decided, as_json, lambda: show_outcome(inputs, decided))


@review_app.command()
def approve(
    proposal_id: Id, by: By = None, why: Note = "", as_of: AsOf = None, as_json: Json = False
) -> None:
    """Make a proposal a fact from now on. Earlier days' results stay as they were."""
    _decide(proposal_id, True, by, why, as_of, as_json)


@review_app.command()
def reject(proposal_id: Id, by: By = None, why: Note = "", as_of: AsOf = None, as_json: Json = False) -> None:
    """Turn a proposal down, or take back its approval."""
    _decide(proposal_id, False, by, why, as_of, as_json)


@app.command()
def why(
    name: Annotated[str, typer.Argument(metavar="ID", help="Or ENTITY@DAY, for a score.")],
    known_at: KnownAt = None,
    as_json: Json = False,
) -> None:
    """Trace a brief, score, fact, signal, episode or proposal back to the raw files."""
    from sage_app.why_view import show_why
    from sage_core.reads.why import why as trace

    trail = trace(open_inputs(), name, known_at)
    emit(trail, as_json, lambda: show_why(trail))
