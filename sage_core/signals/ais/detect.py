"""Every AIS detector, replayed over the archive."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import Any

from sage_core.bundle.model import Bundle
from sage_core.contracts.days import DayRange
from sage_core.contracts.signal import NormalizedSignal, by_arrival
from sage_core.lake.inputs import Inputs
from sage_core.signals.ais.replay import Replay
from sage_core.signals.ais.trends import Trend


def _days_to_replay(held: list[date], first: date, memory_days: float) -> list[date]:
    """From the last break in the data, before `first`, that is long enough to forget everything."""
    start = next((index for index, day in enumerate(held) if day >= first), len(held))
    while 0 < start < len(held) and (held[start] - held[start - 1]).days <= memory_days:
        start -= 1
    return held[start:]


def _blockages(replay: Replay, signals: list[NormalizedSignal]) -> Iterable[NormalizedSignal]:
    """Follows each ship stopped in a corridor from day to day. Those held up behind it add nothing."""
    stops = [signal for signal in signals if signal.kind == "stopped_in_lane" and signal.entity_refs]
    found = []
    for stop in sorted(stops, key=lambda stop: (stop.observed_at, stop.signal_id)):
        day, still_there = stop.available_at.date(), True
        while still_there and day in replay.sources:
            sequel = replay.follow(day, stop)
            found += [NormalizedSignal(**signal) for signal in sequel["signals"]]
            day, still_there = day + timedelta(1), sequel["still_there"]
    first: dict[object, NormalizedSignal] = {}
    for signal in sorted(found, key=lambda signal: signal.available_at):
        first.setdefault((signal.entity_refs, signal.available_at.date(), signal.severity == 1), signal)
    return first.values()


def _trends(bundle: Bundle, summaries: dict[date, dict[str, Any]]) -> Iterator[NormalizedSignal]:
    trends: dict[str, Trend] = {}
    for day, summary in summaries.items():
        following = summaries.get(day + timedelta(1))
        ended_at = datetime.fromisoformat(following["began_at"]) if following else None
        for corridor, counts in summary["corridors"].items():
            yield from trends.setdefault(corridor, Trend(bundle, corridor)).learn(day, counts, ended_at)


def detect(inputs: Inputs, days: DayRange) -> list[NormalizedSignal]:
    """The signals that became available in `days`, in that order."""
    replay, summaries, signals = Replay(inputs, days.last), {}, []
    for day in _days_to_replay(list(replay.sources), days.first, inputs.bundle.value("ais_normal_days")):
        summaries[day] = replay.summary(day)
        sightings = replay.sightings(day) if day in days else []
        signals += [NormalizedSignal(**found) for found in (*summaries[day]["signals"], *sightings)]
    signals += [*_blockages(replay, signals), *_trends(inputs.bundle, summaries)]
    return by_arrival(signal for signal in signals if signal.available_at.date() in days)
