import gzip
import io
import zipfile
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sage_core.contracts.days import end_of, now
from sage_core.contracts.errors import BadInput
from tests import sanctions_files as files
from tests.sanctions_files import Party, ship

DAY = date(2024, 5, 6)
TANKER = ship(7, "SEA & SKY", "9218478", mmsi="422169000", flag="Gambia (False)", programs=("IRAN", "SDGT"))
PARTIES = [
    replace(TANKER, aliases=("OLD NAME",), weak_aliases=("SKY",), listed_on=date(2012, 7, 12)),
    Party(8, "DOE, Jane Mary", "Individual"),
    Party(9, "A SHIPPING CO", remarks="Identification Number IMO 5342883."),
]
CSV = files.sdn_csv(PARTIES)
XML = files.sdn_xml(PARTIES, DAY)
FORMATS = {"csv": CSV, "xml": XML, "advanced": files.advanced_xml(PARTIES, DAY)}


def zipped(*contents):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"{number}.csv", content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "content", [*FORMATS.values(), files.delta_xml(DAY, PARTIES)], ids=[*FORMATS, "delta"]
)
def test_every_format_gives_the_same_entries(desk, content):
    found = [
        (e.name, e.entry_type, e.programs, e.imo, e.mmsis, e.flag) for e in desk.entries(content).values()
    ]
    assert found == [
        ("SEA & SKY", "vessel", ("IRAN", "SDGT"), "9218478", ("422169000",), "Gambia (False)"),
        ("DOE, Jane Mary", "individual", ("IRAN",), None, (), None),
        ("A SHIPPING CO", "organisation", ("IRAN",), None, (), None),
    ]


@pytest.mark.parametrize(
    "contents", [[XML], [FORMATS["advanced"]], [files.alt_csv(PARTIES), CSV]], ids=range(3)
)
def test_only_strong_aliases_are_kept(desk, contents):
    assert desk.entries(*contents)["7"].aliases == ("OLD NAME",)


@pytest.mark.parametrize(
    ("write", "old"),
    [(files.sdn_xml, files.OLD_NAMESPACE), (files.advanced_xml, "http://www.un.org/sanctions/1.0")],
)
def test_the_same_entry_under_the_old_and_the_new_namespace(desk, write, old):
    before, after = desk.entries(write([TANKER], DAY, old)), desk.entries(write([TANKER], DAY))
    assert before == after
    assert before["7"].imo == "9218478"


def test_a_list_is_available_at_published_else_its_own_date_else_now(desk):
    stated, own, started, undated = (
        desk.add(XML, published="2024-05-06T15:00"),
        desk.add(XML),
        now(),
        desk.add(CSV),
    )
    assert stated.vintages[0].published_at == datetime(2024, 5, 6, 15, tzinfo=UTC)
    assert own.vintages[0].published_at == end_of(DAY)
    assert started <= undated.vintages[0].published_at <= now()
    assert stated.warnings == own.warnings == ()
    assert "--published" in undated.warnings[0]


def test_a_list_dated_today_is_not_available_in_the_future(desk):
    assert desk.add(files.sdn_xml(PARTIES, now().date())).vintages[0].published_at <= now()


SAVED_AGAIN = {
    "gzip": gzip.compress(CSV),
    "zip": zipped(CSV),
    "no end mark": CSV[:-3],
    "unix lines and a BOM": b"\xef\xbb\xbf" + CSV.replace(b"\r\n", b"\n"),
    "title, header and empty rows": b"SDN list\n\nent_num,name,type\n"
    + CSV.replace(b"\r\n", b"\r\n,,\r\n\r\n"),
    "semicolons": CSV.replace(b',"', b';"').replace(b",-0-", b";-0-"),
    "empty for null": CSV.replace(b"-0- ", b""),
    "padded": CSV.replace(b"\r\n", b",,\r\n"),
    "repeated row": CSV.splitlines(keepends=True)[0] + CSV,
}


@pytest.mark.parametrize("content", SAVED_AGAIN.values(), ids=SAVED_AGAIN)
def test_a_csv_saved_another_way_has_the_same_digest(desk, content):
    assert desk.add(content, published="2024-05-06").digest == desk.add(CSV, published="2024-05-06").digest


def test_a_zip_of_the_set_equals_its_loose_files(desk):
    alt = files.alt_csv(PARTIES)
    assert desk.entries(zipped(alt, CSV)) == desk.entries(CSV, alt)


def test_the_set_imported_again_in_another_order_is_not_new(desk):
    main, aliases = desk.folder / "SDN.CSV", desk.folder / "ALT.CSV"
    main.write_bytes(CSV)
    aliases.write_bytes(files.alt_csv(PARTIES))
    assert desk.add(main, aliases, published="2024-05-06").new
    assert not desk.add(aliases, main, published="2024-05-06").new


def test_an_imo_number_across_the_cut_in_the_remarks_is_found(desk):
    wordy = replace(TANKER, remarks="x" * 958)
    rest = f"{wordy.remarks}; Vessel Registration Identification IMO 9218478"[1000:]
    assert desk.entries(files.sdn_csv([wordy]))["7"].imo is None
    assert desk.entries(files.sdn_csv([wordy]), f'7,"{rest}; Linked To: A."'.encode())["7"].imo == "9218478"


def test_a_mistyped_imo_number_is_kept_with_a_warning(desk):
    assert "9218479" in desk.add(files.sdn_xml([ship(1, "A", "9218479")], DAY)).warnings[0]


def test_series_overrules_the_guess_at_the_list(desk):
    assert desk.add(CSV, series="non-sdn").vintages[0].series == "non-sdn csv"
    with pytest.raises(BadInput, match="unknown series 'brent'"):
        desk.add(CSV, series="brent")


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
REFUSED = {
    "empty": (b"", "is empty"),
    "only the end mark": (b"\x1a", "is empty"),
    "no entries": (files.sdn_xml([], DAY), "no entries"),
    "wrong count": (files.sdn_xml(PARTIES, DAY, count=4), "Record_Count is 4"),
    "cut xml": (XML[:-40], "cut short"),
    "cut gzip": (gzip.compress(CSV)[:-12], "cut short"),
    "cut in a quote": (CSV[:-12], "cut short in entry 9"),
    "cut between fields": (CSV[: CSV.rindex(b",-0-")], "10 of 12 fields"),
    "first entry damaged": (b"#" + CSV, "line 1 starts with"),
    "web page": (b"<!DOCTYPE html><html><body>Forbidden<br></body></html>", "web page"),
    "another list": (files.un_xml(PARTIES, end_of(DAY)), "CONSOLIDATED_LIST"),
    "prices": (b"date,close\n20240101,80.5\n", "not an OFAC list"),
    "aliases alone": (files.alt_csv(PARTIES), "ALT.CSV"),
    "one id twice": (files.sdn_csv([Party(1, "A"), Party(1, "B")]), "two different entries"),
    "bad date": (XML.replace(b"05/06/2024", b"31/31/2024"), "unreadable date"),
    "future": (files.sdn_xml(PARTIES, date(2999, 1, 1)), "future"),
    "entity bomb": (f'<!DOCTYPE s [<!ENTITY e0 "ha">{ENTITIES}]><sdnList>&e9;</sdnList>'.encode(), "DOCTYPE"),
    "bomb in the root": (
        f'<!DOCTYPE s [<!ENTITY e0 "ha">{ENTITIES}]><sdnList a="&e9;"/>'.encode(),
        "DOCTYPE",
    ),
    "late doctype": (b"<!--" + b"-x" * 2000 + b'--><!DOCTYPE s [<!ENTITY a "b">]><sdnList/>', "DOCTYPE"),
    "deep": (b"<sdnList>" + b"<a>" * 5000, "well-formed"),
    "endless entry": (b"<sdnList><sdnEntry>" + b"<a>filler text</a>" * 300_000, "over 4 MB"),
    "zip bomb": (zipped(b"1" * 60_000_000), "limit"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_file_is_refused_in_one_line_and_nothing_is_stored(desk, content, cause):
    with pytest.raises(BadInput, match=cause) as refusal:
        desk.add(content)
    assert "\n" not in str(refusal.value)
    assert desk.inputs.archive.feeds() == []


def test_an_external_entity_is_not_read(desk):
    (desk.folder / "private").write_text("hidden")
    doctype = f'<!DOCTYPE s [<!ENTITY x SYSTEM "{desk.folder}/private">]>'.encode()
    with pytest.raises(BadInput, match="DOCTYPE"):
        desk.add(doctype + XML.partition(b"\n")[2].replace(b"DOE", b"&x;"))


def test_aliases_beside_two_lists_are_ambiguous(desk):
    with pytest.raises(BadInput, match="the one list"):
        desk.add(CSV, files.sdn_csv([*PARTIES, Party(10, "NEW")]), files.alt_csv(PARTIES))


@given(st.sampled_from([XML, FORMATS["advanced"]]), st.floats(0, 0.999))
def test_xml_cut_anywhere_is_refused(new_desk, content, share):
    with pytest.raises(BadInput):
        new_desk().add(content[: int(len(content) * share)])


def test_eu_enterprises_are_not_ships_and_keep_their_oldest_strong_name(desk):
    entry = desk.entries(files.eu_xml(PARTIES, end_of(DAY)), feed="eu", list_id="eu-financial")["7"]
    assert (entry.name, entry.aliases, entry.imo) == ("SEA & SKY", ("OLD NAME",), None)
    assert entry.listed_on == date(2012, 7, 12)


def test_the_eu_spreadsheet(desk):
    ships = [PARTIES[0], ship(0, "UNDATED", "9179842"), replace(TANKER, listed_on=date(2025, 2, 1))]
    entries = desk.entries(files.eu_ships_xlsx(ships), feed="eu", list_id="eu-ships")
    assert {key: (entry.imo, entry.listed_on) for key, entry in entries.items()} == {
        "imo-9218478": ("9218478", date(2012, 7, 12)),
        "imo-9218478-2": ("9218478", date(2025, 2, 1)),
        "imo-9179842": ("9179842", None),
    }


def test_an_annex_saved_by_a_spreadsheet_has_the_same_digest(desk):
    annex = files.annex_csv(PARTIES[:1])
    saved = (
        annex.replace(b"recordId", b"Record ID").replace(b"9218478", b'"9,218,478"').replace(b"XLII", b"xlii")
    )
    assert (
        len({desk.add(content, feed="eu", published="2024-05-06").digest for content in (annex, saved)}) == 1
    )


@pytest.mark.parametrize(("cut", "cause"), [(-6, "cut short"), (-80, "is empty|column|no entries")])
def test_a_cut_annex_is_refused(desk, cut, cause):
    with pytest.raises(BadInput, match=cause):
        desk.add(files.annex_csv(PARTIES[:1])[:cut], feed="eu")
