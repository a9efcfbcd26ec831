"""Which materialised days a late input has made stale.

A day's version is a hash of the bundle and of all that was available by its end, so an input
that arrives late changes the version of its own day and of every later one.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import duckdb

from sage_core.bundle.kept import editions
from sage_core.contracts.days import FIRST_DAY, DayRange
from sage_core.contracts.home import Home, locked, replacing, write_text
from sage_core.contracts.ids import digest
from sage_core.feeds.catalog import FEED_NAMES
from sage_core.feeds.history import MODEL_OF_FEED, history
from sage_core.knowledge.gate.learned import decision_times, shares_in_force
from sage_core.lake.engine import connect
from sage_core.lake.inputs import Inputs
from sage_core.lake.models import sql_models
from sage_core.risk.records import PROMOTIONS
from sage_core.signals.code_version import code_version
from sage_core.signals.embedding import missing_files

Versions = Mapping[date, str]
_ROW_HASHES = "SELECT available_at::DATE::VARCHAR, bit_xor(hash(known)) FROM known GROUP BY 1"


def _row_hashes(inputs: Inputs, feed: str) -> dict[str, int]:
    """A daily series by the day on which its rows became available. The newest answer is kept."""
    vintages = [vintage.stem for vintage in inputs.archive.listed(feed)]
    stamp = digest([vintages, sql_models()[MODEL_OF_FEED[feed]].select, code_version(), duckdb.__version__])
    path = inputs.home.cache / "row-hashes" / f"{feed}.json"
    with suppress(FileNotFoundError, ValueError, KeyError):
        return dict(json.loads(path.read_bytes())[stamp])
    with connect() as connection:
        connection.register("known", history(inputs, feed))
        hashes = dict(connection.execute(_ROW_HASHES).fetchall())
    write_text(path, json.dumps({stamp: hashes}))
    return hashes


def _arrivals(inputs: Inputs) -> dict[date, list[str]]:
    by_day: dict[date, list[str]] = defaultdict(list)
    for feed in MODEL_OF_FEED:
        for text, row_hashes in _row_hashes(inputs, feed).items():
            by_day[max(date.fromisoformat(text), FIRST_DAY)].append(f"{feed} {row_hashes}")
    no_model = bool(missing_files())
    for feed in FEED_NAMES:
        for vintage in inputs.archive.listed(feed) if feed not in MODEL_OF_FEED else ():
            # Text that waited for the embedding model is due again once it is there.
            waiting = no_model and feed in ("headlines", "gdelt")
            by_day[max(vintage.first_day, FIRST_DAY)].append(f"{vintage.vintage_id} {waiting}")
    for promotion in inputs.archive.vintages(PROMOTIONS):
        by_day[promotion.first_day].append(promotion.vintage_id)
    for moment in decision_times(inputs):
        shares = [each.proposal_id for each in shares_in_force(inputs, moment)]
        by_day[max(moment.date(), FIRST_DAY)].append(digest(shares))
    return by_day


def input_versions(inputs: Inputs, days: DayRange) -> Versions:
    arrivals = _arrivals(inputs)
    # An upgrade applies from its own day, and leaves the days before it alone.
    (_, first), *upgrades = editions(inputs.home.root, inputs.bundle.digest)
    for day, bundle_digest in upgrades:
        arrivals[day].append(bundle_digest)
    version, versions = first[:16], {}
    for day in DayRange(FIRST_DAY, days.last):
        if day in arrivals:
            version = digest([version, sorted(arrivals[day])])[:16]
        if day in days:
            versions[day] = version
    return versions


def versions_path(home: Home) -> Path:
    return home.lake / "input_versions.json"


def materialised_versions(home: Home) -> Versions:
    stored = (
        json.loads(versions_path(home).read_text(encoding="utf-8")) if versions_path(home).exists() else {}
    )
    return {date.fromisoformat(day): version for day, version in stored.items()}


def mark_materialised(home: Home, versions: Versions) -> None:
    with locked(versions_path(home).with_suffix(".lock")), replacing(versions_path(home)) as scratch:
        merged = {**materialised_versions(home), **versions}
        scratch.write_text(json.dumps({str(day): merged[day] for day in sorted(merged)}), encoding="utf-8")


def as_ranges(days: Iterable[date]) -> list[DayRange]:
    ranges: list[DayRange] = []
    for day in sorted(days):
        continues = bool(ranges) and ranges[-1].last + timedelta(1) == day
        ranges.append(DayRange(ranges.pop().first if continues else day, day))
    return ranges


def stale_days(inputs: Inputs) -> list[date]:
    made = materialised_versions(inputs.home)
    current = input_versions(inputs, DayRange(min(made), max(made))) if made else {}
    return [day for day, version in made.items() if current[day] != version]
