import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np
import pytest

from sage_core.contracts.days import parse_time
from sage_core.contracts.knowledge import Claim, Entity, Knowledge
from sage_core.knowledge.ledger import ALL_DAYS
from sage_core.knowledge.search import index
from sage_core.knowledge.search.searcher import Searcher
from sage_core.knowledge.search.vectors import Embedder
from tests.command import Command
from tests.model_servers import OpenAIServer, vector_of

PLACES = {"Hormuz": "corridor_hormuz", "Suez": "corridor_suez", "Vadinar": "port_vadinar"}
DEEDS = ["Tankers wait at", "A drone hit", "Pilots strike at", "Fog closed", "Tankers left"]
QUERIES = ["tankers at Hormuz", "latest drone attack", "Suez on 4 March", "bad weather at Vadinar", "pilots"]


@pytest.fixture(scope="module")
def month(episode):
    chance = random.Random(3)
    told = {(chance.choice(DEEDS), chance.choice(list(PLACES)), chance.randint(1, 30)) for _ in range(150)}
    return [episode(f"{deed} {place}.", day, (PLACES[place],)) for deed, place, day in sorted(told)]


def texts(searcher, query, **options):
    return [passage.text for passage in searcher.search(query, **options)]


def test_nothing_later_is_returned_or_moves_a_rank_or_a_score(embedding_model, searcher_of, month):
    whole = searcher_of(month)
    for known_at in map(parse_time, ("2026-03-05", "2026-03-20T12:00")):
        then = searcher_of(episode for episode in month if episode.available_at <= known_at)
        for query in QUERIES:
            found = whole.search(query, known_at=known_at)
            assert found
            assert found == then.search(query, known_at=known_at)
            assert found != whole.search(query)


def test_any_order_of_writes_and_any_segments_give_the_same_passages(
    embedding_model, searcher_of, month, monkeypatch
):
    at_once = searcher_of(month)
    monkeypatch.setattr(index, "SEGMENT_ROWS", 100)
    shuffled = random.Random(1).sample(month, len(month))
    piecemeal = searcher_of(*(shuffled[start : start + 7] for start in range(0, len(month), 7)))
    assert 4 < len(list(piecemeal.inputs.home.cache.glob("search/*/segment-*"))) < 10
    assert [piecemeal.search(query) for query in QUERIES] == [at_once.search(query) for query in QUERIES]


def test_meaning_is_found_without_a_shared_word_and_nonsense_is_not(embedding_model, searcher_of, episode):
    searcher = searcher_of([episode("A ship is ablaze after an explosion."), episode("Wheat is cheap.")])
    assert texts(searcher, "vessel on fire following a blast")[0] == "A ship is ablaze after an explosion."
    assert searcher.search("how to knit a scarf") == searcher.search("what is it?") == []
    assert searcher.notice is None


def test_a_day_in_the_query_finds_that_day_among_its_likes(no_model, searcher_of, episode):
    searcher = searcher_of(episode(f"Brent spot rose {day}%.", day) for day in range(1, 200))
    assert (
        texts(searcher, "Brent on 9 April")[0] == texts(searcher, "2026-04-09")[0] == "Brent spot rose 40%."
    )
    assert (
        texts(searcher, "latest Brent spot", known_at=parse_time("2026-03-20"))[0] == "Brent spot rose 20%."
    )


def test_copies_give_way_to_something_new(no_model, searcher_of, episode):
    copies = [episode("Limpet mines damage a hull.", day) for day in range(2, 6)]
    other = episode("Divers lift limpet mines near the anchorage.")
    assert texts(searcher_of([*copies, other]), "limpet mines", limit=2) == [copies[0].text, other.text]


@pytest.mark.parametrize(("level", "followed"), [("FACT", True), ("HYPOTHESIS", False)])
def test_an_edge_is_followed_once_it_is_known(no_model, searcher_of, episode, level, followed):
    owners = [episode(f"Owner {name} is insured.", 1, (f"owner_{name}",), "entity") for name in ("x", "y")]
    searcher = searcher_of([*owners, episode("Owner z is insured.", 2)])
    listed, learned = datetime(2026, 3, 1, tzinfo=UTC), datetime(2026, 3, 10, tzinfo=UTC)
    ship = Entity(entity_id="ship", type="Vessel", name="BLUE HERON", available_at=listed, source="a test")
    edge = {
        "subject": "ship",
        "relation": "OWNED_BY",
        "object": "owner_x",
        "source": "a test",
        "level": level,
    }
    claim = Claim(**edge, valid_at=listed, available_at=learned)
    searcher.ledger.add("edges", Knowledge([ship], [claim], episodes=[episode("It sailed.", 1, ("ship",))]))
    query = "is the owner of the Blue Heron insured"
    assert texts(searcher, query, known_at=parse_time("2026-03-09"))[0] == "Owner z is insured."
    assert (texts(searcher, query)[0] == "Owner x is insured.") == followed
    assert {passage.kind for passage in searcher.search(query, kinds=["entity"])} == {"entity"}


def test_threads_share_a_searcher_that_follows_additions_and_withdrawals(no_model, searcher_of, episode):
    searcher = searcher_of([])

    def write_and_find(number):
        searcher.ledger.record(str(number), ALL_DAYS, Knowledge(episodes=[episode(f"quokka {number}")]))
        return texts(searcher, f"quokka {number}")[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write_and_find, range(8))) == [f"quokka {number}" for number in range(8)]
    searcher.ledger.record("3", ALL_DAYS, Knowledge())
    assert sorted(texts(searcher, "quokka")) == [f"quokka {number}" for number in range(8) if number != 3]


@pytest.mark.parametrize("lost", ["search/*/manifest.json", "search/*/segment-*/places.npy"])
@pytest.mark.parametrize("kept_share", [0, 0.5])
def test_a_damaged_index_is_built_again(no_model, searcher_of, episode, lost, kept_share):
    searcher = searcher_of([episode("quokka")])
    for path in searcher.inputs.home.cache.glob(lost):
        os.truncate(path, int(path.stat().st_size * kept_share))
    assert texts(Searcher(searcher.inputs), "quokka") == ["quokka"]


def test_another_ledgers_index_is_not_used(no_model, searcher_of, episode):
    first, second = searcher_of([episode("quokka")]), searcher_of([episode("wombat")])
    shutil.rmtree(second.inputs.home.cache)
    shutil.copytree(first.inputs.home.cache, second.inputs.home.cache)
    assert texts(Searcher(second.inputs), "wombat") == ["wombat"]


def test_processes_build_together_after_one_was_killed_in_the_middle(no_model, searcher_of, episode):
    searcher = searcher_of([])
    searcher.ledger.add("test", Knowledge(episodes=[episode("quokka")]))
    search = "from sage_app.cli import main; main(['search', 'quokka'])"
    die = "import numpy, os; save = numpy.save; numpy.save = lambda *a: (save(*a), os.kill(os.getpid(), 9)); "
    env = os.environ | {"SAGE_HOME": str(searcher.inputs.home.root)}
    assert subprocess.run([sys.executable, "-c", die + search], env=env).returncode == -9
    others = [subprocess.Popen([sys.executable, "-c", search], env=env, stdout=subprocess.PIPE) for _ in "ab"]
    assert all(b"quokka" in other.communicate()[0] for other in others)
    assert len(list(searcher.inputs.home.cache.glob("search/*/segment-*"))) == 2


def test_a_remote_model_has_its_own_index_and_its_outage_is_survived(embedding_model, searcher_of, episode):
    home = searcher_of([episode("Quokkas block the jetty.")]).inputs.home
    with OpenAIServer() as server:
        sage = Command(home.root, **server.env, SAGE_EMBED_MODEL="openai:small", SAGE_HTTP_WAIT_SCALE="0")
        assert sage("search", "quokkas block the jetty")[0]["text"] == "Quokkas block the jetty."
    assert len(list(home.cache.glob("search/*/manifest.json"))) == 2
    outage = sage.run("search", "quokka jetty")
    assert "no vectors" in outage.err
    assert "Quokkas block the jetty." in outage.out


def test_a_fresh_home_without_the_model_searches_the_bundle_and_says_so(no_model, home):
    sage = Command(home.root)
    best = sage("search", "capacity of the Jamnagar refinery")[0]
    assert "1.37 million barrels" in best["text"]
    assert "india-energy-2026" in best["source"]
    assert "no vectors" in sage.run("search", "Hormuz").err
    assert sage("search", "Hormuz", "--known-at", "2018-12-31") == []
    assert sage("search", "Hormuz yesterday in March \udc80", "--known-at", "9999-12-31")


@pytest.mark.parametrize("given", [[" "], ["x" * 1_001], ["oil", "--limit", 0], ["oil", "--known-at", "May"]])
def test_bad_input_is_one_line(no_model, home, given):
    outcome = Command(home.root).run("search", *given)
    assert (outcome.code, outcome.err.count("\n"), outcome.out) == (2, 1, "")


def test_one_word_of_a_query_on_something_else_is_no_match(no_model, searcher_of, episode):
    searcher = searcher_of(
        [episode("A blockade is a recipe for disaster."), episode("Quokkas block a jetty.")]
    )
    assert texts(searcher, "chocolate cake recipe") == []
    assert texts(searcher, "recipe") == texts(searcher, "blockade disaster explained simply") != []


def test_a_model_to_which_all_texts_are_alike_does_not_find_everything(searcher_of, episode, monkeypatch):
    def embed(texts, _=False):
        own = np.array([vector_of(text.replace("marsupials", "quokkas")) for text in texts], np.float32)
        shifted = own / np.linalg.norm(own, axis=1, keepdims=True) + 0.1
        return shifted / np.linalg.norm(shifted, axis=1, keepdims=True)

    embedder = Embedder("cramped", embed, lambda query: embed([query])[0])
    monkeypatch.setattr("sage_core.knowledge.search.searcher.configured_embedder", lambda *_: embedder)
    searcher = searcher_of([episode("Quokkas, quokkas.")])
    assert texts(searcher, "chocolate cake") == []
    assert texts(searcher, "marsupials")[0] == "Quokkas, quokkas."
