"""Traffic drops in PortWatch's counts. A day is compared only with a normal from its own vintage."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sage_core.bundle.model import Bundle
from sage_core.contracts.days import DayRange, start_of
from sage_core.contracts.ids import stable_id
from sage_core.contracts.prose import counted
from sage_core.contracts.signal import NormalizedSignal
from sage_core.signals.normal_traffic import TrafficRules, against_normal


@dataclass(frozen=True, slots=True)
class TrafficReading:
    entity_id: str
    day: date
    available_at: datetime
    published_at: datetime
    ingested_at: datetime
    ships_per_day: float
    normal_per_day: float

    @property
    def flow_share(self) -> float:
        return self.ships_per_day / self.normal_per_day

    def describe(self) -> str:
        return (
            f"{counted(round(self.ships_per_day), 'ship')} a day up to {self.day}, "
            f"{self.flow_share:.0%} of a normal {self.normal_per_day:.0f}"
        )


def drop_severity(flow_share: float, bundle: Bundle) -> float:
    ordinary, closed = bundle.value("traffic_ordinary_share"), bundle.value("traffic_closed_share")
    return min(1.0, max(0.0, (ordinary - flow_share) / (ordinary - closed)))


def _vintages(rows: pa.Table) -> list[pa.Table]:
    """One corridor's rows, which come sorted by vintage and day, split up with the longest history first."""
    ends = pc.run_end_encode(rows["vintage_id"].combine_chunks()).run_ends.to_pylist()
    parts = [rows.slice(start, end - start) for start, end in zip([0, *ends], ends, strict=False)]
    return sorted(parts, key=lambda part: (part["day"][0].as_py(), part["published_at"][0].as_py()))


def _read_vintage(entity_id: str, rows: pa.Table, rules: TrafficRules) -> Iterator[TrafficReading]:
    days = rows["day"].to_numpy()
    offsets = (days - days[0]).astype(np.int64)
    ships = np.full(offsets[-1] + 1, np.nan)
    column = "n_total" if rows["n_total"].null_count < len(rows) else "n_tanker"
    ships[offsets] = rows[column].to_numpy()
    recent, normal = (values[offsets] for values in against_normal(ships, rules))
    # Revised days all arrive at once, so only the newest of them can ever be the newest known.
    revised = rows["revision"].to_numpy() > 0
    matters = ~revised | ~np.append(revised[1:], False)
    keep = matters & ~np.isnan(recent)
    vintage = (rows["published_at"][0].as_py(), rows["ingested_at"][0].as_py())
    columns = (days, rows["available_at"].to_numpy(), recent, normal)
    for day, available_at, now, usual in zip(*(values[keep].tolist() for values in columns), strict=True):
        yield TrafficReading(entity_id, day, available_at.replace(tzinfo=UTC), *vintage, now, usual)


def traffic_readings(transits: pa.Table, bundle: Bundle) -> list[TrafficReading]:
    """Readings from `core_portwatch__transits`, oldest arrival first."""
    readings: list[TrafficReading] = []
    for corridor in bundle.nodes("Corridor"):
        rules = TrafficRules.of(bundle, corridor.entity_id)
        known: list[TrafficReading] = []
        rows = transits.filter(pc.equal(transits["portwatch_id"], corridor.get("portwatch_id", "")))
        for vintage in _vintages(rows):
            if not _starts_disrupted(vintage["day"][0].as_py(), known, bundle):
                known += _read_vintage(corridor.entity_id, vintage, rules)
        readings += known
    return sorted(readings, key=lambda reading: (reading.available_at, reading.day, reading.published_at))


def _starts_disrupted(first_day: date, known: Iterable[TrafficReading], bundle: Bundle) -> bool:
    """A vintage that begins inside a known disruption would take it for normal."""
    earliest = first_day - timedelta(bundle.value("traffic_normal_days"))
    before = (reading for reading in known if earliest <= reading.day <= first_day)
    last = max(before, key=lambda reading: reading.day, default=None)
    return last is not None and last.flow_share < bundle.value("traffic_signal_below_share")


def traffic_drops(
    readings: Iterable[TrafficReading], bundle: Bundle, days: DayRange
) -> list[NormalizedSignal]:
    below = bundle.value("traffic_signal_below_share")
    first_seen: dict[tuple[str, date], TrafficReading] = {}
    for reading in readings:
        if reading.flow_share < below:
            first_seen.setdefault((reading.entity_id, reading.day), reading)
    return [
        NormalizedSignal(
            signal_id=stable_id("signal", "traffic_drop", reading.entity_id, reading.day),
            source="ais",
            kind="traffic_drop",
            observed_at=start_of(reading.day),
            available_at=reading.available_at,
            entity_refs=(reading.entity_id,),
            summary=f"{bundle.entities[reading.entity_id].name} saw {reading.describe()}.",
            severity=round(drop_severity(reading.flow_share, bundle), 4),
            publisher="IMF PortWatch",
            payload={
                "flow_share": round(reading.flow_share, 4),
                "ships_per_day": round(reading.ships_per_day, 2),
                "normal_per_day": round(reading.normal_per_day, 2),
            },
        )
        for reading in first_seen.values()
        if reading.available_at.date() in days
    ]
