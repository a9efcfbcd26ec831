"""`Searcher`: BM25, vectors and graph neighbours, fused and diversified, as of any time."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import lru_cache, partial
from time import monotonic
from typing import TypeVar

import numpy as np
import sqlalchemy as sa

from sage_core.bundle.registry import Registry
from sage_core.contracts.days import end_of, from_micros, now
from sage_core.contracts.episode import Episode, EpisodeKind, Passage
from sage_core.contracts.errors import BadInput, SageError
from sage_core.contracts.knowledge import Head
from sage_core.knowledge.ledger import Ledger
from sage_core.knowledge.rows import micros
from sage_core.knowledge.schema import LIVE, episodes
from sage_core.knowledge.search.corpus import Corpus
from sage_core.knowledge.search.index import open_index
from sage_core.knowledge.search.match import CHANNELS, Channel, Match, Query
from sage_core.knowledge.search.neighbours import named_entities, neighbours_of
from sage_core.knowledge.search.periods import split_periods
from sage_core.knowledge.search.ranking import diversify, fuse
from sage_core.knowledge.search.segment import episode_terms, kind_term
from sage_core.knowledge.search.vectors import Embedder, configured_embedder, quantised
from sage_core.knowledge.search.words import one_line, terms
from sage_core.knowledge.structure import ensure_bundle_facts
from sage_core.knowledge.synthesis.entities import record_entity_episodes
from sage_core.lake.inputs import Inputs

MAX_LIMIT = 100
# How many of the fused are weighed, unless the limit asks for more.
_POOL = 40
# A model that failed is left alone for this long, so that not every query waits for it.
_RETRY_SECONDS = 60

_Result = TypeVar("_Result")

_ANY_OF_BUNDLE = sa.select(episodes.c.row_id).where(LIVE, episodes.c.producer == "bundle-episodes").limit(1)
_BODIES = sa.select(episodes.c.row_id, episodes.c.body).where(
    episodes.c.row_id.in_(sa.bindparam("row_ids", expanding=True))
)


@dataclass(frozen=True)
class _Snapshot:
    head: Head
    model: str | None
    corpus: Corpus


class Searcher:
    """Keep one in a process. Threads may share it, and it notices new episodes by itself."""

    def __init__(self, inputs: Inputs, ledger: Ledger | None = None, *, offline: bool = False) -> None:
        self.inputs, self.offline = inputs, offline
        self.ledger = ledger or Ledger(inputs.home)
        self.notice: str | None = None  # why the last search used no vectors
        self._value = inputs.bundle.value
        self._registry = Registry(inputs.bundle)
        self._hold_the_bundle()
        self._lock = threading.Lock()
        self._embedder: Embedder | None = None
        self._next_try = float("-inf")
        self._snapshot: _Snapshot | None = None
        self._neighbours = lru_cache(maxsize=512)(
            lambda entity_id, known_at, *_: neighbours_of(entity_id, self.ledger, known_at)
        )

    def _hold_the_bundle(self) -> None:
        """On a fresh home, the bundle is all there is to search."""
        with self.ledger.engine.connect() as connection:
            held = connection.scalar(_ANY_OF_BUNDLE)
        if not held:
            record_entity_episodes(self.ledger, self.inputs.bundle)
            ensure_bundle_facts(self.ledger, self.inputs.bundle)

    def refresh(self) -> int:
        """Bring the index up to date ahead of the next search. Gives the number of episodes."""
        return self._with_vectors_if_possible(self._current).corpus.size

    def search(
        self,
        query: str,
        *,
        known_at: datetime | None = None,
        limit: int = 10,
        kinds: Collection[EpisodeKind] = (),
        channels: Collection[Channel] = CHANNELS,
        by_meaning: bool = True,
    ) -> list[Passage]:
        """The best passages among those available by `known_at`; none if nothing bears on the query.

        Without `by_meaning` the query is not embedded, which spares a short process the loading of the model.
        """
        query = one_line(query, "query")
        if not 0 < limit <= MAX_LIMIT:
            raise BadInput(f"the limit must be from 1 to {MAX_LIMIT}")
        match = self._with_vectors_if_possible(partial(self._match, query, known_at, kinds, by_meaning))
        return self._passages(match, channels, limit) if match else []

    def cosines(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """None unless the last search used the model on which the bundle's thresholds were set."""
        if self.notice or not (self._embedder and self._embedder.is_default):
            return None
        asked = self._embedder.embed_query(query)
        return [round(float(asked @ self._embedder.embed_query(text)), 4) for text in texts]

    def _with_vectors_if_possible(self, work: Callable[[Embedder | None], _Result]) -> _Result:
        if monotonic() >= self._next_try:
            try:
                self._embedder = self._embedder or configured_embedder(self.inputs.home, self.offline)
                result = work(self._embedder)
            except SageError as reason:
                self.notice = f"Searching by words and the graph only, with no vectors: {reason}."
                self._next_try = monotonic() + _RETRY_SECONDS
            else:
                self.notice = None
                return result
        return work(None)

    def _current(self, embedder: Embedder | None) -> _Snapshot:
        model = embedder.name if embedder else None
        with self._lock:
            head = self.ledger.head()
            if not self._snapshot or (self._snapshot.head, self._snapshot.model) != (head, model):
                index = open_index(self.ledger, embedder)
                self._snapshot = _Snapshot(index.head, model, Corpus(index.segments))
            return self._snapshot

    def _match(
        self,
        text: str,
        known_at: datetime | None,
        kinds: Collection[EpisodeKind],
        by_meaning: bool,
        embedder: Embedder | None,
    ) -> Match | None:
        snapshot = self._current(embedder)
        corpus = snapshot.corpus
        known = corpus.available_at <= micros(known_at or end_of(date.max))
        wanted = corpus.count(map(kind_term, kinds), known) > 0 if kinds and corpus.size else known
        if not wanted.any():
            return None
        newest = from_micros(int(corpus.available_at[known].max()))
        topic, periods = split_periods(text, (known_at or now()).astimezone(UTC).date(), newest.date())
        if not (terms(topic) or periods):
            return None
        named = named_entities(topic, self._registry, self.ledger, known_at)
        beside = (self._neighbours(entity_id, known_at, snapshot.head, now().date()) for entity_id in named)
        embedder = embedder if by_meaning else None
        query = Query(
            terms=terms(topic),
            periods=periods,
            vector=quantised(embedder.embed_query(topic)) if embedder and terms(topic) else None,
            calibrated=bool(embedder and embedder.is_default),
            unrelated=embedder.unrelated if embedder else None,
            named=named.keys(),
            name_terms=set(terms(" ".join(named.values()))),
            neighbours=set().union(*beside) - named.keys(),
        )
        return Match(corpus, known, wanted, query, self._value)

    def _passages(self, match: Match, channels: Collection[Channel], limit: int) -> list[Passage]:
        rankings = [(weight, places.tolist()) for weight, places in match.rankings(channels)]
        fused = fuse(rankings, self._value("search_rank_offset"))
        pool = match.corpus.best(
            np.array(list(fused), np.intp), np.array(list(fused.values())), max(_POOL, 2 * limit)
        )
        found = self._episodes(match.corpus.row_ids[pool].tolist())
        words = [set(episode_terms(episode)) for episode in found]
        evidence = match.evidence(pool, words)
        if evidence.max(initial=0) < 1:
            return []
        kept = np.flatnonzero(evidence >= self._value("search_lesser_evidence"))
        scores = [fused[pool[at]] for at in kept]
        chosen = diversify(scores, [words[at] for at in kept], limit, self._value("search_novelty"))
        return [Passage(**vars(found[kept[at]]), score=scores[at]) for at in chosen]

    def _episodes(self, row_ids: list[int]) -> list[Episode]:
        with self.ledger.engine.connect() as connection:
            bodies = dict(connection.execute(_BODIES, {"row_ids": row_ids}).all())
        return [Episode.model_validate_json(bodies[row_id]) for row_id in row_ids]
