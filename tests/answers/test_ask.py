"""Answers without a model, against the read commands and the files that were imported."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sage_core.answers.ask import ask, stream
from sage_core.answers.question import read_question
from sage_core.answers.tools import Tools
from sage_core.answers.what_ifs import sandbox_arguments
from sage_core.contracts.days import end_of
from sage_core.contracts.errors import BadInput
from sage_core.contracts.home import Home
from sage_core.contracts.proposal import Draft
from sage_core.contracts.prose import spoken
from sage_core.impact.exposure import barrel_paths
from sage_core.reads.reader import Reader
from tests import series
from tests.command import Command
from tests.series import day

MALACCA = "corridor_malacca"
QUESTIONS = [
    "What is the risk at Malacca?",
    "Which corridors are most at risk?",
    "When did Malacca reach action?",
    "How high did Brent go?",
    "Summarise the latest brief",
    "Is IMO 9074729 sanctioned?",
    "Who is sanctioned by OFAC?",
    "Were mines found in the Strait of Malacca?",
    "What depends on Malacca?",
    f"What happened at Malacca on {day(6)}?",
]


def cited(answer):
    return [citation.id for citation in answer.citations]


def conversation(tools, *questions):
    answers = []
    for question in questions:
        answers.append(ask(tools, question, answers))
    return answers


@pytest.mark.parametrize("when", ["on 14 June 2022", "on June 14th", "2022-06-14"])
def test_risk_on_a_day_is_that_of_sage_risk(crisis, when):
    [row] = crisis.risk("malacca", day(6), day(6))
    answer = crisis("ask", f"How risky was the Singapore Strait {when}?")
    assert f"in the {row['band']} band, with a risk score of {row['score']:.2f}" in answer["answer"]
    assert answer["citations"][0]["id"] == f"{MALACCA}@{day(6)}"


def test_when_a_band_was_reached_and_which_corridor_is_worst(crisis, tools):
    rows = crisis.risk("malacca", day(-2), day(7))
    crossed = next(row["day"] for row in rows if row["score"] >= 0.7)
    assert cited(ask(tools, "When did Malacca first reach action?"))[0] == f"{MALACCA}@{crossed}"
    assert cited(ask(tools, "Which chokepoints are most at risk?"))[0] == f"{MALACCA}@{day(7)}"


def test_an_unscored_corridor_is_unknown_and_not_calm(tools):
    answer = ask(tools, "Is the Panama Canal safe?")
    assert "calm" not in answer.answer
    assert "the risk of Panama Canal was unknown" in answer.answer


def test_prices_are_the_imported_closes_and_a_sunday_takes_fridays(tools):
    closes = series.brent()
    assert f"${closes[day(2)]:.2f} a barrel on {spoken(day(2))}" in ask(tools, f"Brent on {day(4)}?").answer
    high = max(closes[day(offset)] for offset in (-1, 0, 1, 2))
    answer = ask(tools, f"What was the oil price between {day(-1)} and {day(2)}?").answer
    assert re.search(rf"\${high:.2f} .*the highest", answer)
    mean = sum(closes[day(offset)] for offset in (-1, 0, 1, 2)) / 4
    assert f"averaged {mean:.2f}" in ask(tools, f"Average Brent from {day(-1)} to {day(2)}?").answer


def test_dependence_agrees_with_the_flow_model(tools, bundle):
    paths = barrel_paths(bundle)
    share = sum(p.volume_mbpd for p in paths if "corridor_hormuz" in p.via) / sum(
        p.volume_mbpd for p in paths
    )
    assert f"About {share:.0%} of India's crude" in ask(tools, "What depends on Hormuz?").answer
    assert (
        f"About {share:.0%} of the crude that Jamnagar" in ask(tools, "Does Jamnagar rely on Hormuz?").answer
    )
    assert f"Strait of Hormuz ({share:.0%})" in ask(tools, "Which chokepoints does India depend on?").answer


def test_an_approved_share_is_used_from_its_approval_on(sage):
    edge = {"subject": "Hormuz", "relation": "FEEDS", "object": "refinery_jamnagar", "share": 0.25}
    draft = Draft(**edge, evidence="Jamnagar cuts its Hormuz intake to about 25%.")
    [proposal] = Tools(Reader(Home.open(sage.home))).propose_edge(draft).items
    question = "Which refineries depend on Hormuz?"
    before = sage("ask", question)["answer"]
    sage("review", "approve", proposal.id)
    after = sage("ask", question)
    assert "Jamnagar Refinery (25%)" in after["answer"]
    assert "About 25% of" in sage("ask", "Does Jamnagar rely on Hormuz?")["answer"]
    assert proposal.id in json.dumps(sage("why", after["citations"][1]["id"]))
    assert sage("ask", question, "--known-at", day(7))["answer"] == before != after["answer"]


@pytest.mark.parametrize(
    ("question", "line"),
    [("What is the cost in the latest brief?", 1), ("What should we buy?", 2), ("Should we tap the SPR?", 3)],
)
def test_a_brief_answers_what_is_asked_of_it_and_no_more(crisis, tools, question, line):
    brief, answer = crisis("brief"), ask(tools, question)
    said = " ".join(sentence.text for sentence in answer.sentences)
    assert [part in said for part in brief["summary"][1:4]] == [place == line for place in (1, 2, 3)]
    assert set(cited(answer)) == {brief["scenario_id"]}


@pytest.mark.parametrize(
    ("question", "verdict"),
    [
        ("Is the tanker North Star sanctioned?", "PALE HORIZON (IMO 9074729) was sanctioned"),
        ("is pale horizon on the ofac list", "PALE HORIZON (IMO 9074729) was sanctioned"),
        ("Is IMO 9176187 sanctioned?", "STAR (IMO 9176187) was not sanctioned"),
        (f"Was Star sanctioned on {day(1)}?", "STAR (IMO 9176187) was sanctioned"),
    ],
)
def test_a_ship_is_found_by_any_name_and_judged_on_the_day(tools, question, verdict):
    answer = ask(tools, question)
    assert verdict in answer.sentences[0].text
    assert len(answer.citations) == 1


@pytest.mark.parametrize(
    "question",
    [
        "What is the price of bananas?",
        "Who won the chess championship?",
        "Is the Flying Dutchman sanctioned?",
        "Is IMO 9999993 sanctioned?",
        "What is the risk at the Bering Strait?",
        "What was the risk at Malacca on 1 May 2020?",
        "What does the brief on Panama say it costs?",
        "Who is the king of Saudi Arabia?",
        "What is the best restaurant in Kochi?",
        "What was the risk at Malacca on 31 June?",
        "What was Brent on 06/07/2022?",
        "?",
    ],
)
def test_no_evidence_is_said_and_nothing_is_cited(tools, question):
    answer = ask(tools, question)
    assert (answer.answer, answer.citations) == ("SAGE has no evidence on that.", ())


def test_the_most_exposed_refinery_is_judged_by_the_riskiest_corridor(tools):
    assert "refineries depend on Strait of Malacca" in ask(tools, "Which refinery is most exposed?").answer


def test_a_quotation_is_never_cut(tools):
    first = ask(tools, "Did a dredger sink?").sentences[0].text
    assert first == 'The Courier reported: "A dredger sank in the Strait of Malacca. Salvors need a month".'


@given(question=st.sampled_from(QUESTIONS), offset=st.integers(-3, 7))
def test_every_sentence_is_in_what_it_cites_and_nothing_cited_is_later(tools_on, question, offset):
    answer = ask(tools_on(offset), question)
    assert all(citation.available_at <= end_of(day(offset)) for citation in answer.citations)
    assert ("limpet" in answer.answer) <= (offset >= 6)
    assert ("PALE HORIZON" in answer.answer) <= (offset >= 3)
    for sentence in answer.sentences if answer.citations else ():
        [number] = sentence.cites
        assert sentence.text in " ".join(answer.citations[number - 1].text.split())


_WORDS = "what if Malacca Iraq Sikka Brent risk when and it the next day 999 weeks earlier on 0001-01-01 "
_WORDS += "9999-12-31 2022-02-30 buy sanctioned depends reserve 9074729 ' \" % \x00 \udc80 ٣ ²"


@given(st.lists(st.lists(st.sampled_from(_WORDS.split()), min_size=1).map(" ".join), min_size=1, max_size=2))
def test_any_words_get_an_answer(tools, questions):
    assert conversation(tools, *questions)[-1].model_dump_json()


@pytest.mark.parametrize("question", [" ", "x" * 1001])
def test_a_blank_or_endless_question_is_refused(tools, question):
    with pytest.raises(BadInput, match="1 to 1,000 characters"):
        ask(tools, question)


def test_follow_ups_take_what_they_leave_out(tools):
    answers = conversation(
        tools,
        f"What was the risk at Malacca on {day(3)}?",
        "And the day before?",
        "What about Jamnagar?",
        "What does it depend on?",
        "What is the risk at Malacca?",
    )
    assert [cited(answer)[0] for answer in answers[1:3]] == [
        f"{MALACCA}@{day(2)}",
        f"refinery_jamnagar@{day(2)}",
    ]
    assert "Jamnagar Refinery depends on" in answers[3].answer
    assert cited(answers[4])[0] == f"{MALACCA}@{day(7)}"


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        (["What if Iran shuts Hormuz for six weeks?"], {"days": 42, "close": ["corridor_hormuz=1.0"]}),
        (["Suppose Suez is 30% closed", "and for 90 days?"], {"days": 90, "close": ["corridor_suez=0.3"]}),
        (
            ["What if Suez is half shut for a year?", "And Malacca?"],
            {"days": 365, "close": [f"{MALACCA}=0.5"]},
        ),
        (["What if Iraq cuts 0.5 million barrels a day?"], {"days": 30, "cut": ["supplier_iraq=0.5"]}),
        (["What if Suez is cut to 30% for a quarter?"], {"days": 91, "close": ["corridor_suez=0.7"]}),
        (["What if Suez falls by a quarter? Assume a cut"], {"days": 30, "close": ["corridor_suez=0.25"]}),
        (["What if Suez shuts for half a year?"], {"days": 182, "close": ["corridor_suez=1.0"]}),
        (
            ["What if Suez traffic halves for a month and a half?"],
            {"days": 45, "close": ["corridor_suez=0.5"]},
        ),
        (["What if Hormuz reopens and Suez closes?"], {"days": 30, "close": ["corridor_suez=1.0"]}),
        (
            ["What if Iraq cuts 500,000 barrels a day for 2 weeks?"],
            {"days": 14, "cut": ["supplier_iraq=0.5"]},
        ),
        (["What if Sikka has an outage of two-thirds?"], {"days": 30, "outage": ["port_sikka=0.6667"]}),
        (["What would sanctions on Russia cost?"], {"days": 30, "sanction": ["supplier_russia"]}),
    ],
)
def test_a_what_if_is_read_from_the_question(tools, questions, expected):
    arguments = sandbox_arguments(tools.view, read_question(tools.view, questions[-1], questions[:-1]))
    assert {name: value for name, value in arguments.items() if value} == expected


def test_a_what_if_as_of_noon_is_the_sandboxs_of_the_day_before(sage):
    digest = sage.digest()
    answer = sage("ask", "What if Hormuz closes for 20 days?", "--known-at", f"{day(1)}T12:00")
    brief = sage("brief", answer["citations"][0]["id"])
    assert (brief["scenario"]["onset"], brief["scenario"]["days"]) == (str(day(0)), 20)
    assert f"{brief['status']} what-if" in answer["answer"]
    assert sage.digest() == digest


def test_the_stream_ends_with_the_answer_that_its_sentences_make(tools):
    *events, last = stream(tools, "What depends on Malacca?")
    assert tuple(event.sentence for event in events) == last.answer.sentences


def test_outside_text_cannot_steer_the_terminal(crisis):
    shown = crisis.run("ask", "Did pirates board a barge?").out
    assert "Pirates boarded" in shown
    assert shown.replace("\n", "").isprintable()


def test_a_fresh_home_answers_from_the_bundle(tmp_path):
    sage = Command(tmp_path / "home", SAGE_MODEL_CACHE=str(tmp_path / "no-models"))
    assert "5.33 million tonnes" in sage("ask", "How big is the strategic reserve?")["answer"]
    answer = sage("ask", "What is the risk at Hormuz?")
    assert answer["citations"] == []
    assert "sage backfill" in answer["notes"][0]


def test_no_model_no_heavy_import(crisis):
    script = "import sys, sage_app.cli as c; c.main(['ask', 'Risk at Malacca?']); print(*sys.modules)"
    script = f"import os; os.environ['SAGE_HOME'] = {str(crisis.home)!r}; {script}"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "band" in loaded
    assert not {"pydantic_ai", "dagster", "pandas", "onnxruntime", "numba", "mcp"} & set(loaded.split())
