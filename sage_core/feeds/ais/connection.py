"""One connection to aisstream.io at a time, for all areas, renewed whenever data stops."""

import json
import logging
import random
import threading
import time
from dataclasses import dataclass
from queue import Full, Queue

from websockets.exceptions import InvalidStatus
from websockets.sync.client import ClientConnection, connect

from sage_core.bundle.model import Bundle
from sage_core.bundle.outlines import outline
from sage_core.contracts.errors import FeedUnavailable
from sage_core.feeds.ais.aisstream import POSITION_TYPES, STATIC_TYPES
from sage_core.feeds.ais.settings import AisSettings

CONTROL = "control"
_MAX_QUEUED_FRAMES = 200_000
_MAX_FRAME_BYTES = 64_000
_POLL_SECONDS = 0.2
# At DEBUG level the library logs the frames it sends, and the subscription holds the key.
_LIBRARY_LOG = logging.Logger("sage.aisstream", logging.CRITICAL)


@dataclass(frozen=True)
class Box:
    south: float
    west: float
    north: float
    east: float

    def holds(self, latitude: float, longitude: float) -> bool:
        return self.south <= latitude <= self.north and self.west <= longitude <= self.east


def areas(bundle: Bundle) -> dict[str, Box]:
    """Each corridor with its approaches, and a busy port whose silence means that the feed is down."""
    margin = bundle.value("ais_listen_margin_deg")
    points = {
        node.entity_id: geometry["coordinates"][0]
        for node in bundle.nodes("Corridor")
        if (geometry := outline(bundle, node.entity_id))
    }
    points[CONTROL] = [(bundle.value("ais_control_lon"), bundle.value("ais_control_lat"))]
    return {
        area: Box(
            max(-90, min(point[1] for point in ring) - margin),
            max(-180, min(point[0] for point in ring) - margin),
            min(90, max(point[1] for point in ring) + margin),
            min(180, max(point[0] for point in ring) + margin),
        )
        for area, ring in points.items()
    }


def retry_delay(first_seconds: float, failures: int, refused: bool) -> float:
    """Doubles up to 5 minutes by default; after a 429, whose block fast retries prolong, from 1 to 30."""
    start, limit = (12, 360) if refused else (1, 60)
    return first_seconds * min(limit, start << min(failures - 1, 10)) * random.uniform(0.75, 1)


class Receiver:
    """Only queues what it reads: the server drops a reader that falls behind."""

    def __init__(self, settings: AisSettings, boxes: dict[str, Box], stop: threading.Event) -> None:
        self._settings, self._boxes, self._stop = settings, boxes, stop
        self.frames: Queue[str] = Queue(_MAX_QUEUED_FRAMES)
        self.trouble: str | None = None  # why nothing is arriving
        self._failures = 0

    def run(self) -> None:
        while not self._stop.is_set():
            try:
                self._listen()
            except Exception as error:  # whatever ends a connection, the next one is tried
                self._failures += 1
                refused = isinstance(error, InvalidStatus) and error.response.status_code == 429
                delay = retry_delay(self._settings.aisstream_retry_seconds, self._failures, refused)
                cause = self._redacted(str(error) or type(error).__name__)
                self.trouble = f"aisstream.io: {' '.join(cause.split()):.200}; trying again in {delay:.0f} s"
                self._stop.wait(delay)

    def _redacted(self, text: str) -> str:
        return text.replace(self._settings.key, "[key]")

    def _listen(self) -> None:
        subscription = {
            "APIKey": self._settings.key,
            # Corners are latitude first, the reverse of GeoJSON.
            "BoundingBoxes": [[[b.south, b.west], [b.north, b.east]] for b in self._boxes.values()],
            "FilterMessageTypes": [*POSITION_TYPES, *STATIC_TYPES],
        }
        url = self._settings.aisstream_url
        with connect(url, max_size=_MAX_FRAME_BYTES, close_timeout=2, logger=_LIBRARY_LOG) as socket:
            socket.send(json.dumps(subscription))
            self._read(socket)

    def _read(self, socket: ClientConnection) -> None:
        stall = self._settings.aisstream_stall_seconds
        opened = last_data = time.monotonic()
        while not self._stop.is_set():
            if time.monotonic() - last_data > stall:
                raise FeedUnavailable(f"no data for {stall:g} s")
            try:
                frame = socket.recv(_POLL_SECONDS, decode=False).decode(errors="replace")
            except TimeoutError:
                continue
            if '"MetaData"' in frame:
                last_data, self.trouble = time.monotonic(), None
                # A server that sends a little and hangs up must not reset the backoff.
                if last_data - opened > stall:
                    self._failures = 0
                try:
                    self.frames.put(self._redacted(frame), timeout=_POLL_SECONDS)
                except Full:
                    raise FeedUnavailable("messages arrive faster than they can be stored") from None
            elif '"error"' in frame:
                raise FeedUnavailable(frame)
