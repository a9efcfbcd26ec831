"""Decisions and reports that people or training runs make, archived as dated inputs like any vintage."""

from datetime import datetime
from pathlib import Path

from sage_core.contracts.errors import SageError
from sage_core.contracts.ids import file_sha256, stable_id
from sage_core.lake.archive import Vintage
from sage_core.lake.inputs import Inputs

PROMOTIONS, OUTCOMES = "model-promotions", "outcomes"


def write_record_rows(path: Path, body: str, at: datetime) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.table({"available_at": [at], "body": [body]}), path)


def archive_record(inputs: Inputs, kind: str, body: str, at: datetime) -> None:
    with inputs.home.scratch() as scratch:
        raw, rows = scratch / f"{kind}.json", scratch / "rows.parquet"
        raw.write_text(body, encoding="utf-8")
        write_record_rows(rows, body, at)
        sha256 = file_sha256(raw)
        vintage = Vintage(
            vintage_id=stable_id("vintage", kind, sha256, at),
            feed=kind,
            series=None,
            file_name=raw.name,
            raw_sha256=sha256,
            rows_sha256=file_sha256(rows),
            digest=sha256,
            rows=1,
            rejected=0,
            first_day=at.date(),
            last_day=at.date(),
            published_at=at,
            ingested_at=at,
        )
        inputs.archive.add(vintage, raw, rows)


def archived_records(inputs: Inputs, kind: str) -> list[tuple[datetime, str]]:
    """Each record's time and text, the oldest first."""
    records = []
    for vintage in inputs.archive.vintages(kind):
        path = inputs.archive.raw_path(vintage.raw_sha256)
        if file_sha256(path) != vintage.raw_sha256:
            raise SageError(f"{path}, one of the archive's {kind}, does not match its hash")
        records.append((vintage.published_at, path.read_text(encoding="utf-8")))
    return records
