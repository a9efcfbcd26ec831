import os
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from sage_core.bundle.loader import load_bundle
from sage_core.contracts.home import Home
from sage_core.knowledge.graph import GraphSettings, graph_session
from sage_core.knowledge.ledger import Ledger
from sage_core.lake.inputs import Inputs
from sage_core.signals.embedding import missing_files
from tests.command import Command
from tests.isolation import isolated

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def no_outside_world(tmp_path_factory):
    with isolated(tmp_path_factory.mktemp("unused-home")):
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real publishers' files, which are not ours to ship."""
    folder = os.environ.get("SAGE_TEST_DATA")
    if not folder:
        pytest.skip("SAGE_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def embedding_model():
    if missing_files():
        pytest.skip("the embedding model is not downloaded; run `make setup`")


@pytest.fixture
def home(tmp_path):
    return Home.open(tmp_path / "home")


@pytest.fixture(scope="session")
def bundle():
    return load_bundle()


@pytest.fixture
def inputs(home, bundle):
    return Inputs(home, bundle)


@pytest.fixture
def ledger(home):
    ledger = Ledger(home)
    yield ledger
    ledger.close()


@pytest.fixture
def sage(tmp_path):
    return Command(tmp_path / "home")


@pytest.fixture
def neo4j_server():
    """A real, empty server. It has one database, so parallel workers take turns."""
    if not os.environ.get("SAGE_TEST_NEO4J_URI"):
        pytest.skip("SAGE_TEST_NEO4J_URI is not set; `make neo4j` starts a server")
    server = GraphSettings(os.environ["SAGE_TEST_NEO4J_URI"], password=os.environ["SAGE_TEST_NEO4J_PASSWORD"])
    with FileLock(Path(tempfile.gettempdir(), "sage-test-neo4j.lock")):
        with graph_session(server) as session:
            session.run("MATCH (n) DETACH DELETE n").consume()
        yield server


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("SAGE_FORBID_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skips are forbidden: {report.longrepr}"
    return report
