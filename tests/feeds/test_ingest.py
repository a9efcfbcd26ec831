import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sage_core.contracts.days import DayRange, now
from sage_core.contracts.errors import BadInput, FeedUnavailable, SageError
from sage_core.contracts.home import Home
from sage_core.contracts.ids import file_sha256
from sage_core.feeds.attempts import last_attempt
from sage_core.feeds.catalog import feed_named
from sage_core.feeds.feed import FeedSkipped, Parsed
from sage_core.feeds.gpr import GPR
from sage_core.feeds.history import history
from sage_core.feeds.ingest import import_files, pull
from sage_core.feeds.row_digest import RowDigest
from sage_core.lake.inputs import Inputs
from tests.daily import raw, rows_of

GOOD = "day,gprd\n2024-01-01,100.5\n2024-01-02,120\n"
DAYS = DayRange(date(2024, 1, 1), date(2024, 1, 2))


def test_an_import_keeps_the_file_its_rows_and_its_rejects(inputs, tmp_path):
    file = raw(tmp_path / "a.csv", GOOD + "2024-01-03,high\n")
    result = import_files(inputs, GPR, [file])
    (vintage,) = inputs.archive.vintages("gpr")
    assert (result.rows, result.rejected, result.new, result.vintages) == (2, 1, True, (vintage,))
    assert inputs.archive.raw_path(vintage.raw_sha256).read_bytes() == file.path.read_bytes()
    assert rows_of(inputs, vintage, "gpr", "gpr_acts", "vintage_id")[0] == (100.5, None, vintage.vintage_id)
    reject = json.loads(inputs.archive.rejects_path(vintage).read_text())
    assert reject == {"line": 4, "reason": "gprd 'high' is not a number", "text": "2024-01-03,high"}
    assert import_files(inputs, GPR, [file, file]) == replace(result, new=False)


def test_the_digest_is_of_the_data_however_it_is_saved_or_split(inputs, tmp_path):
    def digest(*texts):
        return import_files(
            inputs, GPR, [raw(tmp_path / f"{n}", text) for n, text in enumerate(texts)]
        ).digest

    assert digest(GOOD) == digest("Index\n\nGPRD;Day\n120,0;2 Jan 2024\n100,5;1 Jan 2024\n")
    assert digest(GOOD) == digest("day,gprd\n2024-01-02,120\n", "day,gprd\n2024-01-01,100.5\n")
    assert digest(GOOD) != digest("day,gprd\n2024-01-01,120\n2024-01-02,100.5\n")


def test_an_undated_list_is_the_same_import_on_another_day(inputs, tmp_path, monkeypatch):
    file = raw(tmp_path / "sdn.csv", "36,A FIRM,-0- ,CUBA" + ",-0- " * 8 + "\r\n\x1a")
    today = import_files(inputs, feed_named("ofac"), [file])
    monkeypatch.setattr("sage_core.feeds.sanctions.edition.now", lambda: now() + timedelta(1))
    assert import_files(inputs, feed_named("ofac"), [file]) == replace(today, new=False)
    assert inputs.archive.vintages("ofac") == list(today.vintages)


def test_files_that_end_together_and_disagree_are_reported(inputs, tmp_path):
    def warnings(name, text, **options):
        return import_files(inputs, GPR, [raw(tmp_path / name, text, **options)]).warnings

    assert warnings("a", GOOD) == warnings("same", GOOD.replace(",", ";")) == ()
    assert warnings("b", GOOD.replace("120", "121"))[0].startswith("b: 1 row(s) differ from a,")
    assert warnings("c", GOOD.replace("120", "122"), published_at=now()) == ()


def test_the_index_gives_what_the_records_do_even_when_cut_short(inputs, tmp_path, monkeypatch):
    archive, index = inputs.archive, inputs.archive.root / "index" / "gpr.tsv"
    for day in (3, 1, 2):
        import_files(inputs, GPR, [raw(tmp_path / "a", f"day,gprd\n2024-01-0{day},1\n")])
    recorded, whole = archive.vintages("gpr"), index.read_bytes()
    assert [listed.vintage_id for listed in archive.listed("gpr", DAYS)] == [
        v.vintage_id for v in recorded[:2]
    ]
    monkeypatch.setattr("sage_core.lake.archive._FEW_RECORDS", 0)
    for length in (*range(0, len(whole), 7), len(whole)):
        index.write_bytes(whole[:length])
        assert archive.vintages("gpr") == recorded
    archive.rows_path(recorded[0]).with_suffix(".json").write_text("{")
    assert archive.vintages("gpr") == recorded
    index.unlink()
    with pytest.raises(SageError, match="json is damaged"):
        archive.vintages("gpr")


ROWS = st.lists(
    st.tuples(
        st.none() | st.sampled_from(["", "a", "b"]), st.none() | st.integers(0, 2), st.none() | st.booleans()
    ),
    max_size=4,
)


@given(ROWS, ROWS, st.integers(0, 4))
def test_digests_are_equal_exactly_when_the_rows_are(first, second, cut):
    def digest(rows):
        schema = pa.schema([("a", pa.string()), ("b", pa.float64()), ("c", pa.bool_())])
        batch = pa.RecordBatch.from_pylist([dict(zip("abc", row, strict=True)) for row in rows], schema)
        return RowDigest.of(batch[:cut]) + RowDigest.of(batch[min(cut, len(rows)) :])

    assert digest(first) == digest(first[::-1])
    assert (digest(first) == digest(second)) == (sorted(map(str, first)) == sorted(map(str, second)))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("day,gprd\n", {}, "no usable rows"),
        ("day,gprd\n2999-01-01,1\n", {}, "line 2: 2999-01-01 is in the future"),
        (GOOD + "x,1\ny,2\nz,3\n", {}, "mostly unusable; line 4"),
        (GOOD, {"published_at": now() + timedelta(1)}, "in the future"),
        (GOOD, {"published_at": datetime(2023, 1, 1, tzinfo=UTC)}, "was not published on 2023-01-01"),
        (None, {}, "does not exist"),
    ],
)
def test_one_bad_file_stores_nothing(inputs, tmp_path, text, options, message):
    with pytest.raises(BadInput, match=message):
        import_files(inputs, GPR, [raw(tmp_path / "a.csv", GOOD), raw(tmp_path / "b.csv", text, **options)])
    assert [path.name for path in inputs.home.root.rglob("*") if path.is_file()] == ["home.json"]


def test_a_day_given_twice_counts_once_or_if_disputed_not_at_all(inputs, tmp_path):
    text = GOOD + "2024-01-01,100.5\n2024-01-03,1\n2024-01-04,5\n2024-01-04,6\n"
    result = import_files(inputs, GPR, [raw(tmp_path / "a.csv", text)])
    assert (rows_of(inputs, result.vintages[0], "gpr"), result.rejected) == ([(100.5,), (120,), (1,)], 2)


def test_synthetic_and_real_data_never_share_a_home(inputs, bundle, tmp_path):
    exercise = Inputs(Home.open(tmp_path / "demo", synthetic=True), bundle)
    file, labelled = raw(tmp_path / "a.csv", GOOD), raw(tmp_path / "SYNTHETIC_a.csv", GOOD)
    for target, given_file, synthetic in (
        (exercise, file, False),
        (inputs, file, True),
        (inputs, labelled, False),
    ):
        with pytest.raises(BadInput, match=r"(?i)synthetic"):
            import_files(target, GPR, [given_file], synthetic=synthetic)
    assert pull(exercise, replace(GPR, fetch=lambda _: iter([file])), DAYS).outcome == "skipped"


def test_an_empty_file_can_be_an_observation(inputs, tmp_path):
    quiet = replace(GPR, parse=lambda *_: Parsed([], covers=DAYS))
    (vintage,) = import_files(inputs, quiet, [raw(tmp_path / "a", "")]).vintages
    assert (vintage.first_day, vintage.last_day, rows_of(inputs, vintage)) == (DAYS.first, DAYS.last, [])


def test_racing_imports_leave_one_sound_vintage(inputs, tmp_path):
    file = raw(tmp_path / "a.csv", GOOD)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda _: import_files(inputs, GPR, [file]), range(6)))
    (vintage,) = inputs.archive.vintages("gpr")
    assert sum(result.new for result in results) == 1
    assert file_sha256(inputs.archive.rows_path(vintage)) == vintage.rows_sha256


def test_a_pull_keeps_what_came_and_records_how_it_ended(inputs, tmp_path):
    def fetching(*files, then=None):
        def fetch(_):
            yield from files
            if then:
                raise then

        return pull(inputs, replace(GPR, fetch=fetch), DAYS)

    assert last_attempt(inputs.home, "gpr") is None
    assert fetching().outcome == "ok"
    succeeded = last_attempt(inputs.home, "gpr").at
    result = fetching(
        raw(tmp_path / "bad", "<html>"), raw(tmp_path / "a", GOOD), then=FeedUnavailable("down")
    )
    attempt = last_attempt(inputs.home, "gpr")
    assert result.vintages == inputs.archive.vintages("gpr") != []
    assert (attempt.outcome, attempt.last_ok_at) == ("failed", succeeded)
    assert attempt.reason.startswith("bad has no") and attempt.reason.endswith("; down")
    assert fetching(then=FeedSkipped("KEY is not set")).outcome == "skipped"
    assert last_attempt(inputs.home, "gpr").reason == "KEY is not set"


def test_the_real_gpr_workbook(inputs, data):
    result = import_files(inputs, GPR, [raw(data / "news_daily/data_gpr_daily_recent.xls.gz")])
    assert (result.rows, result.rejected, result.warnings) == (15_113, 0, ())
    assert (result.vintages[0].first_day, result.vintages[0].last_day) == (
        date(1985, 1, 1),
        date(2026, 5, 18),
    )


def test_a_fetcher_that_breaks_is_a_failed_attempt_that_shows_no_secret(inputs):
    def fetch(_):
        raise KeyError("api_key=hunter2")

    assert pull(inputs, replace(GPR, fetch=fetch), DAYS).outcome == "failed"
    reason = last_attempt(inputs.home, "gpr").reason
    assert "KeyError" in reason
    assert "hunter2" not in reason


def test_a_status_file_that_a_power_cut_emptied_does_not_stop_the_feed(inputs):
    feed = replace(GPR, fetch=lambda _: iter(()))
    pull(inputs, feed, DAYS)
    (inputs.home.root / "status/gpr.json").write_text("")
    assert last_attempt(inputs.home, "gpr") is None
    assert pull(inputs, feed, DAYS).outcome == last_attempt(inputs.home, "gpr").outcome == "ok"


def test_two_gpr_files_that_end_together_give_one_history_in_either_order(bundle, tmp_path):
    files = [raw(tmp_path / "a.csv", GOOD), raw(tmp_path / "b.csv", GOOD.replace("100.5", "90"))]
    histories = []
    for name, ordered in (("forwards", files), ("backwards", files[::-1])):
        inputs = Inputs(Home.open(tmp_path / name), bundle)
        for file in ordered:
            import_files(inputs, GPR, [file])
        histories.append(history(inputs, "gpr").drop_columns("ingested_at").to_pylist())
    assert len(histories[0]) == 3
    assert histories[0] == histories[1]
