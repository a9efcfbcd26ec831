import gzip
import hashlib
import zipfile
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sage_core.contracts.days import DayRange
from sage_core.contracts.errors import BadInput
from sage_core.feeds.feed import RawFile
from sage_core.feeds.gdelt.extracts import read_parts, write_extract
from sage_core.feeds.gdelt.feed import GDELT
from sage_core.feeds.gdelt.fields import read_columns
from sage_core.feeds.gdelt.records import read_records
from sage_core.feeds.ingest import import_files
from sage_core.lake.quality import declared_tests, failing_rows
from sage_core.reading.files import read_bytes
from sage_core.signals.news.coverage import COVERAGE, coverage
from tests.news_servers import HORMUZ, PARIS, event_line, gkg_line, news_lines, zipped

STAMP = "20240105101500"
EVER = DayRange(date(2013, 1, 1), date(2026, 12, 31))


def rows(inputs, entity_id="corridor_hormuz"):
    return [row for row in coverage(inputs, EVER).to_pylist() if row["entity_id"] == entity_id]


def test_real_event_files_agree_with_a_plain_count(inputs, data):
    paths = sorted((data / "gdelt/v2").iterdir())
    result = import_files(inputs, GDELT, [RawFile(path, path.name) for path in paths])
    assert result.rejected == 0
    by_day = {str(row["day"]): (row["slots_received"], row["total_articles"]) for row in rows(inputs)}
    assert by_day == {
        "2019-01-21": (1, 360),
        "2019-10-24": (1, 425),
        "2021-09-02": (1, 252),
        "2021-09-03": (5, 336 + 370 + 366 + 266 + 271),
    }
    records = [
        line.split("\t")
        for path in paths
        for line in read_bytes(path, path.name, 10**7).decode().splitlines()
    ]
    at_red_sea = {(r[59], r[60]) for r in records if any(r[n].startswith("Red Sea,") for n in (36, 44, 52))}
    assert at_red_sea
    assert sum(row["articles"] for row in rows(inputs, "corridor_bab_el_mandeb")) == len(at_red_sea)
    assert not any(map(len, failing_rows(coverage(inputs, EVER), declared_tests(COVERAGE)).values()))


@pytest.mark.parametrize(
    ("name", "series", "days", "rejected"),
    [
        ("v2_excerpts/export_2015-02_and_2020-03.tsv.gz", "events", 2, 0),
        ("v2_excerpts/translation_export_2015-02_and_2020-03.tsv.gz", "events_translated", 2, 0),
        ("v2_excerpts/20180323221500.gkg.100rows.tsv.gz", "gkg", 1, 0),
        ("v2_excerpts/translation_gkg_2015-02_and_2020-03.tsv.gz", "gkg_translated", 2, 0),
        ("v1_excerpts/20200702.export.100rows.tsv.gz", "events_daily", 1, 0),
        ("v1_excerpts/export_57_and_58_columns.tsv.gz", "events_daily", 3, 40),
    ],
)
def test_each_real_layout_is_its_own_series(inputs, data, name, series, days, rejected):
    result = import_files(inputs, GDELT, [RawFile(data / "gdelt" / name, name)])
    assert result.rejected == rejected
    assert [row["series"] for row in rows(inputs)] == [series] * days


def test_volume_tone_and_severity_count_articles_not_events(inputs, saved):
    lines = [
        event_line(STAMP, "https://a.org/1", HORMUZ, goldstein=-10, tone=-8),
        event_line(STAMP, "https://a.org/1", HORMUZ, goldstein=3, tone=-8),
        event_line(STAMP, "https://a.org/ships-avoid-Strait-of-Hormuz", PARIS, goldstein=4, tone=-2),
        event_line(STAMP, "https://a.org/hired-seamen", ("3", "Gibraltar, Michigan, United States", "US")),
        event_line(STAMP, "https://a.org/4", ("1", "Gibraltar", "GI")),
        event_line(STAMP, "https://a.org/5", ("4", "Gibraltar, Zulia, Venezuela", "VE")),
    ]
    import_files(inputs, GDELT, [saved("events.zip", zipped(lines))])
    (row,) = [row for row in coverage(inputs, EVER).to_pylist() if row["articles"]]
    assert row["entity_id"] == "corridor_hormuz"
    assert (row["articles"], row["share_pct"], row["tone"], row["severity"]) == (2, 40, -5, 0.5)
    assert row["available_at"] == datetime(2024, 1, 5, 10, 15, tzinfo=UTC)


def test_gkg_severity_is_the_share_with_conflict_themes(inputs, saved):
    themes = ["TAX_FNCACT;ARMEDCONFLICT;", "ECON_OILPRICE;", "", "MARITIME_INCIDENT;"]
    lines = [gkg_line(STAMP, f"https://a.org/{n}", HORMUZ, themes=t, tone=-n) for n, t in enumerate(themes)]
    import_files(inputs, GDELT, [saved("gkg.zip", zipped(lines))])
    assert [(row["series"], row["severity"], row["tone"]) for row in rows(inputs)] == [("gkg", 0.5, -1.5)]


def test_a_daily_file_is_known_the_next_morning(inputs, saved):
    import_files(inputs, GDELT, [saved("day.zip", zipped(news_lines(event_line, "20240105", 4, 1)))])
    assert len(coverage(inputs, DayRange(date(2024, 1, 5), date(2024, 1, 5)))) == 0
    row = coverage(inputs, DayRange(date(2024, 1, 6), date(2024, 1, 6))).to_pylist()[0]
    assert (row["day"], row["available_at"]) == (date(2024, 1, 5), datetime(2024, 1, 6, 11, tzinfo=UTC))


def test_a_valid_empty_file_is_unknown_not_calm(inputs, saved):
    import_files(inputs, GDELT, [saved(f"{STAMP}.export.CSV.zip", zipped([]))])
    (row,) = rows(inputs)
    assert (row["slots_received"], row["slots_missing"]) == (0, 1)
    assert row["articles"] is row["share_pct"] is row["severity"] is None


@pytest.mark.parametrize("order", [1, -1])
def test_the_fullest_copy_of_a_slot_stands(inputs, saved, order):
    lines = news_lines(event_line, STAMP, 10, 2)
    for content in [zipped(lines), zipped(lines[:3]), zipped([]), "\n".join(lines)][::order]:
        import_files(inputs, GDELT, [saved(f"{STAMP}.export.CSV.zip", content)])
        rows(inputs)
    assert [(r["slots_received"], r["slots_missing"], r["share_pct"]) for r in rows(inputs)] == [(1, 0, 20)]


def test_files_imported_together_or_singly_give_the_same_coverage(inputs, new_inputs, saved):
    files = [
        saved(f"{stamp}.{suffix}.zip", zipped(news_lines(line, stamp, total, 1)))
        for stamp, total in [(STAMP, 4), (STAMP, 2), ("20240105103000", 0), ("20240106000000", 5)]
        for suffix, line in [("export.CSV", event_line), ("gkg.csv", gkg_line)]
    ]
    singly = new_inputs()
    import_files(inputs, GDELT, files)
    for file in reversed(files):
        import_files(singly, GDELT, [file])
    assert rows(inputs) == rows(singly)
    assert [(r["slots_missing"], r["share_pct"]) for r in rows(inputs)] == [(1, 25)] * 2 + [(0, 20)] * 2


@pytest.mark.parametrize("line", [event_line, gkg_line])
def test_the_same_records_saved_another_way_have_one_digest(inputs, saved, line):
    lines = news_lines(line, STAMP, 6, 2)
    text = "\n".join(lines)
    forms = [
        zipped(lines),
        gzip.compress(text.encode()),
        "\ufeff" + "\r\n".join(lines) + "\r\n\r\n",
        "Export\nid\tdate\n\n" + "\n\n".join(reversed(lines)),
    ]
    assert len({import_files(inputs, GDELT, [saved("file", form)]).digest for form in forms}) == 1


def test_broken_rows_and_bytes_spoil_only_themselves(inputs, saved):
    lines = [*news_lines(event_line, STAMP, 3, 1), "cut\tshort", event_line(STAMP, 'http://"a', tone="?")]
    content = "\n".join([*lines, event_line("soon", "http://b")]).encode().replace(b"Paris", b"Par\xefs")
    assert import_files(inputs, GDELT, [saved("events.tsv", content)]).rejected == 2
    assert [(row["articles"], row["total_articles"]) for row in rows(inputs)] == [(1, 4)]


WHOLE = zipped(news_lines(event_line, STAMP, 50, 1))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (WHOLE[: len(WHOLE) // 2], "cut short"),
        (WHOLE[:60] + bytes(20) + WHOLE[80:], "damaged"),
        ("<html>Not found</html>", "not a GDELT event or GKG file"),
        ("\t".join(["1", STAMP, *"x" * 14]), "line 1 has 16 fields"),
        (event_line("21000101000000", "http://a"), "not a past"),
        (b"PAR1 and nothing more", "neither a GDELT file"),
    ],
    ids=["empty", "half", "damaged", "html", "mentions", "future", "parquet"],
)
def test_a_bad_file_stores_nothing(inputs, saved, content, cause):
    with pytest.raises(BadInput, match=cause):
        import_files(inputs, GDELT, [saved("good.zip", WHOLE), saved(f"{STAMP}.export.CSV", content)])
    assert inputs.archive.vintages("gdelt") == []


def test_a_zip_bomb_is_refused(inputs, saved):
    file = saved("bomb.zip", b"")
    with zipfile.ZipFile(file.path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bomb", bytes(40_000_000))
    with pytest.raises(BadInput, match="limit"):
        import_files(inputs, GDELT, [file])


def test_each_imported_file_is_kept_by_its_hash(inputs, saved):
    contents = [WHOLE, zipped(news_lines(gkg_line, STAMP, 3, 1))]
    import_files(inputs, GDELT, [saved("file.zip", content) for content in contents])
    for content in contents:
        assert inputs.archive.raw_path(hashlib.sha256(content).hexdigest()).read_bytes() == content


def test_a_file_joined_from_two_days_counts_on_each(inputs, saved):
    lines = [*news_lines(event_line, STAMP, 4, 1), *news_lines(event_line, "20240109000000", 5, 2)]
    import_files(inputs, GDELT, [saved("joined.zip", zipped(lines))])
    assert [(row["day"].day, row["share_pct"]) for row in rows(inputs)] == [(5, 25), (9, 40)]
    assert len(coverage(inputs, DayRange(date(2024, 1, 7), date(2024, 1, 8)))) == 0


def test_an_extract_imports_as_its_file_does(inputs, new_inputs, saved, tmp_path):
    file = saved("events.zip", WHOLE)
    extract = write_extract(read_parts(file)[0], tmp_path / "extract")
    assert import_files(new_inputs(), GDELT, [extract]).digest == import_files(inputs, GDELT, [file]).digest


@given(
    st.lists(st.lists(st.text('a\x00"é ', max_size=3), min_size=1, max_size=4)),
    st.sampled_from(["\n", "\r\n"]),
)
def test_columns_agree_with_splitting_each_line(table, newline):
    content = newline.join("\t".join(row) for row in [["a", "b", "c"], *table])
    rejects = []
    columns = read_columns(content.encode(), 0, 3, (0, 2), "file", rejects)
    sound = [row for row in table if len(row) == 3]
    for number in (0, 2):
        assert columns[number].to_pylist()[1:] == [row[number].encode() for row in sound]
    assert [r.line for r in rejects] == [n for n, row in enumerate(table, 2) if len(row) != 3 and any(row)]


@given(st.sampled_from([event_line, gkg_line]), st.lists(st.binary(max_size=40), max_size=5))
def test_junk_between_records_loses_no_record(line, junk):
    records = [text.encode() for text in news_lines(line, STAMP, 2, 1)]
    assert len(read_records(b"\n".join([records[0], *junk, records[1]]), "file").table) == 2
