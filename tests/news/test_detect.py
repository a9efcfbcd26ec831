from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sage_core.contracts.days import DayRange
from sage_core.feeds.gdelt.feed import GDELT
from sage_core.feeds.ingest import import_files
from sage_core.signals.news import daily_files
from sage_core.signals.news.detect import detect, risk_evidence
from tests.news_servers import HORMUZ, event_line, gkg_line, news_lines, zipped

FIRST = date(2024, 1, 1)
DAYS = DayRange(FIRST, date(2024, 3, 31))
CALM = [2] * 15


@pytest.fixture
def import_days(saved):
    """One file of 1,000 articles a day. A count of None is a day whose file is empty."""

    def run(inputs, counts, line=event_line, clock="120000", start=0, total=1000):
        files = []
        for offset, count in enumerate(counts, start):
            stamp = f"{FIRST + timedelta(offset):%Y%m%d}{clock}"
            lines = [] if count is None else news_lines(line, stamp, total, count)
            files.append(saved(f"{stamp}.export.CSV.zip", zipped(lines)))
        import_files(inputs, GDELT, files)

    return run


def test_syndicated_copies_collapse_to_the_first(inputs, import_headlines):
    import_headlines(
        inputs,
        [
            ("2024-01-05T10:00Z", "U . S . Navy escorts tankers through Strait of Hormuz", "http://b.org/2"),
            (
                "2024-01-05T09:00Z",
                "US Navy escorts tankers through the Strait of Hormuz",
                "http://www.a.org/1",
            ),
            (
                "2024-01-06",
                "US navy escorts tankers through Strait of Hormuz - The Daily Sea",
                "http://c.org",
            ),
            ("2024-01-06", "US Navy halts tankers through Strait of Hormuz", "http://d.org"),
            ("2024-02-06", "US Navy escorts tankers through the Strait of Hormuz", "http://e.org"),
        ],
        header=("date", "title", "url"),
    )
    found = detect(inputs, DAYS)
    assert [signal.publisher for signal in found] == ["a.org", "d.org", "e.org"]
    assert len({signal.signal_id for signal in found}) == 3
    assert (found[0].kind, found[0].text) == ("story", "US Navy escorts tankers through the Strait of Hormuz")
    assert "corridor_hormuz" in found[0].entity_refs


def test_gkg_titles_are_stories_too(inputs, saved, import_headlines):
    lines = [
        gkg_line("20240105101500", "http://a.org/1", HORMUZ, "Ships &amp; crews wait"),
        gkg_line("20240105101500", "http://a.org/2", title="Nothing to do with the sea"),
    ]
    import_files(inputs, GDELT, [saved("gkg.zip", zipped(lines))])
    import_headlines(inputs, [("2024-01-05", "Ships & crews wait")])
    (story,) = detect(inputs, DAYS)
    assert (story.text, story.available_at) == (
        "Ships & crews wait",
        datetime(2024, 1, 5, 10, 15, tzinfo=UTC),
    )
    assert story.entity_refs == ("corridor_hormuz",)


TITLES = ["Tanker hit near the Suez Canal today", "Tanker hit near Suez Canal today | Wire", "Oil falls"]
HEADLINE = st.tuples(st.integers(1, 9), st.sampled_from(["", "T08:00Z"]), st.sampled_from(TITLES))


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(HEADLINE, min_size=2, max_size=12), st.integers(1, 9))
def test_stories_are_causal_and_the_same_in_any_order(new_inputs, import_headlines, drawn, cut):
    rows = [(f"2024-01-0{day}{clock}", title) for day, clock, title in drawn]
    whole, pieces, day = new_inputs(), new_inputs(), date(2024, 1, cut)
    import_headlines(whole, rows)
    for row in reversed(rows):
        if row[0][:10] <= str(day):
            import_headlines(pieces, [row])
    expected = [signal for signal in detect(whole, DAYS) if signal.available_at.date() <= day]
    assert detect(pieces, DAYS) == expected
    assert detect(whole, DayRange(day, day)) == [s for s in expected if s.available_at.date() == day]


def test_a_long_surge_never_becomes_the_normal(inputs, import_days):
    import_days(inputs, CALM + [60] * 20)
    surges = risk_evidence(inputs, DAYS)
    assert [signal.observed_at.date() for signal in surges] == [FIRST + timedelta(n) for n in range(15, 35)]
    assert {(s.kind, s.entity_refs, s.severity, s.payload["normal_pct"]) for s in surges} == {
        ("coverage_surge", ("corridor_hormuz",), 1.0, 0.2)
    }
    assert detect(inputs, DAYS) == surges


def test_surges_are_causal_and_the_same_in_any_order(inputs, new_inputs, import_days):
    counts, backwards = [*CALM, 22, 2, 90], new_inputs()
    import_days(inputs, counts)
    import_days(backwards, counts[15:16], start=15)
    assert risk_evidence(backwards, DAYS) == []
    import_days(backwards, CALM)
    mild, grave = risk_evidence(inputs, DAYS)
    assert 0 < mild.severity < grave.severity
    assert risk_evidence(backwards, DAYS) == [mild]
    assert risk_evidence(inputs, DayRange(date(2024, 1, 18), date(2024, 1, 18))) == [grave]


def test_a_series_is_never_judged_by_anothers_baseline(inputs, import_days):
    import_days(inputs, CALM, clock="")
    import_days(inputs, [60], start=15)
    import_days(inputs, [60], line=gkg_line, start=15)
    assert risk_evidence(inputs, DAYS) == []
    import_days(inputs, [60], clock="", start=15)
    (surge,) = risk_evidence(inputs, DAYS)
    assert (surge.payload["series"], surge.available_at.date()) == ("events_daily", date(2024, 1, 17))


def test_holes_and_thin_days_are_neither_calm_nor_alarming(inputs, import_days):
    import_days(inputs, CALM + [None] * 16 + [12, 60])
    import_days(inputs, [50], start=40, total=100)
    (surge,) = risk_evidence(inputs, DAYS)
    assert (surge.payload["articles"], surge.payload["normal_pct"]) == (60, 0.2)


def test_nothing_is_queried_without_data_or_when_nothing_changed(
    inputs, new_inputs, import_days, monkeypatch
):
    import_days(inputs, [*CALM, 60])
    first = risk_evidence(inputs, DAYS)
    monkeypatch.setattr(daily_files, "connect", lambda: pytest.fail("the files were read again"))
    assert risk_evidence(inputs, DAYS) == first != []
    assert detect(new_inputs(), DAYS) == []
