"""`sage docs`: a user's own reports."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sage_app.context import open_inputs, publication_option
from sage_app.output import Json, emit, note, print_table
from sage_core.contracts.home import Home

if TYPE_CHECKING:
    from sage_core.knowledge.documents.held import Document

app = typer.Typer()
docs = typer.Typer(help="Your own Markdown, HTML and PDF reports, for search and answers.")
app.add_typer(docs, name="docs")

_HEADER = ("document_id", "name", "title", "published_at", "passages")


def _row(document: "Document") -> dict[str, Any]:
    return vars(document) | {"passages": len(document.passages)}


def _show(rows: list[dict[str, Any]]) -> None:
    print_table(_HEADER, [[row[name] for name in _HEADER] for row in rows], "No documents; `sage docs add`.")


@docs.command()
def add(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False)],
    published: Annotated[
        datetime | None, publication_option("When it could first be known; by default, now.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Archive reports and make them searchable. If any is refused, none is stored."""
    from sage_core.knowledge.documents.library import add_documents
    from sage_core.knowledge.ledger import Ledger
    from sage_core.knowledge.search.searcher import Searcher

    inputs = open_inputs()
    ledger = Ledger(inputs.home)
    additions = add_documents(inputs, ledger, files, published)
    for file, addition in zip(files, additions, strict=True):
        if addition.already_held:
            note(f"{file.name} is held already, as {addition.document.name}.")
        elif unread := addition.document.pages_without_text:
            note(f"{file.name}: pages with no text, which may be scans, were left out: {unread}.")
    Searcher(inputs, ledger).refresh()
    rows = [_row(addition.document) | {"already_held": addition.already_held} for addition in additions]
    emit(rows, as_json, lambda: _show(rows))


@docs.command("list")
def list_(as_json: Json = False) -> None:
    """The documents held, by publication."""
    from sage_core.knowledge.documents.held import held_documents

    rows = [_row(document) for document in held_documents(Home.open())]
    emit(rows, as_json, lambda: _show(rows))


@docs.command()
def remove(document: Annotated[str, typer.Argument(metavar="ID_OR_NAME")], as_json: Json = False) -> None:
    """Take a document out of search and answers. The archive keeps its file."""
    from sage_core.knowledge.documents.library import remove_document
    from sage_core.knowledge.ledger import Ledger

    inputs = open_inputs()
    removed = remove_document(inputs, Ledger(inputs.home), document)
    emit(_row(removed), as_json, lambda: note(f"Removed {removed.name} from search."))
