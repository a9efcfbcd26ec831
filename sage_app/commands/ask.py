"""Questions: alone, in a conversation, or from another program's model."""

from typing import Annotated

import typer

from sage_app.context import KnownAt
from sage_app.output import Json, emit
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home

app = typer.Typer()


@app.command()
def ask(question: str, known_at: KnownAt = None, as_json: Json = False) -> None:
    """Answer from cited figures and passages, or say that there is no evidence."""
    from sage_app.copilot import awaited, open_tools, show_answer
    from sage_core.answers.ask import stream

    tools = open_tools(known_at)
    answer = awaited(stream(tools, question))
    emit(answer, as_json, lambda: show_answer(answer))


@app.command()
def chat(
    resume: Annotated[
        str | None, typer.Option(metavar="ID[:TURN]", help="Go on with one, or `last`. A turn branches it.")
    ] = None,
    show: Annotated[str | None, typer.Option(metavar="ID[:TURN]", help="Print a conversation.")] = None,
    list_all: Annotated[bool, typer.Option("--list", help="List the saved conversations.")] = False,
    known_at: KnownAt = None,
    as_json: Json = False,
) -> None:
    """A saved conversation, with follow-up questions. Through a pipe, each line is a question."""
    from sage_app.chat import Chat, show_conversations, show_turns
    from sage_core.answers.conversations import Conversations

    if (resume is not None) + (show is not None) + list_all > 1:
        raise BadInput("give one of --resume, --show and --list")
    saved = Conversations(Home.open())
    if list_all:
        show_conversations(saved, as_json)
    elif show is not None:
        shown = saved.thread(show)
        emit(shown, as_json, lambda: show_turns(shown))
    else:
        conversation = Chat(known_at, as_json)
        conversation.go_on_from([] if resume is None else saved.thread(resume))
        conversation.run()


@app.command()
def mcp(known_at: KnownAt = None) -> None:
    """Serve the Model Context Protocol on standard input and output."""
    from sage_app.copilot import open_tools
    from sage_app.mcp_server import build_server

    build_server(open_tools(known_at, client="mcp")).run("stdio")
