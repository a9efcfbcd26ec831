"""Distinct incidents and clusters of odd ship behaviour, as GeoEvent entities."""

from collections.abc import Iterator, Sequence

from sage_core.bundle.model import Bundle
from sage_core.bundle.registry import name_key
from sage_core.contracts.days import DayRange
from sage_core.contracts.ids import stable_id
from sage_core.contracts.knowledge import Claim, Entity, Knowledge
from sage_core.contracts.signal import TriagedSignal, by_arrival
from sage_core.knowledge.gate.tiers import tier_of
from sage_core.knowledge.origins import Origins, source_of
from sage_core.knowledge.reporting import incident_memory, stories_before, words_by
from sage_core.lake.inputs import Inputs
from sage_core.signals.embedding import embed, similarities
from sage_core.signals.triage import triage

ANOMALY_KINDS = frozenset({"dark_vessels", "stopped_in_lane", "queue_building"})
# A story that names only a benchmark, a grade or an authority happened nowhere.
PLACE_TYPES = frozenset({"Corridor", "Supplier", "Terminal", "Port", "Refinery", "SPRCavern"})
INCIDENT_WORDS_FILE = "triage/incident_words.csv"
_NAME_CHARS = 120

Found = tuple[str, TriagedSignal]  # an event's id, and a signal that tells of it


def _anomalies(signals: Sequence[TriagedSignal]) -> Iterator[Found]:
    """One event for each kind, place and day of onset."""
    for signal in signals:
        if signal.source == "ais" and signal.kind in ANOMALY_KINDS:
            yield stable_id("event", signal.kind, signal.entity_refs[:1], signal.observed_at.date()), signal


def _numbered_reports(signals: Sequence[TriagedSignal]) -> Iterator[Found]:
    """A reporting body tells its own incidents apart, and numbers them afresh each year."""
    for signal in signals:
        number, kind = signal.payload.get("incident_id"), str(signal.payload.get("incident_type"))
        if signal.kind == "story" and number and kind.casefold() != "advisory":
            yield stable_id("event", signal.publisher, number, signal.observed_at.year), signal


def _accounts(signals: Sequence[TriagedSignal], bundle: Bundle) -> list[TriagedSignal]:
    """Stories that say something happened somewhere. An embedding alone cannot tell a threat from a deed."""
    candidates = [s for s in signals if s.kind == "story" and s.route == "synthesize"]
    if not candidates:
        return []
    roles = words_by("role", INCIDENT_WORDS_FILE, bundle)
    places = {node.entity_id for node in bundle.entities.values() if node.type in PLACE_TYPES}
    return [
        signal
        for signal in candidates
        if "incident_id" not in signal.payload
        and "?" not in signal.summary
        and places.intersection(signal.entity_refs)
        and roles["deed"].intersection(words := name_key(signal.text or ""))
        and roles["target"].intersection(words)
        and roles["doubt"].isdisjoint(words)
    ]


def _first_accounts(inputs: Inputs, days: DayRange, signals: Sequence[TriagedSignal]) -> Iterator[Found]:
    """Stories unlike every recent one about the same entities.

    Follow-ups count as recent too, so a story retold for weeks stays one event.
    """
    new = {signal.signal_id: signal for signal in _accounts(signals, inputs.bundle)}
    if not new:
        return
    memory, before = incident_memory(inputs.bundle), stories_before(inputs, days)
    earlier = triage(inputs, [story for story in before if story.entity_refs], offline=True)
    told = by_arrival([*_accounts(earlier, inputs.bundle), *new.values()])
    vectors = embed(inputs.home, [signal.text or signal.summary for signal in told], offline=True)
    same, oldest = inputs.bundle.value("incident_same_similarity"), 0
    for index, signal in enumerate(told):
        while signal.available_at.date() - told[oldest].available_at.date() > memory:
            oldest += 1
        alike = (similarities(vectors[index], vectors[oldest:index]) >= same).nonzero()[0]
        entities = set(signal.entity_refs)
        if signal.signal_id in new and all(entities.isdisjoint(told[oldest + n].entity_refs) for n in alike):
            yield stable_id("event", signal.signal_id), signal


def _entity(event_id: str, signal: TriagedSignal) -> Entity:
    summary = signal.summary if len(signal.summary) <= _NAME_CHARS else signal.summary[:_NAME_CHARS] + "..."
    return Entity(
        entity_id=event_id,
        type="GeoEvent",
        name=f"{signal.observed_at.date()} {summary}",
        attributes={
            "kind": "incident" if signal.kind == "story" else signal.kind,
            "observed_at": signal.observed_at.isoformat(),
            "description": signal.text or signal.summary,
            "publisher": signal.publisher,
            **{
                key: signal.payload[key]
                for key in ("url", "location", "incident_type")
                if key in signal.payload
            },
        },
        available_at=signal.available_at,
        source=signal.signal_id,
    )


def event_knowledge(inputs: Inputs, days: DayRange, triaged: Sequence[TriagedSignal]) -> Knowledge:
    """The events among the signals of `days`. Earlier days' stories are replayed from the archive."""
    signals = by_arrival(signal for signal in triaged if signal.available_at.date() in days)
    found = [*_anomalies(signals), *_numbered_reports(signals), *_first_accounts(inputs, days, signals)]
    origins = Origins(inputs)
    raw_files = {signal.signal_id: origins.raw_sha256(signal) for _, signal in found}
    return Knowledge(
        entities=[_entity(event_id, signal) for event_id, signal in found],
        claims=[
            Claim(
                subject=event_id,
                relation="INVOLVES",
                object=entity_id,
                valid_at=signal.observed_at,
                available_at=signal.available_at,
                source=signal.signal_id,
                level="INFERENCE",
                source_tier=tier_of(inputs.bundle, source_of(signal)),
                evidence=signal.summary,
                raw_sha256=raw_files[signal.signal_id],
            )
            for event_id, signal in found
            for entity_id in signal.entity_refs
            if entity_id in inputs.bundle.entities
        ],
    )
