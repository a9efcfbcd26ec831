"""A question's answer: by a model if one is set and all it says is borne out, and otherwise extracted."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace

from sage_core.answers.citing import Reply, cited_answer
from sage_core.answers.extractive import Extract, extract
from sage_core.answers.figures import what_if_of
from sage_core.answers.question import read_question
from sage_core.answers.tools import Tools, tool_used
from sage_core.contracts.answer import Answer, Answered, Event, SentenceChecked, ToolUsed
from sage_core.knowledge.language.models import model_for
from sage_core.knowledge.language.settings import ModelUnavailable
from sage_core.knowledge.search.words import one_line

REMEMBERED_TURNS = 6

Approver = Callable[[ToolUsed], bool]


def _best_reply(
    tools: Tools, question: str, earlier: Sequence[Answer], extracted: Extract, approve: Approver | None
) -> Generator[Event, None, Reply]:
    sentences = [(text, [finding]) for finding, texts in extracted.said for text in texts]
    plain = Reply(sentences, extracted.notes)
    try:
        model = model_for(tools.view.reader.home, "answer")
    except ModelUnavailable as reason:
        return replace(plain, notes=[*plain.notes, f"The model was not used: {reason}."])
    if not model:
        return plain
    from sage_core.answers.agent import Copilot

    return (yield from Copilot(tools, model, plain, approve).reply(question, earlier))


def stream(
    tools: Tools, question: str, earlier: Sequence[Answer] = (), approve: Approver | None = None
) -> Iterator[Event]:
    """Tool calls as they happen, then checked sentences, then the answer. No `approve`, no writes."""
    question, earlier = one_line(question, "question"), earlier[-REMEMBERED_TURNS:]
    read = read_question(tools.view, question, [answer.question for answer in earlier])
    if arguments := what_if_of(tools, read):
        yield tool_used("sandbox", arguments)
    reply = yield from _best_reply(tools, question, earlier, extract(tools, read), approve)
    answer = cited_answer(tools.view, question, reply)
    yield from (SentenceChecked(sentence=sentence) for sentence in answer.sentences)
    yield Answered(answer=answer)


def ask(tools: Tools, question: str, earlier: Sequence[Answer] = ()) -> Answer:
    [last] = deque(stream(tools, question, earlier), maxlen=1)
    assert isinstance(last, Answered)
    return last.answer
