"""AIS, sanctions, news and prices through the command line, mostly on the publishers' real files."""

import random
from collections import Counter
from datetime import datetime

import pytest

from sage_core.contracts.home import Home
from sage_core.feeds import inbox
from sage_core.lake.inputs import Inputs
from sage_core.signals.ais import replay as ais_replay
from sage_core.signals.ais.detect import detect as detect_ais
from sage_core.signals.sanctions import replay as sanctions_replay
from sage_core.signals.sanctions.detect import detect as detect_sanctions
from tests.ais.seas import EVER, as_csv, fleet
from tests.command import Command
from tests.sanctions_files import crowd, sdn_csv, ship

TANKER = ship(7, "NORTH STAR", "9191711")


def signals(sage, source, first, last):
    return sage("signals", "--source", source, "--from", first, "--to", last)


def import_snapshots(sage, paths):
    for path in paths:
        sage("import", "ofac", path, "--published", datetime.fromisoformat(path.name[4:16]).isoformat())


def publish(sage, day, parties):
    path = sage.home.with_name("SDN.CSV")
    path.write_bytes(sdn_csv(parties))
    return sage("import", "ofac", path, "--published", day)


def test_the_ever_given_is_reported_within_two_hours_and_in_pieces_too(sage, data, tmp_path):
    pieces = Command(tmp_path / "pieces")
    for each in (sage, pieces):
        each("import", "ais", data / "ais/suez_ever_given_2021-03.csv.gz")
    sage.backfill("2021-03-20", "2021-03-24")
    found = signals(sage, "ais", "2021-03-20", "2021-03-24")
    first = next(signal for signal in found if signal["kind"] == "stopped_in_lane")
    assert (first["payload"]["mmsi"], first["entity_refs"]) == (235, ["corridor_suez"])
    assert "2021-03-23T05:47" <= first["observed_at"] < first["available_at"] < "2021-03-23T07:47"
    assert any("Ship 235" in page.read_text("utf-8") for page in (sage.home / "wiki").rglob("*.md"))
    pieces.backfill("2021-03-23", "2021-03-24")
    pieces.backfill("2021-03-20", "2021-03-22")
    assert pieces.digest() == sage.digest()


def test_a_late_snapshot_makes_its_days_stale_and_a_rerun_equals_a_fresh_home(sage, data, tmp_path):
    folder, fresh = data / "sanctions/ofac_sdn", Command(tmp_path / "fresh")
    january, late = sorted(folder.glob("SDN_202401*")), folder / "SDN_20240117T18Z.csv.gz"
    import_snapshots(sage, [path for path in random.Random(3).sample(january, 4) if path != late])
    assert sage.run("import", "ofac", folder / "SDN_20240504T01Z_empty.csv").code == 2
    sage.backfill("2024-01-11", "2024-01-19")
    import_snapshots(sage, [late])
    assert sage("status")["stale"] == [{"first": "2024-01-17", "last": "2024-01-19"}]
    sage.backfill("2024-01-17", "2024-01-19")
    found = signals(sage, "sanctions", "2024-01-11", "2024-01-19")
    assert Counter((signal["available_at"][8:10], signal["kind"]) for signal in found) == {
        ("12", "listed"): 6,
        ("12", "delisted"): 1,
        ("17", "listed"): 1,
        ("17", "delisted"): 3,
        ("18", "listed"): 18,
        ("18", "amended"): 3,
    }
    import_snapshots(fresh, january)
    fresh.backfill("2024-01-11", "2024-01-19")
    assert (sage("status")["stale"], sage.digest()) == ([], fresh.digest())


def test_a_relisted_ship_has_two_intervals_and_a_shrunken_list_changes_nothing(sage):
    for day, ships in (("2024-01-05", [TANKER]), ("2024-01-01", [TANKER]), ("2024-01-03", [])):
        publish(sage, day, [*crowd(), *ships])
    assert "fewer" in publish(sage, "2024-01-06", crowd(20))["held_back"][0]
    sage.backfill("2024-01-01", "2024-01-06")
    assert [s["kind"] for s in signals(sage, "sanctions", "2024-01-01", "2024-01-06")] == [
        "delisted",
        "listed",
    ]
    held = [fact for fact in sage("facts", "IMO 9191711") if fact["relation"] == "SANCTIONED_BY"]
    assert [(fact["valid_at"][:10], str(fact["invalid_at"])[:10]) for fact in held] == [
        ("2024-01-01", "2024-01-03"),
        ("2024-01-05", "None"),
    ]
    assert any("held back" in note for note in sage("status")["notes"])


@pytest.mark.parametrize("day", ["2019-09-16", "2026-03-02"])
def test_a_price_shock_is_flagged_on_its_day(sage, data, day):
    sage("import", "prices", data / "prices/brent_spot_eia.csv")
    sage.backfill(day, day)
    assert ("price_shock", day) in {
        (s["kind"], s["available_at"][:10]) for s in signals(sage, "price", day, day)
    }


def test_headlines_wait_for_the_model_and_are_due_again_once_it_is_there(
    embedding_model, sage, data, tmp_path
):
    day, without = "2026-03-01", Command(sage.home, SAGE_MODEL_CACHE=str(tmp_path / "no-models"))
    without("import", "headlines", data / "incidents/headlines_mediacloud.csv.gz")
    without.backfill(day, day)
    assert {signal["route"] for signal in signals(sage, "news", day, day)} == {"wait"}
    assert any("embedding model" in feed["reason"] for feed in without("status")["feeds"])
    assert sage("status")["stale"] == [{"first": day, "last": day}]
    sage.backfill(day, day)
    routes = {signal["route"] for signal in signals(sage, "news", day, day)}
    assert "wait" not in routes and routes & {"synthesize", "extract"}
    events = [row["name"] for row in sage("sql", "SELECT name FROM entities WHERE type = 'GeoEvent'")]
    assert events and not any("?" in name for name in events)


@pytest.mark.parametrize(
    ("replay", "detect"), [(ais_replay, detect_ais), (sanctions_replay, detect_sanctions)]
)
def test_changed_code_reuses_no_earlier_result(sage, bundle, tmp_path, monkeypatch, replay, detect):
    (tmp_path / "ships.csv").write_text(as_csv(fleet(range(10), 0, 14) + fleet(range(10, 14), 0, 6)))
    sage("import", "ais", tmp_path / "ships.csv")
    publish(sage, "2024-06-01", crowd())
    publish(sage, "2024-06-02", [*crowd(), TANKER])
    inputs = Inputs(Home.open(sage.home), bundle)
    (signal,) = detect(inputs, EVER)
    for kept in inputs.home.cache.rglob("*.json"):
        kept.write_text("what other code made")
    monkeypatch.setattr(replay, "code_version", lambda: "another")
    assert detect(inputs, EVER) == [signal]


def test_a_dropped_file_that_breaks_its_reader_stops_no_other(home, bundle, monkeypatch):
    def break_on_ais(inputs, feed, files):
        if feed.name == "ais":
            raise PermissionError("not yours")
        return import_files(inputs, feed, files)

    import_files, inputs = inbox.import_files, Inputs(home, bundle)
    monkeypatch.setattr(inbox, "import_files", break_on_ais)
    monkeypatch.setattr(inbox, "_SETTLE_SECONDS", -1)
    inbox.sweep_inbox(inputs)
    (home.inbox / "ais/locked.csv").write_text("id,time,lat,lon")
    (home.inbox / "ofac/SDN.CSV").write_bytes(sdn_csv(crowd()))
    inbox.sweep_inbox(inputs)
    assert len(inputs.archive.vintages("ofac")) == 1
    assert inbox.rejections(inputs) == ["locked.csv: it could not be imported (PermissionError('not yours'))"]
