"""Searching what SAGE remembers, and measuring how well that works."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sage_app.context import KnownAt, open_inputs
from sage_app.output import SYNTHETIC_NOTICE, Json, emit, note, plain, print_table
from sage_core.contracts.episode import Passage
from sage_core.contracts.home import Home

if TYPE_CHECKING:
    from sage_core.answers.evaluation.run import Evaluation

app = typer.Typer()


def _show(passages: Sequence[Passage]) -> None:
    for rank, passage in enumerate(passages, 1):
        print(f"{rank}. {plain(passage.title)}")
        if passage.text != passage.title:
            print(f"   {plain(passage.text)}")
        print(f"   {plain(passage.source)}, known {passage.available_at:%Y-%m-%d}, {passage.episode_id}\n")


@app.command()
def search(
    query: str,
    known_at: KnownAt = None,
    limit: Annotated[int, typer.Option(help="The most passages to give, up to 100.")] = 10,
    as_json: Json = False,
) -> None:
    """Passages that bear on a query, by words, meaning and the graph, as known at any time."""
    from sage_core.knowledge.search.searcher import Searcher

    searcher = Searcher(open_inputs())
    passages = searcher.search(query, known_at=known_at, limit=limit)
    if searcher.inputs.home.synthetic:
        note(SYNTHETIC_NOTICE)
    if searcher.notice:
        note(searcher.notice)
    if not passages:
        note(f"Nothing known{' by then' if known_at else ''} bears on this query.")
    emit(passages, as_json, lambda: _show(passages))


def _show_evaluation(evaluation: "Evaluation") -> None:
    header = ("half", "ranking", "hit@5", "MRR", "nDCG@10", "context precision", "context recall")
    rows = [
        (name, retriever, *(f"{value:.3f}" for value in metrics.values()))
        for name, half in evaluation.halves.items()
        for retriever, metrics in half.retrieval.items()
    ]
    print_table(header, rows, "No question has an answer to find.")
    for name, half in evaluation.halves.items():
        supported = "-" if half.supported_share is None else f"{half.supported_share:.1%}"
        print(
            f"{name}: answered {half.answered} of {half.answerable}; declined {half.declined} of "
            f"{half.unanswerable} with no answer; {supported} of {half.sentences} sentences supported; "
            f"{half.from_later} from later than asked."
        )


@app.command("eval")
def evaluate_(
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own questions, as YAML.")
    ] = None,
    half: Annotated[Literal["tuning", "held-out"] | None, typer.Option(help="Only this half.")] = None,
    as_json: Json = False,
) -> None:
    """Measure search and answers on known-answer questions; by default model-labelled ones about 2026."""
    from sage_core.answers.evaluation.questions import SHIPPED_QUESTIONS, read_questions
    from sage_core.answers.evaluation.run import evaluate
    from sage_core.reads.held_risk import HeldRisk
    from sage_core.reads.reader import Reader

    file = read_questions(questions or SHIPPED_QUESTIONS)
    home = Home.open()
    evaluation = evaluate(Reader(home, held=HeldRisk(home)), file, half)
    for line in evaluation.notes:
        note(line)
    emit(evaluation, as_json, lambda: _show_evaluation(evaluation))
