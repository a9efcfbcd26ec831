"""The links, dates and figures in a text, spelled one way so that two texts can be compared."""

import calendar
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

from sage_core.knowledge.language.roles import FigureRole, role_of

_MONTHS = {
    name: n for names in (calendar.month_name, calendar.month_abbr) for n, name in enumerate(names) if n
}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|Sept)\b\.?"
_DAY, _YEAR = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b", r"(?P<year>(?:19|20)\d\d)\b"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)(?:T[\d:.+Z]+)?",
        rf"(?<![\d.,$])\b{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?![.,]\d|%)(?:,? {_YEAR})?",
        rf"\b{_MONTH},? {_YEAR}",
        rf"\b(?i:in|since|by|until|from|of|early|late|during) {_MONTH}",
    )
]
_LINK = re.compile(
    r"(?:\b[a-z][\w+.-]{1,20}://|\bwww\.|\b(?:mailto|javascript|data):)[^\s<>\"]+"
    r"|\b[\w@-]{2,64}(?:\.[\w@-]{1,64}){0,6}\.[a-z]{2,24}\b(?:/[^\s<>\"]*)?"
)
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {
    **{word: n for n, word in enumerate(f"{_COUNTS} sixteen seventeen eighteen nineteen".split())},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
}
_SPELLED |= {
    f"{tens}{join}{unit}": _SPELLED[tens] + _SPELLED[unit]
    for tens in _TENS.split()
    for join in "- "
    for unit in _COUNTS.split()[1:10]
}
_WORDS = "|".join(sorted(_SPELLED, key=len, reverse=True))
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES |= {"trillion": 10**12, "k": 10**3, "mn": 10**6, "bn": 10**9, "mb/d": 10**6, "mbpd": 10**6}
_SCALES |= {"mbbl": 10**6, "mt": 10**6, "mmt": 10**6, "lakh": 10**5, "crore": 10**7}
_UNITS = {"%": "%", "percent": "%", "per cent": "%", "dollars": "$", "usd": "$", "$": "$", "€": "€", "£": "£"}
_FIGURE = re.compile(
    r"(?P<sign>(?<![\w%])[-\u2212](?=[\d$]))?(?P<currency>[$€£]|\busd ?)?"
    rf"(?:(?P<digits>\d+(?:,\d{{3}})*(?:\.\d+)?|(?<!\w)\.\d+)|\b(?P<word>{_WORDS})\b)"
    rf"(?:[ -]?(?P<scale>{'|'.join(_SCALES)})\b)?(?: ?(?P<unit>%|percent\b|per cent\b|dollars\b|usd\b))?",
    re.IGNORECASE,
)

Day = tuple[int | None, int | None, int | None]  # year, month and day, as far as they are stated


@dataclass(frozen=True)
class Figure:
    value: Decimal
    unit: str  # a percent or currency sign, or empty
    negative: bool
    written: str
    noun: str  # the word after it
    role: FigureRole


@dataclass(frozen=True)
class Mentions:
    links: list[str]
    days: dict[Day, str]
    figures: list[Figure]
    rest: str


def _day(match: re.Match[str]) -> Day:
    year, month, day = (match.groupdict().get(part) for part in ("year", "month", "day"))
    number = _MONTHS.get(str(month)[:3]) or int(str(month))
    return int(year) if year else None, number, int(day) if day else None


def _figure(match: re.Match[str]) -> Figure:
    digits = match["digits"]
    value = Decimal(digits.replace(",", "") if digits else _SPELLED.get(match["word"].lower(), "NaN"))
    unit = (match["unit"] or match["currency"] or "").strip().lower()
    noun = re.match(r"[ -]([a-z]+)", match.string[match.end() : match.end() + 30].lower())
    return Figure(
        value * _SCALES.get((match["scale"] or "").lower(), 1),
        _UNITS.get(unit, ""),
        bool(match["sign"]),
        match[0],
        noun[1] if noun else "",
        role_of(match.string, *match.span(), has_unit=bool(unit)),
    )


def mentions(text: str) -> Mentions:
    """A date's digits are no figure, and a link's are neither."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    links = [link.rstrip(".,;:!?)'\u2019\u201d") for link in _LINK.findall(text)]
    text, days = _LINK.sub("|", text), dict[Day, str]()
    for pattern in _DATES:
        days |= {_day(match): match[0] for match in pattern.finditer(text)}
        text = pattern.sub("|", text)
    return Mentions(links, days, [_figure(match) for match in _FIGURE.finditer(text)], _FIGURE.sub("|", text))
