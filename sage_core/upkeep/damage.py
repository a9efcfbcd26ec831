"""Finding the files of a home that are missing or no longer hold what was written."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import sqlalchemy as sa

from sage_core.contracts.errors import BadInput, SageError
from sage_core.contracts.home import Home
from sage_core.contracts.records import read_record
from sage_core.contracts.risk import RISK_SCORES
from sage_core.feeds.mending import is_intact
from sage_core.feeds.row_digest import RowDigest
from sage_core.knowledge.catalog import lake_table, lake_table_names
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.schema import head, metadata
from sage_core.lake.archive import Archive, Listed, Vintage
from sage_core.lake.store import Lake
from sage_core.risk.staleness import materialised_versions, versions_path

_FILES_A_TASK = 256
_THREADS = min(pa.cpu_count(), 8)


@dataclass
class ArchiveDamage:
    rows: list[Vintage] = field(default_factory=list)  # their raw files are intact
    beyond_repair: list[str] = field(default_factory=list)


@dataclass
class LakeDamage:
    files: list[Path] = field(default_factory=list)
    risk: RowDigest = field(default_factory=RowDigest)  # of the risk rows that could be read


def _check_vintage(archive: Archive, listed: Listed, found: ArchiveDamage) -> Path | None:
    """Gives the raw file that it checked."""
    try:
        vintage = listed.read()
    except SageError as damaged:
        found.beyond_repair.append(str(damaged))
        return None
    if not is_intact(raw := archive.raw_path(vintage.raw_sha256), vintage.raw_sha256):
        found.beyond_repair.append(
            f"{raw} is missing or does not match its hash; "
            f"import {vintage.file_name} again, or restore a backup"
        )
    elif not is_intact(listed.rows_path, vintage.rows_sha256):
        found.rows.append(vintage)
    return raw


def archive_damage(archive: Archive) -> ArchiveDamage:
    found = ArchiveDamage()
    listed = [each for feed in archive.feeds() for each in archive.listed(feed)]
    with ThreadPoolExecutor(_THREADS) as pool:
        checked = set(pool.map(lambda each: _check_vintage(archive, each, found), listed))
    for raw in set(archive.root.glob("raw/*/[!.]*")) - checked:  # such as a user's documents
        if not is_intact(raw, raw.name):
            found.beyond_repair.append(f"{raw} does not match its hash; add it again, or restore a backup")
    for record in archive.root.glob("journal/*/*.json"):
        try:
            read_record(record)
        except SageError as damage:
            found.beyond_repair.append(str(damage))
    return ArchiveDamage(sorted(found.rows, key=lambda vintage: vintage.stem), sorted(found.beyond_repair))


def _check_partitions(schema: pa.Schema, paths: list[Path]) -> LakeDamage:
    """Decodes every page, and checks it against its checksum."""
    found, tables = LakeDamage(), []
    for path in paths:
        try:
            file = pq.ParquetFile(pa.BufferReader(path.read_bytes()), page_checksum_verification=True)
            rows = file.read(use_threads=False)
        except FileNotFoundError:  # a run has just emptied that day
            continue
        except (OSError, ValueError, pa.ArrowException):
            rows = None
        if rows is not None and rows.schema.equals(schema) and len(rows) == file.metadata.num_rows > 0:
            tables.append(rows)
        else:
            found.files.append(path)
    if tables and paths[0].parent.name == RISK_SCORES.name:
        found.risk = sum(
            map(RowDigest.of, pa.concat_tables(tables).combine_chunks().to_batches()), RowDigest()
        )
    return found


def _tasks(lake: Lake) -> Iterator[tuple[pa.Schema, list[Path]]]:
    for table in (lake_table(name) for name in lake_table_names() if (lake.root / name).exists()):
        files = lake.files(table)
        for start in range(0, len(files), _FILES_A_TASK):
            yield table.arrow_schema, files[start : start + _FILES_A_TASK]


def lake_damage(home: Home) -> LakeDamage:
    lake = Lake(home.lake)
    try:
        scored = [lake.folder(RISK_SCORES) / f"{day}.parquet" for day in materialised_versions(home)]
        lost = [path for path in scored if not path.exists()]
    except (ValueError, AttributeError):
        lost = [versions_path(home)]
    with ThreadPoolExecutor(_THREADS) as pool:
        parts = list(pool.map(lambda task: _check_partitions(*task), _tasks(lake)))
    damaged = [path for part in parts for path in part.files]
    return LakeDamage([*lost, *damaged], sum((part.risk for part in parts), RowDigest()))


def day_of(partition: Path) -> date | None:
    try:
        return date.fromisoformat(partition.stem)
    except ValueError:
        return None


def ledger_damage(home: Home) -> str | None:
    """Why the ledger's file cannot be read. Postgres looks after its own files."""
    try:
        with closing(Ledger(home)) as ledger, ledger.engine.connect() as connection:
            if connection.dialect.name != "sqlite":
                return None
            verdict = str(connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one())
            for table in metadata.sorted_tables:
                connection.execute(table.select().limit(0))
            empty = not connection.scalar(sa.select(head.c.revision))
    except BadInput:
        raise
    except SageError as unopened:
        return str(unopened)
    except sa.exc.DatabaseError as error:
        verdict = str(error.orig)
    if verdict != "ok":
        return f"the ledger {home.ledger} is damaged ({verdict.splitlines()[-1]})"
    lost = empty and Lake(home.lake).files(RISK_SCORES)
    return f"the ledger {home.ledger} is empty, though the lake has days" if lost else None
