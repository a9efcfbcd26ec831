"""The ships of Annex XLII to Regulation 833/2014: the Commission's spreadsheet, or OpenSanctions' tables."""

import re
from collections import Counter
from datetime import date

from sage_core.contracts.errors import BadInput
from sage_core.feeds.feed import RawFile, Reject
from sage_core.feeds.sanctions.edition import AMENDMENT, MAX_TABLE_BYTES, Edition
from sage_core.feeds.sanctions.entries import EU_SHIPS, Entry, as_ship, distinct, fingerprint, tabulate
from sage_core.reading.files import read_bytes
from sage_core.reading.formats import read_table
from sage_core.reading.tabular import Record, Sheet, normalise
from sage_core.reading.times import parse_days

SHEET = "sheet"
_ANNEX = "XLII"
_IMO_COLUMNS = ("imo_number", "imonumber", "imo")
_DATE_COLUMNS = ("date_of_application", "startdate", "start_date")
# A spreadsheet may give the number as 9179842.0 or 9,179,842.
_IMO_CELL = re.compile(r"(?:imo_?)?(\d)_?(\d{3})_?(\d{3})(?:_0+)?")


def _column(sheet: Sheet, *starts: str) -> str | None:
    """Titles grow explanations over time, as in `Vessel name at designation time`."""
    return next((column for start in starts for column in sheet.columns if column.startswith(start)), None)


def _entry(cells: dict[str, str], form: str, name: str, imo: str, day: date | None) -> Entry:
    cells = {column.replace("_", ""): cell for column, cell in cells.items()}
    reason = cells.get("reason", "")
    aliases = distinct(map(str.strip, f"{cells.get('alias', '')};{cells.get('previousname', '')}".split(";")))
    entry = Entry(
        entry_id=re.sub(r"[.,]0+$", "", cells.get("recordid", "")),
        form=form,
        entry_type="vessel",
        name=" ".join(name.split()),
        programs=(f"Annex {_ANNEX}",),
        details=None,
        remarks=reason or None,
        aliases=aliases,
        listed_on=day,
    )
    mmsis = (f"MMSI {number}" for number in re.findall(r"\d+", cells.get("mmsi", "")))
    entry = as_ship(entry, " ".join([f"IMO {imo}", *mmsis]), cells.get("flag"))
    return entry._replace(details=fingerprint(map(str, entry[2:])))


def _numbered_by_imo(entries: list[Entry]) -> list[Entry]:
    """The spreadsheet has no lasting id but the IMO number, which a few ships are listed under twice."""
    seen: Counter[str | None] = Counter()
    numbered = []
    for entry in sorted(entries, key=lambda entry: (entry.listed_on or date.max, entry.details)):
        seen[entry.imo] += 1
        suffix = f"-{seen[entry.imo]}" if seen[entry.imo] > 1 else ""
        numbered.append(entry._replace(entry_id=f"imo-{entry.imo}{suffix}"))
    return numbered


def _in_annex(record: Record) -> bool:
    return normalise(record.cells.get("annex", _ANNEX)).upper() == _ANNEX


def read_ships(file: RawFile) -> Edition:
    content = read_bytes(file.path, file.name, MAX_TABLE_BYTES)
    sheet = read_table(content, file.name, [_IMO_COLUMNS], MAX_TABLE_BYTES)
    form = "table" if sheet.layout.find("recordid", "record_id") else SHEET
    imo_column, name_column = str(sheet.layout.find(*_IMO_COLUMNS)), _column(sheet, "vessel_name", "name")
    if name_column is None:
        raise BadInput(f"{file.name} has no 'vessel name' column")
    if form != SHEET and (fault := sheet.misshapen().get(len(sheet) - 1)) and len(sheet.rows[-1]) > 1:
        raise BadInput(f"{file.name} is cut short: line {sheet.lines[-1]} has {fault}")
    date_column = _column(sheet, *_DATE_COLUMNS)
    days = parse_days(sheet.column(date_column), usually_day_first=True).values if date_column else None
    edition, entries = Edition(form, {}), []
    for index, record in enumerate(sheet):
        name, number = record.cells[name_column], record.cells[imo_column]
        if not _in_annex(record):
            continue
        if imo := _IMO_CELL.fullmatch(normalise(number)):
            entries.append(
                _entry(record.cells, form, name, "".join(imo.groups()), days[index] if days else None)
            )
        elif number or (name and form != SHEET):
            raise BadInput(f"{file.name} line {record.line}: {number[:30]!r} is not an IMO number")
        elif name:
            edition.rejects.append(Reject(record.line, "no IMO number", name))
    if others := sum(not _in_annex(record) for record in sheet):
        edition.warnings.append(f"{others} rows outside Annex {_ANNEX} list no ships and are not read")
    if sheet.layout.find("amendmentcelex", "amendment_celex"):
        edition.form, entries = AMENDMENT, [entry._replace(action="add") for entry in entries]
    edition.lists[EU_SHIPS] = tabulate(_numbered_by_imo(entries) if form == SHEET else entries)
    return edition
