"""One JSON value, or something pleasant to read, on standard output; all else on standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic_core import to_json

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]

SYNTHETIC_NOTICE = "SYNTHETIC: this home holds an exercise, not real events."
_BAND_STYLES = {"watch": "cyan", "elevated": "yellow", "action": "bold dark_orange", "critical": "bold red"}
_UNBOUNDED_WIDTH = 200
_MOST_ROWS = 200


def plain(value: object) -> str:
    """Outside text with no escape sequence or line break left in it."""
    text = str(value)
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def note(message: str) -> None:
    print(plain(message), file=sys.stderr)


def print_lines(*lines: object) -> None:
    print("\n".join(map(plain, lines)))


def console() -> "Console":
    from rich.console import Console

    return Console(
        markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else _UNBOUNDED_WIDTH
    )


def _cell(value: object) -> str:
    if value is None:
        return "-"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, dict | list):
        return plain(json.dumps(value, default=str, ensure_ascii=False))
    return str(value) if isinstance(value, date) else plain(value)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> "Table":
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(plain(name), overflow="fold") for name in header)
    shown = Table(*columns, title=title, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        shown.add_row(*(Text(text, _BAND_STYLES.get(text, "")) for text in map(_cell, row)))
    return shown


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]], if_empty: str) -> None:
    """A terminal gets a table of the last rows; a pipe gets every row, tab-separated."""
    if not rows:
        note(if_empty)
    elif sys.stdout.isatty():
        console().print(table(header, rows[-_MOST_ROWS:]))
        if len(rows) > _MOST_ROWS:
            note(f"These are the last {_MOST_ROWS} of {len(rows):,} rows; pipe them or add --json for all.")
    else:
        print("\n".join("\t".join(map(_cell, row)) for row in (header, *rows)))


def emit(value: Any, as_json: bool, show: Callable[[], object]) -> None:
    if as_json:
        print(to_json(value, inf_nan_mode="null", bytes_mode="base64", fallback=str).decode())
    else:
        show()


def emit_rows(header: Sequence[str], rows: Sequence[Sequence[object]], as_json: bool, if_empty: str) -> None:
    """For a table whose JSON is just its rows."""
    named = [dict(zip(header, row, strict=True)) for row in rows]
    emit(named, as_json, lambda: print_table(header, rows, if_empty))
