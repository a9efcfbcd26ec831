"""OFAC's CSV files, which have no header: the list itself and its aliases, addresses and long remarks."""

import csv
import io
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from sage_core.contracts.errors import BadInput
from sage_core.feeds.feed import RawFile, Reject
from sage_core.feeds.sanctions.edition import MAX_TABLE_BYTES, UNMARKED, Edition
from sage_core.feeds.sanctions.entries import Entry, as_ship, distinct, fingerprint, joined, tabulate
from sage_core.feeds.sanctions.ofac_lists import entry_type, which_list
from sage_core.feeds.sanctions.xml_stream import is_xml
from sage_core.reading.files import as_text, open_unpacked, read_bytes, zip_members
from sage_core.reading.tabular import HEADER_SEARCH_LINES, SEPARATORS

# The files are told apart by their number of columns.
_ENTRIES, _ADDRESSES, _ALIASES, _COMMENTS = 12, 6, 5, 2
_FILE_NAMES = {_ENTRIES: "SDN.CSV", _ADDRESSES: "ADD.CSV", _ALIASES: "ALT.CSV", _COMMENTS: "SDN_COMMENTS.CSV"}
_END_MARK = b"\x1a"
_NULL = "-0-"
_HEAD_LINE_CHARS = 2500  # so that no field of the head can pass the csv module's limit
REMARKS_CUT_AT = 1000


@dataclass
class _Part:
    name: str
    width: int
    marked: bool
    rows: list[list[str]] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)

    @property
    def ids(self) -> set[str]:
        return {row[0] for row in self.rows}


def _reader(lines: Iterator[str] | list[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _shape(head: list[str], name: str) -> tuple[str, int]:
    """The separator and the number of columns of the first row that starts with an entry's number."""
    for separator in SEPARATORS:
        for row in _reader([line[:_HEAD_LINE_CHARS] for line in head], separator):
            if len(row) > 1 and row[0].strip().isdecimal() and any(map(str.isalpha, "".join(row))):
                fits = [n for n in _FILE_NAMES if n <= len(row) and not "".join(row[n:]).strip()]
                if not fits:
                    raise BadInput(f"{name} has {len(row)} columns, where OFAC's SDN.CSV has {_ENTRIES}")
                return separator, fits[0]
    if not "".join(head).strip():
        raise BadInput(f"{name} is empty; an empty list is never read as the removal of all")
    raise BadInput(f"{name} is not an OFAC list: no row starts with an entry's number")


def _read_part(content: bytes, name: str) -> _Part:
    body, mark, rest = content.partition(_END_MARK)
    if rest.strip(b'\x1a\r\n\t ",;|'):
        raise BadInput(f"{name} goes on after OFAC's end-of-file mark, or is not text")
    body = body.removesuffix(b'"') if body.endswith(b'\n"') and mark else body
    separator, width = _shape(list(islice(as_text(io.BytesIO(body)), HEADER_SEARCH_LINES)), name)
    part = _Part(name, width, bool(mark))
    # A quote left open by a cut swallows the line ends added here, which no whole field holds.
    rows = _reader(as_text(io.BytesIO(body + b"\n\n\n")), separator)
    try:
        for line, row in enumerate(rows, 1):
            _add_row(part, line, row)
    except csv.Error as error:
        raise BadInput(f"{name} is not readable as CSV ({error})") from None
    return part


def _add_row(part: _Part, line: int, row: list[str]) -> None:
    """A damaged row refuses the whole file: set aside, it would read as a removal."""
    cells = [cell if cell != _NULL else "" for cell in map(str.strip, row)]
    if cells and cells[0].isdecimal():
        if row[-1].endswith("\n\n\n"):
            raise BadInput(f"{part.name} is cut short in entry {cells[0]}, on line {line}")
        if len(cells) < part.width or any(cells[part.width :]):
            raise BadInput(f"{part.name} line {line} is cut or damaged: {len(cells)} of {part.width} fields")
        if part.width == _COMMENTS:
            cells[1] = row[1].rstrip()  # it carries on from the remarks, perhaps at a space
        part.rows.append(cells[: part.width])
    # Above the first entry, a title or a header is passed over. Neither holds OFAC's mark for a blank.
    elif (part.rows and any(cells)) or _NULL in map(str.strip, row):
        if sum(map(bool, cells)) > 2:
            raise BadInput(f"{part.name} line {line} starts with {cells[0][:30]!r}, not an entry's number")
        part.rejects.append(Reject(line, "not an entry", ",".join(row)))


def _entry(row: list[str]) -> Entry:
    number, name, kind, programs, *_, flag, _, remarks = row
    row[2] = entry_type(kind) or "organisation"
    listed_under = distinct(programs.strip("[]").split("] ["))
    entry = Entry(number, "csv", row[2], name, listed_under, fingerprint(row), remarks or None)
    return as_ship(entry, remarks, flag)


def _texts_by_entry(part: _Part, start: int, stop: int) -> dict[str, list[str]]:
    found = defaultdict(list)
    for row in part.rows:
        found[row[0]].append(joined(*row[start:stop]))
    return found


def _completed(entries: list[Entry], part: _Part) -> list[Entry]:
    if part.width == _ALIASES:
        names = _texts_by_entry(part, 3, 4)
        return [entry._replace(aliases=distinct(names[entry.entry_id])) for entry in entries]
    if part.width == _ADDRESSES:
        places = _texts_by_entry(part, 2, 5)
        return [entry._replace(addresses=distinct(places[entry.entry_id])) for entry in entries]
    endings = _texts_by_entry(part, 1, 2)
    return [_with_ending(entry, "".join(endings[entry.entry_id])) for entry in entries]


def _with_ending(entry: Entry, ending: str) -> Entry:
    if not ending:
        return entry
    remarks = (entry.remarks or "").ljust(REMARKS_CUT_AT) + ending
    return as_ship(entry._replace(remarks=remarks), remarks, entry.flag)


def _parts(file: RawFile) -> list[_Part]:
    members = zip_members(file.path, file.name)
    if len(members) > len(_FILE_NAMES):
        raise BadInput(f"{file.name} holds {len(members)} files; unpack it and give the ones you want")
    names: dict[str | None, str] = {m: m for m in members} if len(members) > 1 else {None: file.name}
    return [_read_part(read_bytes(file.path, name, MAX_TABLE_BYTES, m), name) for m, name in names.items()]


def _orphaned(part: _Part) -> BadInput:
    kind = _FILE_NAMES[part.width]
    return BadInput(f"{part.name} looks like {kind}; import it together with the one list that it belongs to")


def read_csv_set(file: RawFile, chosen: str | None) -> Edition:
    """The list alone, or a zip of it with any of its three companions."""
    main, *companions = parts = sorted(_parts(file), key=lambda part: -part.width)
    if main.width != _ENTRIES:
        raise _orphaned(main)
    if len({part.width for part in parts}) < len(parts):
        raise BadInput(f"{file.name} holds two files of one kind; import each list with its own files")
    entries, warnings = list(map(_entry, main.rows)), []
    for part in companions:
        entries = _completed(entries, part)
        if strays := part.ids - main.ids:
            warnings.append(f"{part.name} has rows for {len(strays)} entries that the list lacks")
    table = tabulate(entries)
    return Edition(
        "csv",
        {chosen or which_list(table): table},
        marks=() if main.marked else (UNMARKED,),
        rejects=[reject for part in parts for reject in part.rejects],
        warnings=warnings,
    )


def is_csv(file: RawFile) -> bool:
    return len(zip_members(file.path, file.name)) > 1 or not is_xml(file)


def join_csv_sets(files: Sequence[RawFile], scratch: Path) -> Sequence[RawFile]:
    """Zip each list with the companions given beside it, so that they are one vintage."""
    if len(files) == 1:
        return files
    loose = {file: parts[0] for file in files if is_csv(file) and len(parts := _parts(file)) == 1}
    ids = {file: part.ids for file, part in loose.items() if part.width == _ENTRIES}
    companions: dict[RawFile, list[RawFile]] = {
        file: [] for file in files if file in ids or file not in loose
    }
    for file in sorted(loose.keys() - ids.keys(), key=lambda file: loose[file].width):
        own = loose[file].ids
        shared = {main: len(own & theirs) for main, theirs in ids.items()}
        owners = [main for main, count in shared.items() if count == max(shared.values()) > len(own) / 2]
        if len(owners) != 1:
            raise _orphaned(loose[file])
        companions[owners[0]].append(file)
    return [
        _zipped([main, *others], scratch / f"set-{number}.zip") if others else main
        for number, (main, others) in enumerate(companions.items())
    ]


def _zipped(files: list[RawFile], path: Path) -> RawFile:
    with zipfile.ZipFile(path, "w") as archive:
        for number, file in enumerate(files):
            # A ZipInfo's fixed date makes the same files give the same bytes.
            member = zipfile.ZipInfo(f"{number}/{Path(file.name).name}")
            member.compress_type = zipfile.ZIP_DEFLATED
            with (
                open_unpacked(file.path, file.name, MAX_TABLE_BYTES) as source,
                archive.open(member, "w") as to,
            ):
                shutil.copyfileobj(source, to)
    return replace(files[0], path=path)
