"""Commands that test, train and describe the warning model, and keep its score."""

from typing import TYPE_CHECKING, Annotated

import typer

from sage_app.context import From, To, open_home, open_inputs
from sage_app.output import Json, console, emit, note, print_lines, table
from sage_core.bundle.registry import Registry
from sage_core.contracts.days import DayRange, now
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home

if TYPE_CHECKING:
    from sage_core.contracts.warning import Performance, Scoreboard

app = typer.Typer()


def _run(job_name: str) -> Home:
    from sage_core.risk.panel import build_panel

    inputs = open_inputs()
    build_panel(inputs)  # too little data is bad input, which a failed run could not say

    from sage_app.launch import run_job
    from sage_resources.platform import Sage

    run_job(Sage.from_environment(), job_name)
    return inputs.home


def _show_targets(results: "dict[str, Performance]", title: str) -> None:
    by_target = zip(*(performance.targets for performance in results.values()), strict=True)
    rows = [
        (targets[0].name, *(f"{each.measured}{' MISSED' * (each.met is False)}" for each in targets))
        for targets in by_target
    ]
    console().print(table(("target", *results), rows, title))


@app.command()
def backtest(as_json: Json = False) -> None:
    """Test the warning model and its rivals out of sample, and write a report with plots."""
    from sage_core.contracts.warning import Backtest
    from sage_core.risk.reports import read_report, report_path

    home = _run("backtest")
    result, page = read_report(home, Backtest), report_path(home, Backtest, "html")
    assert result is not None
    if result.missing_feeds:
        note(f"Note: the archive has no {' or '.join(result.missing_feeds)} data, so the test ran without.")

    def show() -> None:
        _show_targets(result.leave_one_out, "One crisis left out")
        console().print(
            f"Winner: {result.default_scorer}. {result.rule}\nThe report, with its limits: {page}"
        )

    emit({**result.model_dump(), "report": page}, as_json, show)


@app.command()
def train(as_json: Json = False) -> None:
    """Retrain the warning model. It replaces the current one, from today, only if it backtests better."""
    from sage_core.contracts.warning import Training
    from sage_core.risk.reports import read_report

    result = read_report(_run("train"), Training)
    assert result is not None
    said = f"{'Promoted' if result.promoted else 'Not promoted'}: {result.reason}."
    emit(result, as_json, lambda: print(f"{said} In force: {result.in_force[:12]}"))


@app.command()
def model(as_json: Json = False) -> None:
    """The card of the warning model in force."""
    from sage_core.risk.releases import releases

    release = releases(open_inputs())[-1]
    card, since = release.card, release.promoted_at

    def show() -> None:
        origin = f"promoted on {since:%Y-%m-%d}" if since else "from the bundle"
        console().print(
            f"Model {card.model_id[:12]}, {origin}. {card.purpose}\n"
            f"Trained through {card.fitted.trained_through} on {', '.join(card.fitted.crises)}.\n"
            f"Corridors' scores are set by: {release.scorer}."
        )
        _show_targets({"model": card.performance}, "One crisis left out")
        console().print("\n".join(f"- {limit}" for limit in card.limits))

    emit({**card.model_dump(), "scorer": release.scorer, "promoted_at": since}, as_json, show)


def _show_scoreboard(board: "Scoreboard") -> None:
    screen = console()
    for title, items in (("Warnings", board.warnings), ("Briefs", board.briefs)):
        if rows := [item.model_dump() for item in items]:
            header = [
                name.removesuffix("_usd_bbl").removesuffix("_share").replace("_", " ") for name in rows[0]
            ]
            screen.print(table(header, [list(row.values()) for row in rows], title))
    screen.print(table(list(board.totals), [list(board.totals.values())], "Totals"))


@app.command()
def scoreboard(as_json: Json = False) -> None:
    """How each warning and confirmed brief fared against what followed."""
    from sage_core.contracts.warning import Scoreboard
    from sage_core.risk.reports import read_report

    if not (board := read_report(open_home(), Scoreboard)):
        raise BadInput("there is no scoreboard yet; `sage backfill` makes one")
    emit(board, as_json, lambda: _show_scoreboard(board))


@app.command()
def outcome(
    entity: str,
    first: From,
    last: To,
    disrupted: Annotated[
        bool, typer.Option("--disrupted/--quiet", help="Whether it was under attack or disrupted.")
    ],
    text: Annotated[str, typer.Option("--note", help="Where this is known from.")] = "",
    as_json: Json = False,
) -> None:
    """Record what happened at a corridor or supplier, for the scoreboard and the next training."""
    from sage_core.risk.episodes import enter_outcome
    from sage_core.risk.reports import save_report
    from sage_core.risk.scoreboard import scoreboard as score_outcomes

    days, inputs = DayRange(first, last), open_inputs()
    node = Registry(inputs.bundle).resolve(entity, ("Corridor", "Supplier"))
    entered = enter_outcome(inputs, node.entity_id, days, disrupted, text, now())
    save_report(inputs.home, score_outcomes(inputs))
    said = f"Recorded: {node.name} was {'disrupted' if disrupted else 'quiet'} from {days}."
    emit(entered, as_json, lambda: print_lines(said))
