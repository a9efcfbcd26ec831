"""The `sage` command. Exit 0 is success, 2 is bad input, and 1 is any other failure."""

import importlib
import os
import pkgutil
import sys
from typing import Annotated

import typer

from sage_app import commands
from sage_app.output import note
from sage_core.contracts.collector import collect_rarely
from sage_core.contracts.errors import BadInput, SageError

app = typer.Typer(
    help="Early warning and decision briefs for oil chokepoints. State lives in SAGE_HOME (~/.sage).",
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 130},
)
for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    app.add_typer(importlib.import_module(module.name).app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sage {version('sage')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def _with_json_last(arguments: list[str]) -> list[str]:
    return [*arguments[1:], "--json"] if arguments[0] == "--json" else arguments


def main(arguments: list[str] | None = None) -> int:
    collect_rarely()
    try:
        return int(
            app(_with_json_last(arguments or sys.argv[1:] or ["--help"]), "sage", standalone_mode=False) or 0
        )
    except BadInput as mistake:
        note(f"sage: {mistake}")
        return 2
    except typer.TyperException as usage:
        context = getattr(usage, "ctx", None)
        hint = f" (see `{context.command_path} --help`)" if context else ""
        note(f"sage: {usage.format_message()}{hint}")
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (SageError, OSError) as failure:
        note(f"sage: {failure}")
        return 1
    except Exception as error:
        from sage_core.upkeep.faults import storage_fault

        if not (fault := storage_fault(error)):
            raise
        note(f"sage: {fault}")
        return 1
