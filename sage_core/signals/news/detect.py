"""The news detectors. A signal belongs to the day on which it became available."""

from sage_core.contracts.days import DayRange
from sage_core.contracts.signal import NormalizedSignal, by_arrival
from sage_core.lake.inputs import Inputs
from sage_core.signals.news.stories import stories
from sage_core.signals.news.surges import coverage_surges


def detect(inputs: Inputs, days: DayRange) -> list[NormalizedSignal]:
    return by_arrival(stories(inputs, days) + coverage_surges(inputs, days))


def risk_evidence(inputs: Inputs, days: DayRange) -> list[NormalizedSignal]:
    """Surges only: headlines are a selection, and a score must not hang on having the embedding model."""
    return by_arrival(coverage_surges(inputs, days))
