"""A what-if's changes to the models' parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

from sage_core.bundle.model import Bundle
from sage_core.contracts.errors import BadInput
from sage_core.contracts.ids import digest
from sage_core.impact.assumptions import PARAM_RANGES, check_range

SET_BY_HAND = "Set for this what-if"

# The parameters that a brief rests on, and the values for which their equations hold.
RANGES: dict[str, tuple[float, float]] = {
    **PARAM_RANGES,
    "cargo_notice_days": (0, 365),
    "spot_premium_usd_bbl": (0, 1000),
    "shortage_premium_share": (0, 10),
    "deep_shortage_share": (0, 1),
    "deep_shortage_premium_share": (0, 100),
    "procurement_periods": (1, 12),
    "procurement_shortest_period_days": (1, 365),
    "grade_api_sigma": (0.1, 100),
    "grade_sulfur_sigma": (0.01, 10),
    "grade_api_weight": (0, 1),
    "topsis_weight_cost": (0, 1),
    "topsis_weight_lead_time": (0, 1),
    "topsis_weight_grade_compatibility": (0, 1),
    "topsis_weight_corridor_risk": (0, 1),
    "buffer_threshold_days": (0, 365),
    "buffer_breach_probability": (0, 1),
    "refill_cost_premium_pct": (0, 1),
    "empty_reserve_cost_share_per_day": (0, 1),
    "barrels_per_tonne": (5, 10),
    "tank_cushion_days": (0, 365),
    "crisis_swing_share": (0, 1),
    "crisis_swing_days": (1, 365),
}


def with_overrides(bundle: Bundle, overrides: Mapping[str, float]) -> Bundle:
    if not overrides:
        return bundle
    params = dict(bundle.params)
    for name, value in overrides.items():
        if name not in RANGES:
            near = "".join(f"did you mean {each}? " for each in get_close_matches(name, RANGES, 1))
            raise BadInput(
                f"a what-if cannot set {name[:80]!r}; {near}`sage sandbox params` lists what it can"
            )
        check_range(name, value, *RANGES[name])
        note = f"The bundle has {bundle.value(name):g}."
        params[name] = replace(
            params[name], value=value, tier="estimated", source=SET_BY_HAND, notes=note, borrowed=False
        )
    if params["deep_shortage_premium_share"].value < params["shortage_premium_share"].value:
        raise BadInput("deep_shortage_premium_share cannot be less than shortage_premium_share")
    return replace(bundle, params=params, digest=digest([bundle.digest, overrides]))


def parse_overrides(texts: Sequence[str]) -> dict[str, float]:
    overrides: dict[str, float] = {}
    for text in texts:
        name, _, value = (part.strip().lower() for part in text.partition("="))
        if name in overrides:
            raise BadInput(f"{name[:80]} is set more than once")
        try:
            overrides[name] = float(value)
        except ValueError:
            raise BadInput(f"write an override as PARAM=NUMBER, not {text[:80]!r}") from None
    return dict(sorted(overrides.items()))
