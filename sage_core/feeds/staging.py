"""Turning one raw file into a vintage that is ready to be moved into the archive."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sage_core.bundle.model import Bundle
from sage_core.contracts.days import DayRange, now, start_of
from sage_core.contracts.errors import BadInput
from sage_core.contracts.ids import file_sha256, stable_id
from sage_core.feeds.feed import VINTAGE_COLUMNS, Feed, Parsed, RawFile
from sage_core.feeds.row_digest import RowDigest
from sage_core.lake.archive import Vintage

_BATCH_ROWS = 250_000


@dataclass(frozen=True)
class Staged:
    vintage: Vintage
    digest: RowDigest
    warnings: tuple[str, ...]
    raw: Path
    rows: Path
    rejects: Path | None


@dataclass(frozen=True)
class _Summary:
    digest: RowDigest
    days: DayRange | None
    newest_available: datetime | None


def _spool(parsed: Parsed, feed: Feed, path: Path) -> _Summary:
    """Rows wait on disk, since the vintage's id and publication time depend on all of them."""
    schema, digest, observed, available = feed.parsed.arrow_schema, RowDigest(), [], []
    with pa.ipc.new_stream(str(path), schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as spool:
        for part in parsed.batches:
            for batch in pa.table(part).select(schema.names).cast(schema).to_batches(_BATCH_ROWS):
                if batch.num_rows:
                    spool.write_batch(batch)
                    digest += RowDigest.of(batch.select(feed.data_columns))
                    observed.extend(pc.min_max(batch["observed_at"]).as_py().values())
                    available.append(pc.max(batch["available_at"]).as_py())
    days = DayRange(min(observed).date(), max(observed).date()) if observed else None
    return _Summary(digest, days, max(available, default=None))


def _write_rows(spool: Path, schema: pa.Schema, constants: dict[str, object], path: Path) -> None:
    # A dictionary costs more time than it saves room on measurements and times.
    repetitive = [field.name for field in schema if field.type == pa.string() or field.name in constants]
    times = [field.name for field in schema if pa.types.is_temporal(field.type)]
    with (
        pa.OSFile(str(spool)) as source,
        pq.ParquetWriter(path, schema, use_dictionary=repetitive, write_statistics=times) as writer,
    ):
        for batch in pa.ipc.open_stream(source):
            added = [
                pa.repeat(pa.scalar(value, schema.field(name).type), batch.num_rows)
                for name, value in constants.items()
            ]
            writer.write_batch(pa.record_batch([*batch.columns, *added], schema=schema))
    spool.unlink()


def _write_rejects(parsed: Parsed, path: Path) -> Path | None:
    if not parsed.rejects:
        return None
    path.write_text("".join(json.dumps(asdict(reject)) + "\n" for reject in parsed.rejects), "utf-8")
    return path


def _warnings(file: RawFile, parsed: Parsed, rejected: int) -> tuple[str, ...]:
    notes = list(parsed.warnings)
    if parsed.rejects:
        first = parsed.rejects[0]
        notes.append(f"{rejected} row(s) set aside, the first on line {first.line}: {first.reason}")
    return tuple(note if note.startswith(file.name) else f"{file.name}: {note}" for note in notes)


def vintage_id_of(
    feed: Feed, series: str | None, raw_sha256: str, stated: datetime | None, rows: RowDigest
) -> str:
    """The rows count, so that a file that a later bundle or parser reads otherwise can be imported again."""
    return stable_id("v", feed.name, series, raw_sha256, stated and stated.timestamp(), str(rows))


def stage(feed: Feed, file: RawFile, bundle: Bundle, folder: Path, again: Vintage | None = None) -> Staged:
    """Parse a file into `folder`, which must be new. Raises BadInput if it has no usable row.

    A vintage that is parsed `again` keeps its id and times.
    """
    if not file.path.is_file():
        raise BadInput(f"{file.name} {'is not a file' if file.path.exists() else 'does not exist'}")
    folder.mkdir()
    parsed = feed.parse(file, bundle)
    summary = _spool(parsed, feed, folder / "spool")
    days = summary.days or parsed.covers
    if days is None:
        why = "".join(f"; line {reject.line}: {reject.reason}" for reject in parsed.rejects[:1])
        raise BadInput(f"{file.name} has no usable rows{why}")
    series, raw_sha256 = parsed.series or file.series, file_sha256(file.path)
    vintage_id = vintage_id_of(feed, series, raw_sha256, file.published_at, summary.digest)
    published_at = file.published_at or parsed.published_at or summary.newest_available or start_of(days.last)
    ingested_at = now()
    if again:
        vintage_id, published_at, ingested_at = again.vintage_id, again.published_at, again.ingested_at
    names = [column.name for column in VINTAGE_COLUMNS]
    constants = dict[str, object](zip(names, (vintage_id, published_at, ingested_at), strict=True))
    rows = folder / "rows.parquet"
    _write_rows(folder / "spool", feed.table.arrow_schema, constants, rows)
    vintage = Vintage(
        vintage_id=vintage_id,
        feed=feed.name,
        series=series,
        file_name=file.name,
        raw_sha256=raw_sha256,
        rows_sha256=file_sha256(rows),
        digest=str(summary.digest),
        rows=summary.digest.rows,
        rejected=len(parsed.rejects) + parsed.more_rejected,
        first_day=days.first,
        last_day=days.last,
        published_at=published_at,
        ingested_at=ingested_at,
    )
    warnings = _warnings(file, parsed, vintage.rejected)
    return Staged(
        vintage, summary.digest, warnings, file.path, rows, _write_rejects(parsed, folder / "rejects")
    )
