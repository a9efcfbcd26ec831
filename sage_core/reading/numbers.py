"""Numbers, whose decimal mark is decided from the whole column and never guessed."""

import math
import re
from contextlib import suppress

from sage_core.reading.values import BLANKS, Cells, Values, convert, plain


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # Groups of two are India's lakhs and crores.
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands} ']\d{{2,3}})*[{thousands} ']\d{{3}}|\d*)"
    return re.compile(rf"[+-]?{whole}(?:[{decimal}]\d*)?(?:[eE][+-]?\d+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_PLAIN_COLUMN = re.compile(r"[0-9.]*")
_WITHOUT_MARKS = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def _digits(text: str) -> str:
    return plain(text).replace("$", "", 1).strip()


def decimal_mark(cells: Cells) -> str:
    """`.` or `,`: whichever more of the column's values can only be read with."""
    if cells.separator == "," and "," not in "".join(cells.texts):
        return "."
    votes = {".": 0, ",": 0}
    either = []
    for text in dict.fromkeys(cells.texts):
        if ("," in text or "." in text) and text not in BLANKS:
            fits = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(_digits(text))]
            if len(fits) == 1:
                votes[fits[0]] += 1
            elif fits:
                either.append(text)
    if either and votes["."] == votes[","]:
        raise cells.ambiguous(
            either[0],
            "could hold a decimal mark or a thousands mark; save it like 1234.5, separated by commas",
        )
    return "," if votes[","] > votes["."] else "."


def parse_numbers(cells: Cells) -> Values[float]:
    mark = decimal_mark(cells)
    # Nearly every column is plain, and then needs no look at each value's spelling.
    if mark == "." and _PLAIN_COLUMN.fullmatch("".join(cells.texts)):
        with suppress(ValueError):
            numbers = [float(text) if text else None for text in cells.texts]
            if math.inf not in numbers:
                return Values(numbers, {})

    def read(text: str) -> float:
        if not text.isdecimal():
            if not _NUMBER[mark].fullmatch(_digits(text)):
                raise ValueError(text)
            text = _digits(text).translate(_WITHOUT_MARKS[mark])
        if not math.isfinite(number := float(text)):
            raise ValueError(text)
        return number

    return convert(cells, read, "a number")
