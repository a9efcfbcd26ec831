"""NOAA, Danish and plain id/time/position CSVs, streamed through Arrow in blocks."""

import io
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from sage_core.contracts.errors import BadInput
from sage_core.feeds.ais import csv_cells
from sage_core.feeds.ais.messages import MAX_LISTED_REJECTS, as_messages, plausible_times, reject
from sage_core.feeds.feed import Parsed, RawFile
from sage_core.reading.files import MB, as_text, open_unpacked
from sage_core.reading.tabular import Layout, sniff
from sage_core.reading.times import is_day_first
from sage_core.reading.values import Cells

# The titles each column goes by, best first.
_TITLES = {
    "mmsi": ("mmsi", "id", "ship_id", "shipid", "vessel_id", "userid", "ssvid", "ship", "vessel"),
    "observed_at": (
        "timestamp", "basedatetime", "base_date_time", "ais_pos_timestamp", "time_utc", "date_time_utc",
        "timestamp_utc", "datetime", "date_time", "observed_at", "time", "ts", "t",
    ),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "lng", "long"),
    "speed_knots": ("sog", "speed_knots", "speed"),
    "course_deg": ("cog", "course_deg", "course"),
    "heading_deg": ("heading", "heading_deg", "true_heading"),
    "nav_status": ("navigational_status", "nav_status", "status"),
    "ship_type": ("vesseltype", "vessel_type", "ship_type", "shiptype"),
    "imo_number": ("imo", "imo_number"),
    "ship_name": ("vesselname", "vessel_name", "ship_name", "shipname", "name"),
    "draft_m": ("draft", "draught", "draft_m"),
    "is_ship": ("type_of_mobile",),
}  # fmt: skip
_REQUIRED = ("mmsi", "observed_at", "latitude", "longitude")
_NOT_NEEDED = {
    "", "callsign", "call_sign", "length", "width", "cargo", "cargo_type", "transceiverclass", "transceiver",
    "transcieverclass", "eta", "rot", "destination", "data_source_type", "type_of_position_fixing_device",
    "a", "b", "c", "d",
}  # fmt: skip
# Some NOAA years read these unsigned fields as signed, which puts the upper half below zero.
_WRAPS_AT = {"course_deg": 409.6, "speed_knots": 102.4}
_BLOCK_CHARS = 16 * MB
_MAX_LINE_CHARS = 100_000
_EITHER_ORDER = r"^\s*(?P<day>\d{1,2}[./-] ?\d{1,2}[./-] ?\d{2,4})"

Lines = NDArray[np.int64]


@dataclass
class _Reader:
    file: RawFile
    max_bytes: int
    layout: Layout
    parsed: Parsed

    @cached_property
    def places(self) -> dict[str, str]:
        """Where each column of ours is, by Arrow's name for it."""
        found = {column: self.layout.find(*titles) for column, titles in _TITLES.items()}
        return {column: str(self.layout.columns.index(title)) for column, title in found.items() if title}

    def _split(self, block: str, first_line: int, parsed: Parsed) -> tuple[pa.RecordBatch, Lines]:
        misshapen: list[csv.InvalidRow] = []

        def note(row: csv.InvalidRow) -> str:
            misshapen.append(row)
            return "skip"

        titles = [str(index) for index in range(len(self.layout.columns))]
        content = block.encode()
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(column_names=titles, use_threads=False, block_size=len(content) + 1),
            csv.ParseOptions(
                delimiter=self.layout.separator, ignore_empty_lines=False, invalid_row_handler=note
            ),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(titles, pa.string()),
                include_columns=list(self.places.values()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        for row in misshapen:
            line = first_line + row.number - 1
            if "\n" in row.text.strip():
                raise BadInput(f"{self.file.name} line {line}: a quote is never closed")
            if row.text.strip(f" \t`{self.layout.separator}"):
                reason = f"{row.actual_columns} fields where the header has {len(titles)}"
                reject(parsed, line, reason, row.text)
        lines = np.delete(np.arange(len(table) + len(misshapen)), [row.number - 1 for row in misshapen])
        columns = [column.combine_chunks() for column in table.columns]
        return pa.record_batch(columns, names=list(self.places)), lines + first_line

    def blocks(self, parsed: Parsed) -> Generator[tuple[pa.RecordBatch, Lines], None, None]:
        """The cells of a block of rows, as text, and each row's line."""
        with open_unpacked(self.file.path, self.file.name, self.max_bytes) as stream:
            text = as_text(stream)
            for _ in range(self.layout.header_line):
                text.readline()
            line = self.layout.header_line + 1
            while block := text.read(_BLOCK_CHARS):
                block += self._rest_of_line(text)
                yield self._split(block, line, parsed)
                line += block.count("\n") or block.count("\r")

    def _rest_of_line(self, text: io.TextIOWrapper) -> str:
        rest = text.readline(_MAX_LINE_CHARS)
        if len(rest) == _MAX_LINE_CHARS:
            raise BadInput(f"{self.file.name} has a line of over {_MAX_LINE_CHARS:,} characters")
        return rest

    @cached_property
    def day_first(self) -> bool:
        """Decided from the whole file, since one block may hold only days such as 01/06."""
        if "is_ship" in self.places:  # the Danish layout, whose files each hold a single day
            return True
        first_lines: dict[str, int] = {}
        for cells, lines in self.blocks(Parsed([])):
            days = pc.struct_field(pc.extract_regex(cells["observed_at"], _EITHER_ORDER), "day")
            if days.null_count == len(days) and not first_lines:
                break
            for day in days.drop_null().unique():
                first_lines.setdefault(day.as_py(), lines[days.index(day).as_py()])
        return is_day_first(Cells(self.file.name, "time", list(first_lines), list(first_lines.values())))

    def _convert(self, cells: pa.RecordBatch) -> dict[str, pa.Array]:
        times = csv_cells.iso_times(cells["observed_at"])
        if times is None:
            times = csv_cells.spelled_times(cells["observed_at"], self.day_first)
        mmsi, text_ids = csv_cells.senders(cells["mmsi"])
        columns = {"observed_at": times, "mmsi": mmsi, "ship_name": text_ids, "is_ship": mmsi.is_valid()}
        for name in self.places.keys() - {"observed_at", "mmsi"}:
            columns[name] = _values(name, cells[name])
        return columns

    def _usable(self, cells: pa.RecordBatch, lines: Lines, columns: dict[str, pa.Array]) -> NDArray[np.bool_]:
        """Rejects the rows that lack a sender or a time, or whose position is unreadable."""
        earliest, latest = plausible_times()
        times = columns["observed_at"]
        sound = {
            "mmsi": columns["mmsi"].is_valid(),
            "observed_at": pc.and_(pc.greater_equal(times, earliest), pc.less_equal(times, latest)),
        }
        for name, not_available in (("latitude", 91), ("longitude", 181)):
            sound[name] = pc.less_equal(pc.abs(columns[name]), not_available).fill_null(False)
            if sound[name].false_count:
                sound[name] = pc.or_(sound[name], csv_cells.is_blank(cells[name]))
        faults = {name: ~ok.fill_null(False).to_numpy(zero_copy_only=False) for name, ok in sound.items()}
        usable: NDArray[np.bool_] = ~np.logical_or.reduce(list(faults.values()))
        if not usable.all():
            blanks = [csv_cells.is_blank(cells[name]).to_numpy(zero_copy_only=False) for name in _REQUIRED]
            rows = np.flatnonzero(~usable & ~np.logical_and.reduce(blanks))
            listed = rows[: MAX_LISTED_REJECTS - len(self.parsed.rejects)]
            self.parsed.more_rejected += len(rows) - len(listed)
            for row, texts in zip(listed, cells.take(listed).to_pylist(), strict=True):
                name = next(name for name, faulty in faults.items() if faulty[row])
                title = self.layout.titles[int(self.places[name])]
                reason = f"{title} {texts[name] or ''!r:.40} is not usable"
                reject(self.parsed, int(lines[row]), reason, ",".join(text or "" for text in texts.values()))
        return usable

    def tables(self) -> Iterator[pa.Table]:
        """The next block is read and split on another thread, which Arrow lets run beside this one."""
        misshapen = Parsed([])
        with closing(self.blocks(misshapen)) as blocks, ThreadPoolExecutor(1) as thread:
            ahead = thread.submit(next, blocks, None)
            while block := ahead.result():
                ahead = thread.submit(next, blocks, None)
                columns = self._convert(block[0])
                usable = self._usable(*block, columns)
                table = as_messages(columns)
                yield table if usable.all() else table.filter(usable)
        self.parsed.rejects = sorted(self.parsed.rejects + misshapen.rejects, key=lambda row: row.line)
        self.parsed.more_rejected += misshapen.more_rejected


def _values(name: str, texts: pa.Array) -> pa.Array:
    match name:
        case "is_ship":
            return csv_cells.are_ships(texts)
        case "ship_name":
            return csv_cells.names(texts)
        case "imo_number":
            return csv_cells.whole_numbers(texts)
        case "ship_type" | "nav_status":
            return csv_cells.codes(texts, name)
    values = csv_cells.numbers(texts)
    if name in _WRAPS_AT and (pc.min(values).as_py() or 0) < 0:
        return pc.if_else(pc.less(values, 0), pc.round(pc.add(values, _WRAPS_AT[name]), 1), values)
    return values


def read_csv(file: RawFile, max_bytes: int, parsed: Parsed) -> Iterator[pa.Table]:
    try:
        layout = sniff(file.path, file.name, [_TITLES[column] for column in _REQUIRED], max_bytes)
    except BadInput as refusal:
        if " column; " not in str(refusal):
            raise
        raise BadInput(f"{refusal}. An AIS file has a row for each position: id, time and place") from None
    reader = _Reader(file, max_bytes, layout, parsed)
    read = {layout.columns[int(place)] for place in reader.places.values()}
    if unread := [column for column in layout.columns if column not in read | _NOT_NEEDED]:
        parsed.warnings.append(f"columns not read: {', '.join(unread)[:200]}")
    return reader.tables()
