from datetime import UTC, datetime, timedelta

import pytest

from sage_core.contracts.episode import Episode
from sage_core.contracts.home import Home
from sage_core.contracts.knowledge import Knowledge
from sage_core.knowledge.search.searcher import Searcher
from sage_core.lake.inputs import Inputs


@pytest.fixture
def no_model(monkeypatch, tmp_path):
    monkeypatch.setenv("SAGE_EMBEDDING_MODEL_FOLDER", str(tmp_path / "no-model"))


@pytest.fixture(scope="session")
def episode():
    def make(text, day=1, entities=(), kind="signal"):
        moment = datetime(2026, 3, 1, 12, tzinfo=UTC) + timedelta(day - 1)
        return Episode(
            episode_id=f"episode {day} {text}",
            kind=kind,
            title="",
            text=text,
            entity_ids=entities,
            source="a test",
            cites=(),
            observed_at=moment,
            available_at=moment,
        )

    return make


@pytest.fixture(scope="session")
def searcher_of(tmp_path_factory, bundle):
    """A new home in which each list of episodes was written and indexed in turn."""

    def make(*writes):
        searcher = Searcher(Inputs(Home.open(tmp_path_factory.mktemp("home")), bundle))
        for episodes in writes:
            searcher.ledger.add("test", Knowledge(episodes=list(episodes)))
            searcher.refresh()
        return searcher

    return make
