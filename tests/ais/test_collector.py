import gzip
import json
import logging
import threading
import time
from contextlib import contextmanager
from datetime import timedelta

import pytest

from sage_core.contracts.days import now
from sage_core.feeds.ais import spool
from sage_core.feeds.ais.collector import run_collector
from sage_core.feeds.ais.connection import retry_delay
from sage_core.feeds.ais.settings import why_off
from sage_core.feeds.attempts import last_attempt
from sage_core.signals.ais.activity import activity
from sage_core.signals.ais.detect import detect
from tests.ais.seas import EVER, HORMUZ, START, archived, as_csv, fleet
from tests.aisstream_server import KEY, aisstream_server, position, static


@pytest.fixture
def stream(monkeypatch):
    with aisstream_server() as server:
        monkeypatch.setenv("SAGE_AISSTREAM_URL", server.url)
        monkeypatch.setenv("AISSTREAM_API_KEY", KEY)
        monkeypatch.setenv("SAGE_AISSTREAM_RETRY_SECONDS", "0.02")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


@contextmanager
def collecting(inputs):
    stop = threading.Event()
    thread = threading.Thread(target=run_collector, args=(inputs, stop))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def state(inputs):
    attempt = last_attempt(inputs.home, "ais")
    return f"{attempt.outcome}: {attempt.reason}" if attempt else ""


def senders(inputs):
    return sorted(row["mmsi"] for row in archived(inputs) if row["mmsi"])


def test_off_without_a_key(inputs, monkeypatch):
    monkeypatch.delenv("AISSTREAM_API_KEY", raising=False)
    run_collector(inputs, threading.Event())
    assert state(inputs) == "skipped: AISSTREAM_API_KEY is not set"
    monkeypatch.setenv("SAGE_AISSTREAM_API_KEY", KEY)
    assert why_off(inputs) is None
    monkeypatch.setenv("SAGE_AISSTREAM_STALL_SECONDS", "soon")
    assert why_off(inputs).startswith("SAGE_AISSTREAM_STALL_SECONDS")


def test_a_day_of_listening_without_a_ship_is_unknown(inputs, stream):
    with collecting(inputs):
        until(lambda: stream.subscriptions)
    rows = activity(inputs, EVER).to_pylist()
    assert {(row["hours_listened"], row["ships"], row["peak_waiting"]) for row in rows} == {(1, None, None)}
    assert detect(inputs, EVER) == []


def test_archives_as_it_runs_and_records_what_was_heard(inputs, stream, monkeypatch):
    monkeypatch.setenv("SAGE_AISSTREAM_ARCHIVE_SECONDS", "0.3")
    stream.publish(position(470000001, *HORMUZ), None, b'{"MetaData": ', static(470000001, *HORMUZ))
    stream.publish(position(244000001, 51.98, 4.0), position(367000001, 40.6, -74.0))
    with collecting(inputs):
        until(lambda: senders(inputs) == [244000001, 470000001, 470000001])
    assert len(stream.subscriptions) == 2
    assert {row["area"] for row in archived(inputs) if row["area_messages"]} == {"control", "corridor_hormuz"}
    days = {row["entity_id"]: row for row in activity(inputs, EVER).to_pylist()}
    assert (days["corridor_hormuz"]["ships"], days["corridor_hormuz"]["tankers"]) == (1, 1)
    assert (days["corridor_suez"]["hours_heard"], days["corridor_suez"]["ships"]) == (0, None)
    assert state(inputs).startswith("ok")


def test_silent_socket_is_an_outage_and_no_ship_is_dark(inputs, stream, monkeypatch, load):
    monkeypatch.setenv("SAGE_AISSTREAM_STALL_SECONDS", "0.2")
    shift = now() - timedelta(hours=9) - START
    load(as_csv((ship, at + shift, lat, lon) for ship, at, lat, lon in fleet(range(8), 0, 3)), into=inputs)
    with collecting(inputs):
        until(lambda: len(stream.subscriptions) >= 2 and "no data for 0.2 s" in state(inputs))
    assert state(inputs).startswith("failed")
    assert [(s.kind, s.payload["feed_down"]) for s in detect(inputs, EVER)] == [("coverage_lost", True)]


def test_refusal_is_reported_and_then_recovers(inputs, stream):
    stream.refuse_with = 429
    with collecting(inputs):
        until(lambda: "429" in state(inputs))
        stream.refuse_with = None
        stream.publish(position(470000001, *HORMUZ))
        until(lambda: state(inputs).startswith("ok"))
    assert senders(inputs) == [470000001]


def test_backoff_grows_to_its_limits():
    assert retry_delay(5, 1, False) <= 5 < retry_delay(5, 2, False) < 225 <= retry_delay(5, 99, False) <= 300
    assert 45 <= retry_delay(5, 1, True) <= 60 < 1350 <= retry_delay(5, 99, True) <= 1800


@pytest.mark.parametrize("key", [KEY, "a-wrong-key-that-the-server-repeats"])
def test_key_reaches_no_log_or_file(inputs, stream, monkeypatch, caplog, key):
    monkeypatch.setenv("AISSTREAM_API_KEY", key)
    caplog.set_level(logging.DEBUG)
    stream.publish(position(470000001, *HORMUZ, Echo=key))
    with collecting(inputs):
        until(lambda: state(inputs))
    assert state(inputs).startswith("ok") if key == KEY else "Not Valid: [key]" in state(inputs)
    assert not [record for record in caplog.records if record.name.startswith("websockets.client")]
    assert key not in "".join(r.getMessage() for r in caplog.records if r.name != "websockets.server")
    for content in (path.read_bytes() for path in inputs.home.root.rglob("*") if path.is_file()):
        assert key.encode() not in (gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content)


def test_spool_left_by_a_crash_is_archived_once(inputs, stream):
    folder = spool.Spool(inputs).folder
    for _ in range(2):  # the second time, as if the crash came between archiving and deleting
        (folder / "left.jsonl").write_text(json.dumps(position(470000001, *HORMUZ, START)) + '\n{"Messa')
        (folder / "torn.jsonl").write_text('{"Messa')
        with collecting(inputs):
            until(lambda: not list(folder.glob("*.jsonl")))
    assert senders(inputs) == [470000001]
    assert [path.name for path in folder.glob("*.unreadable")] == ["torn.unreadable"]


def test_failed_archiving_loses_nothing(inputs, stream, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setenv("SAGE_AISSTREAM_ARCHIVE_SECONDS", "0.1")
    stream.publish(position(470000001, *HORMUZ))
    with monkeypatch.context() as patch:
        patch.setattr(spool, "import_files", full)
        with collecting(inputs):
            until(
                lambda: any("470000001" in p.read_text() for p in inputs.home.root.glob("spool/ais/*.jsonl"))
            )
    assert "No space left" in state(inputs)
    with collecting(inputs):
        until(lambda: senders(inputs) == [470000001])


def test_second_collector_stands_by(inputs, stream):
    with collecting(inputs):
        until(lambda: stream.subscriptions)
        with collecting(inputs):
            time.sleep(0.6)
    assert len(stream.handshakes) == 1
