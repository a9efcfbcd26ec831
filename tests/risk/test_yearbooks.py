import shutil

import pyarrow as pa
import pytest

from sage_core.contracts.days import end_of
from sage_core.contracts.home import Home
from sage_core.contracts.risk import RISK_SCORES
from sage_core.knowledge.sql import run_query
from sage_core.lake.engine import connect
from sage_core.lake.store import Lake
from sage_core.lake.yearbooks import refresh_yearbooks, yearbooks_folder
from sage_core.risk.query import risk_between, select_risk
from tests.risk.world import HORMUZ, days, load_traffic, rows_for

NEW_YEAR = days(360, 370)


def store(inputs, span, rows):
    Lake(inputs.home.lake).write(RISK_SCORES, span, pa.Table.from_pylist(rows, RISK_SCORES.arrow_schema))


@pytest.fixture
def gathered(inputs):
    load_traffic(inputs, {HORMUZ: [100] * 380})
    store(inputs, NEW_YEAR, rows_for(inputs, NEW_YEAR))
    refresh_yearbooks(inputs.home, RISK_SCORES)
    return inputs


def test_yearbooks_answer_as_the_daily_files_do(gathered, tmp_path_factory):
    span = days(363, 366)
    home = Home(shutil.copytree(gathered.home.root, tmp_path_factory.mktemp("copy") / "home"))
    with connect() as connection:
        assert str(home.lake) not in select_risk(connection, home, span)
    assert risk_between(home, days(0, 5)) == []

    def answers():
        query = "SELECT day, entity_id, score FROM risk ORDER BY ALL"
        return risk_between(home, span), run_query(home, query), run_query(home, query, end_of(span.first))

    from_yearbooks = answers()
    shutil.rmtree(home.cache)
    assert from_yearbooks == answers()
    assert all(from_yearbooks)


def test_a_day_rewritten_or_removed_is_never_read_from_an_old_yearbook(gathered):
    (row,) = rows_for(gathered, days(364, 364), HORMUZ)
    store(gathered, days(364, 365), [row | {"score": 0.5}])
    assert [each["score"] for each in risk_between(gathered.home, days(364, 366), HORMUZ)] == [0.5, 0]


def test_a_damaged_yearbook_is_passed_over(gathered):
    before = risk_between(gathered.home, NEW_YEAR)
    for yearbook in yearbooks_folder(gathered.home).glob("*/*"):
        yearbook.write_bytes(b"damaged")
    assert risk_between(gathered.home, NEW_YEAR) == before
