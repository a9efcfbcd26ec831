"""The few fields that SAGE needs of GDELT's event and GKG records. Text stays bytes until it is wanted."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from sage_core.contracts.errors import BadInput
from sage_core.feeds.feed import Reject
from sage_core.feeds.gdelt.fields import MAX_LINE_BYTES, MAX_REJECTS, Content, read_columns
from sage_core.feeds.gdelt.slots import DAILY_EVENTS, EVENTS, GKG, TRANSLATED_EVENTS, TRANSLATED_GKG, Series

# `places` holds `type#name#FIPS country` items between semicolons, as GKG writes them.
RECORDS = pa.schema(
    [(name, pa.binary()) for name in ("stamp", "url", "title", "places")]
    + [(name, pa.float32()) for name in ("tone", "severity")]
)

_RECORD = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(?P<line>\d+(?P<number>-T?\d+)?\t\d{8}[^\n]*)")
_CONFLICT_THEMES = "ARMEDCONFLICT|BLOCKADE|MARITIME_INCIDENT|PIRACY"
_WORST_GOLDSTEIN = -10.0

Columns = Sequence[pa.ChunkedArray]


@dataclass(frozen=True)
class Records:
    series: Series
    table: pa.Table
    rejects: list[Reject]


def _numbers(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        return texts.cast(pa.float32())
    except pa.ArrowInvalid:
        readable = pc.match_substring_regex(texts, r"^-?\d*\.?\d+([eE][-+]?\d)?$")
        return pc.if_else(readable, texts, None).cast(pa.float32())


def _part(texts: pa.ChunkedArray, mark: bytes, index: int) -> pa.ChunkedArray:
    return pc.list_element(pc.split_pattern(texts, mark, max_splits=index + 1), index)


def _events(columns: Columns) -> Columns:
    stamp, url, goldstein, tone, *geos = columns
    places = [pc.binary_join_element_wise(*geos[at : at + 3], b"#") for at in range(0, len(geos), 3)]
    hostility = pc.max_element_wise(pc.divide(_numbers(goldstein), _WORST_GOLDSTEIN), 0.0, skip_nulls=False)
    no_titles = pa.repeat(b"", len(url))
    return stamp, url, no_titles, pc.binary_join_element_wise(*places, b";"), _numbers(tone), hostility


def _gkg(columns: Columns) -> Columns:
    record_id, url, themes, places, tones, extras = columns
    tag = b"<PAGE_TITLE>"
    title = _part(_part(pc.binary_join_element_wise(extras, tag, b""), tag, 1), b"</PAGE_TITLE>", 0)
    conflict = pc.match_substring_regex(themes, _CONFLICT_THEMES)
    return _part(record_id, b"-", 0), url, title, places, _numbers(_part(tones, b",", 0)), conflict


@dataclass(frozen=True)
class _Layout:
    series: Series
    translated: Series
    wanted: tuple[int, ...]
    convert: Callable[[Columns], Columns]


# By number of fields. An event's places are those of its two actors and of its action.
_LAYOUTS = {
    61: _Layout(EVENTS, TRANSLATED_EVENTS, (59, 60, 30, 34, 35, 36, 37, 43, 44, 45, 51, 52, 53), _events),
    58: _Layout(DAILY_EVENTS, DAILY_EVENTS, (56, 57, 30, 34, 35, 36, 37, 42, 43, 44, 49, 50, 51), _events),
    27: _Layout(GKG, TRANSLATED_GKG, (0, 4, 7, 9, 15, 26), _gkg),
}


def read_records(content: Content, name: str) -> Records:
    """The first sound record tells the layout. Raises BadInput for anything but an event or GKG file."""
    rejects: list[Reject] = []
    for found in islice(_RECORD.finditer(content, 0, MAX_LINE_BYTES), MAX_REJECTS):
        start, width, number = found.start("line"), found["line"].count(b"\t") + 1, found["number"]
        layout = _LAYOUTS.get(width)
        if layout and (layout.series is GKG) == bool(number):
            columns = read_columns(content, start, width, layout.wanted, name, rejects)
            table = pa.table(list(layout.convert(list(columns.values()))), RECORDS.names).cast(RECORDS)
            # Nothing inside a translated event file tells it from an English one.
            translated = b"T" in number if number else "translation" in name.lower()
            return Records(layout.translated if translated else layout.series, table, rejects)
        line = content.count(b"\n", 0, start) + 1
        rejects.append(Reject(line, f"{width} fields", found["line"][:200].decode(errors="replace")))
    seen = f" (line {rejects[0].line} has {rejects[0].reason})" if rejects else ""
    raise BadInput(
        f"{name} is not a GDELT event or GKG file{seen}: expected 61, 58 or 27 fields between tabs"
    )
