"""From what a user types to a scenario. Every mistake is one line of `BadInput`."""

import math
from collections.abc import Sequence
from typing import cast, get_args

from sage_core.bundle.model import Bundle, Node, Row
from sage_core.bundle.registry import Registry, name_key
from sage_core.contracts.errors import BadInput
from sage_core.contracts.scenario import MAX_SCENARIO_DAYS, Known, Profile, Scenario, Shock

# In the order in which a scenario lists its shocks.
ENTITY_TYPES = {"close": "Corridor", "cut": "Supplier", "sanction": "Supplier", "outage": "Port"}


def build_scenario(
    bundle: Bundle,
    *,
    close: Sequence[str] = (),
    cut: Sequence[str] = (),
    sanction: Sequence[str] = (),
    outage: Sequence[str] = (),
    preset: str | None = None,
    days: int | None = None,
    profile: str | None = None,
    known: Known | None = None,
) -> Scenario:
    """`close` and `outage` take ENTITY[=SHARE], `cut` SUPPLIER=MBPD and `sanction` SUPPLIER.

    Whatever is stated outright takes the place of the preset's value.
    """
    registry = Registry(bundle)
    rows = _preset_rows(bundle, preset) if preset else []
    shocks = {
        (row["kind"], row["entity_id"]): Shock(
            kind=row["kind"], entity_id=row["entity_id"], size=row.get("size", 1.0)
        )
        for row in rows
    }
    for kind, texts in zip(ENTITY_TYPES, (close, cut, sanction, outage), strict=True):
        stated = [_parse_shock(registry, kind, text) for text in texts]
        named = [shock.entity_id for shock in stated]
        if repeated := [entity_id for entity_id in named if named.count(entity_id) > 1]:
            raise BadInput(f"{kind} names {repeated[0]} more than once")
        shocks |= {(kind, shock.entity_id): shock for shock in stated}
    if not shocks:
        raise BadInput("a what-if needs a shock: give close, cut, sanction, outage or a preset")
    order = sorted(shocks, key=lambda key: (list(ENTITY_TYPES).index(key[0]), key[1]))
    return Scenario(
        shocks=tuple(shocks[key] for key in order),
        days=_checked_days(rows[0].get("days") if days is None and rows else days),
        profile=_checked_profile(profile or (rows[0].get("profile") if rows else None) or "constant"),
        known=known or Known(),
    )


def _preset_rows(bundle: Bundle, name: str) -> list[Row]:
    presets = bundle.table("presets")
    if rows := [row for row in presets if name_key(row["name"]) == name_key(name)]:
        return rows
    choices = ", ".join(sorted({row["name"] for row in presets})) or "none"
    raise BadInput(f"unknown preset {name[:80]!r}; this bundle has {choices}")


def _parse_shock(registry: Registry, kind: str, text: str) -> Shock:
    name, has_size, size_text = text.partition("=")
    node = registry.resolve(name, ENTITY_TYPES[kind])
    if kind == "sanction" and has_size:
        raise BadInput(f"a sanction has no size; write {node.entity_id} alone, or cut it by mb/d")
    if kind == "cut" and not has_size:
        raise BadInput(f"a cut needs a size in mb/d; write {node.entity_id}=MBPD")
    size = _number(size_text, node) if has_size else 1.0
    if kind == "cut":
        _check_cut(node, size)
    elif not 0 <= size <= 1:
        raise BadInput(f"the share for {node.entity_id} must be between 0 and 1, not {size:g}")
    return Shock.model_validate({"kind": kind, "entity_id": node.entity_id, "size": abs(size)})


def _number(text: str, node: Node) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BadInput(f"the size for {node.entity_id} must be a number such as 0.5, not {text[:40]!r}")
    return number


def _check_cut(supplier: Node, mbpd: float) -> None:
    exports = supplier["daily_export_mbpd"]
    if not 0 <= mbpd <= exports:
        raise BadInput(
            f"the cut for {supplier.entity_id} must be between 0 and the {exports:g} mb/d it exports, "
            f"not {mbpd:g}"
        )


def _checked_days(days: float | None) -> int:
    if days is None:
        raise BadInput("say how many days the disruption lasts (--days)")
    if not 1 <= days <= MAX_SCENARIO_DAYS or days != int(days):
        raise BadInput(f"days must be a whole number from 1 to {MAX_SCENARIO_DAYS}, not {days}")
    return int(days)


def _checked_profile(text: str) -> Profile:
    profile = text.strip().lower()
    if profile not in get_args(Profile):
        raise BadInput(f"unknown profile {text[:40]!r}; choose from {', '.join(get_args(Profile))}")
    return cast(Profile, profile)
