"""Each vintage reduced once to a row a ship and ten-minute slot, cached by day.

Every column is a minimum or a maximum, so repeated and overlapping files merge to the same rows.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from sage_core.contracts.ids import digest
from sage_core.lake.engine import connect_alone, literal
from sage_core.lake.inputs import Inputs

SLOT_SECONDS = 600
HOUR = 3600 // SLOT_SECONDS  # in slots
DAY = 24 * HOUR
US = 1_000_000
# A slot's last position is one integer (second, latitude, longitude), so ties have one winner.
PER_DEGREE, LATITUDE_BITS, LONGITUDE_BITS = 100_000, 25, 26
_MOORED = 5

_REDUCE = f"""
SELECT *, DATE '1970-01-01' + (slot // {DAY})::INTEGER AS day FROM (
    SELECT us // {SLOT_SECONDS * US} AS slot, CASE WHEN is_ship THEN mmsi END AS mmsi, area,
        min(us) AS first_us, max(us) AS last_us,
        max((us // {US} % {SLOT_SECONDS} << {LATITUDE_BITS + LONGITUDE_BITS})
            + (((latitude + 90) * {PER_DEGREE})::BIGINT << {LONGITUDE_BITS})
            + ((longitude + 180) * {PER_DEGREE})::BIGINT) AS fix,
        bool_or(nav_status = {_MOORED}) AS moored, max(ship_type) AS ship_type,
        max(imo_number) AS imo_number, max(ship_name) AS ship_name
    FROM (SELECT *, epoch_us(observed_at) AS us FROM read_parquet($rows, hive_partitioning = false))
    GROUP BY ALL
)"""


def _reduced(inputs: Inputs, rows: Path) -> Path:
    folder = inputs.home.cache / "ais_slots" / f"{digest(_REDUCE)[:12]}-{rows.stem}"
    if not folder.exists():
        with inputs.home.scratch() as scratch, connect_alone() as connection:
            connection.execute(
                "SET memory_limit = '1GB'; SET threads = 2; SET preserve_insertion_order = false;"
                f"SET temp_directory = {literal(scratch / 'spill')}"
            )
            target = f"{literal(scratch / 'days')} (FORMAT parquet, PARTITION_BY (day))"
            connection.execute(f"COPY ({_REDUCE.replace('$rows', literal(rows))}) TO {target}")
            folder.parent.mkdir(exist_ok=True)
            with suppress(OSError):  # another run got there first
                (scratch / "days").rename(folder)
    os.utime(folder)  # retention drops what goes unused
    return folder


def sources_by_day(inputs: Inputs, last: date) -> dict[date, list[Path]]:
    """The days with AIS rows, up to `last`, each with the archived files that hold them."""
    found = defaultdict(list)
    for vintage in inputs.archive.listed("ais"):
        rows, first, final = vintage.rows_path, vintage.first_day, vintage.last_day
        held = {first, final}
        if first <= last and (final - first).days > 1:
            held = {date.fromisoformat(p.name.removeprefix("day=")) for p in _reduced(inputs, rows).iterdir()}
        for day in held:
            if day <= last:
                found[day].append(rows)
    return dict(sorted(found.items()))


def slot_files(inputs: Inputs, sources: Sequence[Path], day: date) -> list[str]:
    return [str(path) for rows in sources for path in (_reduced(inputs, rows) / f"day={day}").iterdir()]
