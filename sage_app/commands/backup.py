"""Backing a home up, and restoring it."""

from pathlib import Path
from typing import Annotated

import typer

from sage_app.output import Json, emit, note, print_lines
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home, default_root

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The file to write, such as sage.tar.zst.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: Json = False,
) -> None:
    """Write the home to one checksummed file. Runs may go on meanwhile."""
    from sage_core.upkeep.backup import back_up

    if file.is_file() and not force:
        raise BadInput(f"{file} exists; add --force to replace it")
    done = back_up(Home.open(), file.absolute())
    if done.left_out:
        note(f"Left out, as links or settings that can hold a secret: {', '.join(done.left_out)}")
    summary = (
        f"{done.path}: {done.files:,} files and {done.ledger_rows:,} ledger rows, {done.bytes / 1e6:,.1f} MB"
    )
    emit(done, as_json, lambda: print_lines(summary))


@app.command("restore")
def restore_(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="What `sage backup` wrote.")],
    as_json: Json = False,
) -> None:
    """Fill an empty home from a backup: all of it, or nothing."""
    from sage_core.upkeep.restore import restore

    done = restore(file, default_root())
    summary = (
        f"{done.home} is as it was on {done.created_at:%Y-%m-%d %H:%M} UTC: "
        f"{done.files:,} files and {done.ledger_rows:,} ledger rows. `sage verify` checks it."
    )
    emit(done, as_json, lambda: print_lines(summary))
