"""Whether a figure is a level ("rose to $84"), a former level ("from $80") or a change ("rose by $4")."""

import re
from typing import Literal

FigureRole = Literal["level", "former", "change", "unstated"]

_HEDGE = (
    r"(?:(?:about|around|roughly|nearly|almost|approximately|some|just|only|over|under|another|an? further"
    r"|(?:more|less) than|at (?:least|most)|as much as|up to|close to|an average of) )*"
)
_MOVE = (
    r"(?:ris(?:e[sn]?|ing)|rose|fall(?:s|en|ing)?|fell|gr[eo]w(?:s|n|ing|th)?|shr[aiu]nk(?:s|ing)?"
    r"|(?:gain|jump|soar|climb|slump|boost|lift|lower|slash|widen|narrow|add)(?:s|ed|ing)?"
    r"|(?:increas|decreas|surg|plung|declin|tumbl|spik|rais|reduc|chang|mov|eas|advanc|slid)(?:e[sd]?|ing)"
    r"|(?:drop|slip|dip|cut|trim|shed)(?:s|ped|ping|ting|med|ming|ding)?|rall(?:y|ies|ied)|slid|reduction)"
)


def _just_before(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words}) {_HEDGE}$")


# Tried in this order, since "rose by up to 5%" ends like a level.
_BEFORE: dict[FigureRole, re.Pattern[str]] = {
    "former": _just_before("from"),
    "change": _just_before(rf"{_MOVE}(?: \w+ly)?(?: (?:of|was|is))?|up|down|{_MOVE}\b(?:[^.;!?]|\.\d)* by"),
    "level": _just_before("to|at|above|below|past|hits?|reach(?:e[sd])?|top(?:s|ped)"),
}
_BY = _just_before("by")
_NAMED_A_CHANGE = re.compile(
    r"(?: (?:a barrel|barrels(?: a day)?|(?:percentage )?points?))? "
    r"(?:higher|lower|more|less|fewer|above|below|rise|fall|drop|gain|jump|surge|increase|decrease|decline"
    r"|reduction|cut|growth)\b"
)
_REACH = 80  # characters


def role_of(text: str, start: int, end: int, has_unit: bool) -> FigureRole:
    """Of the figure at `text[start:end]`. "By 2 drones" is no change, but "by $2" is."""
    before, after = text[max(0, start - _REACH) : start].lower(), text[end : end + _REACH].lower()
    if before.endswith("+") or _NAMED_A_CHANGE.match(after):
        return "change"
    if role := next((role for role, words in _BEFORE.items() if words.search(before)), None):
        return role
    return "change" if has_unit and _BY.search(before) else "unstated"
