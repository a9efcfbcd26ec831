from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest

from sage_core.contracts.days import DayRange, end_of, start_of
from sage_core.contracts.signal import TriagedSignal
from sage_core.feeds.feed import RawFile
from sage_core.feeds.headlines import HEADLINES
from sage_core.feeds.ingest import import_files
from sage_core.knowledge.events import event_knowledge
from sage_core.knowledge.ledger import Ledger
from sage_core.signals.news.detect import detect
from sage_core.signals.triage import triage

JUNE = DayRange(date(2019, 6, 12), date(2019, 6, 30))
STORIES = [
    ("2019-06-13", "Tanker attacked near the Strait of Hormuz"),
    ("2019-06-13", "Oil tanker is hit in attack close to Strait of Hormuz"),
    ("2019-06-14", "Tanker still burning after Strait of Hormuz attack"),
    ("2019-06-14", "Container ship runs aground in the Suez Canal"),
    ("2019-06-14", "Film festival opens by the Red Sea"),
    ("2019-06-14", "Tanker attacked, says its owner"),
    ("2019-06-15", "Rebels say they will attack Saudi oil pipeline"),
    ("2019-06-18", "Tanker hit near the Strait of Hormuz was holed by a mine"),
    ("2019-06-22", "New video shows the tanker attack in the Strait of Hormuz"),
    ("2019-06-30", "Missile hits a tanker in the Strait of Hormuz"),
]


def learned(inputs, days):
    return event_knowledge(inputs, days, triage(inputs, detect(inputs, days), offline=True))


def test_one_event_an_incident_dated_by_its_document(inputs, import_headlines, embedding_model):
    import_headlines(inputs, STORIES)
    knowledge = learned(inputs, JUNE)
    assert [event.name[:10] for event in knowledge.entities] == ["2019-06-13", "2019-06-14", "2019-06-30"]
    with closing(Ledger(inputs.home)) as ledger:
        ledger.record("events", JUNE, knowledge)
        day = date(2019, 6, 13)
        assert ledger.facts("corridor_hormuz", known_at=start_of(day) + timedelta(hours=23)) == []
        (fact,) = ledger.facts("corridor_hormuz", known_at=end_of(day))
        assert (fact.relation, fact.valid_at) == ("INVOLVES", start_of(day))
        assert fact.ingested_at.year > 2019
        assert ledger.entity(fact.subject).type == "GeoEvent"


def test_days_recorded_backwards_equal_one_range(inputs, new_inputs, import_headlines, embedding_model):
    daily = new_inputs()
    import_headlines(inputs, STORIES)
    import_headlines(daily, STORIES[::-1])
    with closing(Ledger(inputs.home)) as whole, closing(Ledger(daily.home)) as pieces:
        assert whole.record("events", JUNE, learned(inputs, JUNE)).added >= 6
        for day in reversed(list(JUNE)):
            pieces.record("events", DayRange(day, day), learned(daily, DayRange(day, day)))
        assert pieces.digest() == whole.digest()


def test_each_real_numbered_report_but_advisories_is_an_event(inputs, data):
    import_files(inputs, HEADLINES, [RawFile(data / "incidents/ukmto_2026.csv", "ukmto.csv")])
    events = learned(inputs, DayRange(date(2026, 2, 1), date(2026, 6, 30))).entities
    assert len({event.entity_id for event in events}) == 29 + 2 + 21


def ais(kind, observed_hour, available_hour):
    start = datetime(2019, 6, 13, tzinfo=UTC)
    return TriagedSignal(
        signal_id=f"{kind}-{observed_hour}-{available_hour}",
        source="ais",
        kind=kind,
        observed_at=start + timedelta(hours=observed_hour),
        available_at=start + timedelta(hours=available_hour),
        entity_refs=("corridor_suez",),
        summary="Ships behave oddly.",
        severity=0.5,
        publisher="AIS",
        route="extract",
        route_reason="A measurement.",
    )


@pytest.mark.parametrize("pieces", [[JUNE], [DayRange(day, day) for day in JUNE][::-1]])
def test_an_anomaly_reported_on_two_days_is_one_event(inputs, pieces):
    signals = [
        ais("stopped_in_lane", 5, 7),
        ais("stopped_in_lane", 5, 30),
        ais("queue_building", 20, 26),
        ais("coverage_lost", 1, 2),
    ]
    with closing(Ledger(inputs.home)) as ledger:
        for days in pieces:
            ledger.record("events", days, event_knowledge(inputs, days, signals))
        kinds = [ledger.entity(fact.subject).attributes["kind"] for fact in ledger.facts("corridor_suez")]
    assert kinds == ["stopped_in_lane", "queue_building"]
