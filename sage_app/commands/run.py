"""Commands that run the models."""

from datetime import date
from typing import Annotated, Any

import typer

from sage_app import completion
from sage_app.context import day_option, open_inputs, window_named
from sage_app.output import Json, console, emit, note, table
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.days import DayRange, check_partition
from sage_core.contracts.errors import BadInput

app = typer.Typer()


def _days_to_backfill(window: str | None, first: date | None, last: date | None) -> DayRange:
    if window and not (first or last):
        days = window_named(load_bundle(), window).days
    elif first and last and not window:
        days = DayRange(first, last)
    else:
        raise BadInput("give either a window or both --from and --to; `sage windows` lists the windows")
    check_partition(days.first)
    check_partition(days.last)
    return days


def _show_backfill(result: dict[str, Any]) -> None:
    screen = console()
    if crossings := result["crossings"]:
        header = ("day", "entity_id", "band", "score")
        screen.print(table(header, [[row[name] for name in header] for row in crossings], "Crossings"))
    briefs = len(result["briefs"])
    screen.print(f"Days: {result['days']}. Crossings: {len(crossings)}. Confirmed briefs: {briefs}.")
    screen.print(
        f"The wiki is in {result['wiki']}." + (" `sage brief` shows the newest brief." if briefs else "")
    )


@app.command()
def backfill(
    window: Annotated[
        str | None,
        typer.Argument(help="A named crisis, such as hormuz-2026.", autocompletion=completion.windows),
    ] = None,
    first: Annotated[date | None, day_option("--from")] = None,
    last: Annotated[date | None, day_option("--to")] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Fetch nothing; use the archive.")] = False,
    as_json: Json = False,
) -> None:
    """Materialise a range of days, from feeds to briefs, as one Dagster run."""
    days = _days_to_backfill(window, first, last)
    home = open_inputs().home

    from sage_app.launch import run_days
    from sage_core.knowledge.catalog import lake_table
    from sage_core.knowledge.ledger import Ledger
    from sage_core.lake.store import Lake
    from sage_core.risk.query import any_scored
    from sage_resources.platform import Sage

    warnings = run_days(Sage.from_environment(offline=offline), days)
    for warning in warnings:
        note(f"Note: {warning}")
    if not any_scored(home, days):
        note("No day could be scored: `sage status` shows why, and `sage import` takes files.")
    result = {
        "days": len(days),
        "from": days.first,
        "to": days.last,
        "crossings": Lake(home.lake).read(lake_table("out_risk__crossings"), days).to_pylist(),
        "briefs": [
            each.scenario_id for each in Ledger(home).briefs("confirmed") if each.day and each.day in days
        ],
        "warnings": warnings,
        "wiki": home.wiki,
        "synthetic": home.synthetic,
    }
    emit(result, as_json, lambda: _show_backfill(result))


@app.command()
def hindcast(window: str, as_json: Json = False) -> None:
    """Feed a past crisis's observed traffic to the models, and compare them with what happened."""
    from sage_app.hindcast_view import show_hindcast
    from sage_core.response.hindcast.observations import observations
    from sage_core.response.hindcast.run import hindcast as compare

    inputs = open_inputs()
    crisis = window_named(inputs.bundle, window)
    result = compare(inputs.bundle, crisis, observations(inputs, crisis.days))
    emit(result, as_json, lambda: show_hindcast(result))
