"""Listed ships heard at sea, matched by IMO number or MMSI and never by name."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from sage_core.contracts.days import end_of, from_micros, start_of
from sage_core.contracts.ids import vessel_id
from sage_core.contracts.signal import NormalizedSignal
from sage_core.lake.engine import connect
from sage_core.lake.inputs import Inputs
from sage_core.signals.ais.findings import finding, where
from sage_core.signals.ais.geography import distance_nm
from sage_core.signals.ais.slots import US
from sage_core.signals.ais.walks import CLOCK_SLACK_SECONDS
from sage_core.signals.ais.window import Window
from sage_core.signals.sanctions.ships import ListedShip, Register, ship_changes

# Exact times are read from the archive, so that a ship heard for a few minutes is not missed.
_POSITIONS = """
WITH sent AS (
    SELECT DISTINCT mmsi, epoch_us(observed_at) AS us, latitude, longitude, imo_number
    FROM read_parquet($files, hive_partitioning = false)
    WHERE is_ship AND observed_at BETWEEN $first AND $last AND mmsi IN (SELECT unnest($mmsis))
), moments AS (
    SELECT mmsi, us, max(imo_number) AS imo, max((latitude, longitude)) FILTER (latitude NOTNULL) AS place
    FROM sent GROUP BY ALL
)
SELECT mmsi, us, coalesce(imo, 0) AS imo, coalesce(place[1], 'NaN') AS lat, coalesce(place[2], 'NaN') AS lon
FROM moments ORDER BY mmsi, us"""

Listings = dict[int, list[ListedShip]]
Track = dict[str, np.ndarray]


def _periods(inputs: Inputs, window: Window) -> list[tuple[datetime, Listings]]:
    """The listings by IMO number as known at midnight and after each list of the day."""
    register, states, since = Register(), [], start_of(window.day)
    for step, changes in ship_changes(inputs, window.day):
        if step.published_at > since:
            states.append((since, register.ships(since)))
            since = step.published_at
        register.update(step, changes)
    periods: list[tuple[datetime, Listings]] = []
    for begins, ships in (*states, (since, register.ships(since))):
        periods.append((begins, defaultdict(list)))
        for ship in ships:
            periods[-1][1][ship.imo].append(ship)
    return periods


def _tracks(window: Window, files: Sequence[Path], listed: list[ListedShip]) -> Iterator[tuple[int, Track]]:
    imos = {ship.imo for ship in listed}
    suspects = {mmsi for ship in listed for mmsi in ship.mmsis}
    suspects |= {mmsi for mmsi, sent in window.identities.items() if any(imo in imos for _, _, imo in sent)}
    heard = np.intersect1d(list(suspects), window.heard.mmsi).tolist()
    if heard:
        day = {"first": start_of(window.day), "last": end_of(window.day)}
        with connect() as connection:
            rows = connection.execute(_POSITIONS, {"files": list(map(str, files)), "mmsis": heard, **day})
            columns = {name: np.asarray(column) for name, column in rows.fetchnumpy().items()}
        for mmsi in heard:
            own = slice(*np.searchsorted(columns["mmsi"], [mmsi, mmsi + 1]))
            yield mmsi, {name: column[own] for name, column in columns.items()}


def _evidence(window: Window, mmsi: int, track: Track) -> Iterator[tuple[int, int, int, int]]:
    """At each message once two positions agree: its time, the later position's row and area, and the IMO."""
    placed = np.flatnonzero(~np.isnan(track["lat"]))
    lat, lon, seconds = track["lat"][placed], track["lon"][placed], np.diff(track["us"][placed]) / US
    reach = window.value("ais_max_knots") * (seconds + CLOCK_SLACK_SECONDS) / 3600
    agreed = distance_nm(lat[:-1], lon[:-1], lat[1:], lon[1:]) <= reach
    area = window.chart.locate(lat[1:][agreed], lon[1:][agreed]).area
    areas = dict(zip(placed[1:][agreed].tolist(), area.tolist(), strict=True))
    earlier = [imo for slot, _, imo in window.identities.get(mmsi, []) if imo and slot < window.midnight]
    imo, position = earlier[-1] if earlier else 0, None
    for row, (time, sent) in enumerate(zip(track["us"].tolist(), track["imo"].tolist(), strict=True)):
        imo, position = sent or imo, row if row in areas else position
        if position is not None:
            yield time, position, areas[position], imo


def _signal(
    window: Window,
    listings: list[ListedShip],
    corridor: str | None,
    seen: dict[str, Any],
    times: list[datetime],
) -> NormalizedSignal:
    ship, authorities = listings[0], [listing.authority_id for listing in listings]
    entities = window.bundle.entities
    listers = " and ".join(entities[each].name if each in entities else each for each in authorities)
    return finding(
        "sanctioned_ship_sighted",
        (ship.imo, corridor, window.day),
        observed_at=times[0],
        available_at=times[1],
        refs=[corridor, vessel_id(ship.imo)],
        summary=f"{ship.name} (IMO {ship.imo}), listed by {listers}, was heard "
        f"{where(window.bundle, corridor, seen)}.",
        severity=window.value("ais_sighting_severity") / (1 if seen["matched_by"] == "imo" else 2),
        payload={"imo": str(ship.imo), "name": ship.name, "authorities": authorities, **seen},
    )


def sightings(inputs: Inputs, window: Window, files: Sequence[Path]) -> list[NormalizedSignal]:
    """One signal a day for each listed ship and corridor, or for the open sea."""
    periods = _periods(inputs, window)
    begins = [int(since.timestamp() * US) for since, _ in periods]
    listed = [ship for _, listings in periods for ships in listings.values() for ship in ships]
    owners = [
        {m: s.imo for ships in by_imo.values() for s in ships for m in s.mmsis} for _, by_imo in periods
    ]
    found: dict[tuple[int, str | None], NormalizedSignal] = {}
    for mmsi, track in _tracks(window, files, listed):
        for time, row, area, sent_imo in _evidence(window, mmsi, track):
            period = bisect_right(begins, time) - 1
            # MMSIs are reassigned, so one that broadcasts another hull's number is that other ship.
            imo, corridor = sent_imo or owners[period].get(mmsi, 0), window.chart.corridor_of(area)
            earlier = found.get((imo, corridor))
            if imo in periods[period][1] and (earlier is None or from_micros(time) < earlier.available_at):
                seen = {
                    "mmsi": mmsi,
                    "matched_by": "imo" if sent_imo else "mmsi",
                    "latitude": round(float(track["lat"][row]), 5),
                    "longitude": round(float(track["lon"][row]), 5),
                }
                times = [from_micros(track["us"][row]), from_micros(time)]
                found[imo, corridor] = _signal(window, periods[period][1][imo], corridor, seen, times)
    return list(found.values())
