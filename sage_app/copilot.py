"""The copilot's tools in this home, and its answers in the terminal."""

import json
import sys
from collections.abc import Iterable
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING

from sage_app.output import SYNTHETIC_NOTICE, console, note, plain
from sage_core.answers.findings import clipped
from sage_core.answers.tools import Tools
from sage_core.contracts.answer import Answer, Answered, Citation, Event, ToolUsed
from sage_core.contracts.home import Home
from sage_core.reads.reader import Reader

if TYPE_CHECKING:
    from sage_core.contracts.brief import Brief
    from sage_core.response.form import Form

_WIDEST = 110


def _what_if(form: "Form") -> "Brief":
    from sage_app.launch import run_what_if
    from sage_resources.platform import Sage

    return run_what_if(Sage.from_environment(), form)


def open_tools(known_at: datetime | None, client: str = "copilot") -> Tools:
    return Tools(Reader(Home.open()), known_at, what_if=_what_if, client=client)


def say(text: str, style: str = "") -> None:
    """One paragraph. A pipe gets it on one line."""
    screen = console()
    screen.print(
        plain(text), style=style, soft_wrap=not sys.stdout.isatty(), width=min(screen.width, _WIDEST)
    )


def described(call: ToolUsed) -> str:
    arguments = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call.arguments.items())
    return f"{call.name}({', '.join(arguments)})"


def awaited(events: Iterable[Event]) -> Answer:
    """Tool calls are told on standard error as they happen."""
    for event in events:
        if isinstance(event, ToolUsed):
            note(f"… {clipped(described(event), 200)}")
        elif isinstance(event, Answered):
            return event.answer
    raise AssertionError("a stream ends with its answer")


def _reference(citation: Citation) -> str:
    known = citation.available_at and f"known {citation.available_at:%Y-%m-%d}"
    parts = [citation.source, known, citation.id not in citation.source and citation.id, citation.url]
    return f"[{citation.number}] {', '.join(part for part in parts if part)}"


def show_answer(answer: Answer) -> None:
    if answer.synthetic:
        say(SYNTHETIC_NOTICE, "bold")
    for cites, sentences in groupby(answer.sentences, key=lambda sentence: sentence.cites):
        marks = "".join(f"[{number}]" for number in cites)
        say(" ".join([*(sentence.text for sentence in sentences), marks]).strip())
        print()
    for citation in answer.citations:
        say(_reference(citation), "dim")
    for caveat in answer.notes:
        say(f"Note: {caveat}", "dim")
    if answer.written_by != "sage":
        say(f"Written by {answer.written_by}; each sentence was checked against its evidence.", "dim")


def show_evidence(answer: Answer) -> None:
    for citation in answer.citations:
        say(_reference(citation), "bold")
        for line in citation.text.splitlines():
            say(line)
