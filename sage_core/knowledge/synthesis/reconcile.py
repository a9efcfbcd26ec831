"""How a report stands to those before it. Code decides this; a model may only reword it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sage_core.bundle.registry import name_key
from sage_core.contracts.days import DayRange
from sage_core.contracts.episode import Verdict
from sage_core.contracts.signal import TriagedSignal, by_arrival
from sage_core.knowledge.reporting import incident_memory, stories_before, words_by
from sage_core.lake.inputs import Inputs
from sage_core.signals.embedding import embed, missing_files, similarities
from sage_core.signals.triage import KEPT, triage

STANCE_WORDS_FILE = "triage/stance_words.csv"
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")

Stances = Mapping[str, set[str]]


@dataclass(frozen=True)
class Reconciled:
    signal: TriagedSignal
    verdict: Verdict
    earlier: TriagedSignal | None = None  # the report that it confirms, updates or contradicts


def _same_incident(signal: TriagedSignal, other: TriagedSignal) -> bool | None:
    """Null unless one body numbered both."""
    numbers = signal.payload.get("incident_id"), other.payload.get("incident_id")
    return numbers[0] == numbers[1] if all(numbers) and signal.publisher == other.publisher else None


def verdict_on(signal: TriagedSignal, earlier: TriagedSignal, stances: Stances) -> Verdict:
    """Of two reports on one matter."""
    texts = signal.text or "", earlier.text or ""
    now, before = ({name for name, words in stances.items() if words & set(name_key(t))} for t in texts)
    if ("denial" in now) != ("denial" in before):
        return "contradicts"
    turned = {"shut", "open"} <= now ^ before and bool(now & {"shut", "open"})
    new_figures = set(_FIGURE.findall(texts[0])) - set(_FIGURE.findall(texts[1]))
    return "updates" if turned or new_figures or _same_incident(signal, earlier) else "confirms"


def reconcile(inputs: Inputs, days: DayRange, told: Sequence[TriagedSignal]) -> Iterator[Reconciled]:
    """Each story of `days` routed to `synthesize`, against the likest earlier one on any of its entities."""
    new = {signal.signal_id for signal in told if signal.route == "synthesize"}
    if not new:
        return
    bundle, stances = inputs.bundle, words_by("stance", STANCE_WORDS_FILE, inputs.bundle)
    memory, before = incident_memory(bundle), triage(inputs, stories_before(inputs, days), offline=True)
    known = by_arrival(each for each in (*before, *told) if each.route in KEPT)
    known_on = [signal.available_at.date() for signal in known]
    # Numbered reports are routed by rule, so they come even while the embedding model is missing.
    vectors = None if missing_files() else embed(inputs.home, [s.text or "" for s in known], offline=True)
    for index, signal in enumerate(known):
        if signal.signal_id not in new:
            continue
        oldest = bisect_left(known_on, known_on[index] - memory)
        recent = known[oldest:index]
        alike = (
            [0.0] * len(recent) if vectors is None else similarities(vectors[index], vectors[oldest:index])
        )
        earlier = _likest(signal, recent, list(alike), bundle.value("incident_same_similarity"))
        yield Reconciled(signal, verdict_on(signal, earlier, stances) if earlier else "new", earlier)


def _likest(
    signal: TriagedSignal, recent: Sequence[TriagedSignal], alike: Sequence[float], least: float
) -> TriagedSignal | None:
    entities, best, found = set(signal.entity_refs), least, None
    for other, likeness in zip(recent, alike, strict=True):
        same = _same_incident(signal, other)
        if same or (same is None and likeness >= best and entities.intersection(other.entity_refs)):
            best, found = float("inf") if same else likeness, other
    return found
