import pytest
from hypothesis import given
from hypothesis import strategies as st

from sage_core.knowledge.language.grounding import check_reply, objection
from sage_core.knowledge.language.sentences import split_sentences

ATTACK = (
    "On 3 March 2026 Iran attacked 2 tankers off Oman, and 15 sailors were rescued (https://ukmto.org/w/4)."
)
PRICE = "Brent rose 8.3% to $77.24 on 2026-03-02, and 1,200,000 barrels were delayed."


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        (ATTACK, "Two tankers were attacked by Iran off Oman on March 3rd."),
        (ATTACK, "In March 2026, fifteen sailors were rescued off Oman."),
        (ATTACK, "The Iranian attack is at https://ukmto.org/w/4."),
        (ATTACK, "Iran attacked tankers in 2026."),
        (PRICE, "On 2 March 2026 Brent rose 8.3 per cent, to 77.24 dollars."),
        (PRICE, "1.2 million barrels were delayed."),
        ("U.S. says Hormuz is not closed", "The US says that Hormuz isn't closed."),
        ("Oil May Rise If Hormuz Closes", "Oil could rise if Hormuz closes."),
        ("Twenty-five tankers wait off Oman", "25 tankers wait off Oman."),
        ("It holds 3 lakh tonnes", "It holds 300,000 tons."),
        ("Iran and Oman hold talks", "Oman and Iran are holding talks."),
    ],
)
def test_another_spelling_of_the_same_is_kept(source, sentence):
    assert objection(sentence, [source]) is None


@pytest.mark.parametrize(
    ("source", "sentence", "fault"),
    [
        (ATTACK, "Iran attacked 3 tankers.", "number"),
        (ATTACK, "Iran attacked four tankers.", "number"),
        (ATTACK, "Iran attacked 15 tankers.", "number"),
        (ATTACK, "5 sailors were rescued.", "number"),
        (ATTACK, "Iran attacked tankers in 2025.", "number"),
        (ATTACK, "Iran attacked tankers on 2 March.", "date"),
        (ATTACK, "Iran attacked tankers on 2026-03-15.", "date"),
        (ATTACK, "Iran attacked tankers in May.", "date"),
        (ATTACK, "Iran attacked 2 tankers off Oman yesterday.", "term"),
        (ATTACK, "Iran attacked tankers, see https://ukmto.org/w.", "link"),
        (ATTACK, "Iran attacked tankers, says ukmto.org.example.com.", "link"),
        (ATTACK, "Iran attacked <b>tankers</b>.", "markup"),
        (ATTACK, "Iran attacked 2 tankers off Qatar.", "name"),
        (ATTACK, "Yemen attacked 2 tankers off Oman.", "name"),
        (ATTACK, "Iran attacked tankers and 15 sailors were killed.", "term"),
        (ATTACK, "Iran did not attack 2 tankers off Oman.", "negation"),
        (ATTACK, "The attack marks a grave escalation in regional tension.", "wording"),
        (ATTACK, "Iran attacked a hundred tankers off Oman.", "term"),
        (ATTACK, "Iran attacked 2 tankers off Oman last week.", "term"),
        (ATTACK, "Iran attacked 2 tankers off Oman in april.", "term"),
        ("Twenty-five tankers wait off Oman", "Five tankers wait off Oman.", "number"),
        ("India holds 20 days of stock", "India holds 20 weeks of stock.", "number"),
        (PRICE, "1.2 million tonnes were delayed.", "number"),
        (PRICE, "Brent rose a quarter to $77.24.", "term"),
        (PRICE, "Brent rose $8.3.", "number"),
        (PRICE, "Brent rose 8%.", "number"),
        (PRICE, "Brent rose 77.24%.", "number"),
        (PRICE, "Brent moved -8.3%.", "number"),
        (PRICE, "1.2 billion barrels were delayed.", "number"),
        (PRICE, "Brent fell 8.3% and barrels were delayed.", "direction"),
        ("Iran denies it closed Hormuz", "Iran closed Hormuz.", "negation"),
        ("Iran threatens to close Hormuz", "Iran closed Hormuz.", "certainty"),
        ("Oil May Rise If Hormuz Closes", "Oil is rising as Hormuz closes.", "certainty"),
        ("Is Hormuz closed?", "Hormuz is closed.", "certainty"),
        ("Is Suez shut? All about the vital lane", "Suez, the vital lane, is shut.", "certainty"),
        ("Oman says Iran hit an island", "Oman says Iran hit it.", "pronoun"),
        ("Iran attacks Kuwait", "Kuwait attacked Iran.", "order"),
        ("Hormuz is in the watch band", "Hormuz is in the critical band.", "term"),
    ],
)
def test_a_departure_from_the_source_is_refused(source, sentence, fault):
    assert objection(sentence, [source]).split()[0] == fault


LEVELS = ["rose to $84", "closed at $84", "reached about $84", "rose by $4 to $84", "was $84"]
CHANGES = ["rose by $84", "rose $84", "was up about $84", "closed $84 higher", "had a rise of $84"]


@pytest.mark.parametrize("change", CHANGES)
def test_a_level_and_a_change_never_bear_each_other_out(change):
    for level in LEVELS:
        for said, source in ((change, level), (level, change)):
            assert objection(f"Brent {said}.", [f"Brent {source}."], 0).startswith("number"), (said, source)
    assert [objection(f"Brent {change}.", [f"Brent {other}."], 0) for other in CHANGES] == [None] * 5


@pytest.mark.parametrize(
    ("source", "kept", "refused"),
    [
        ("Brent rose from $80 to $84", "Brent rose to $84 from $80.", "Brent rose from $84 to $80."),
        ("Traffic fell to 30% of normal", "Traffic is 30% of normal.", "Traffic is 30% below normal."),
        (
            "Iraq cut its exports by 2 million barrels",
            "Iraq cut 2 million barrels.",
            "Iraq exports 2 million barrels.",
        ),
        ("Transits fell from 90 to 12", "Transits fell to 12.", "Transits fell by up to 12."),
        ("A ship was hit by 2 drones", "2 drones hit a ship.", "A ship was hit by 2 more drones."),
    ],
)
def test_a_figure_keeps_its_part_in_the_sentence(source, kept, refused):
    assert objection(kept, [source]) is None
    assert objection(refused, [source]).startswith("number")


def test_a_sentence_is_held_to_the_sources_that_it_cites():
    reply = "1. Brent rose 8.3% [2].\n- Brent rose 8.3%. [1] Iran attacked tankers and Brent rose [1, 2]. "
    checked = check_reply(f"{reply}Brent rose. Brent rose [3].", {1: ATTACK, 2: PRICE})
    assert [each.cites for each in checked] == [(2,), (1,), (1, 2), (), (3,)]
    assert [each.objection is None for each in checked] == [True, False, True, False, False]
    assert checked[0].text == "Brent rose 8.3%."


def test_an_abbreviation_or_a_decimal_ends_no_sentence():
    sentences = ["The U.S. Navy saw 2.5 ships on Mar. 3 [1].", 'It said "stay away."', "Did they?"]
    assert split_sentences(" ".join(sentences)) == sentences


@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_a_count_is_kept_only_if_it_is_the_sources(given_count, said):
    assert (objection(f"It lost {said:,} barrels.", [f"It lost {given_count} barrels."]) is None) == (
        said == given_count
    )


@given(st.dates(), st.dates())
def test_a_day_is_kept_only_if_it_is_the_sources(one, other):
    one, other = (day.replace(year=2024) for day in (one, other))
    for said in (one, other):
        kept = objection(f"It shut on {said:%B} {said.day}, 2024.", [f"It shut on {one}."]) is None
        assert kept == (said == one)


@given(st.text(), st.text(st.sampled_from("1[],. $%-Ma\n\u0663")))
def test_any_reply_is_judged_and_none_without_a_citation_is_kept(reply, marks):
    assert all(each.cites or each.objection for each in check_reply(reply + marks, {1: marks + reply}))
