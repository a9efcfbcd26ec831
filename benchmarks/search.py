"""Search over 100,000 episodes, beside bm25s with NumPy vectors. Give another size as the argument.

Each episode is three of 1,500 real headlines and a number of its own. SAGE embeds by sentence, so the
corpus costs 1,500 embeddings, yet every episode has its own text and its own real vector. The small
vocabulary makes posting lists longer than real ones. The queries are those of `sage eval`.
"""

import csv
import gzip
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from unittest.mock import patch

import bm25s
import numpy as np

from benchmarks.measure import Result, data_folder, report, run_process
from sage_core.answers.evaluation.questions import SHIPPED_QUESTIONS, Question, read_questions
from sage_core.bundle.loader import load_bundle
from sage_core.bundle.registry import Registry
from sage_core.contracts.episode import Episode
from sage_core.contracts.home import Home
from sage_core.contracts.knowledge import Knowledge
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.search import vectors
from sage_core.knowledge.search.corpus import Corpus
from sage_core.knowledge.search.index import open_index
from sage_core.knowledge.search.ranking import fuse
from sage_core.knowledge.search.searcher import Searcher
from sage_core.lake.inputs import Inputs
from tests.daemon import SAGE

HEADLINES = 1_500
BATCH = 20_000
LAST = datetime(2026, 5, 31, tzinfo=UTC)


def _fill(inputs: Inputs, ledger: Ledger, size: int) -> None:
    with gzip.open(data_folder() / "incidents/headlines_newsapi_rss.csv.gz", "rt", encoding="utf-8") as file:
        titles = sorted({row["title"] for row in csv.DictReader(file)})
    chance = random.Random(1)
    titles, mentions = chance.sample(titles, HEADLINES), cache(Registry(inputs.bundle).mentions)

    def episode(number: int) -> Episode:
        title, *others = three = chance.sample(titles, 3)
        moment = LAST - timedelta(days=2_700) * (1 - number / size)
        return Episode(
            episode_id=f"episode_{number}",
            kind="signal",
            title=title,
            text="\n".join([*others, f"Report {number}."]),
            entity_ids=tuple({entity_id for each in three for entity_id in mentions(each)}),
            source="benchmark",
            cites=(),
            observed_at=moment,
            available_at=moment,
        )

    for start in range(0, size, BATCH):
        batch = [episode(number) for number in range(start, min(start + BATCH, size))]
        ledger.add("benchmark", Knowledge(episodes=batch))


def _peer(ledger: Ledger, corpus: Corpus, embedder: vectors.Embedder) -> Callable[[Question], object]:
    """The same query model and fusion, with no graph, dates, as-of filter or diversity."""
    texts = [f"{episode.title}\n{episode.text}" for episode in ledger.episodes()]
    words = bm25s.BM25()
    words.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    matrix = np.concatenate([(s.vectors / s.vector_lengths[:, None]).astype("f4") for s in corpus.segments])

    def search(question: Question) -> object:
        tokens = bm25s.tokenize(question.question, return_ids=False, show_progress=False)
        by_words = words.retrieve(tokens, k=100, show_progress=False).documents[0]
        cosines = matrix @ embedder.embed_query(question.question)
        nearest = np.argpartition(cosines, -100)[-100:]
        fused = fuse([(1, by_words.tolist()), (1, nearest[np.argsort(-cosines[nearest])].tolist())], 60)
        return [texts[at] for at in sorted(fused, key=fused.__getitem__, reverse=True)[:10]]

    return search


def _milliseconds(search: Callable[[Question], object], questions: Sequence[Question]) -> tuple[float, float]:
    """Median and 95th percentile, after one pass to warm up."""
    times = []
    for question in [*questions] * 4:
        started = time.perf_counter()
        search(question)
        times.append(1000 * (time.perf_counter() - started))
    median, p95 = np.percentile(times[len(questions) :], [50, 95])
    return float(median), float(p95)


def _shortlist_recall(corpus: Corpus, embedder: vectors.Embedder, questions: Sequence[Question]) -> float:
    found, everything = [], np.arange(corpus.size)
    for question in questions:
        query = vectors.quantised(embedder.embed_query(question.question))
        exact = corpus.best(everything, corpus.cosines(query, everything), 10)
        shortlist = corpus.shortlist(corpus.sign_distances(query), np.ones(corpus.size, bool))
        found.append(np.isin(exact, shortlist).mean())
    return float(np.mean(found))


def _beside_the_peer(name: str, inputs: Inputs, questions: Sequence[Question]) -> Result:
    searcher, embedder = Searcher(inputs), vectors.configured_embedder(inputs.home, offline=True)
    median, p95 = _milliseconds(lambda q: searcher.search(q.question, known_at=q.known_at), questions)
    corpus = Corpus(open_index(searcher.ledger, embedder).segments)
    peer_median, peer_p95 = _milliseconds(_peer(searcher.ledger, corpus, embedder), questions)
    return Result(
        name,
        f"median {median:.1f} ms, p95 {p95:.1f} ms",
        "p95 under 50 ms, and half the peer's",
        p95 < min(50, peer_p95 / 2),
        f"bm25s and NumPy: median {peer_median:.1f} ms, p95 {peer_p95:.1f} ms",
    )


def run(size: int = 100_000) -> list[Result]:
    questions = read_questions(SHIPPED_QUESTIONS).questions
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(Home.open(Path(folder)), load_bundle())
        ledger, embedder = Ledger(inputs.home), vectors.configured_embedder(inputs.home, offline=True)
        _fill(inputs, ledger, size)
        command = [SAGE, "search", questions[0].question, "--json"]
        built, again = (run_process(command, {"SAGE_HOME": folder}) for _ in range(2))
        with patch.object(vectors, "QUERIES_KEPT", 0):
            new = _beside_the_peer(f"Search over {size:,} episodes, embedding each query", inputs, questions)
        repeated = _beside_the_peer("The same, with the query's vector at hand", inputs, questions)
        recall = _shortlist_recall(Corpus(open_index(ledger, embedder).segments), embedder, questions[::4])
    return [
        new,
        repeated,
        Result("The 10 nearest vectors that the shortlist holds", f"{recall:.1%}"),
        Result("`sage search` as a whole process", f"{again.seconds:.2f} s, {again.peak_mb:.0f} MB"),
        Result("Building that index from nothing", f"{built.seconds:.0f} s, {built.peak_mb:.0f} MB"),
    ]


if __name__ == "__main__":
    report(run(*map(int, sys.argv[1:])))
