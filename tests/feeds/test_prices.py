import json
from datetime import UTC, date, datetime, timedelta

import pytest

from sage_core.contracts.days import DayRange, end_of
from sage_core.contracts.errors import BadInput
from sage_core.feeds.history import history
from sage_core.feeds.ingest import import_files, pull
from sage_core.feeds.prices import PRICES
from tests.daily import raw, rows_of, serving, weekdays
from tests.loopback import Reply
from tests.publishers import Eia, Yahoo

TODAY = date(2024, 3, 13)
NOON = datetime(2024, 3, 13, 12, tzinfo=UTC)
DAYS = DayRange(date(2024, 3, 1), date(2024, 3, 12))
CLOSES = dict.fromkeys(weekdays(TODAY, 320), 80.0)
FRONT, SPOT = {"brent_front", "wti_front", "ovx"}, {"brent_spot", "wti_spot"}


@pytest.fixture
def yahoo(monkeypatch):
    server = Yahoo()
    server.closes = {symbol: dict(CLOSES) for symbol in ("BZ=F", "CL=F", "^OVX")}
    yield from serving(server, monkeypatch)


@pytest.fixture
def eia(monkeypatch):
    server = Eia(page_rows=100)
    server.prices = {series: dict(CLOSES) for series in ("RBRTE", "RWTC")}
    yield from serving(server, monkeypatch)


def series_of(result):
    return {vintage.series for vintage in result.vintages}


@pytest.mark.parametrize(
    ("name", "text", "option", "series"),
    [
        ("a.csv", "DATE,DCOILWTICO\n2020-04-17,.\n2020-04-20,-36.98\n", None, "wti_spot"),
        (
            "CL=F.csv",
            "Date,Open,Close,Adj Close\n2020-04-20 00:00:00-04:00,1,-36.97999954,2\n",
            None,
            "wti_front",
        ),
        (
            "a.csv",
            "Price,Adj Close,Close\nTicker,CL=F,CL=F\nDate,,\n2020-04-20,2,-36.98\n",
            None,
            "wti_front",
        ),
        (
            "a.csv",
            '\ufeff"price";"close";"high"\r\n"ticker";"CL=F";"CL=F"\r\n"date";;\r\n20.04.2020;-36,98;17,85\r\n',
            None,
            "wti_front",
        ),
        ("a.csv", "Cushing\nDate;WTI Spot Price FOB\nApr 20, 2020;-36,98\n", None, "wti_spot"),
        (
            "a.csv",
            "day,series,close\n2020-04-20,wti_spot,-36.98\n2020-04-20,ovx,226\n",
            "wti_spot",
            "wti_spot",
        ),
        ("a.csv", "date,usd\n2020-04-20,-36.98\n", "wti_spot", "wti_spot"),
    ],
)
def test_the_series_comes_from_the_option_the_header_or_the_name(
    inputs, tmp_path, name, text, option, series
):
    result = import_files(inputs, PRICES, [raw(tmp_path / name, text, series=option)])
    rows = rows_of(inputs, result.vintages[0], "series", "day", "close", "available_at")
    assert (rows, result.rejected) == ([(series, date(2020, 4, 20), -36.98, end_of(date(2020, 4, 20)))], 0)


@pytest.mark.parametrize("title", ["", "Crude futures, daily\n\n"])
@pytest.mark.parametrize("header", [(0, 1, 2), (1, 0, 2)], ids=["by field", "by ticker"])
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (2, 0, 3, 1)])
def test_a_yfinance_file_reads_the_same_under_a_title_and_in_any_order(
    inputs, tmp_path, title, header, order
):
    rows = [
        ("Price", "Close", "Close", "Open"),
        ("Ticker", "BZ=F", "CL=F", "CL=F"),
        ("Date", "", "", ""),
        ("2020-04-20", "25.57", "-37.63", "17.73"),
        ("no day", "1", "2", "3"),
    ]
    text = title + "".join(",".join(rows[row][at] for at in order) + "\n" for row in (*header, 3, 4))
    (vintage,) = import_files(inputs, PRICES, [raw(tmp_path / "a.csv", text)]).vintages
    assert sorted(rows_of(inputs, vintage, "series", "day", "close")) == [
        ("brent_front", date(2020, 4, 20), 25.57),
        ("wti_front", date(2020, 4, 20), -37.63),
    ]
    rejected = json.loads(inputs.archive.rejects_path(vintage).read_text())
    assert rejected["line"] == len(text.splitlines())


@pytest.mark.parametrize(
    ("text", "option", "message"),
    [
        ("Date,Price\n2024-01-02,80\n", None, "cannot tell which series brent.csv holds; give --series"),
        ("Date,Price\n2024-01-02,80\n", "dubai", "unknown series 'dubai'"),
        ("Date,OVXCLS\n2024-01-02,30\n", "brent_spot", "holds ovx, not brent_spot"),
        ("Date,Open,High\n2024-01-02,80,81\n", "brent_spot", "no 'close' or 'price' column"),
        (
            "Date,Close\n2024-01-02 10:00,80\n2024-01-02 10:05,81\n",
            "brent_spot",
            "twice with different values",
        ),
        ('{"chart": {"result": null}}', "ovx", "not a Yahoo chart reply"),
    ],
)
def test_a_doubtful_file_is_refused(inputs, tmp_path, text, option, message):
    with pytest.raises(BadInput, match=message):
        import_files(inputs, PRICES, [raw(tmp_path / "brent.csv", text, series=option)])


def test_every_real_file_imports_without_an_option(inputs, data):
    result = import_files(inputs, PRICES, [raw(path) for path in data.glob("prices/*")])
    assert result.rejected == 0
    rows = history(inputs, "prices").to_pylist()
    closes = {(row["series"], str(row["day"])): row["close"] for row in rows}
    assert (closes["brent_spot", "2019-09-16"], closes["brent_front", "2019-09-16"]) == (68.42, 69.02)
    assert closes["wti_spot", "2020-04-20"] == -36.98
    assert {series for series, day in closes if day == "2026-08-17"} == FRONT | SPOT


def test_a_backfill_fetches_each_series_once_and_archives_no_secret(inputs, yahoo, eia):
    result = pull(inputs, PRICES, DAYS, at=NOON)
    assert (result.outcome, series_of(result)) == ("ok", FRONT | SPOT)
    for vintage in result.vintages:
        assert dict(rows_of(inputs, vintage, "day", "close")) == CLOSES
    stored = b"".join(path.read_bytes() for path in inputs.home.root.rglob("*") if path.is_file())
    assert Eia.KEY.encode() not in stored and b"loopback-crumb" not in stored
    asked = len(yahoo.requests), len(eia.requests)
    assert pull(inputs, PRICES, DAYS, at=NOON + timedelta(30)).vintages == []
    assert (len(yahoo.requests), len(eia.requests)) == asked


def test_todays_bar_is_provisional_and_an_unchanged_reply_adds_nothing(inputs, yahoo):
    def poll(minutes, close):
        yahoo.closes["BZ=F"][TODAY] = close
        return pull(inputs, PRICES, DayRange(TODAY, TODAY), live=True, at=NOON + timedelta(minutes=minutes))

    first = poll(0, 80.0)
    assert (first.outcome, series_of(first)) == ("ok", FRONT)
    assert "SAGE_EIA_API_KEY" in first.reason
    assert [series_of(poll(*tick)) for tick in ((5, 80.0), (10, 88.0), (15, 80.0))] == [
        set(),
        *[{"brent_front"}] * 2,
    ]
    known = [
        (row["close"], (row["available_at"] - NOON).seconds // 60)
        for row in history(inputs, "prices").to_pylist()
        if (row["series"], row["day"]) == ("brent_front", TODAY)
    ]
    assert known == [(80, 0), (88, 10), (80, 15)]


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (Reply("Too Many Requests", 429), "rate limit"),
        (Reply("<html>oops</html>", 500), "HTTP 500"),
        (Reply('{"chart": {"result": [{}]}}' * 9, cut=True), "no usable reply"),
    ],
    ids=["429", "500", "half a reply"],
)
def test_yahoo_failing_loses_nothing_of_eia_and_the_next_pull_makes_up(inputs, yahoo, eia, failure, reason):
    yahoo.failure = failure
    result = pull(inputs, PRICES, DAYS, at=NOON)
    assert (result.outcome, series_of(result)) == ("failed", SPOT)
    assert reason in result.reason and "crumb" not in result.reason
    yahoo.failure = None
    assert series_of(pull(inputs, PRICES, DAYS, at=NOON)) == FRONT


def test_a_bad_key_and_a_missing_symbol_lose_nothing_else(inputs, yahoo, eia, monkeypatch):
    monkeypatch.delenv("SAGE_EIA_API_KEY")
    monkeypatch.setenv("EIA_API_KEY", "wrong-key")
    del yahoo.closes["BZ=F"]
    result = pull(inputs, PRICES, DAYS, at=NOON)
    assert (result.outcome, series_of(result)) == ("failed", {"wti_front", "ovx"})
    assert result.reason == "Yahoo Finance has no bars for BZ=F (HTTP 404); EIA answered HTTP 403 Forbidden"


def test_an_eia_error_sent_as_success_is_reported_without_the_key(inputs, yahoo, eia):
    eia.script(*[{"error": f"over the limit for {Eia.KEY}"}] * 3)
    result = pull(inputs, PRICES, DAYS, at=NOON)
    assert result.reason == 'EIA answered with an error: "over the limit for [key]"'
