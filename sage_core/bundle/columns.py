"""The kinds of column that a bundle's tables hold."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sage_core.contracts.scenario import MAX_SCENARIO_DAYS
from sage_core.reading.numbers import parse_numbers
from sage_core.reading.times import parse_days
from sage_core.reading.values import Cells, Values, convert

# Ids become file names and partition keys.
_SAFE_ID = re.compile(r"(?=.{1,80}$)[a-z0-9]+(_[a-z0-9][a-z0-9-]*)+")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Column:
    read: Callable[[Cells], Values[Any]]
    required: bool = False
    refers_to: tuple[str, ...] = ()  # the cell, or each item of it, is the id of a node of these types
    blank: Any = None  # what an empty cell means, where it means something


def required(column: Column) -> Column:
    return replace(column, required=True)


def _each(read: Callable[[str], Any], expected: str) -> Column:
    return Column(lambda cells: convert(cells, read, expected))


def _text(cells: Cells) -> Values[str]:
    return Values([text or None for text in cells.texts], {})


def _numbers(cells: Cells) -> Values[float]:
    """NaN is the trace of a failed calculation, so here it is a fault and not a blank."""
    read = parse_numbers(cells)
    lost = {row: f"{cells.column} is NaN" for row, text in enumerate(cells.texts) if text.lower() == "nan"}
    return Values(read.values, read.faults | lost)


def _numbers_or_text(cells: Cells) -> Values[Any]:
    read = _numbers(cells)
    return read if any(value is not None for value in read.values) else _text(cells)


def between(low: float, high: float) -> Column:
    allowed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"

    def read(cells: Cells) -> Values[float]:
        numbers = _numbers(cells)
        outside = {
            row: f"{cells.column} is {value:g} but must be {allowed}"
            for row, value in enumerate(numbers.values)
            if value is not None and not low <= value <= high
        }
        return Values(numbers.values, numbers.faults | outside)

    return Column(read)


def one_of(*choices: str) -> Column:
    return _each(lambda text: choices[choices.index(text.lower())], f"one of {', '.join(choices)}")


def reference(*node_types: str) -> Column:
    return Column(_text, refers_to=node_types)


def _items(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(";"))))


def _flag(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise ValueError(text)
    return _FLAGS[text.lower()]


def _safe_id(text: str) -> str:
    if not _SAFE_ID.fullmatch(text):
        raise ValueError(text)
    return text


def _whole_days(text: str) -> float:
    if not (days := float(text)).is_integer() or not 1 <= days <= MAX_SCENARIO_DAYS:
        raise ValueError(text)
    return days


TEXT = Column(_text)
NUMBER = Column(_numbers)
NUMBER_OR_TEXT = Column(_numbers_or_text)
AMOUNT = between(0, math.inf)
SHARE = between(0, 1)
PERCENT = between(0, 100)
DAY = Column(parse_days)
WHOLE_DAYS = _each(_whole_days, f"a whole number from 1 to {MAX_SCENARIO_DAYS}")
FLAG = _each(_flag, "true or false")
ID = _each(_safe_id, "a lower-case id of at most 80 characters, such as port_new_york")
LIST = _each(_items, "a list")
PRODUCTS = _each(lambda text: _items(text.replace("+", ";")), "a list")
CORRIDORS = replace(LIST, refers_to=("Corridor",), blank=())
DISTANCES = replace(_each(lambda text: tuple(map(float, _items(text))), "a list of numbers"), blank=())
