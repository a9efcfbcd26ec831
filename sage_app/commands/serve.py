"""The first things a user runs: the exercise and the UI."""

import os
import shutil
import sys
from typing import Annotated

import typer

from sage_app.output import Json, emit, note
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.errors import FeedUnavailable, SageError
from sage_core.contracts.home import Home, default_root
from sage_core.contracts.links import TWIN_PORT

app = typer.Typer()


def _exercise_home() -> Home:
    root = default_root()
    return Home.open(root.with_name(f"{root.name}-demo"), synthetic=True)


@app.command()
def demo(as_json: Json = False) -> None:
    """An offline exercise on synthetic feeds, through the real graph, in a home of its own."""
    from sage_app.brief_view import show_brief
    from sage_app.launch import run_days
    from sage_core.feeds.exercise import import_exercise
    from sage_core.knowledge.ledger import Ledger
    from sage_resources.platform import Sage

    load_bundle()  # a faulty bundle is refused before a home is made
    home = _exercise_home()
    sage = Sage.from_environment(home=home)
    note(f"SYNTHETIC exercise in {home.root}")
    run_days(sage, import_exercise(sage.inputs))
    brief = Ledger(home).newest_brief()
    if brief is None:
        raise SageError("the exercise led to no brief under this bundle's thresholds")
    emit(brief, as_json, lambda: show_brief(brief, home))
    how = f"\nThe wiki is in {home.wiki}. To see it on the map and in Dagster: {_command()} up --demo"
    print(how, file=sys.stderr if as_json else sys.stdout)


def _command() -> str:
    """As the user can type it, whether or not the environment is activated."""
    return "sage" if shutil.which("sage") == sys.argv[0] else sys.argv[0]


@app.command()
def up(
    host: Annotated[
        str, typer.Option(help="The twin's address. Any but loopback needs SAGE_API_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="Of the twin and the API.")] = TWIN_PORT,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name by which browsers reach the twin.")
    ] = None,
    dagster_port: Annotated[int, typer.Option(min=1, max=65535, help="Always on loopback.")] = 3000,
    no_dagster: Annotated[
        bool, typer.Option("--no-dagster", help="The twin and the API alone; what-ifs still run.")
    ] = False,
    offline: Annotated[bool, typer.Option("--offline", help="Poll no publisher.")] = False,
    demo: Annotated[bool, typer.Option("--demo", help="Open the exercise's home.")] = False,
) -> None:
    """The twin and its API, the Dagster UI, its daemon with the sensors, and the AIS collector."""
    from sage_app.api.access import TOKEN_VARIABLE, Access
    from sage_app.services import serve

    access = Access(host, os.environ.pop(TOKEN_VARIABLE, None) or None, tuple(allow_host or ()))
    load_bundle()
    if offline:
        os.environ["SAGE_OFFLINE"] = "1"
    serve(_exercise_home() if demo else Home.open(), access, port, None if no_dagster else dagster_port)


@app.command()
def prepare() -> None:
    """Compile the numerical kernels and download the embedding model, so that first runs are quick."""
    from sage_core.signals.embedding import download_model
    from sage_core.upkeep.warm_up import compile_kernels

    note("Compiling kernels")
    compile_kernels(load_bundle())
    try:
        note(f"The embedding model is in {download_model()}")
    except FeedUnavailable as reason:
        note(f"Headlines will wait for the embedding model; all else works: {reason}")
