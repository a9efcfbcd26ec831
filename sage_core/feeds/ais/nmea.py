"""NMEA logs. A sentence holds no date, so its time comes from what the logger wrote beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TextIO

from pyais.exceptions import AISBaseException
from pyais.messages import AISSentence, GatehouseSentence, NMEASentenceFactory

from sage_core.contracts.errors import BadInput
from sage_core.feeds.ais.messages import Message, clean_name, reject, sent
from sage_core.feeds.feed import Parsed
from sage_core.reading.times import parse_times
from sage_core.reading.values import Cells

_MAX_LINE_CHARS = 4096
# What the logger put first, a tag block, the sentence, and what it put after.
_LINE = re.compile(r"([^!$\\]*)((?:\\[^\\]*\\)?(?:!..VD[MO]|\$PGHP),[^*]*\*[0-9A-Fa-f]{2})(.*)")
_POSITION_TYPES = {1, 2, 3, 18, 19}
_LONG_RANGE = 27
_STATIC_TYPES = {5, 19, 24}


def _fields(sentence: AISSentence) -> dict[str, Any]:
    kind, fields = sentence.ais_id, dict[str, str]()
    if kind not in {*_POSITION_TYPES, *_STATIC_TYPES, _LONG_RANGE}:
        return {}
    decoded = sentence.decode()
    if kind in _POSITION_TYPES or kind == _LONG_RANGE:
        fields |= {"latitude": "lat", "longitude": "lon", "nav_status": "status"}
    if kind in _POSITION_TYPES:
        fields |= {"speed_knots": "speed", "course_deg": "course", "heading_deg": "heading"}
    if kind in _STATIC_TYPES:
        fields |= {"ship_type": "ship_type", "imo_number": "imo", "draft_m": "draught"}
    values = {name: getattr(decoded, attribute, None) for name, attribute in fields.items()}
    return {**values, "ship_name": clean_name(getattr(decoded, "shipname", None))}


@lru_cache(maxsize=1024)
def _time(text: str) -> datetime | None:
    return parse_times(Cells("the log", "time", [text], [1])).values[0]


def _logged_time(*texts: str) -> datetime | None:
    """The first of these that is a time; a bare number must be long enough for Unix time."""
    for text in texts:
        if len(text := text.strip(" \t,;|[]")) >= len("1000000000") and (time := _time(text)):
            return time
    return None


@dataclass
class _Assembler:
    """Joins the parts of long messages, which may interleave between stations and channels."""

    announced: datetime | None = None  # by a $PGHP line, for the next message
    parts: dict[object, tuple[datetime | None, list[AISSentence]]] = field(default_factory=dict)

    def add(self, line: str) -> Message | None:
        found = _LINE.match(line)
        if not found:
            raise ValueError("not a whole NMEA sentence")
        sentence = NMEASentenceFactory.produce(found[2].encode())
        if not sentence.is_valid:
            raise ValueError("the checksum is wrong")
        if isinstance(sentence, GatehouseSentence):
            self.announced = sentence.timestamp.replace(tzinfo=UTC)
            return None
        assert isinstance(sentence, AISSentence)
        tagged = ""
        if tags := sentence.tag_block:
            tags.init()
            if not tags.is_valid:
                raise ValueError("the tag block's checksum is wrong")
            tagged = tags.receiver_timestamp or ""
        time = _logged_time(tagged, found[1], found[3].rpartition(",")[2]) or self.announced
        self.announced = None
        return self._join(sentence, time)

    def _join(self, sentence: AISSentence, time: datetime | None) -> Message | None:
        key = (sentence.talker_id, sentence.channel, sentence.seq_id, sentence.frag_cnt)
        if sentence.frag_num == 1:
            self.parts[key] = (time, [])
        time, parts = self.parts.pop(key, (None, []))
        if sentence.frag_num != len(parts) + 1:
            raise ValueError("an earlier part of the message is missing")
        parts.append(sentence)
        if len(parts) < sentence.frag_cnt:
            self.parts[key] = (time, parts)
            return None
        if time is None:
            raise ValueError("no time is logged with it (a c: tag, a $PGHP line or a leading time)")
        whole = AISSentence.assemble_from_iterable(parts)
        return sent(time, whole.bv.get(8, 30), whole.ais_id, **_fields(whole))


def read_nmea(text: TextIO, parsed: Parsed) -> Iterator[tuple[int, Message]]:
    assembler = _Assembler()
    for number, line in enumerate(iter(lambda: text.readline(_MAX_LINE_CHARS), ""), 1):
        # A receiver logs its own GPS sentences and remarks too.
        if "!" not in line and "$PGHP" not in line:
            continue
        try:
            if message := assembler.add(line.strip()):
                yield number, message
        except (ValueError, AISBaseException, BadInput) as error:
            reject(parsed, number, str(error)[:120], line)
