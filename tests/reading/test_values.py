from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sage_core.contracts.errors import BadInput
from sage_core.reading.numbers import parse_numbers
from sage_core.reading.times import parse_days, parse_times
from sage_core.reading.values import Cells

NUMERIC = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y%m%d"]
WORDED = ["%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y 00:00:00 GMT"]
ZONED = ["%Y-%m-%d 00:00:00+05:30", "%Y-%m-%dT23:00:00-05:00"]


def cells(*texts, separator=";"):
    return Cells("f.csv", "c", texts, range(2, 2 + len(texts)), separator)


@given(
    st.lists(st.dates(date(1990, 1, 1), date(2060, 1, 1)), max_size=5),
    st.sampled_from(NUMERIC + WORDED + ZONED),
)
def test_days_in_any_spelling(days, spelling):
    days = [*days, date(2024, 1, 31)]
    assert parse_days(cells(*(day.strftime(spelling) for day in days))).values == days


@pytest.mark.parametrize(
    "text",
    [
        "1704110400000",
        "1704110400",
        "45292.5",
        "202401011200",
        "20240101120000",
        "20240101T120000Z",
        "2024-01-01 17:30+05:30",
        "1/1/2024 12:00 PM",
        "2024-01-01 12:00:00.000000000 +0000 UTC",
    ],
)
def test_times_are_utc(text):
    assert parse_times(cells(text)).values == [datetime(2024, 1, 1, 12, tzinfo=UTC)]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (("01/01/2024", "01/02/2024"), "line 3: c '01/02/2024' could have the day or the month first; write"),
        (("31/01/2024", "01/30/2024"), "line 3: c '01/30/2024' has the month first"),
        (("24/01/31",), "the year first"),
    ],
)
def test_ambiguous_dates_are_not_guessed(texts, message):
    with pytest.raises(BadInput, match=message):
        parse_days(cells(*texts))


def test_a_publishers_known_order_settles_it():
    assert parse_days(cells("01/02/2024"), usually_day_first=True).values == [date(2024, 2, 1)]
    assert parse_days(cells("01/02/2024"), usually_day_first=False).values == [date(2024, 1, 2)]


def test_impossible_dates_are_faults_and_blanks_are_not():
    read = parse_days(cells("2024-02-30", "", "Total", "7"))
    assert read.values == [None] * 4
    assert sorted(read.faults) == [0, 2, 3]


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5),
    st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u202f"), (".", "'")]),
)
def test_numbers_with_any_marks(cents, marks):
    spelling = str.maketrans({".": marks[0], ",": marks[1]})
    texts = [f"{amount / 100:,.2f}".translate(spelling) for amount in cents]
    assert parse_numbers(cells(*texts)).values == [amount / 100 for amount in cents]


def test_the_column_decides_a_value_that_could_be_either():
    assert parse_numbers(cells("1.234", "2,5")).values == [1234, 2.5]
    assert parse_numbers(cells("1.234", "2.5")).values == [1.234, 2.5]
    assert parse_numbers(cells("1,234", "12,34,567")).values == [1234, 1234567]
    assert parse_numbers(cells("1.234", separator=",")).values == [1.234]
    with pytest.raises(BadInput, match=r"line 3: c '1\.234' could hold"):
        parse_numbers(cells("7", "1.234"))


def test_what_is_no_number_is_a_fault_and_never_zero():
    read = parse_numbers(cells("inf", "1e999", "1_0", "#REF!", "n/a", ".", "$18.63", "\u22121e2"))
    assert read.values == [None] * 6 + [18.63, -100]
    assert sorted(read.faults) == [0, 1, 2, 3]
