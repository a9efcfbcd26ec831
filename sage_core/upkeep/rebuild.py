"""Clearing away damage, so that a run of the days concerned makes derived data again from the archive."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import sqlalchemy as sa

from sage_core.contracts.days import DayRange, now
from sage_core.contracts.errors import SageError
from sage_core.contracts.home import Home, remove
from sage_core.contracts.leftovers import SCRATCH_NAME
from sage_core.contracts.risk import RISK_SCORES
from sage_core.feeds.catalog import FEED_NAMES, feed_named
from sage_core.feeds.mending import mend, replace_rows
from sage_core.knowledge import schema
from sage_core.knowledge.documents.library import record_documents
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.synthesis.entities import record_entity_episodes
from sage_core.lake.archive import Vintage
from sage_core.lake.inputs import Inputs
from sage_core.lake.store import Lake
from sage_core.lake.yearbooks import yearbooks_folder
from sage_core.risk.records import write_record_rows
from sage_core.risk.staleness import as_ranges, mark_materialised, materialised_versions
from sage_core.upkeep import backup_ledger
from sage_core.upkeep.damage import archive_damage, day_of, lake_damage, ledger_damage
from sage_core.upkeep.editions import record_structure
from sage_core.upkeep.review import record_learned
from sage_core.upkeep.verify import brief_problems

# In place of a day's input version, so that an interrupted repair is taken up again, by a sensor too.
_DUE = "to be made again"
# No run gives these again. Without the announcements, a crossing could be announced twice.
_NOT_DERIVED = (schema.announcements, schema.speculative_briefs, schema.speculative_writes)


@dataclass
class Plan:
    ranges: list[DayRange] = field(default_factory=list)
    mended: list[str] = field(default_factory=list)


def _mend_rows(inputs: Inputs, vintage: Vintage) -> None:
    if vintage.feed in FEED_NAMES:
        return mend(inputs, feed_named(vintage.feed), vintage)
    with inputs.home.scratch() as scratch:
        body = inputs.archive.raw_path(vintage.raw_sha256).read_text(encoding="utf-8")
        write_record_rows(scratch / "rows", body, vintage.published_at)
        return replace_rows(inputs.archive, vintage, scratch / "rows")


def _empty_cache(home: Home) -> None:
    """`mirror` is a node's list of the files that it shares."""
    for path in home.cache.glob("*"):
        if path.name != "mirror" and not SCRATCH_NAME.fullmatch(path.name):
            remove(*(file for file in (path, *path.rglob("*")) if file.is_file()))
            shutil.rmtree(path, ignore_errors=True)


def _is_unsound(home: Home) -> bool:
    if ledger_damage(home):
        return True
    with closing(Ledger(home)) as ledger:
        problems = [*ledger.problems(), *brief_problems(ledger)]
    # A new ledger would only hide that a decision in the journal was changed or lost.
    if in_journal := next((line for line in problems if str(home.archive) in line), None):
        raise SageError(in_journal)
    return bool(problems)


def _salvage(home: Home, fresh: Ledger) -> None:
    """Whatever can still be read."""
    unreadable = (SageError, sa.exc.SQLAlchemyError, sqlite3.Error)
    with suppress(*unreadable), closing(Ledger(home)) as old:
        unsealed = " ".join(_readable(brief_problems(old)))
        for table in _NOT_DERIVED:
            with suppress(*unreadable), old.engine.connect() as source, fresh.in_turn() as target:
                for row in source.execute(table.select()).mappings():
                    if row.get("scenario_id", "\0") not in unsealed:
                        target.execute(table.insert().values(row))


def _readable(lines: Iterator[str]) -> Iterator[str]:
    with suppress(sa.exc.SQLAlchemyError):
        yield from lines


def _load_into_cluster(home: Home, fresh: Ledger, folder: Path) -> str:
    for name, _, content in backup_ledger.dump(fresh):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    backup_ledger.load(Ledger(home), folder)
    return "the ledger was started anew"


def _swap_files(home: Home, fresh: Ledger) -> str:
    fresh.close()
    aside = home.root / f"ledger-damaged-{now():%Y%m%dT%H%M%S}.sqlite"
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{home.ledger}{suffix}").replace(f"{aside}{suffix}")
    fresh.home.ledger.replace(home.ledger)
    return f"the ledger was started anew; the old one is {aside}"


def _start_ledger_anew(inputs: Inputs) -> str:
    home = inputs.home
    anchors = sorted(home.root.glob("receipts/*.json"), key=lambda path: path.stat().st_mtime)
    with home.scratch() as scratch, closing(Ledger(Home(scratch))) as fresh:
        _salvage(home, fresh)
        if anchors:  # Neo4j knows a home by its ledger's id, which an anchor has as its name
            with fresh.in_turn() as connection:
                ledger_id = anchors[-1].stem
                connection.execute(schema.head.update().values(ledger_id=ledger_id, receipt=ledger_id))
        done = _load_into_cluster(home, fresh, scratch / "parts") if home.mirror else _swap_files(home, fresh)
    remove(*anchors)
    with closing(Ledger(home)) as ledger:
        for record_undated in (record_structure, record_documents, record_learned):
            record_undated(inputs, ledger)
        record_entity_episodes(ledger, inputs.bundle)
    return done


def prepare(inputs: Inputs, days_run: Collection[date], *, everything: bool) -> Plan:
    """`days_run` are those that Dagster remembers, in case the lake is gone."""
    home, plan = inputs.home, Plan()
    archive, partitions, unsound = archive_damage(inputs.archive), lake_damage(home).files, _is_unsound(home)
    if archive.beyond_repair:
        raise SageError(archive.beyond_repair[0])
    unlisted = [path for path in partitions if not day_of(path)]
    remove(*unlisted)
    made = materialised_versions(home)
    known = {*made, *days_run, *filter(None, map(day_of, Lake(home.lake).files(RISK_SCORES)))}
    due = {day for day, version in made.items() if version == _DUE}.union(
        filter(None, map(day_of, partitions))
    )
    if everything or unsound or unlisted:
        due |= known
    # A run may have read the damaged rows, and every later day rests on them.
    due |= {day for day in known for vintage in archive.rows if day >= vintage.first_day}
    home.lake.mkdir(exist_ok=True)
    mark_materialised(home, dict.fromkeys(due, _DUE))
    if everything or archive.rows:
        _empty_cache(home)
    # They are read in the lake's place, and have no checksum by which to tell that they are sound.
    shutil.rmtree(yearbooks_folder(home), ignore_errors=True)
    for vintage in archive.rows:
        _mend_rows(inputs, vintage)
        plan.mended.append(f"{vintage.file_name} was parsed again")
    remove(*partitions)
    plan.mended += [f"{path} is made again" for path in partitions]
    if unsound:
        plan.mended.append(_start_ledger_anew(inputs))
    plan.ranges = as_ranges(due)
    return plan
