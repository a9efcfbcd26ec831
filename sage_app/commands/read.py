"""Commands that only read."""

from datetime import date, datetime
from operator import itemgetter
from pathlib import Path
from typing import Annotated

import typer

from sage_app import completion
from sage_app.context import From, KnownAt, To, day_option, open_home, time_option
from sage_app.output import Json, emit, emit_rows, print_table
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.days import DayRange
from sage_core.contracts.home import Home
from sage_core.contracts.signal import Source
from sage_core.reads.reader import Reader

app = typer.Typer()


@app.command()
def risk(
    first: From,
    last: To,
    entity: Annotated[str | None, typer.Argument(autocompletion=completion.entities)] = None,
    known_at: KnownAt = None,
    as_json: Json = False,
) -> None:
    """Risk as it stood at the end of each day. ENTITY may also be `national`, for the national index."""
    days = DayRange(first, last)
    rows = Reader(open_home()).risk(days, entity, known_at).items
    header = ("day", "entity_id", "score", "band", "flow_share", "explanation")
    remedy = f"`sage backfill --from {days.first} --to {days.last}`"
    empty = f"No risk for {days}: nothing scored this entity, or these days still need {remedy}."
    emit(rows, as_json, lambda: print_table(header, list(map(itemgetter(*header), rows)), empty))


@app.command()
def corridors(
    day: Annotated[date | None, day_option(help="By default the newest scored.")] = None,
    as_json: Json = False,
) -> None:
    """Whether each corridor is open, restricted, closed or unknown, and how old that evidence is."""
    reader = Reader(open_home())
    found = reader.risk(DayRange(day, day)) if day else reader.latest_risk()
    header = ("day", "entity_id", "status", "status_age_days", "flow_share", "band", "probability")
    rows = [itemgetter(*header)(row) for row in found.items if row["status"]]
    emit_rows(header, rows, as_json, "No risk has been computed for that day; `sage backfill` computes it.")


@app.command()
def signals(
    first: From,
    last: To,
    source: Annotated[Source | None, typer.Option(case_sensitive=False)] = None,
    entity: Annotated[
        str | None, typer.Option(help="Only those about it.", autocompletion=completion.entities)
    ] = None,
    known_at: KnownAt = None,
    as_json: Json = False,
) -> None:
    """Signals observed in a range of days."""
    days = DayRange(first, last)
    found = Reader(open_home()).signals(days, source, entity, known_at).items
    header = ("observed_at", "available_at", "source", "kind", "route", "summary")
    rows = ([getattr(signal, name) for name in header] for signal in found)
    emit(found, as_json, lambda: print_table(header, list(rows), f"No signals were observed from {days}."))


@app.command()
def facts(
    entity: Annotated[str, typer.Argument(autocompletion=completion.entities)],
    valid_at: Annotated[datetime | None, time_option("What held then.")] = None,
    known_at: KnownAt = None,
    as_json: Json = False,
) -> None:
    """What held about an entity at one time, as known at another. Without --valid-at, every interval."""
    found = Reader(open_home()).facts(entity, valid_at, known_at)
    header = (
        "subject",
        "relation",
        "object",
        "value",
        "valid_at",
        "invalid_at",
        "available_at",
        "source",
        "level",
        "source_tier",
        "evidence",
    )
    rows = (itemgetter(*header)(vars(fact) | {"value": fact.figure}) for fact in found)
    emit(found, as_json, lambda: print_table(header, list(rows), f"No facts about {entity} then."))


@app.command()
def brief(
    scenario_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    cargoes: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the cargo plan as CSV.")] = None,
    known_at: KnownAt = None,
    as_json: Json = False,
) -> None:
    """A brief; by default the newest confirmed one."""
    from sage_app.brief_view import show_brief
    from sage_core.response.export import cargo_csv

    home = Home.open()
    found = Reader(home).brief(scenario_id, known_at)
    if cargoes:
        cargoes.write_text(cargo_csv(found), encoding="utf-8", newline="")
    emit(found, as_json, lambda: show_brief(found, home))


@app.command()
def briefs(known_at: KnownAt = None, as_json: Json = False) -> None:
    """Every brief, confirmed or speculative."""
    found = Reader(open_home()).briefs(known_at=known_at)
    rows = [(each.day, each.status, each.scenario_id, each.title) for each in found]
    emit(found, as_json, lambda: print_table(("day", "status", "id", "title"), rows, "No briefs yet."))


@app.command()
def sql(query: str, known_at: KnownAt = None, as_json: Json = False) -> None:
    """Read-only SQL over the lake and the ledger. Try 'SHOW TABLES'."""
    from sage_core.knowledge.sql import run_query

    rows = run_query(open_home(), query, known_at)
    header = list(rows[0]) if rows else []
    emit(rows, as_json, lambda: print_table(header, [list(row.values()) for row in rows], "No rows."))


@app.command()
def windows(as_json: Json = False) -> None:
    """The bundle's named crises, for `sage backfill` and `sage hindcast`."""
    header = ("name", "from", "to", "description")
    rows = [(w.name, w.days.first, w.days.last, w.description) for w in load_bundle().windows.values()]
    emit_rows(header, rows, as_json, "This bundle names no window.")
