"""One query against the episodes that were known: its rankings, and how well a passage meets it."""

from collections.abc import Callable, Collection, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from sage_core.contracts.days import DayRange
from sage_core.knowledge.search.corpus import Corpus, Mask, Places, Scores, WordScores
from sage_core.knowledge.search.segment import entity_term, kind_term, subject_term

Channel = Literal["bm25", "vectors", "graph"]
CHANNELS: tuple[Channel, ...] = get_args(Channel)

# How far down each ranking is read.
DEPTH = 100


@dataclass(frozen=True)
class Query:
    terms: Sequence[str]
    periods: Sequence[DayRange]
    vector: NDArray[np.int8] | None
    calibrated: bool  # whether the bundle's thresholds were set on the model of `vector`
    unrelated: NDArray[np.int8] | None  # if not, its vector for a text on another subject
    named: Collection[str]
    name_terms: Set[str]  # those of `terms` that spell the named entities
    neighbours: Collection[str]


@dataclass(frozen=True)
class Match:
    corpus: Corpus
    known: Mask
    wanted: Mask  # the known episodes of the kinds asked for
    query: Query
    value: Callable[[str], float]  # the bundle's constants

    def _bm25(self, terms: Sequence[str]) -> WordScores:
        return self.corpus.bm25(terms, self.known, self.value("search_bm25_k1"), self.value("search_bm25_b"))

    @cached_property
    def _words_but_names(self) -> WordScores:
        return self._bm25([term for term in self.query.terms if term not in self.query.name_terms])

    @cached_property
    def _words(self) -> WordScores:
        rest = self._words_but_names
        if not (names := [term for term in self.query.terms if term in self.query.name_terms]):
            return rest
        of_names = self._bm25(names)
        return WordScores(of_names.scores + rest.scores, of_names.rarity | rest.rarity, rest.unheard)

    @cached_property
    def _names_held(self) -> NDArray[np.int16]:
        return self.corpus.count(map(entity_term, self.query.named), self.known)

    @cached_property
    def _in_period(self) -> Mask:
        return self.corpus.about(self.query.periods)

    def _best(self, scores: Scores, among: Mask) -> Places:
        places = np.flatnonzero(among & (scores > 0))
        return self.corpus.best(places, scores[places], DEPTH)

    def rankings(self, channels: Collection[Channel]) -> Iterator[tuple[float, Places]]:
        """With their votes. Each is made over all days, and again within the days asked about."""
        scopes = [(1.0, self.wanted)]
        if self.query.periods:
            scopes.append((self.value("search_period_weight"), self.wanted & self._in_period))
        for weight, rank in self._rankers(channels):
            yield from ((weight * scope_weight, rank(scope)) for scope_weight, scope in scopes)

    def _rankers(self, channels: Collection[Channel]) -> Iterator[tuple[float, Callable[[Mask], Places]]]:
        corpus, query = self.corpus, self.query
        if not query.terms:
            # Only days are asked about, and SAGE's own findings say most about a day.
            findings = corpus.count(map(kind_term, ("risk", "brief")), self.known)
            of_the_days = np.where(corpus.observed_in(query.periods), 2.0 + findings, self._in_period)
            yield 1.0, lambda scope: self._best(of_the_days, scope)
        if "bm25" in channels:
            yield 1.0, lambda scope: self._best(self._words.scores, scope)
        if "vectors" in channels and (vector := query.vector) is not None:
            distances = corpus.sign_distances(vector)

            def nearest(scope: Mask) -> Places:
                places = corpus.shortlist(distances, scope)
                return corpus.best(places, corpus.cosines(vector, places), DEPTH)

            yield self.value("search_vector_weight"), nearest
        if "graph" in channels and query.named:
            yield self.value("search_named_weight"), self._about_the_named
            yield self.value("search_neighbour_weight"), self._descriptions

    # The graph has found whom the question is about, so the other words say what it asks of them.
    def _about_the_named(self, scope: Mask) -> Places:
        places = np.flatnonzero(scope & (self._names_held > 0))
        scores = self._names_held[places] * (1 + self._words_but_names.scores[places])
        return self.corpus.best(places, scores, DEPTH)

    def _descriptions(self, scope: Mask) -> Places:
        """Of the named entities and their neighbours."""
        rest, query = self._words_but_names.scores, self.query
        own, others = (
            self.corpus.count(map(subject_term, ids), self.known) for ids in (query.named, query.neighbours)
        )
        places = np.flatnonzero(scope & (own + others > 0))
        least = rest.max() * self.value("search_least_hop_score")
        places = places[(rest[places] > 0) & (rest[places] >= least)]
        weights = own[places] + others[places] * self.value("search_hop_discount")
        return self.corpus.best(places, weights * rest[places], DEPTH)

    def _word_share(self, places: Places, words: Sequence[Set[str]]) -> Scores:
        """How much of the query each holds. Rare terms count for more, and its days count as one term."""
        rarity, query = self._words.rarity, self.query
        named = self._names_held[places] == len(query.named)
        held = [own | query.name_terms if about else own for own, about in zip(words, named, strict=True)]
        met = np.array([sum(rarity[term] for term in rarity if term in own) for own in held], float)
        whole = sum(rarity.values())
        if query.periods:
            of_days = whole / len(rarity) if rarity else 1.0
            met, whole = met + of_days * self._in_period[places], whole + of_days
        return np.asarray(met / whole)

    def _by_chance(self, words: Sequence[Set[str]]) -> Mask:
        """One word is no match if most of the query is in no episode, as with "chocolate cake recipe"."""
        asked = self._words.rarity
        is_foreign = 2 * self._words.unheard > len(asked) and not self.query.named
        return np.array([is_foreign and len(own & asked.keys()) < 2 for own in words], bool)

    def evidence(self, places: Places, words: Sequence[Set[str]]) -> Scores:
        """1 or more where an episode bears on the query. Ranks cannot say whether even the best does."""
        share, query, value = self._word_share(places, words), self.query, self.value
        by_words = share / value("search_sure_word_share" if query.calibrated else "search_least_word_share")
        by_words[self._by_chance(words)] = 0
        if query.vector is None:
            return by_words
        cosines = self.corpus.cosines(query.vector, places)
        if query.unrelated is not None:  # some models give any two texts a cosine of 0.7
            zero = self.corpus.cosines(query.unrelated, places).clip(0, 0.99)
            cosines = (cosines - zero) / (1 - zero)
        likeness = share + value("search_cosine_share") * (cosines - share)
        of_document = self.corpus.count([kind_term("document")], self.known)[places]
        least = np.where(of_document, value("search_least_document_likeness"), value("search_least_likeness"))
        return np.asarray(np.maximum(by_words, likeness / least))
