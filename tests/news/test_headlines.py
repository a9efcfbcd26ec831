import json
import logging
from datetime import UTC, date, datetime, timedelta

import pyarrow.parquet as pq
import pytest

from sage_core.contracts.days import DayRange, end_of
from sage_core.contracts.errors import BadInput
from sage_core.feeds.feed import RawFile
from sage_core.feeds.headlines import HEADLINES
from sage_core.feeds.ingest import import_files, pull
from sage_core.lake.quality import declared_tests, failing_rows
from tests.loopback import Reply
from tests.news_servers import DocArticles, NewsApi

NOON = datetime(2024, 1, 5, 12, tzinfo=UTC)
TODAY = DayRange(NOON.date(), NOON.date())
HOUR = timedelta(hours=1)


def archived(inputs, column="title"):
    tables = [pq.read_table(inputs.archive.rows_path(v)) for v in inputs.archive.vintages("headlines")]
    return [value for table in tables for value in table[column].to_pylist()]


def poll(inputs, at=NOON):
    return pull(inputs, HEADLINES, TODAY, live=True, at=at)


@pytest.fixture
def doc(monkeypatch):
    with DocArticles() as server:
        monkeypatch.setenv("SAGE_GDELT_DOC_URL", server.url)
        yield server


@pytest.fixture
def newsapi(monkeypatch):
    with NewsApi() as server:
        monkeypatch.setenv("SAGE_NEWSAPI_URL", server.url)
        monkeypatch.setenv("SAGE_NEWSAPI_KEY", NewsApi.KEY)
        server.publish(NOON - 25 * HOUR, "From NewsAPI")
        yield server


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("incidents/headlines_gdelt_hormuz_2026-05.csv.gz", 1073),
        ("incidents/headlines_mediacloud.csv.gz", 3708),
        ("incidents/headlines_newsapi_rss.csv.gz", 3525),
        ("incidents/ukmto_2026.csv", 55),
        ("newsapi/everything_2023-07_a.json", 100),
        ("newsapi/everything_2023-07_b.json", 100),
        ("gdelt/doc_api/artlist_2026-01.json", 250),
    ],
)
def test_real_files_import_whole(inputs, data, name, count):
    result = import_files(inputs, HEADLINES, [RawFile(data / name, name)])
    assert (result.rows, result.rejected) == (count, 0)
    rows = pq.read_table(inputs.archive.rows_path(result.vintages[0]))
    assert not any(map(len, failing_rows(rows, declared_tests(HEADLINES.table)).values()))


def test_a_bare_day_is_known_at_its_last_moment(inputs, new_inputs, import_headlines):
    rows = [("2024-01-05", "A"), ("2024-01-05T00:00:00Z", "B"), ("2024-01-05 17:30+05:30", "C")]
    import_headlines(inputs, rows)
    assert archived(inputs, "available_at") == [end_of(NOON.date()), NOON - 12 * HOUR, NOON]
    from_spreadsheet = new_inputs()
    import_headlines(from_spreadsheet, [("2024-01-05 00:00:00", "A")])
    assert archived(from_spreadsheet, "available_at") == [end_of(NOON.date())]


def test_a_table_saved_another_way_has_the_same_digest(inputs, saved):
    forms = [
        "date,title\n2024-01-25,Oil & gas\n2024-01-26,Calm\n",
        "My list\n\nHeadline;Date\r\n\r\nCalm;26.01.2024\r\nOil  &  gas;25.01.2024\r\n",
        "DATE\tTITLE\n25 Jan 2024\tOil &amp; gas\n26 Jan 2024\tCalm",
    ]
    assert len({import_files(inputs, HEADLINES, [saved("file", form)]).digest for form in forms}) == 1


def test_unusable_rows_are_set_aside(inputs, import_headlines):
    day = "2024-01-05"
    rows = [(day, "Kept\x1b"), ("soon", "A"), ("", "B"), (day, ""), (day, "[Removed]"), ("2999-01-01", "C")]
    assert import_headlines(inputs, [*rows, (day, "an unquoted", "comma")]).rejected == 6
    assert archived(inputs) == ["Kept"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("date,price\n2024-01-05,80\n", "no 'title' column"),
        ("date,title\n01/02/2024,A\n", "day or the month first"),
        ('{"articles": [{"title": "A", "seen', "cut short"),
        ('{"a":' * 100_000, "cut short"),
        ("{}", "no articles"),
        ('{"articles": [1, null]}', "no usable rows"),
        ('{"status": "error", "code": "rateLimited"}', "rateLimited"),
    ],
    ids=range(8),
)
def test_a_bad_file_names_its_cause(inputs, saved, content, cause):
    with pytest.raises(BadInput, match=cause):
        import_files(inputs, HEADLINES, [saved("file", content)])
    assert inputs.archive.feeds() == []


def test_a_stray_backslash_loses_no_article(inputs, doc):
    articles = [{"title": title, "seendate": "20240105T110000Z"} for title in ("Sound", "Odd BAD title")]
    doc.script(json.dumps({"articles": articles}).replace("BAD", r"\q"))
    assert poll(inputs).outcome == "ok"
    assert archived(inputs) == ["Sound", r"Odd \q title"]


def test_a_full_reply_is_followed_up_and_the_next_poll_starts_from_the_archive(inputs, doc):
    for number in range(600):
        doc.publish(NOON - 20 * HOUR + number // 10 * HOUR / 4, f"Story {number}")
    assert poll(inputs).outcome == "ok"
    assert len(set(archived(inputs))) == 600
    doc.requests.clear()
    poll(inputs, NOON + HOUR)
    assert doc.requests[0].query["startdatetime"] == "20240105061500"


def test_a_quarter_hour_too_full_to_read_is_reported_and_passed(inputs, doc):
    for number in range(260):
        doc.publish(NOON - 3 * HOUR, f"Story {number}")
    doc.publish(NOON - 2 * HOUR, "Later")
    assert "some are lost" in poll(inputs).reason
    assert "Later" in archived(inputs)


def test_a_refused_query_does_not_stop_other_corridors(inputs, doc):
    doc.publish(NOON - HOUR, "Canal news", topic="Suez")
    doc.script("The specified phrase is too short.")
    result = poll(inputs)
    assert (result.outcome, archived(inputs)) == ("failed", ["Canal news"])
    assert "too short" in result.reason


@pytest.mark.parametrize("answer", ["Please limit requests to one every 5 seconds", Reply("", 429), '{"arti'])
def test_a_failing_doc_api_is_an_outage_that_spares_newsapi(inputs, doc, newsapi, answer):
    doc.answer = lambda _: answer
    assert poll(inputs).outcome == "failed"
    assert archived(inputs) == ["From NewsAPI"]
    assert len(doc.requests) == 3


def test_newsapi_is_off_without_a_key(inputs, doc, newsapi, monkeypatch):
    monkeypatch.delenv("SAGE_NEWSAPI_KEY")
    result = poll(inputs)
    assert (result.outcome, newsapi.requests) == ("ok", [])
    assert "SAGE_NEWSAPI_KEY" in result.reason


def test_newsapi_stops_at_its_cap_which_counts_failures(inputs, doc, newsapi, monkeypatch):
    monkeypatch.setenv("SAGE_NEWSAPI_DAILY_REQUESTS", "2")
    newsapi.script(Reply("", 500))
    results = [poll(inputs, NOON + hours * HOUR) for hours in (0, 1, 2, 23)]
    assert len(newsapi.requests) == 2
    assert "cap" in results[-1].reason
    poll(inputs, NOON + 24 * HOUR)
    assert len(newsapi.requests) == 3
    assert newsapi.requests[0].query["from"] == "2024-01-03T12:00:00"


@pytest.mark.parametrize(
    ("key", "cause"), [("wrong-secret", "apiKeyInvalid"), ("wrong-secret\u00e9\nx", "SAGE_NEWSAPI_KEY")]
)
def test_a_bad_key_is_reported_and_written_nowhere(inputs, doc, newsapi, monkeypatch, caplog, key, cause):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("SAGE_NEWSAPI_KEY", key)
    doc.publish(NOON - HOUR, "From GDELT")
    result = poll(inputs)
    assert (result.outcome, archived(inputs)) == ("failed", ["From GDELT"])
    assert cause in result.reason
    written = b"".join(path.read_bytes() for path in inputs.home.root.rglob("*") if path.is_file())
    assert b"wrong-secret" not in written + caplog.text.encode()


def test_a_backfill_fetches_no_headlines(inputs, doc):
    assert pull(inputs, HEADLINES, DayRange(date(2019, 6, 1), date(2019, 6, 30))).outcome == "skipped"
    assert doc.requests == []
