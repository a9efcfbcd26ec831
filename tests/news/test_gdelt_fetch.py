import time
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from sage_core.contracts.days import DayRange
from sage_core.feeds.gdelt.feed import GDELT
from sage_core.feeds.ingest import import_files, pull
from sage_core.signals.news.coverage import coverage
from tests.loopback import Reply
from tests.news_servers import GdeltFiles

NOON = datetime(2024, 1, 5, 12, tzinfo=UTC)
QUARTER = timedelta(minutes=15)
JUNE = DayRange(date(2023, 6, 10), date(2023, 6, 12))


@pytest.fixture
def gdelt(monkeypatch):
    with GdeltFiles() as server:
        monkeypatch.setenv("SAGE_GDELT_FILES_URL", server.url)
        server.publish(NOON)
        yield server


def publish(gdelt, first, last):
    for step in range(first, last + 1):
        gdelt.publish(NOON + step * QUARTER)


def poll(inputs, gdelt, at):
    gdelt.requests.clear()
    return pull(inputs, GDELT, DayRange(at.date(), at.date()), live=True, at=at)


def quarter_hours_asked(gdelt):
    return [name[8:12] for name in gdelt.files_asked if ".gkg." in name]


def slots(inputs, series, days=None):
    return {
        row["day"]: (row["slots_received"], row["slots_missing"], row["share_pct"])
        for row in coverage(inputs, days or DayRange(NOON.date(), NOON.date())).to_pylist()
        if (row["series"], row["entity_id"]) == (series, "corridor_hormuz")
    }


def test_file_names_are_in_utc_whatever_the_local_zone(inputs, gdelt):
    gdelt.publish(datetime(2020, 3, 31, 11, tzinfo=UTC))
    gdelt.publish(datetime(2020, 3, 31, 12, tzinfo=UTC))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "Europe/London")
        time.tzset()
        poll(inputs, gdelt, datetime(2020, 3, 31, 12, 5, tzinfo=ZoneInfo("Europe/London")))
    time.tzset()
    assert max(gdelt.files_asked).startswith("20200331110000.")


def test_a_new_home_starts_two_hours_back_and_then_asks_only_for_what_is_new(inputs, gdelt):
    publish(gdelt, -12, 0)
    assert poll(inputs, gdelt, NOON).outcome == "ok"
    assert slots(inputs, "events") == slots(inputs, "gkg") == {NOON.date(): (9, 0, 5)}
    publish(gdelt, 1, 1)
    poll(inputs, gdelt, NOON + QUARTER)
    assert quarter_hours_asked(gdelt) == ["1215"]


def test_a_restart_catches_up_within_the_bound(inputs, gdelt, monkeypatch):
    poll(inputs, gdelt, NOON)
    publish(gdelt, 1, 12)
    poll(inputs, gdelt, NOON + 12 * QUARTER)
    assert slots(inputs, "gkg") == {NOON.date(): (13, 0, 5)}
    monkeypatch.setenv("SAGE_GDELT_CATCH_UP_HOURS", "1")
    publish(gdelt, 13, 30)
    poll(inputs, gdelt, NOON + 30 * QUARTER)
    assert quarter_hours_asked(gdelt) == ["1930", "1915", "1900", "1845", "1830"]


def test_a_late_file_is_retried_and_a_lasting_hole_is_recorded(inputs, gdelt):
    publish(gdelt, -8, 0)
    late = gdelt.routes.pop("/gdeltv2/20240105120000.gkg.csv.zip")
    del gdelt.routes["/gdeltv2/20240105110000.gkg.csv.zip"]
    assert poll(inputs, gdelt, NOON).outcome == "ok"
    assert slots(inputs, "gkg") == {NOON.date(): (7, 0, 5)}
    gdelt.routes["/gdeltv2/20240105120000.gkg.csv.zip"] = late
    gdelt.publish(NOON + 21 * QUARTER)
    poll(inputs, gdelt, NOON + 21 * QUARTER)
    assert slots(inputs, "gkg") == {NOON.date(): (9, 1, 5)}
    poll(inputs, gdelt, NOON + 21 * QUARTER)
    assert "1100" not in quarter_hours_asked(gdelt)


@pytest.mark.parametrize("answer", [Reply("", 404), Reply("", 403), Reply("", 429), Reply("<html>Sign in")])
def test_a_host_that_is_down_is_left_at_once_and_makes_no_holes(inputs, gdelt, answer):
    gdelt.routes.clear()
    gdelt.answer = lambda _: answer
    assert pull(inputs, GDELT, JUNE).outcome == "failed"
    assert len(gdelt.requests) <= 3
    assert inputs.archive.vintages("gdelt") == []


@pytest.mark.parametrize("spoil", [lambda body: Reply(body, cut=True), lambda body: body[:99], lambda _: b""])
def test_half_a_file_fails_the_poll_and_the_next_one_mends_it(inputs, gdelt, spoil):
    publish(gdelt, -8, 0)
    path = "/gdeltv2/20240105110000.export.CSV.zip"
    whole = gdelt.routes[path]
    gdelt.routes[path] = spoil(whole)
    failed = poll(inputs, gdelt, NOON)
    assert failed.outcome == "failed"
    assert len(failed.vintages) >= 8
    gdelt.routes[path] = whole
    assert poll(inputs, gdelt, NOON).outcome == "ok"
    assert slots(inputs, "events") == {NOON.date(): (9, 0, 5)}


def test_a_backfill_takes_daily_files_within_its_bound_and_resumes(inputs, gdelt, monkeypatch):
    monkeypatch.setenv("SAGE_GDELT_BACKFILL_MAX_FILES", "3")
    gdelt.publish_day(JUNE.first)
    gdelt.publish_day(JUNE.last)
    result = pull(inputs, GDELT, JUNE)
    assert "30 oldest daily file(s) are left" in result.reason
    assert slots(inputs, "events_daily", DayRange(JUNE.first, date(2023, 6, 13))) == {
        date(2023, 6, 10): (1, 0, 5),
        date(2023, 6, 11): (0, 1, None),
        date(2023, 6, 12): (1, 0, 5),
    }
    pull(inputs, GDELT, JUNE)
    assert [name[:8] for name in gdelt.files_asked] == [f"202306{day:02}" for day in range(12, 6, -1)]


def test_fetched_and_imported_files_give_the_same_coverage(inputs, new_inputs, gdelt, saved):
    publish(gdelt, -3, 0)
    poll(inputs, gdelt, NOON)
    other, day = new_inputs(), DayRange(NOON.date(), NOON.date())
    files = [(path[9:], body) for path, body in gdelt.routes.items() if "export" in path or "gkg" in path]
    import_files(other, GDELT, [saved(name, body) for name, body in files])
    assert len(coverage(inputs, day)) > 0
    assert coverage(other, day) == coverage(inputs, day)
