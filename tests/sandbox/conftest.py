import shutil

import pytest

from sage_core.contracts.home import Home
from sage_core.lake.inputs import Inputs
from tests import series
from tests.command import Command


@pytest.fixture(scope="session")
def tense(tmp_path_factory):
    """Malacca is elevated for four days, and then closes. Copy it before writing to it."""
    folder = tmp_path_factory.mktemp("tense")
    sage = series.import_closure(Command(folder / "home"), folder, feeds=("portwatch", "prices"))
    sage(
        "import", "news-volume", series.write_series(folder / "news.csv", "malacca", series.news_of_tension())
    )
    return sage


@pytest.fixture
def copy_of(tmp_path_factory):
    return lambda sage: Command(shutil.copytree(sage.home, tmp_path_factory.mktemp("copy") / "home"))


@pytest.fixture
def inputs_of(bundle):
    return lambda sage: Inputs(Home.open(sage.home), bundle)


@pytest.fixture
def solves(monkeypatch):
    """Every case that the models are run on."""
    from sage_core.response import chain

    cases, solve_case = [], chain.solve_case
    monkeypatch.setattr(chain, "solve_case", lambda case: cases.append(case) or solve_case(case))
    return cases
