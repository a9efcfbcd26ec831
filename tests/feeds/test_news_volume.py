import json
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from sage_core.contracts.days import DayRange
from sage_core.contracts.errors import BadInput
from sage_core.feeds.gdelt import doc_api
from sage_core.feeds.history import history
from sage_core.feeds.ingest import import_files, pull
from sage_core.feeds.news_volume import NEWS_VOLUME
from sage_core.lake.inputs import Inputs
from tests.daily import raw, rows_of, serving
from tests.loopback import Reply
from tests.publishers import GdeltDoc

NOON = datetime(2024, 3, 13, 12, tzinfo=UTC)
DAYS = DayRange(date(2024, 3, 1), date(2024, 3, 13))
HOLE = date(2024, 3, 5)


@pytest.fixture
def inputs(home, bundle):
    kept = {name: bundle.entities[name] for name in ("corridor_hormuz", "corridor_suez")}
    return Inputs(home, replace(bundle, entities=kept))


@pytest.fixture
def server(inputs, monkeypatch):
    server = GdeltDoc()
    for corridor in inputs.bundle.nodes("Corridor"):
        server.shares[corridor["news_query"]] = dict.fromkeys(DayRange(date(2023, 1, 1), DAYS.last), 0.25) | {
            HOLE: None
        }
    yield from serving(server, monkeypatch)


def test_tables_merge_by_date_and_a_bad_cell_costs_only_itself(inputs, tmp_path):
    first = raw(
        tmp_path / "a.csv", "date,Strait of Hormuz,suez,atlantis\n2024-01-01,0.5,101,1\n2024-01-02,,0,1\n"
    )
    result = import_files(
        inputs, NEWS_VOLUME, [first, raw(tmp_path / "b.csv", "day,hormuz\n2024-01-03,0.7\n")]
    )
    rows = [
        (r["series"], r["entity_id"], r["day"].day, r["share_pct"])
        for r in history(inputs, "news-volume").to_pylist()
    ]
    assert rows == [
        ("imported", "corridor_hormuz", 1, 0.5),
        ("imported", "corridor_hormuz", 3, 0.7),
        ("imported", "corridor_suez", 2, 0),
    ]
    assert result.rejected == 1 and "atlantis" in result.warnings[0]


def test_a_saved_hourly_timeline_is_weighted_into_days(inputs, tmp_path):
    points = [{"date": f"20240101T0{n}0000Z", "value": 1, "norm": norm} for n, norm in enumerate((100, 300))]
    file = raw(tmp_path / "a.json", json.dumps({"timeline": [{"series": "Article Count", "data": points}]}))
    with pytest.raises(BadInput, match="name the corridor with --series"):
        import_files(inputs, NEWS_VOLUME, [file])
    (vintage,) = import_files(inputs, NEWS_VOLUME, [replace(file, series="Hormuz")]).vintages
    assert rows_of(inputs, vintage, "series", "entity_id", "share_pct") == [
        ("timeline", "corridor_hormuz", 0.5)
    ]


def test_real_tables(home, bundle, data):
    inputs, folder = Inputs(home, bundle), data / "news_daily"
    result = import_files(inputs, NEWS_VOLUME, [raw(folder / "gdelt_chokepoint_volume_daily.csv")])
    assert (result.rows, result.rejected, result.warnings) == (4 * 2766 - 14, 0, ())
    with pytest.raises(BadInput, match="no column named for a corridor"):
        import_files(inputs, NEWS_VOLUME, [raw(folder / "gdelt_theme_volume_daily.csv")])


def test_a_pull_brings_a_years_history_without_holes_or_the_unfinished_day(inputs, server):
    result = pull(inputs, NEWS_VOLUME, DAYS, at=NOON)
    expected = {day: 0.25 for day in DayRange(date(2023, 1, 1), date(2024, 3, 12)) if day != HOLE}
    assert [dict(rows_of(inputs, v, "day", "share_pct")) for v in result.vintages] == [expected, expected]
    assert all(series.startswith("doc_api_") for (series,) in rows_of(inputs, result.vintages[0], "series"))
    pull(inputs, NEWS_VOLUME, DAYS, live=True, at=NOON + timedelta(hours=6))
    assert len(server.requests) == 2
    later = pull(inputs, NEWS_VOLUME, DAYS, live=True, at=NOON + timedelta(1))
    assert [(v.first_day, v.last_day) for v in later.vintages] == [(date(2024, 3, 3), DAYS.last)] * 2


@pytest.mark.parametrize(
    "glitch",
    [
        Reply("Please limit requests to one every 5 seconds", 429),
        "Please limit requests",
        '{"timeline": [',
        "",
    ],
    ids=repr,
)
def test_throttling_and_broken_replies_are_retried_and_never_read_as_no_news(inputs, server, glitch):
    server.script(glitch, glitch, glitch)
    failed = pull(inputs, NEWS_VOLUME, DAYS, at=NOON)
    assert (failed.outcome, failed.vintages) == ("failed", [])
    server.script(glitch)
    assert len(pull(inputs, NEWS_VOLUME, DAYS, at=NOON).vintages) == 2


def test_a_refused_query_is_not_retried_and_stops_no_other(inputs, server):
    server.script("The specified phrase is too short.")
    result = pull(inputs, NEWS_VOLUME, DAYS, at=NOON)
    assert (result.outcome, len(result.vintages), len(server.requests)) == ("failed", 1, 2)
    assert result.reason.endswith("The specified phrase is too short.")


def test_a_stray_backslash_loses_no_article(server):
    server.script(r'{"articles": [{"title": "a \q b \\q \u00e9 \user"}, {"title": "say \"c\""}]}')
    reply = doc_api.decode(doc_api.search("tanker", "artlist", NOON, NOON))
    assert [article["title"] for article in reply["articles"]] == [r"a \q b \q é \user", 'say "c"']


def test_requests_are_five_seconds_apart(server, monkeypatch):
    waits = []
    monkeypatch.setattr(doc_api, "pause", waits.append)
    monkeypatch.setattr(doc_api.time, "monotonic", lambda: 1000.0)
    for _ in range(2):
        doc_api.search("tanker", "artlist", NOON, NOON)
    assert waits[1] == 5
