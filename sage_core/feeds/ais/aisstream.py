"""aisstream.io's JSON messages, and the listening records that the collector writes among them."""

import json
from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from typing import Any, TextIO

from sage_core.contracts.days import as_utc
from sage_core.contracts.errors import BadInput
from sage_core.feeds.ais.messages import Message, clean_name, reject, sent
from sage_core.feeds.feed import Parsed
from sage_core.reading.files import MB

POSITION_TYPES = (
    "PositionReport",
    "StandardClassBPositionReport",
    "ExtendedClassBPositionReport",
    "LongRangeAisBroadcastMessage",
)
STATIC_TYPES = ("ShipStaticData", "StaticDataReport")
LISTENING = "SageListening"
# One JSON document has to be read whole; JSON lines are streamed.
MAX_DOCUMENT_CHARS = 50 * MB

_POSITION_FIELDS = {"latitude": "Latitude", "longitude": "Longitude"}
# Long-range reports code speed and course in other units, so only their position is read.
_MOTION_FIELDS = {"speed_knots": "Sog", "course_deg": "Cog", "heading_deg": "TrueHeading"}
_CODE_FIELDS = {"nav_status": "NavigationalStatus", "ship_type": "Type", "imo_number": "ImoNumber"}
UNREADABLE = (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)


def listening_record(area: str, messages: int, at: datetime) -> str:
    return json.dumps({"MessageType": LISTENING, "Area": area, "Messages": messages, "Time": at.isoformat()})


def _moment(text: str) -> datetime:
    """Go's `2024-07-30 06:17:43.375540658 +0000 UTC`, or ISO."""
    return as_utc(datetime.fromisoformat(text.removesuffix(" UTC").replace(" +", "+")))


def _code(value: Any) -> int:
    if not 0 <= int(value) < 2**32:
        raise ValueError(f"{value} is out of range")
    return int(value)


def _fields(kind: str, body: dict[str, Any]) -> dict[str, Any]:
    numbers = {"draft_m": "MaximumStaticDraught"}
    if kind in POSITION_TYPES:
        numbers = _POSITION_FIELDS | ({} if kind.startswith("LongRange") else _MOTION_FIELDS)
    elif kind == "StaticDataReport":
        body = {"Name": body["ReportA"]["Name"], "Type": body["ReportB"]["ShipType"]}
    elif kind != "ShipStaticData":
        return {}
    return {
        **{name: float(body[key]) for name, key in numbers.items() if body.get(key) is not None},
        **{name: _code(body[key]) for name, key in _CODE_FIELDS.items() if body.get(key) is not None},
        "ship_name": clean_name(body.get("Name")),
    }


def decode(reply: dict[str, Any]) -> Message | None:
    """A row, or None for a reply that is not data. Raises one of UNREADABLE."""
    kind = reply["MessageType"]
    if kind == LISTENING:
        heard = {"area": str(reply["Area"]), "area_messages": _code(reply["Messages"])}
        return {"observed_at": _moment(reply["Time"]), "is_ship": False, **heard}
    if "MetaData" not in reply:
        return None
    about, body = reply["MetaData"], reply["Message"].get(kind) or {}
    fields = _fields(kind, body) if body.get("Valid", True) else {}
    fields["ship_name"] = fields.get("ship_name") or clean_name(about.get("ShipName"))
    mmsi = int(about.get("MMSI") or body["UserID"])
    return sent(_moment(about["time_utc"]), mmsi, body.get("MessageID", 0), **fields)


def _replies(value: Any) -> list[Any]:
    """A reply itself, or those in a list or in an object keyed by type."""
    if isinstance(value, dict) and "MessageType" not in value:
        return list(value.values()) if all(isinstance(item, dict) for item in value.values()) else [value]
    return value if isinstance(value, list) else [value]


def _texts(text: TextIO, name: str) -> Iterator[tuple[int, str]]:
    """Each JSON value's line and text. An indented document is one value."""
    lines = enumerate(iter(lambda: text.readline(MAX_DOCUMENT_CHARS), ""), 1)
    first = next(numbered for numbered in lines if numbered[1].strip())
    if first[1].strip() == "{" or first[1].lstrip().startswith("["):
        first = (first[0], first[1] + text.read(MAX_DOCUMENT_CHARS))
    for number, line in chain([first], lines):
        if len(line) >= MAX_DOCUMENT_CHARS:
            raise BadInput(
                f"{name} has a JSON value over {MAX_DOCUMENT_CHARS // MB} MB; save one message a line"
            )
        if line.strip():
            yield number, line


def read_json(text: TextIO, name: str, parsed: Parsed) -> Iterator[tuple[int, Message]]:
    for number, line in _texts(text, name):
        try:
            replies = _replies(json.loads(line))
        except (ValueError, RecursionError):
            reject(parsed, number, "not valid JSON", line)
            continue
        for reply in replies:
            try:
                if message := decode(reply):
                    yield number, message
            except UNREADABLE as error:
                reject(parsed, number, f"not an aisstream.io message ({error!r:.80})", line[:200])
