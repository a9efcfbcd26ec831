"""GDELT's files as records by slot, and the Parquet extract that the archive keeps of a fetched one."""

from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import AwareDatetime, BaseModel

from sage_core.contracts.days import now
from sage_core.contracts.errors import BadInput
from sage_core.feeds.feed import RawFile, Reject
from sage_core.feeds.gdelt.fields import MAX_BYTES, unpack
from sage_core.feeds.gdelt.records import RECORDS, Records, read_records
from sage_core.feeds.gdelt.slots import SERIES, Slot, slot_named
from sage_core.reading.files import MB

Status = Literal["received", "empty", "missing"]

MAX_SLOTS_A_FILE = 1_000
_KEY = b"sage_gdelt_extract"
_STORED = RECORDS.remove(RECORDS.get_field_index("stamp"))
# GDELT posts a file some minutes before its stamp.
_EARLIEST_POSTING = timedelta(hours=1)


class About(BaseModel):
    file_name: str
    series: str
    at: AwareDatetime
    status: Status
    rejects: list[Reject] = []
    more_rejected: int = 0

    @property
    def slot(self) -> Slot:
        return Slot(SERIES[self.series], self.at)


@dataclass(frozen=True)
class Part:
    """One slot's records."""

    about: About
    records: pa.Table


def slot_part(name: str, slot: Slot, status: Status, records: pa.Table | None = None) -> Part:
    about = About(file_name=Path(name).name, series=slot.series.name, at=slot.at, status=status)
    return Part(about, _STORED.empty_table() if records is None else records.select(_STORED.names))


def _by_slot(records: Records, name: str) -> dict[Slot, pa.Table]:
    stamps = records.table["stamp"].unique().to_pylist()
    if len(stamps) > MAX_SLOTS_A_FILE:
        raise BadInput(f"{name} joins over {MAX_SLOTS_A_FILE:,} of GDELT's files; import them separately")
    found = {
        slot: records.table.filter(pc.equal(records.table["stamp"], stamp)) if stamps[1:] else records.table
        for stamp in sorted(stamps)
        if (slot := records.series.slot(stamp.decode(errors="replace")))
        and slot.at <= now() + _EARLIEST_POSTING
    }
    if not found:
        stamp = b"".join(stamps[:1])[:20].decode(errors="replace")
        raise BadInput(f"{name} has no usable rows: {stamp!r} is not a past GDELT time stamp")
    return found


def read_parts(file: RawFile, slot: Slot | None = None) -> list[Part]:
    """One part for each slot that the records name, or for `slot`, where it is known."""
    content = unpack(file)
    if content.startswith(b"PAR1") and slot is None:
        return [_read_extract(file)]
    if not content or content.isspace():
        # An empty zip member is GDELT's own word; an empty plain file is a failed download.
        slot = slot or slot_named(file.name)
        if slot is None or file.path.stat().st_size == len(content):
            raise BadInput(f"{file.name} is empty")
        return [slot_part(file.name, slot, "empty")]
    records = read_records(content, file.name)
    if slot and slot.series is not records.series:
        raise BadInput(f"{file.name} holds {records.series.name} records, not {slot.series.name}")
    tables = {slot: records.table} if slot else _by_slot(records, file.name)
    parts = [slot_part(file.name, found, "received", table) for found, table in tables.items()]
    parts[0].about.rejects = records.rejects
    parts[0].about.more_rejected = len(records.table) - sum(map(len, tables.values()))
    return parts


def write_extract(part: Part, path: Path) -> RawFile:
    records = part.records.replace_schema_metadata({_KEY: part.about.model_dump_json()})
    pq.write_table(records, path, compression="zstd", use_dictionary=False, write_statistics=False)
    return RawFile(path, part.about.file_name)


def _read_extract(file: RawFile) -> Part:
    try:
        with pq.ParquetFile(file.path) as parquet:
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_BYTES:
                raise BadInput(f"{file.name} is over the limit of {MAX_BYTES / MB:g} MB once unpacked")
            about = About.model_validate_json((parquet.metadata.metadata or {})[_KEY])
            return Part(about, parquet.read().cast(_STORED))
    except (pa.ArrowException, OSError, KeyError, ValueError):
        raise BadInput(f"{file.name} is neither a GDELT file nor a sound extract of one") from None
