from datetime import date

import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sage_core.knowledge.search import vectors
from sage_core.knowledge.search.corpus import Corpus
from sage_core.knowledge.search.periods import split_periods
from sage_core.knowledge.search.ranking import diversify, fuse
from sage_core.knowledge.search.segment import Segment
from sage_core.knowledge.search.words import terms
from sage_core.signals import embedding

WORDS = st.sampled_from(["oil", "tanker", "strait", "brent", "port", "crude", "drone", "cargo"])


@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=12), min_size=3, max_size=20),
    st.lists(WORDS, min_size=1, max_size=4, unique=True),
    st.data(),
)
def test_bm25_of_the_known_episodes_equals_bm25s_on_those_alone(episode, texts, query, data):
    cut = data.draw(st.integers(1, len(texts) - 1))
    known = np.array([True, *(data.draw(st.booleans()) for _ in texts[1:])])
    episodes = [episode(" ".join(words)) for words in texts]
    corpus = Corpus(
        [Segment.build(range(len(part)), part, None) for part in (episodes[:cut], episodes[cut:])]
    )
    oracle = bm25s.BM25(k1=1.2, b=0.5, method="lucene")
    oracle.index([words for words, kept in zip(texts, known, strict=True) if kept], show_progress=False)
    scores = corpus.bm25(query, known, 1.2, 0.5).scores
    assert scores[known] == pytest.approx(oracle.get_scores(query), rel=1e-5)
    assert not scores[~known].any()


def test_vectors_equal_fastembeds(embedding_model, home):
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    name, folder = embedding.MODEL, str(embedding.model_folder())
    TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), embedding.DIMENSIONS)
    oracle = TextEmbedding(name, folder, threads=1, specific_model_path=folder)
    texts = ["Tankers wait off Fujairah.", "", "Détroit d'Ormuz 霍尔木兹", "7, " * 330]
    assert embedding.embed(home, texts) == pytest.approx(np.array(list(oracle.embed(texts))), abs=1e-5)


def test_the_shortlist_holds_the_nearest_vectors_and_whole_numbers_keep_their_cosines(episode):
    chance = np.random.default_rng(1)
    topics = chance.normal(size=(300, 384))
    real = (topics[chance.integers(300, size=6_000)] + chance.normal(size=(6_000, 384))).astype(np.float32)
    real /= np.linalg.norm(real, axis=1, keepdims=True)
    names = ["".join(chr(97 + int(digit)) for digit in str(number)) for number in range(len(real))]
    embedder = vectors.Embedder("test", lambda *_: real, None)
    corpus = Corpus([Segment.build(range(len(real)), list(map(episode, names)), embedder)])
    query = vectors.quantised(real[0])
    places = corpus.shortlist(corpus.sign_distances(query), np.ones(corpus.size, bool))
    assert len(places) < len(real) / 3
    assert set(np.argsort(real @ real[0])[-10:]) <= set(places)
    assert corpus.cosines(query, places) == pytest.approx(real[places] @ real[0], abs=0.005)


def test_fusion_favours_what_two_rankings_agree_on():
    fused = fuse([(1, [7, 8]), (0.5, [9, 8])], 60)
    assert fused == pytest.approx({7: 1 / 61, 8: 1.5 / 62, 9: 0.5 / 61})


@given(st.lists(st.tuples(st.integers(1, 50), st.frozensets(WORDS, min_size=1)), min_size=1, max_size=15))
def test_diversity_equals_the_textbook_loop(items):
    scores, words = zip(*items, strict=True)
    chosen = []

    def worth(at):
        likeness = max((len(words[at] & words[c]) / len(words[at] | words[c]) for c in chosen), default=0)
        return 0.7 * scores[at] / max(scores) - 0.3 * likeness

    while len(chosen) < min(6, len(items)):
        chosen.append(max((at for at in range(len(items)) if at not in chosen), key=worth))
    assert diversify(scores, words, 6, 0.3) == chosen


def test_terms_ignore_case_accents_endings_and_days():
    assert terms("Were the U.S. TANKERS at Ormúz on 3 March 2026?") == terms("us tanker ormuz")
    assert terms("$1,020.50") == ["1020.50", "1020"]


@pytest.mark.parametrize(
    ("query", "rest", "periods"),
    [
        ("Brent on 2 March 2025", "Brent on", ["2025-03-02 to 2025-03-02"]),
        ("Brent March 2nd", "Brent", ["2026-03-02 to 2026-03-02"]),
        ("2nd of mar, 2026 Brent", "Brent", ["2026-03-02 to 2026-03-02"]),
        ("Brent 2026-03-02", "Brent", ["2026-03-02 to 2026-03-02"]),
        ("Suez in December", "Suez", ["2025-12-01 to 2025-12-31"]),
        ("Suez in late February", "Suez in", ["2026-02-21 to 2026-02-28"]),
        ("Suez March 2021", "Suez", ["2021-03-01 to 2021-03-31"]),
        ("Suez in 2021", "Suez", ["2021-01-01 to 2021-12-31"]),
        ("between 2 March and 9 March", "between and", ["2026-03-02 to 2026-03-09"]),
        ("2 March or 9 March", "or", ["2026-03-02 to 2026-03-02", "2026-03-09 to 2026-03-09"]),
        ("yesterday", "", ["2026-04-19 to 2026-04-19"]),
        ("latest count", "count", ["2026-04-04 to 2026-04-10"]),
        ("since 1 March", "since", ["2026-03-01 to 2026-04-20"]),
        ("before March", "before", ["2026-01-30 to 2026-02-28"]),
        ("after the 2nd of March", "after the", ["2026-03-03 to 2026-04-01"]),
        ("the day after 2 March", "the day after", ["2026-03-03 to 2026-03-03"]),
        ("two weeks before 20 March", "two weeks before", ["2026-03-06 to 2026-03-06"]),
        ("end of March", "", ["2026-03-21 to 2026-03-31"]),
        ("in Q1", "in", ["2026-01-01 to 2026-03-31"]),
        ("last three days", "", ["2026-04-18 to 2026-04-20"]),
        ("past week", "", ["2026-04-14 to 2026-04-20"]),
        ("last month", "", ["2026-03-01 to 2026-03-31"]),
        ("last year", "", ["2025-01-01 to 2025-12-31"]),
        ("25/03/2026 03/25/2026", "", ["2026-03-25 to 2026-03-25"] * 2),
        ("03/04/2026", "03/04/2026", []),
        ("prices may rise 5%", "prices may rise 5%", []),
        ("on 31 February", "on 31 February", []),
        ("2026-13-01", "2026-13-01", []),
    ],
)
def test_days_are_read_as_people_write_them(query, rest, periods):
    left, days = split_periods(query, today=date(2026, 4, 20), newest=date(2026, 4, 10))
    assert (left, list(map(str, days))) == (rest, periods)
