"""Reading daily closes from a file, and telling which series they are."""

from itertools import product, zip_longest
from pathlib import Path

from sage_core.bundle.model import Bundle
from sage_core.contracts.errors import BadInput
from sage_core.contracts.tables import AVAILABLE_AT, OBSERVED_AT, Column, Table
from sage_core.feeds import eia, yahoo
from sage_core.feeds.daily import DAY_COLUMNS, MAX_DAILY_BYTES, DailyRows
from sage_core.feeds.feed import Parsed, RawFile
from sage_core.reading.files import read_bytes
from sage_core.reading.formats import read_table, sheet_of_records
from sage_core.reading.replies import is_json
from sage_core.reading.tabular import HEADER_SEARCH_LINES, SEPARATORS, Sheet, normalise
from sage_core.reading.values import Values

SERIES = ("brent_spot", "wti_spot", "brent_front", "wti_front", "ovx")
CLOSES = Table(
    "raw_prices__closes",
    "Daily closes of crude benchmarks and of their implied volatility, as each file or pull gave them.",
    (
        Column("series", "VARCHAR", f"One of {', '.join(SERIES)}."),
        Column("day", "DATE", "The trading day."),
        Column("close", "DOUBLE", "US dollars a barrel, which can be negative; index points for OVX."),
        OBSERVED_AT,
        AVAILABLE_AT,
    ),
    ("series", "day"),
)

_CODES = {normalise(code): series for series, code in (yahoo.SYMBOLS | eia.SERIES_IDS).items()} | {
    "dcoilbrenteu": "brent_spot",
    "dcoilwtico": "wti_spot",
    "ovxcls": "ovx",
}
_MARKETS = {
    "spot": "spot",
    "eia": "spot",
    "fred": "spot",
    "front": "front",
    "futures": "front",
    "yahoo": "front",
}
_VALUE_COLUMNS = ("close", "close_last", "settle", "last", "adj_close", "price", "value")
_SERIES_COLUMNS = ("series", "symbol", "ticker")
_NOT_A_CLOSE = frozenset({"open", "high", "low", "volume", "vol", "change"})
# Yahoo sends 75.74 as 75.73999786, which would otherwise count as a revision of it.
_DECIMALS = 4
# yfinance.download saves three header rows. They are known by what stands above the days, in either grouping.
_YFINANCE_DAYS = (("price", "ticker", "date"), ("ticker", "price", "date"))
_HEAD_BYTES = 20_000


def series_named(text: str) -> str | None:
    """The one series that a title, symbol or file name points to. `Brent` alone could be spot or futures."""
    name = normalise(text)
    words = set(name.split("_"))
    found = {series for code, series in _CODES.items() if f"_{code}_" in f"_{name}_"}
    markets = {_MARKETS[word] for word in words & _MARKETS.keys()}
    found |= {f"{crude}_{market}" for crude in words & {"brent", "wti"} for market in markets}
    return found.pop() if len(found) == 1 else None


def _yfinance_titles(rows: list[bytes], separator: bytes) -> bytes | None:
    """Three rows as one, with titles such as `Close BZ=F`. None unless they are yfinance's header."""
    cells = (row.strip(b"\r\n").replace(b'"', b"").split(separator) for row in rows)
    titles = [
        b"date"
        if tuple(normalise(cell.decode(errors="replace")) for cell in column) in _YFINANCE_DAYS
        else b" ".join(column[:2])
        for column in zip_longest(*cells, fillvalue=b"")
    ]
    return separator.join(titles) if len(titles) > 1 and b"date" in titles else None


def _with_one_header(content: bytes) -> bytes:
    """Every other row keeps its line number."""
    head = content[:_HEAD_BYTES].splitlines(keepends=True)[:HEADER_SEARCH_LINES]
    filled = [at for at, line in enumerate(head) if normalise(line.decode(errors="replace"))]
    for three, separator in product(zip(filled, filled[1:], filled[2:], strict=False), SEPARATORS):
        if titles := _yfinance_titles([head[at] for at in three], separator.encode()):
            return b"\n" * three[-1] + titles + b"\n" + content[sum(map(len, head[: three[-1] + 1])) :]
    return content


def _read_sheet(file: RawFile) -> Sheet:
    content = read_bytes(file.path, file.name, MAX_DAILY_BYTES)
    if is_json(content):
        read = yahoo.chart_records if b'"chart"' in content[:100] else eia.spot_records
        return sheet_of_records(read(content, file.name), file.name)
    return read_table(_with_one_header(content), file.name, [DAY_COLUMNS], MAX_DAILY_BYTES)


def _titled_columns(sheet: Sheet) -> dict[str, str]:
    """By series, the column whose title names it. Of `Close` and `Adj Close`, the shorter."""
    columns = sorted(sheet.columns, key=len, reverse=True)
    closes = [column for column in columns if _NOT_A_CLOSE.isdisjoint(column.split("_"))]
    return {series: column for column in closes if (series := series_named(column))}


def _value_column(sheet: Sheet) -> str:
    others = [column for column in sheet.columns if column not in (*DAY_COLUMNS, *_SERIES_COLUMNS)]
    if column := sheet.layout.find(*_VALUE_COLUMNS):
        return column
    if len(others) == 1 and others[0] not in _NOT_A_CLOSE:
        return others[0]
    raise BadInput(f"{sheet.name} has no 'close' or 'price' column; it has: {', '.join(sheet.columns)[:120]}")


def _series_columns(sheet: Sheet, file: RawFile, rows: DailyRows) -> dict[str, str]:
    """By series, the column to read."""
    if titled := _titled_columns(sheet):
        if file.series and file.series not in titled:
            raise BadInput(f"{file.name} holds {' and '.join(sorted(titled))}, not {file.series}")
        return {file.series: titled[file.series]} if file.series else titled
    column, named = _value_column(sheet), series_named(Path(file.name).name)
    if not (series := file.series or named):
        raise BadInput(f"cannot tell which series {file.name} holds; give --series {'|'.join(SERIES)}")
    if named not in (None, series):
        rows.warnings.append(f"stored as {series}, though its name suggests {named}")
    return {series: column}


def _closes(rows: DailyRows, column: str) -> Values[float]:
    read = rows.numbers(column)
    return Values([close and round(close, _DECIMALS) for close in read.values], read.faults)


def _add_by_row(sheet: Sheet, file: RawFile, rows: DailyRows, column: str) -> set[str]:
    """For a long table, in which each row says its series."""
    labels, closes = sheet.column(column).texts, _closes(rows, _value_column(sheet))
    series_of = {label: series_named(label) for label in set(labels)}
    if file.series and len(series_of) == 1:
        series_of = {label: series or file.series for label, series in series_of.items()}
    found = set(filter(None, series_of.values()))
    if file.series and found and file.series not in found:
        raise BadInput(f"{file.name} holds {' and '.join(sorted(found))}, not {file.series}")
    subjects = {}
    for index in rows.days:
        if not (series := series_of[labels[index]]):
            rows.reject(index, f"{column} {labels[index][:40]!r} is none of {', '.join(SERIES)}")
        elif file.series in (None, series):
            subjects[index] = (series,)
    rows.add(subjects, [closes])
    return {file.series} if file.series else found


def parse(file: RawFile, bundle: Bundle) -> Parsed:
    if file.series and file.series not in SERIES:
        raise BadInput(f"unknown series {file.series!r}; choose from {', '.join(SERIES)}")
    sheet = _read_sheet(file)
    rows = DailyRows(sheet, file)
    if labels := sheet.layout.find(*_SERIES_COLUMNS):
        held = _add_by_row(sheet, file, rows, labels)
    else:
        columns = _series_columns(sheet, file, rows)
        for series, column in columns.items():
            rows.add_all((series,), [_closes(rows, column)])
        bar_fields = [column for column in sheet.columns if _NOT_A_CLOSE.intersection(column.split("_"))]
        rows.warn_unread([*DAY_COLUMNS, *_VALUE_COLUMNS, *bar_fields, *columns.values()])
        held = set(columns)
    return rows.parsed(CLOSES, series=held.pop() if len(held) == 1 else None)
