"""Chosen columns of a GDELT file, fast enough for the 1.5 GB that a day unpacks to."""

import struct
import zipfile
from collections.abc import Iterator, Sequence

import deflate
import numpy as np
import pyarrow as pa

from sage_core.contracts.errors import BadInput
from sage_core.feeds.feed import RawFile, Reject
from sage_core.reading.files import MB, open_unpacked, zip_members

MAX_BYTES = 300 * MB
MAX_LINE_BYTES = 4 * MB
MAX_REJECTS = 1_000
_TAB, _NEWLINE, _RETURN = b"\t\n\r"

Content = bytes | bytearray


def _inflated(file: RawFile, member: str) -> Content | None:
    """A zip's file by libdeflate, which is over twice as fast as zlib; none if it is not plainly sound."""
    with zipfile.ZipFile(file.path) as archive, file.path.open("rb") as packed:
        info = archive.getinfo(member)
        packed.seek(info.header_offset)
        packed.seek(sum(struct.unpack("<26xHH", packed.read(30))), 1)  # the local header's name and extras
        try:
            content: Content = deflate.deflate_decompress(packed.read(info.compress_size), info.file_size)
        except deflate.DeflateError:
            return None
    return content if deflate.crc32(content) == info.CRC else None


def unpack(file: RawFile) -> Content:
    with open_unpacked(file.path, file.name, MAX_BYTES) as stream:
        members = zip_members(file.path, file.name)
        return (_inflated(file, members[0]) if members else None) or stream.read()


def _blocks(content: Content, start: int, name: str) -> Iterator[memoryview]:
    """Runs of whole lines, each ending in a newline."""
    while start < len(content):
        end = content.rfind(b"\n", start, start + MAX_LINE_BYTES) + 1
        if end:
            yield memoryview(content)[start:end]
        elif len(content) - start <= MAX_LINE_BYTES:
            yield memoryview(content[start:] + b"\n")
        else:
            raise BadInput(f"{name} has a line of over {MAX_LINE_BYTES / MB:g} MB, which is the limit")
        start = end or len(content)


class _Block:
    """Every field as a view into the bytes, so that only the chosen ones are ever copied."""

    def __init__(self, view: memoryview, width: int) -> None:
        self._view, codes = view, np.frombuffer(view, np.uint8)
        controls = np.flatnonzero(codes <= _NEWLINE)
        ends = controls[codes[controls] >= _TAB]
        last = np.flatnonzero(codes[ends] == _NEWLINE)
        self._line_ends = ends[last]
        # Items alternate between a field and the separator after it.
        offsets = np.zeros(2 * len(ends) + 1, np.int32)
        offsets[1::2], offsets[2::2] = ends, ends + 1
        offsets[2 * last + 1] -= codes[self._line_ends - 1] == _RETURN
        self._items = pa.Array.from_buffers(
            pa.binary(), 2 * len(ends), [None, pa.py_buffer(offsets), pa.py_buffer(view)]
        )
        widths = np.diff(last, prepend=-1)
        self._first_fields = last[widths == width] - (width - 1)
        filled = np.diff(self._line_ends, prepend=-1) > widths + (codes[self._line_ends - 1] == _RETURN)
        self._odd_lines = np.flatnonzero((widths != width) & filled)
        self.lines = len(last)

    def column(self, number: int) -> pa.Array:
        return self._items.take(2 * (self._first_fields + number))

    def odd_lines(self) -> Iterator[tuple[int, str]]:
        for line in map(int, self._odd_lines):
            start = self._line_ends[line - 1] + 1 if line else 0
            yield line, bytes(self._view[start : self._line_ends[line]][:200]).decode(errors="replace")


def read_columns(
    content: Content, start: int, width: int, wanted: Sequence[int], name: str, rejects: list[Reject]
) -> dict[int, pa.ChunkedArray]:
    """Columns of the lines from `start` that have `width` fields. Other lines are added to `rejects`."""
    chunks: dict[int, list[pa.Array]] = {number: [] for number in wanted}
    first_line = content.count(b"\n", 0, start) + 1
    for view in _blocks(content, start, name):
        block = _Block(view, width)
        for line, text in block.odd_lines():
            rejects.append(Reject(first_line + line, f"not {width} fields", text))
            if len(rejects) > MAX_REJECTS:
                raise BadInput(f"{name} has over {MAX_REJECTS:,} broken rows, from line {rejects[0].line}")
        for number, column in chunks.items():
            column.append(block.column(number))
        first_line += block.lines
    return {number: pa.chunked_array(column) for number, column in chunks.items()}
