"""A page opens with the bundle's own prose, or that of its sources, or the facts."""

import shutil
from dataclasses import replace
from datetime import date

import pytest

from sage_core.knowledge.language.scribe import Scribe
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.structure import load_bundle_facts
from sage_core.knowledge.synthesis.entities import record_entity_episodes
from sage_core.knowledge.synthesis.narratives import narrative_episodes
from sage_core.knowledge.wiki.checks import wiki_problems
from sage_core.knowledge.wiki.render import render_wiki
from sage_core.lake.inputs import Inputs
from sage_core.upkeep.editions import record_structure
from tests.model_servers import OpenAIServer

WRITTEN = """---
entity_id: port_vadinar
source_url: "https://example.org/vadinar"
as_of: 2026-02
---
# Vadinar

Most cargoes pass the [[Strait of Hormuz]], and **none** passes [[Atlantis]]. <script>alert(1)</script>

Pipelines run inland.
"""
SAVED = "Home | News | Sikka\n\nSikka has 5 single-point moorings. Fine weather. Vadinar is near."


@pytest.fixture
def told(tmp_path, bundle):
    shutil.copytree(bundle.path, tmp_path / "prose")
    prose = {"narratives/port_vadinar": WRITTEN, "sources/port_vadinar": SAVED, "sources/port_sikka": SAVED}
    for name, text in prose.items():
        path = tmp_path / "prose" / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    return replace(bundle, path=tmp_path / "prose")


def test_pages_follow_the_order_written_sourced_facts(home, told):
    ledger = Ledger(home)
    load_bundle_facts(ledger, told)
    record_entity_episodes(ledger, told)
    render_wiki(home, ledger)
    vadinar, sikka, mundra = (
        (home.wiki / f"port/port_{name}.md").read_text().partition("\n## ")[0]
        for name in ("vadinar", "sikka", "mundra")
    )
    assert "pass the [[corridor/corridor_hormuz|Strait of Hormuz]], and none passes Atlantis." in vadinar
    assert vadinar.index("Most cargoes") < vadinar.index("Pipelines run inland")
    assert "is near" not in vadinar and "<script>" not in vadinar
    assert '"Sikka has 5 single-point moorings."' in sikka and "weather" not in sikka and "News" not in sikka
    assert "Mundra is a port that imports crude oil." in mundra
    assert wiki_problems(home) == []


def test_a_model_words_only_what_the_bundle_left_unwritten(home, told, serve):
    server = serve(OpenAIServer)
    server.say("There are five single-point moorings at Sikka [1]. Sikka has 6 moorings [1].")
    episodes = list(narrative_episodes(told, Scribe(home, "synthesise")))
    assert [(e.text, e.written_by) for e in episodes if e.entity_ids == ("port_sikka",)] == [
        ("There are five single-point moorings at Sikka.", "tiny")
    ]
    assert len(server.chats) == 1
    assert (episodes[0].available_at.date(), episodes[0].url) == (
        date(2026, 2, 28),
        "https://example.org/vadinar",
    )


def test_a_later_run_keeps_a_models_wording_and_writes_nothing(home, told, serve):
    serve(OpenAIServer).say("There are five single-point moorings at Sikka [1].")
    ledger, heads = Ledger(home), []
    for scribe in (Scribe(home, "synthesise"), Scribe(home, "synthesise"), None):
        record_structure(Inputs(home, told), ledger)
        assert bool(ledger.episodes(kind="entity")) == bool(heads)
        record_entity_episodes(ledger, told, scribe)
        heads.append(ledger.head())
    assert heads == heads[:1] * 3
    assert "tiny" in {episode.written_by for episode in ledger.episodes()}


def test_a_manifest_cannot_name_a_folder_outside_the_bundle(home, told):
    outside = {**told.manifest, "narratives_dir": "../narratives"}
    inner = replace(told, path=told.path / "sources", manifest=outside)
    assert not list(narrative_episodes(inner, Scribe(home, "synthesise")))
