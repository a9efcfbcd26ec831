"""Commands that check a home, mend it and keep it small."""

import typer

from sage_app.context import open_inputs
from sage_app.output import Json, emit, note, print_lines
from sage_core.contracts.errors import SageError
from sage_core.contracts.home import Home

app = typer.Typer()


@app.command()
def verify(as_json: Json = False) -> None:
    """Check hashes and invariants, and print the digest of all live knowledge."""
    from sage_core.upkeep.verify import verify_home

    verdict = verify_home(Home.open())
    lines = [*verdict.problems, f"{'ok' if verdict.ok else 'not ok'}, digest {verdict.digest}"]
    emit(verdict, as_json, lambda: print_lines(*lines))
    if not verdict.ok:
        raise SageError(f"{len(verdict.problems)} problems, the first being: {verdict.problems[0]}")


@app.command()
def doctor(as_json: Json = False) -> None:
    """Name what is missing or misconfigured, and how to mend it."""
    from sage_app.doctor import diagnose

    checks = diagnose()
    faults = [check for check in checks if check.state == "fault"]
    lines = [f"{each.state:8}{each.name}: {each.detail.rstrip('.')}. {each.mend}".rstrip() for each in checks]
    emit({"ok": not faults, "checks": checks}, as_json, lambda: print_lines(*lines))
    if faults:
        raise SageError(f"to be mended: {', '.join(dict.fromkeys(check.name for check in faults))}")


def _make_again(as_json: bool, everything: bool) -> None:
    inputs = open_inputs()

    from sage_app.launch import run_days
    from sage_core.knowledge.ledger import Ledger
    from sage_core.knowledge.wiki.render import render_wiki
    from sage_core.upkeep.rebuild import prepare
    from sage_core.upkeep.verify import verify_home
    from sage_resources.instance import open_instance
    from sage_resources.platform import Sage
    from sage_resources.runs import clear_up, days_scored, unfinished_runs

    with open_instance(inputs.home) as instance:
        clear_up(instance, inputs.home)
        if busy := [run for run in unfinished_runs(instance) if run.status.name != "QUEUED"]:
            raise SageError(f"Dagster run {busy[0].run_id[:8]} is under way; stop `sage up` and let it end")
        plan = prepare(inputs, days_scored(instance), everything=everything)
    for line in plan.mended:
        note(line)
    for days in plan.ranges:
        run_days(Sage.from_environment(offline=True), days)
    if not plan.ranges and inputs.home.wiki.exists():
        render_wiki(inputs.home, Ledger(inputs.home))
    verdict, count = verify_home(inputs.home), sum(map(len, plan.ranges))
    summary = f"{count:,} days were made again; {'ok' if verdict.ok else 'not ok'}, digest {verdict.digest}"
    emit({"days": count, "mended": plan.mended, **vars(verdict)}, as_json, lambda: print(summary))
    if not verdict.ok:
        raise SageError(f"{len(verdict.problems)} problems remain, the first being: {verdict.problems[0]}")


@app.command()
def repair(as_json: Json = False) -> None:
    """Mend what `sage verify` finds, by making just that again from the archive."""
    _make_again(as_json, everything=False)


@app.command()
def rebuild(as_json: Json = False) -> None:
    """Make every materialised day again from the archive. Approvals, documents and notes stay."""
    _make_again(as_json, everything=True)


@app.command("prune")
def prune_(as_json: Json = False) -> None:
    """Forget old runs, logs and unused caches, as `sage up` does hourly. Data and knowledge stay."""
    home = Home.open()

    from sage_core.contracts.days import now
    from sage_resources.instance import open_instance
    from sage_resources.retention import compact, prune
    from sage_resources.runs import unfinished_runs

    with open_instance(home) as instance:
        removed = prune(instance, home, now())
        if not unfinished_runs(instance):
            compact(home)
    summary = ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in removed.items())
    emit(removed, as_json, lambda: print(f"Removed {summary}."))
