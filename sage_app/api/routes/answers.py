"""Search, and answers that cite their evidence."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import Field, RootModel

from sage_app.api.params import KnownAt, Server, at_most
from sage_core.answers.ask import stream
from sage_core.answers.tools import Tools
from sage_core.contracts.answer import Answered, Event, SentenceChecked, ToolUsed
from sage_core.contracts.episode import Passage
from sage_core.contracts.errors import SageError
from sage_core.contracts.frozen import Frozen
from sage_core.knowledge.search.searcher import MAX_LIMIT
from sage_core.knowledge.search.words import MAX_QUERY_CHARS

MAX_STREAMS = 4
_JSON_LINES = "application/x-ndjson"

router = APIRouter(tags=["answers"])


class Found(Frozen):
    passages: list[Passage] = Field(description="Best first; empty if nothing bears on the query.")
    notice: str | None = Field(description="Why vectors were not used.")


class Question(Frozen):
    question: str = Field(min_length=1, max_length=MAX_QUERY_CHARS)


class Failed(Frozen):
    """Ends a stream that cannot reach its answer."""

    type: Literal["failed"] = "failed"
    detail: str


class AnswerEvent(
    RootModel[Annotated[ToolUsed | SentenceChecked | Answered | Failed, Field(discriminator="type")]]
):
    """A line of the stream."""


@router.get("/search")
def search(
    server: Server,
    known_at: KnownAt,
    q: Annotated[str, Query(min_length=1, max_length=MAX_QUERY_CHARS)],
    limit: Annotated[int, Query(ge=1, le=MAX_LIMIT)] = 10,
) -> Found:
    searcher = server.searcher
    return Found(passages=searcher.search(q, known_at=known_at, limit=limit), notice=searcher.notice)


def _lines(first: Event, rest: Iterator[Event]) -> Iterator[str]:
    try:
        for event in chain([first], rest):
            yield event.model_dump_json() + "\n"
    except SageError as failure:
        yield Failed(detail=str(failure)).model_dump_json() + "\n"


@router.post(
    "/ask",
    dependencies=[at_most(MAX_STREAMS, "answers")],
    responses={
        200: {
            "model": AnswerEvent,
            "content": {_JSON_LINES: {"schema": {"$ref": "#/components/schemas/AnswerEvent"}}},
        }
    },
)
def ask(server: Server, known_at: KnownAt, body: Question) -> StreamingResponse:
    """A JSON line for each tool used, then for each checked sentence, then the answer with its citations."""
    tools = Tools(server.reader, known_at, what_if=server.runs.solve, searcher=server.searcher)
    events = stream(tools, body.question)
    # Taken before the reply begins, so that a bad question gets its own status.
    return StreamingResponse(_lines(next(events), events), media_type=_JSON_LINES)
