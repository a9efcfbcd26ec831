"""Search, answers and review over HTTP."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

from sage_app.api.routes import answers
from sage_core.contracts.answer import ToolUsed
from sage_core.contracts.errors import SageError
from sage_core.contracts.proposal import Draft
from sage_core.knowledge.gate.intake import propose
from tests.api.served import Served, heard
from tests.waiting import eventually

KNOWN = "2025-09-20"


def ask(api, question, **params):
    reply = api.http.post("ask", json={"question": question}, params=params)
    return reply.status_code, [json.loads(line) for line in reply.iter_lines()]


def test_search_and_a_streamed_answer_cite_nothing_later_than_known_at(api):
    passages = api("search", q="Hormuz news surge", known_at=KNOWN)["passages"]
    status, (*before, last) = ask(api, "What is the risk at Hormuz?", known_at=KNOWN)
    answer = last["answer"]
    assert (status, answer["synthetic"]) == (200, True)
    assert [event["sentence"] for event in before if event["type"] == "sentence"] == answer["sentences"]
    for found in (passages, answer["citations"]):
        assert found
        assert all(each["available_at"][:10] <= KNOWN for each in found)
    assert ask(api, " ")[0] == 400


def test_streams_are_limited_and_a_failure_ends_one_with_its_cause(api, monkeypatch):
    begun, may_end = [], threading.Event()

    def slow_failure(*_):
        yield ToolUsed(name="search", arguments={})
        begun.append(True)
        may_end.wait(240)
        raise SageError("the ledger went away")

    monkeypatch.setattr(answers, "stream", slow_failure)
    with ThreadPoolExecutor(answers.MAX_STREAMS) as threads:
        try:
            streams = [threads.submit(ask, api, "Why?") for _ in range(answers.MAX_STREAMS)]
            eventually(lambda: len(begun) == answers.MAX_STREAMS)
            assert ask(api, "One more?")[0] == 429
        finally:
            may_end.set()
    assert {each.result()[1][-1]["detail"] for each in streams} == {"the ledger went away"}
    assert eventually(lambda: ask(api, "And now?")[0] == 200)


def test_an_approved_share_becomes_a_fact_and_the_surrogate_stands_aside(home):
    form = {"close": ["hormuz"], "days": 30}
    draft = Draft(
        subject="Hormuz",
        relation="FEEDS",
        object="port_vadinar",
        share=0.25,
        evidence="Vadinar cuts its Hormuz intake to about 25%",
    )
    with Served(home) as api, api.socket() as live:
        propose(api.backend.reader.inputs, draft, "test")
        (pending,) = api("proposals", status="pending")["items"]
        assert [side["status"] for side in pending["sides"]] == ["bundle", "pending"]
        assert api("proposals", known_at="2020-01-01")["total"] == 0
        before, lanes = api.post("estimate", **form), api("lanes")

        assert api.post(f"proposals/{pending['proposal_id']}/approve", by="Asha")["status"] == "approved"
        api.backend.catch_up()
        assert heard(live, "knowledge")
        facts = api("entities/port_vadinar/facts")["items"]
        assert [
            f["attributes"]["throughput_share_pct"] for f in facts if f["subject"] == "corridor_hormuz"
        ] == [0.25]
        after = api.post("estimate", **form)
        assert (before["declined"], after["basis"]) == (None, "exact flows")
        assert api("lanes", known_at="2020-01-01") == lanes != api("lanes")

        assert api.post(f"proposals/{pending['proposal_id']}/reject", by="Asha")["status"] == "rejected"
        assert api.post("estimate", **form) == before
        assert api.http.post("proposals/none/approve", json={"by": "Asha"}).status_code == 404


def test_a_score_is_traced_to_intact_raw_files_but_not_before_its_day(api):
    def leaves(step):
        return [leaf for each in step["because"] for leaf in leaves(each)] or [step]

    raw = [leaf["raw"] for leaf in leaves(api(f"why/hormuz@{KNOWN}")) if leaf["kind"] == "raw"]
    assert raw
    assert all(each["intact"] for each in raw)
    assert api.http.get(f"why/hormuz@{KNOWN}", params={"known_at": "2025-09-19"}).status_code == 404
