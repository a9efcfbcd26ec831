"""The live collector: a receiver thread reads the socket while this one spools, archives and reports."""

import json
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from filelock import FileLock, Timeout

from sage_core.contracts.days import now
from sage_core.feeds.ais.aisstream import UNREADABLE, decode, listening_record
from sage_core.feeds.ais.connection import Receiver, areas
from sage_core.feeds.ais.feed import AIS
from sage_core.feeds.ais.settings import AisSettings, why_off
from sage_core.feeds.ais.spool import Spool
from sage_core.feeds.attempts import Outcome, record_attempt
from sage_core.lake.inputs import Inputs

_LOG = logging.getLogger(__name__)
_WRITE_SECONDS = 0.25


class _Collector:
    def __init__(self, inputs: Inputs, spool: Spool, stop: threading.Event) -> None:
        self._home, self._spool, self._stop = inputs.home, spool, stop
        self._settings = AisSettings()
        self._areas = areas(inputs.bundle)
        self._receiver = Receiver(self._settings, self._areas, stop)
        self._unwritten: list[str] = []
        self._heard: Counter[str] = Counter()
        self._reported: tuple[Outcome, str] | None = None

    def run(self) -> None:
        self._guarded(self._archive)
        reader = threading.Thread(target=self._receiver.run, name="aisstream", daemon=True)
        reader.start()
        due = time.monotonic() + self._settings.aisstream_archive_seconds
        while not self._stop.wait(_WRITE_SECONDS):
            self._guarded(self._write)
            if time.monotonic() >= due:
                due = time.monotonic() + self._settings.aisstream_archive_seconds
                self._guarded(self._close_period)
        reader.join()
        self._guarded(self._write)
        self._guarded(self._close_period)

    def _guarded(self, step: Callable[[], None]) -> None:
        """A full disk or a failed import is reported and tried again; the spool keeps what it has."""
        try:
            step()
        except Exception as error:
            with suppress(OSError):
                self._report("failed", f"the collector cannot store its messages: {error!r:.200}")

    def _report(self, outcome: Outcome, reason: str, *, again: bool = False) -> None:
        changed = (outcome, reason) != self._reported
        if changed and outcome == "failed":
            _LOG.warning("AIS: %s", reason)
        if changed or again:
            record_attempt(self._home, AIS.name, outcome, reason, now())
            self._reported = (outcome, reason)

    def _take(self, frame: str) -> None:
        self._unwritten.append(frame.replace("\n", " ").replace("\r", " "))
        # An unreadable frame is still spooled: the import lists it among the rejected lines.
        with suppress(*UNREADABLE):
            if (message := decode(json.loads(frame))) and "latitude" in message:
                place = message["latitude"], message["longitude"]
                self._heard.update(area for area, box in self._areas.items() if box.holds(*place))

    def _write(self) -> None:
        frames = self._receiver.frames
        # While the disk refuses, frames stay in the queue, whose size is bounded.
        for _ in range(0 if self._unwritten else frames.qsize()):
            self._take(frames.get())
        self._spool.append(self._unwritten)
        self._unwritten.clear()
        if trouble := self._receiver.trouble:
            self._report("failed", trouble)
        elif self._heard and (self._reported is None or self._reported[0] != "ok"):
            self._report("ok", "")

    def _archive(self) -> None:
        if refusals := self._spool.archive():
            self._report("failed", refusals[0])

    def _close_period(self) -> None:
        heard, self._heard, at = self._heard, Counter(), now()
        self._spool.append([listening_record(area, heard[area], at) for area in self._areas])
        if heard and not self._receiver.trouble:
            unheard = ", ".join(area for area in self._areas if not heard[area])
            self._report("ok", unheard and f"nothing heard from {unheard}", again=True)
        self._archive()


def run_collector(inputs: Inputs, stop: threading.Event) -> None:
    """Collect until `stop` is set. While another collector serves this home, stand by to take over."""
    if reason := why_off(inputs):
        record_attempt(inputs.home, AIS.name, "skipped", reason, now())
        return
    spool = Spool(inputs)
    while not stop.is_set():
        with suppress(Timeout), FileLock(spool.folder / ".lock", timeout=_WRITE_SECONDS):
            _Collector(inputs, spool, stop).run()
