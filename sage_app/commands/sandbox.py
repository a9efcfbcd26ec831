"""What-ifs, and the futures that are staged ahead of a crossing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sage_app.context import From, To, open_inputs
from sage_app.output import Json, console, emit, emit_rows, note, plain, print_table, table
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.days import DayRange, check_partition, now, parse_day
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home

if TYPE_CHECKING:
    from sage_core.response.form import Form

app = typer.Typer()
sandbox = typer.Typer()
app.add_typer(sandbox, name="sandbox")

AsOf = Annotated[
    str | None, typer.Option(metavar="DAY", help="Use only what was known then; by default today.")
]


def _many(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=f"{help} Repeat it for several.", show_default=False)


@sandbox.callback(invoke_without_command=True)
def what_if(
    context: typer.Context,
    close: Annotated[
        list[str] | None, _many("ENTITY[=SHARE]", "Close a corridor, wholly or by a share.")
    ] = None,
    cut: Annotated[list[str] | None, _many("SUPPLIER=MBPD", "Cut a supplier's production.")] = None,
    sanction: Annotated[list[str] | None, _many("SUPPLIER", "Buy nothing from a supplier.")] = None,
    outage: Annotated[list[str] | None, _many("PORT[=SHARE]", "Put a port out of action.")] = None,
    preset: Annotated[str | None, typer.Option(help="One of the bundle's, such as hormuz-full.")] = None,
    days: Annotated[int | None, typer.Option(help="How long it lasts; a preset has its own.")] = None,
    profile: Annotated[str | None, typer.Option(help="constant, escalating or resolving.")] = None,
    as_of: AsOf = None,
    brent_usd_bbl: Annotated[
        float | None, typer.Option("--brent", help="Before the shock, USD a barrel.")
    ] = None,
    war_risk_usd_bbl: Annotated[
        float | None, typer.Option("--war-risk", help="USD a barrel on a route at the highest risk.")
    ] = None,
    reserve_fill_share: Annotated[
        float | None, typer.Option("--reserve-fill", help="The reserve's share of its capacity, 0 to 1.")
    ] = None,
    overrides: Annotated[list[str] | None, _many("PARAM=VALUE", "Change a parameter.", "--set")] = None,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Keep these options under a name.")] = None,
    load: Annotated[str | None, typer.Option(metavar="NAME", help="Start from saved options.")] = None,
    as_json: Json = False,
) -> None:
    """A what-if, as a speculative Dagster run that touches no live state."""
    given = {name: value for name, value in context.params.items() if value not in (None, (), [])}
    if context.invoked_subcommand:
        if as_json or given.keys() - {"as_json"}:
            raise BadInput(f"options for `sandbox {context.invoked_subcommand}` go after its name")
        return
    from sage_core.response.form import Form, saved_form

    form = Form(**{name: value for name, value in given.items() if name in Form.model_fields})
    _run(form.over(saved_form(Home.open(), load)) if load else form, save, as_json)


def _run(form: "Form", save: str | None, as_json: bool) -> None:
    from sage_core.response.form import as_known, save_form, stated_scenario

    stated = stated_scenario(load_bundle(), form)
    inputs = open_inputs()
    if save is not None:
        save_form(inputs.home, save, form)

    from sage_app.brief_view import show_brief
    from sage_app.launch import solve_what_if
    from sage_core.response.first_estimate import first_estimate
    from sage_resources.platform import Sage

    scenario = as_known(inputs, stated)
    if not as_json:
        note(f"First estimate: {first_estimate(inputs, scenario)}. The exact brief follows.")
    brief = solve_what_if(Sage.from_environment(), scenario)
    emit(brief, as_json, lambda: show_brief(brief, inputs.home))


@sandbox.command("list")
def list_all(as_json: Json = False) -> None:
    """What-ifs, staged futures and saved options."""
    from sage_core.knowledge.ledger import Ledger
    from sage_core.response.form import saved_forms
    from sage_core.response.sandbox import Entry, entries

    home = Home.open()
    saved = [
        Entry(name, "saved", None, form.model_dump_json(exclude_defaults=True))
        for name, form in saved_forms(home).items()
    ]
    found = [*saved, *entries(Ledger(home))]
    rows = [(each.day, each.kind, each.scenario_id, each.title) for each in found]
    emit(found, as_json, lambda: print_table(("day", "kind", "id", "title"), rows, "The sandbox is empty."))


@sandbox.command()
def compare(ids: Annotated[list[str], typer.Argument(metavar="ID ID...")], as_json: Json = False) -> None:
    """Two to five briefs side by side, and a page of charts. The start of an id is enough."""
    from sage_core.knowledge.ledger import Ledger
    from sage_core.response.report.compare import lettered, side_by_side, write_comparison
    from sage_core.response.sandbox import one_of

    ledger = Ledger(Home.open())
    known = [each.scenario_id for each in ledger.briefs()]
    names = [one_of(known, given, "a brief; `sage briefs` lists them") for given in ids]
    briefs = list(filter(None, map(ledger.brief, names)))
    page, figures, letters = write_comparison(ledger.home, briefs), side_by_side(briefs), lettered(briefs)

    def show() -> None:
        screen = console()
        for letter, brief in letters.items():
            screen.print(f"{letter}  {plain(brief.title)} ({brief.status}, {brief.scenario_id})")
        for case, rows in figures.items():
            screen.print(table((case, *letters), [(name, *values) for name, values in rows.items()]))
        screen.print(f"Charts: {page}", soft_wrap=True)

    heads = [brief.model_dump(include={"scenario_id", "status", "title", "synthetic"}) for brief in briefs]
    emit({"briefs": heads, "figures": figures, "page": page}, as_json, show)


@sandbox.command()
def discard(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID|NAME]...")] = None,
    every: Annotated[bool, typer.Option("--all", help="Every what-if, but nothing saved or staged.")] = False,
    as_json: Json = False,
) -> None:
    """Remove what-ifs, staged futures or saved options. A confirmed brief is never removed."""
    from sage_core.knowledge.ledger import Ledger
    from sage_core.response import sandbox as kept
    from sage_core.response.form import forget_form, saved_forms

    if every == bool(ids):
        raise BadInput("give either ids or --all")
    ledger = Ledger(Home.open())
    found, saved = {each.scenario_id: each.kind for each in kept.entries(ledger)}, saved_forms(ledger.home)
    what = "in the sandbox, which `sage sandbox list` shows"
    names = [kept.one_of([*saved, *found], given, what) for given in ids or ()]
    names += [name for name, kind in found.items() if every and kind not in ("staged", "waiting")]
    for name in (names := list(dict.fromkeys(names))):
        if name in found:
            kept.discard(ledger, name)
        else:
            forget_form(ledger.home, name)
    _drop_partitions(ledger.home, [name for name in names if name in found])
    emit({"discarded": names}, as_json, lambda: print(f"Discarded {', '.join(names) or 'nothing'}."))


def _drop_partitions(home: Home, scenario_ids: Sequence[str]) -> None:
    if scenario_ids:
        from sage_resources.instance import open_instance
        from sage_resources.partitions import drop_scenarios

        with open_instance(home) as instance:
            drop_scenarios(instance, scenario_ids)


@sandbox.command()
def params(as_json: Json = False) -> None:
    """The parameters that --set can change."""
    from sage_core.response.overrides import RANGES

    header, known = ("param", "value", "unit", "least", "most", "notes"), load_bundle().params
    rows = [(name, known[name].value, known[name].unit, *RANGES[name], known[name].notes) for name in RANGES]
    emit_rows(header, rows, as_json, "")


@sandbox.command()
def stage(as_of: AsOf = None, as_json: Json = False) -> None:
    """Solve a day's fan of futures now, as the staging sensor would."""
    day = parse_day(as_of) if as_of else now().date()
    check_partition(day)

    from sage_app.launch import run_scenario
    from sage_core.response.staging.fan import Fans
    from sage_core.response.staging.queue import enqueue, waiting_futures
    from sage_core.risk.replay import replay
    from sage_resources.platform import Sage

    inputs = open_inputs()
    fan = Fans(inputs, replay(inputs, day)).on(day)
    enqueue(inputs, fan)
    solved = list(waiting_futures(inputs.home))
    for scenario_id in solved:
        run_scenario(Sage.from_environment(), scenario_id)
    said = f"{len(fan)} futures in the fan of {day}, {len(solved)} solved now."
    emit({"day": day, "futures": len(fan), "solved": solved}, as_json, lambda: print(said))


@sandbox.command("hit-rate")
def hit_rate(first: From, last: To, as_json: Json = False) -> None:
    """How many crossings staging would have had ready, and how many runs it would have wasted."""
    days = DayRange(first, last)
    check_partition(days.first)
    check_partition(days.last)

    from sage_core.response.staging.record import staging_record

    record = staging_record(open_inputs(), days)

    def show() -> None:
        rows = [(each.day, each.entity_id, each.outcome) for each in record.crossings]
        print_table(("day", "entity_id", "outcome"), rows, "No crossings.")
        print(
            f"{record.promoted} of {len(rows)} crossings promoted; {record.wasted_runs} of {record.runs} "
            f"staging runs wasted; {record.later_briefs} later briefs, which are never staged."
        )

    emit(record, as_json, show)
