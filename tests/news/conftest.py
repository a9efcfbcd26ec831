import csv

import pytest

from sage_core.contracts.home import Home
from sage_core.feeds.feed import RawFile
from sage_core.feeds.headlines import HEADLINES
from sage_core.feeds.ingest import import_files
from sage_core.lake.inputs import Inputs


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setenv("SAGE_HTTP_WAIT_SCALE", "0")


@pytest.fixture
def new_inputs(tmp_path_factory, bundle):
    return lambda: Inputs(Home.open(tmp_path_factory.mktemp("home")), bundle)


@pytest.fixture
def saved(tmp_path_factory):
    def save(name, content):
        path = tmp_path_factory.mktemp("files") / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return RawFile(path, name)

    return save


@pytest.fixture
def import_headlines(saved):
    def run(inputs, rows, header=("date", "title")):
        file = saved("headlines.csv", "")
        with file.path.open("w", newline="", encoding="utf-8") as text:
            csv.writer(text).writerows([header, *rows])
        return import_files(inputs, HEADLINES, [file])

    return run
