from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from sage_core.contracts.errors import BadInput, FeedUnavailable
from sage_core.contracts.signal import NormalizedSignal
from sage_core.signals import embedding
from sage_core.signals.triage import HEAD_TERMS, triage
from tests.loopback import Loopback, Reply

AT = datetime(2024, 1, 5, tzinfo=UTC)
ROUTES = {
    "Missile damages crude carrier in the Gulf of Oman": "synthesize",
    "OPEC+ to deepen its output cuts next quarter": "extract",
    "Crude slips as weak factory data dims demand outlook": "store",
    "Actors walk the red carpet at Jeddah's Red Sea film gala": "drop",
    "How to repot an orchid": "drop",
    "Нефть дорожает после атаки на танкер": "store",
}


def signal(text=None, source="news"):
    return NormalizedSignal(
        signal_id=f"{source} {text}",
        source=source,
        kind="story",
        observed_at=AT,
        available_at=AT,
        entity_refs=(),
        summary="",
        severity=0,
        publisher="test",
        text=text,
    )


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """No model on disk, and a hub on loopback that has none either."""
    with Loopback() as server:
        monkeypatch.setenv("SAGE_MODEL_HUB_URL", server.url)
        monkeypatch.setenv("SAGE_MODEL_CACHE", str(tmp_path / "models"))
        yield server


def test_numbers_and_sanctions_need_no_model(inputs, hub):
    triaged = triage(inputs, [signal(source="price"), signal("ACME listed", "sanctions"), signal()])
    assert [item.route for item in triaged] == ["extract", "synthesize", "extract"]
    assert all(item.route_reason for item in triaged)
    assert hub.requests == []


def test_a_numbered_report_needs_no_model(inputs, hub):
    report = signal("A skiff came close").model_copy(update={"payload": {"incident_id": "7"}})
    assert triage(inputs, [report])[0].route == "synthesize"


def test_text_is_routed_by_meaning(inputs, embedding_model):
    triaged = triage(inputs, [signal(text) for text in ROUTES], offline=True)
    assert {item.text: item.route for item in triaged} == ROUTES
    assert "nearest synthesize example" in triaged[0].route_reason


def test_a_vector_does_not_depend_on_its_batch(new_inputs, embedding_model):
    texts = [*ROUTES, "tanker " * 5000, *(f"{ships} tankers wait off Fujairah" for ships in range(20))]
    together = embedding.embed(new_inputs().home, texts, offline=True)
    home = new_inputs().home
    alone = [embedding.embed(home, [text], offline=True)[0] for text in reversed(texts)]
    assert np.array_equal(together, alone[::-1])
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)


def test_a_rerun_does_not_load_the_model(inputs, embedding_model, monkeypatch):
    signals = [signal(text) for text in ROUTES]
    first = triage(inputs, signals, offline=True)
    monkeypatch.setattr(embedding, "_load", lambda _: pytest.fail("the model was loaded"))
    assert triage(inputs, signals[::-1], offline=True) == first[::-1]


@pytest.mark.parametrize("reply", [Reply("", 404), Reply("", 503), Reply("<html>Sign in</html>")])
def test_text_waits_when_the_hub_fails_and_the_rest_runs(inputs, hub, reply):
    hub.answer = lambda _: reply
    story, price = triage(inputs, [signal("Tanker seized"), signal(source="price")])
    assert (story.route, price.route) == ("wait", "extract")
    assert "could not be downloaded" in story.route_reason
    assert len(hub.requests) == 1


def test_offline_never_asks_the_hub(inputs, hub):
    (story,) = triage(inputs, [signal("Tanker seized")], offline=True)
    assert story.route == "wait"
    assert "offline" in story.route_reason
    assert hub.requests == []


def test_a_users_folder_is_only_read(inputs, hub, monkeypatch, tmp_path):
    folder = tmp_path / "mine"
    monkeypatch.setenv("SAGE_EMBEDDING_MODEL_FOLDER", str(folder))
    with pytest.raises(FeedUnavailable, match=r"lacks config\.json"):
        embedding.download_model()
    (folder / "onnx").mkdir(parents=True)
    for file in embedding.FILES:
        (folder / file).write_text("damaged")
    (story,) = triage(inputs, [signal("Tanker seized")])
    assert story.route == "wait"
    assert "damaged" in story.route_reason
    assert hub.requests == []


def test_a_bundle_brings_its_own_examples_or_borrows(inputs, embedding_model, tmp_path):
    other = replace(inputs, bundle=replace(inputs.bundle, path=tmp_path))
    orchid = [signal("How to repot an orchid")]
    assert triage(other, orchid, offline=True)[0].route == "drop"
    (tmp_path / "triage").mkdir()
    (tmp_path / "triage/examples.csv").write_text("route,text\nextract,Caring for orchids\ndrop,Football\n")
    assert triage(other, orchid, offline=True)[0].route == "extract"
    (tmp_path / "triage/examples.csv").write_text("route,text\nkeep,Caring for orchids\n")
    with pytest.raises(BadInput, match="line 2"):
        triage(other, orchid, offline=True)


def test_a_head_outweighs_the_vote_and_must_be_whole(inputs, embedding_model, tmp_path):
    other = replace(inputs, bundle=replace(inputs.bundle, path=tmp_path))
    orchid, head = [signal("How to repot an orchid")], tmp_path / "triage/head.csv"
    head.parent.mkdir()
    (tmp_path / "triage/examples.csv").write_text("route,text\nextract,Caring for orchids\ndrop,Football\n")
    weights = dict.fromkeys(HEAD_TERMS, 0) | {"constant": -2.2}
    head.write_text("term,weight\n" + "".join(f"{term},{weight}\n" for term, weight in weights.items()))
    (story,) = triage(other, orchid, offline=True)
    assert (story.route, story.route_reason[:10]) == ("drop", "10% likely")
    head.write_text("term,weight\nconstant,1\n")
    with pytest.raises(BadInput, match="386 terms"):
        triage(other, orchid, offline=True)
