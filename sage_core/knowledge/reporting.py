"""What telling incidents apart and reconciling reports both need."""

from collections import defaultdict
from datetime import timedelta

from sage_core.bundle.model import Bundle
from sage_core.bundle.registry import name_key
from sage_core.contracts.days import DayRange
from sage_core.contracts.signal import NormalizedSignal
from sage_core.lake.inputs import Inputs
from sage_core.signals.news.stories import stories
from sage_core.signals.triage import triage_table


def incident_memory(bundle: Bundle) -> timedelta:
    return timedelta(int(bundle.value("incident_memory_days")))


def stories_before(inputs: Inputs, days: DayRange) -> list[NormalizedSignal]:
    """Those within memory, replayed from the archive so that it does not matter which days were run."""
    memory = incident_memory(inputs.bundle)
    return stories(inputs, DayRange(days.first - memory, days.first - timedelta(1))) if memory else []


def words_by(column: str, file: str, bundle: Bundle) -> dict[str, set[str]]:
    """A triage file's words, under each value of `column`."""
    words: dict[str, set[str]] = defaultdict(set)
    for record in triage_table(bundle, file, (column, "words")):
        words[record.cells[column].lower()].update(name_key(record.cells["words"]))
    return words
