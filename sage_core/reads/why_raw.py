"""The last step of a trail: the archived file, checked against its hash, and the line in it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from sage_core.contracts.days import start_of
from sage_core.contracts.errors import BadInput
from sage_core.contracts.ids import file_sha256
from sage_core.contracts.proposal import RawBytes, Why
from sage_core.lake.inputs import Inputs
from sage_core.reading.files import MB, open_unpacked

_MOST_BYTES_SEARCHED = 500 * MB
_EXCERPT_CHARS = 400
_PLAIN_RUN = re.compile(r"[A-Za-z0-9_]+(?: [A-Za-z0-9_]+)*")
_BETWEEN_RECORDS = re.compile(rb"(?<=\})\s*,\s*(?=\{)")


def _spellings(day: date) -> list[bytes]:
    """Only those that can mean no other day."""
    forms = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%b %d, %Y", "%d-%b-%Y", "%d.%m.%Y"]
    forms += ["%m/%d/%Y", "%d/%m/%Y"] if day.day > 12 else []
    return [text.encode() for text in (*map(day.strftime, forms), f"{start_of(day).timestamp():.0f}")]


def _as_stored(words: str) -> bytes:
    """Their longest stretch that no format would escape."""
    return max(_PLAIN_RUN.findall(words), key=len, default="").encode()


def _records(path: Path, name: str, needles: Sequence[bytes]) -> Iterator[tuple[int, bytes]]:
    """The lines that hold a needle; of JSON on one line, the objects."""
    wanted = re.compile(b"|".join(map(re.escape, needles)))
    with suppress(BadInput), open_unpacked(path, name, _MOST_BYTES_SEARCHED) as stream:
        for number, line in enumerate(stream, 1):
            if wanted.search(line):
                yield from ((number, part) for part in _BETWEEN_RECORDS.split(line) if wanted.search(part))


def _located(path: Path, name: str, words: Sequence[str], day: date | None) -> tuple[int, str] | None:
    """With a day, the one row of that day that has most of the words; else the first with the first word."""
    marks = [mark for mark in map(_as_stored, words) if mark]
    needles = _spellings(day) if day else marks[:1]
    whole = [re.compile(rb"\b%s\b" % re.escape(mark)) for mark in marks]
    best: list[tuple[int, bytes]] = []
    most = -1
    for number, record in _records(path, name, needles) if needles else ():
        if (count := sum(bool(mark.search(record)) for mark in whole)) >= most:
            best, most = [*(best[:1] if count == most else ()), (number, record)], count
        if count == len(whole) > 0:
            break
    if not best or (not most and (len(best) > 1 or not day)):
        return None
    number, record = best[0]
    start = max(0, min(record.find(needle) for needle in needles if needle in record) - _EXCERPT_CHARS // 2)
    return number, record[start : start + _EXCERPT_CHARS].decode(errors="replace").strip()


def _step(sha256: str, name: str, path: Path | None, about: str, found: tuple[int, str] | None) -> Why:
    line, excerpt = found or (None, None)
    intact = path is not None and file_sha256(path) == sha256
    raw = RawBytes(
        sha256=sha256, file_name=name, path=path and str(path), intact=intact, line=line, excerpt=excerpt
    )
    return Why(kind="raw", id=sha256, summary=f"{name}, {about}", raw=raw)


def archived_file(
    inputs: Inputs, sha256: str, name: str, about: str, words: Sequence[str] = (), day: date | None = None
) -> Why:
    path = inputs.archive.raw_path(sha256)
    if not path.is_file():
        return _step(sha256, name, None, about, None)
    return _step(sha256, name, path, about, _located(path, name, words, day))


def bundle_row(inputs: Inputs, place: str, sha256: str) -> Why:
    """`place` is FILE:LINE. The file may be that of an earlier bundle, which the archive keeps."""
    name, _, line = place.rpartition(":")
    folders = (*sorted(inputs.home.archive.glob("bundles/*")), inputs.bundle.path)
    copies = (folder / name for folder in folders)
    path = next((copy for copy in copies if copy.is_file() and file_sha256(copy) == sha256), None)
    lines = path.read_bytes().splitlines()[int(line) - 1 :] if path else []
    found = (int(line), lines[0].decode(errors="replace")[:_EXCERPT_CHARS]) if lines else None
    return _step(sha256, name, path, "a table of the bundle.", found)
