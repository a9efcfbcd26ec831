"""Columns of CSV text into AIS values, a few hundred thousand at a time."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from sage_core.contracts.ids import digest
from sage_core.feeds.ais.messages import clean_name
from sage_core.reading.tabular import normalise
from sage_core.reading.times import parse_times
from sage_core.reading.values import BLANKS, Cells

UTC_TIME = pa.timestamp("us", "UTC")
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"

# The Danish files spell codes out.
_CODES = {
    "ship_type": {
        "fishing": 30, "towing": 31, "towing_long_wide": 32, "dredging": 33, "diving": 34, "military": 35,
        "sailing": 36, "pleasure": 37, "hsc": 40, "pilot": 50, "sar": 51, "tug": 52, "port_tender": 53,
        "anti_pollution": 54, "law_enforcement": 55, "medical": 58, "passenger": 60, "cargo": 70,
        "tanker": 80, "other": 90,
    },
    "nav_status": {
        "under_way_using_engine": 0, "at_anchor": 1, "not_under_command": 2, "restricted_maneuverability": 3,
        "constrained_by_her_draught": 4, "moored": 5, "aground": 6, "engaged_in_fishing": 7,
        "under_way_sailing": 8,
    },
}  # fmt: skip


def numbers(texts: pa.Array) -> pa.Array:
    """Null where unreadable. No AIS measure reaches a thousand, so a comma is a decimal mark."""
    with suppress(pa.ArrowInvalid):
        return texts.cast(pa.float64())
    plain = pc.replace_substring(
        pc.replace_substring(pc.utf8_trim_whitespace(pc.utf8_normalize(texts, "NFKC")), ",", "."),
        "\u2212",
        "-",
    )
    return pc.if_else(pc.match_substring_regex(plain, _NUMBER), plain, None).cast(pa.float64())


def is_blank(texts: pa.Array) -> pa.Array:
    return pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(texts.fill_null(""))), pa.array(BLANKS))


def iso_times(texts: pa.Array) -> pa.Array | None:
    """None unless every cell is an ISO time."""
    for kind in (pa.timestamp("us"), UTC_TIME):
        with suppress(pa.ArrowInvalid):
            return texts.cast(kind).cast(UTC_TIME)
    return None


def spelled_times(texts: pa.Array, day_first: bool) -> pa.Array:
    """Times in any spelling, null where unreadable."""
    encoded = texts.fill_null("").dictionary_encode()
    distinct = [text.strip() for text in encoded.dictionary.to_pylist()]
    times = parse_times(Cells("the file", "time", distinct, [0] * len(distinct)), day_first)
    return pa.array(times.values, UTC_TIME).take(encoded.indices)


def _each(texts: pa.Array, read: Callable[[str], object], kind: pa.DataType) -> pa.Array:
    encoded = texts.dictionary_encode()
    return pa.array([read(text) for text in encoded.dictionary.to_pylist()], kind).take(encoded.indices)


@lru_cache(maxsize=1 << 17)
def _whole(text: str) -> int | None:
    """`9307839`, `IMO9307839` or, after a pass through a spreadsheet, `9307839.0` and `9,307,839`."""
    digits = text.strip().upper().removeprefix("IMO").removesuffix(".0").removesuffix(",0")
    digits = digits.translate(str.maketrans("", "", " ,.'\u00a0\u202f"))
    return int(digits) if digits.isdecimal() and len(digits) < 19 else None


def _text_id(text: str) -> str | None:
    return None if _whole(text) is not None or text.strip().lower() in BLANKS else text.strip()


def _sender(text: str) -> int | None:
    return -int(digest(name)[:13], 16) if (name := _text_id(text)) else _whole(text)


def whole_numbers(texts: pa.Array) -> pa.Array:
    return _each(texts, _whole, pa.int64())


def senders(texts: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Each id as a number, and as text where it is not one."""
    with suppress(pa.ArrowInvalid):
        return texts.cast(pa.int64()), pa.nulls(len(texts), pa.string())
    return _each(texts, _sender, pa.int64()), _each(texts, _text_id, pa.string())


def codes(texts: pa.Array, column: str) -> pa.Array:
    return _each(texts, lambda text: _CODES[column].get(normalise(text), _whole(text)), pa.int64())


def names(texts: pa.Array) -> pa.Array:
    return _each(texts, clean_name, pa.string())


def are_ships(kinds: pa.Array) -> pa.Array:
    """The Danish `Type of mobile` also has base stations, buoys and aircraft."""
    return _each(kinds, lambda text: normalise(text) in ("class_a", "class_b"), pa.bool_()).fill_null(True)
