"""The `listed`, `delisted` and `amended` signals: one for each entry that changed between two lists."""

from datetime import date, datetime
from typing import Any

from sage_core.bundle.model import Bundle
from sage_core.contracts.days import DayRange, start_of
from sage_core.contracts.ids import stable_id, vessel_id
from sage_core.contracts.signal import NormalizedSignal
from sage_core.feeds.sanctions.entries import LISTS, Entry
from sage_core.lake.inputs import Inputs
from sage_core.signals.sanctions.diff import Pair, amended_fields
from sage_core.signals.sanctions.history import Step, steps
from sage_core.signals.sanctions.replay import replay

_VERBS = {"listed": "was added to", "delisted": "was removed from", "amended": "was amended on"}


def signal_id(step: Step, kind: str, entry_id: str) -> str:
    # The digest tells apart two lists that claim one moment.
    return stable_id("signal", kind, step.list_id, entry_id, step.published_at, step.vintage.digest)


def change_of(pair: Pair) -> tuple[str | None, list[str]]:
    """The kind of signal that a pair earns, if any, and the fields that were amended."""
    if pair.old and pair.new:
        fields = amended_fields(pair.old, pair.new)
        return ("amended" if fields else None), fields
    return ("listed" if pair.new else "delisted"), []


def _payload(entry: Entry) -> dict[str, Any]:
    payload = {
        "entry_id": entry.entry_id,
        "name": entry.name,
        "entry_type": entry.entry_type,
        "programs": entry.programs,
        "listed_on": entry.listed_on and entry.listed_on.isoformat(),
    }
    ship = {"imo": entry.imo, "mmsis": entry.mmsis, "flag": entry.flag}
    return payload | {key: value for key, value in ship.items() if value}


def _changes(pairs: list[Pair]) -> list[tuple[str, dict[str, Any]]]:
    changes = []
    for pair in pairs:
        kind, fields = change_of(pair)
        if kind and (entry := pair.new or pair.old):
            changes.append((kind, _payload(entry) | ({"changed": fields} if fields else {})))
    return sorted(changes, key=lambda change: (change[0], change[1]["entry_id"]))


def _observed_at(step: Step, kind: str, listed_on: str | None) -> datetime:
    """The listing date, unless it is yet to come or the list before, which lacked the entry, is later."""
    since = step.before[0].published_at.date() if step.has_baseline else date.min
    if kind == "listed" and listed_on and since <= date.fromisoformat(listed_on) <= step.published_at.date():
        return start_of(date.fromisoformat(listed_on))
    return step.published_at


def _summary(step: Step, kind: str, payload: dict[str, Any]) -> str:
    subject = payload["name"] or f"Entry {payload['entry_id']}"
    if payload["entry_type"] == "vessel":
        subject = f"The ship {subject}" + (f" (IMO {payload['imo']})" if "imo" in payload else "")
    about = ", ".join(payload.get("changed") or payload["programs"])
    return f"{subject} {_VERBS[kind]} {LISTS[step.list_id].title}{f' ({about})' if about else ''}."


def _signal(step: Step, kind: str, payload: dict[str, Any], bundle: Bundle) -> NormalizedSignal:
    of_list = LISTS[step.list_id]
    weight = 1.0 if payload["entry_type"] == "vessel" else bundle.value("sanctions_non_ship_weight")
    return NormalizedSignal(
        signal_id=signal_id(step, kind, payload["entry_id"]),
        source="sanctions",
        kind=kind,
        observed_at=_observed_at(step, kind, payload["listed_on"]),
        available_at=step.published_at,
        entity_refs=(of_list.authority_id, *([vessel_id(payload["imo"])] if "imo" in payload else [])),
        summary=_summary(step, kind, payload),
        severity=round(bundle.value(f"sanctions_{kind}_severity") * weight, 4),
        publisher=of_list.publisher,
        payload={"list": step.list_id, **payload},
    )


def detect(inputs: Inputs, days: DayRange) -> list[NormalizedSignal]:
    """The signals that became available in `days`. The first whole list is a baseline, and gives none."""
    wanted = [step for step in steps(inputs) if step.published_at.date() in days and not step.is_baseline]
    return [
        _signal(step, kind, payload, inputs.bundle)
        for step, changes in replay(inputs, wanted, "changes", _changes)
        for kind, payload in changes
    ]
