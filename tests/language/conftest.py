import shutil
from contextlib import ExitStack

import pytest

from sage_core.contracts.home import Home
from sage_core.lake.inputs import Inputs
from sage_core.signals.triage import route_texts


@pytest.fixture
def serve(monkeypatch):
    def start(kind, **env):
        server = stack.enter_context(kind())
        for name, value in {**server.env, "SAGE_MODEL_RETRIES": "0", **env}.items():
            monkeypatch.setenv(name, value)
        return server

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="session")
def examples_embedded(embedding_model, tmp_path_factory, bundle):
    """A cache that holds triage's examples, which would cost each test a second."""
    home = Home.open(tmp_path_factory.mktemp("examples"))
    route_texts(Inputs(home, bundle), ["a tanker"], offline=True)
    return home.cache


@pytest.fixture
def inputs(home, bundle, examples_embedded):
    shutil.copytree(examples_embedded, home.cache, dirs_exist_ok=True)
    return Inputs(home, bundle)
