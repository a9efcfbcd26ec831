"""Trails into the feeds that the real 2026 data lacks."""

from datetime import date

import pytest

from sage_core.contracts.days import DayRange, end_of
from sage_core.contracts.errors import NotFound
from sage_core.feeds.catalog import feed_named
from sage_core.feeds.feed import RawFile
from sage_core.feeds.ingest import import_files
from sage_core.knowledge.documents.library import add_documents
from sage_core.knowledge.origins import Origins
from sage_core.knowledge.sanctions import sanctions_knowledge
from sage_core.reads.why import why
from sage_core.reads.why_sources import signal_step
from sage_core.signals.ais import detect as ais
from sage_core.signals.news.stories import stories
from sage_core.signals.sanctions import detect as sanctions
from tests.ais.seas import EVER, as_csv, fleet
from tests.news_servers import HORMUZ, gkg_line, zipped
from tests.sanctions_files import Party, crowd, sdn_xml

YEAR = DayRange(date(2024, 1, 1), date(2024, 12, 31))


@pytest.fixture
def add(inputs, tmp_path):
    def run(feed, name, content):
        (tmp_path / name).write_bytes(content)
        import_files(inputs, feed_named(feed), [RawFile(tmp_path / name, name)])

    return run


def raw_of(inputs, signal):
    return signal_step(Origins(inputs), signal).because[0].raw


def test_a_story_leads_to_its_record_among_gdelts_files(inputs, add):
    for stamp, title in (
        ("20240105101500", "Crews wait off Oman"),
        ("20240105110000", "A tanker turns back"),
    ):
        lines = [
            gkg_line(stamp, "http://a.org/0", title="Weather"),
            gkg_line(stamp, "http://a.org/1", HORMUZ, title),
        ]
        add("gdelt", f"{stamp}.gkg.csv.zip", zipped(lines))
    found = [(story.text, raw_of(inputs, story)) for story in stories(inputs, YEAR)]
    assert [(raw.file_name[8:12], raw.line) for _, raw in found] == [("1015", 2), ("1100", 2)]
    assert all(text in raw.excerpt for text, raw in found)


def test_dark_ships_lead_to_their_positions_and_an_altered_file_is_told(inputs, add):
    add("ais", "sea.csv", as_csv(fleet(range(9100, 9110), 0, 30) + fleet(range(9110, 9114), 0, 22)).encode())
    (signal,) = ais.detect(inputs, EVER)
    raw = raw_of(inputs, signal)
    assert raw.intact and raw.excerpt.startswith("9110,")
    inputs.archive.raw_path(raw.sha256).write_text("other bytes")
    assert not raw_of(inputs, signal).intact


def test_a_ships_fact_leads_to_its_edition_and_shows_the_other_flag(inputs, ledger, add):
    for day, flag in enumerate(("Iran", "Panama"), 1):
        ship = Party(7, "AURORA", "Vessel", imo="9218478", flag=flag)
        add("ofac", f"sdn-{day}.xml", sdn_xml([ship, *crowd()], date(2024, 1, day)))
    ledger.record("sanctions", YEAR, sanctions_knowledge(inputs, YEAR))
    first, _ = (fact for fact in ledger.facts("vessel_imo_9218478") if fact.relation == "FLAGGED_IN")
    trail, (amended,) = why(inputs, first.fact_id), sanctions.detect(inputs, YEAR)
    assert (trail.source_tier, trail.because[0].raw.file_name) == (0, "sdn-1.xml")
    assert "9218478" in trail.because[0].raw.excerpt
    assert [(side.value, side.status) for side in trail.disagreement.sides] == [
        ("Iran", "superseded"),
        ("Panama", "current"),
    ]
    assert why(inputs, first.fact_id, first.available_at).disagreement is None
    assert raw_of(inputs, amended).file_name == "sdn-2.xml"


def test_a_document_is_not_traced_before_its_publication(inputs, ledger, tmp_path):
    (tmp_path / "report.md").write_text("# Berths\n\nThe new berth at Vadinar opens in the spring.")
    (added,) = add_documents(inputs, ledger, [tmp_path / "report.md"], end_of(date(2025, 3, 2)))
    name = added.document.document_id
    assert why(inputs, name, end_of(date(2025, 3, 2))).raw.intact
    with pytest.raises(NotFound):
        why(inputs, name, end_of(date(2025, 3, 1)))
