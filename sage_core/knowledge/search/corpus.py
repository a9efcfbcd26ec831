"""The index's segments as one collection, and the three ways of scoring it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from sage_core.contracts.days import DayRange
from sage_core.knowledge.search import vectors
from sage_core.knowledge.search.segment import Segment

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]
Scores = NDArray[np.float64]

# Cosines are computed for this many episodes, those whose signs agree most with the query's.
SHORTLIST = 1_500


@dataclass(frozen=True)
class WordScores:
    scores: Scores
    rarity: dict[str, float]  # each term's inverse document frequency
    unheard: int  # how many of the terms no episode holds


def _within(days: NDArray[np.int32], periods: Sequence[DayRange]) -> Mask:
    mask = np.zeros(len(days), bool)
    for period in periods:
        mask |= (days >= period.first.toordinal()) & (days <= period.last.toordinal())
    return mask


class Corpus:
    """Every method takes the episodes that were known as a mask, and reads nothing of the others."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self.offsets = np.cumsum([0, *(len(segment.row_ids) for segment in segments)])
        self.size = int(self.offsets[-1])
        self.row_ids, self.available_at, self.id_keys, self.word_counts = (
            np.concatenate([np.empty(0, np.int64), *(getattr(segment, name) for segment in segments)])
            for name in ("row_ids", "available_at", "id_keys", "word_counts")
        )

    def _with_offsets(self) -> Iterable[tuple[Segment, np.intp]]:
        return zip(self.segments, self.offsets, strict=False)

    def _postings(self, term: str, known: Mask) -> tuple[Places, NDArray[np.float32]]:
        held = [(*segment.postings(term), offset) for segment, offset in self._with_offsets()]
        held = [each for each in held if len(each[0])] or held[:1]
        places = np.concatenate([places + offset for places, _, offset in held])
        counts = np.concatenate([counts for _, counts, _ in held])
        kept = known[places]
        return (places, counts) if kept.all() else (places[kept], counts[kept])

    def observed_in(self, periods: Sequence[DayRange]) -> Mask:
        return np.concatenate([_within(segment.observed_days, periods) for segment in self.segments])

    def about(self, periods: Sequence[DayRange]) -> Mask:
        """Observed on those days, or naming one."""
        mask = self.observed_in(periods)
        for segment, offset in self._with_offsets():
            mask[segment.dated_places[_within(segment.dated_days, periods)] + offset] = True
        return mask

    def bm25(self, terms: Iterable[str], known: Mask, k1: float, b: float) -> WordScores:
        """Lucene's form, with the count, mean length and term frequencies of the known episodes alone."""
        count = np.count_nonzero(known)
        mean_words = max(int(self.word_counts @ known), 1) / count
        scores, rarity, unheard = np.zeros(self.size), {}, 0
        for term in dict.fromkeys(terms):
            places, counts = self._postings(term, known)
            rarity[term] = log(1 + (count - len(places) + 0.5) / (len(places) + 0.5))
            unheard += not len(places)
            saturation = self.word_counts[places] * (k1 * b / mean_words) + k1 * (1 - b) + counts
            np.add.at(scores, places, rarity[term] * (counts / saturation))
        return WordScores(scores, rarity, unheard)

    def count(self, terms: Iterable[str], known: Mask) -> NDArray[np.int16]:
        """How many of the terms each episode holds."""
        counts = np.zeros(self.size, np.int16)
        for term in terms:
            counts[self._postings(term, known)[0]] += 1
        return counts

    def sign_distances(self, query: NDArray[np.int8]) -> NDArray[np.uint16]:
        distances = np.zeros(self.size, np.uint16)
        query_signs = vectors.signs(query[None])[:, 0]
        for segment, offset in self._with_offsets():
            own = distances[offset : offset + len(segment.row_ids)]
            for row, bits in zip(segment.signs, query_signs, strict=True):
                own += np.bitwise_count(row ^ bits)
        return distances

    def shortlist(self, distances: NDArray[np.uint16], among: Mask) -> Places:
        """Ties at the edge all come in, so that the order of the rows decides nothing."""
        edge = np.bincount(distances[among]).cumsum().searchsorted(SHORTLIST)
        return np.flatnonzero(among & (distances <= edge))

    def cosines(self, query: NDArray[np.int8], places: Places) -> Scores:
        cosines = np.empty(len(places))
        for segment, offset in self._with_offsets():
            own = (places >= offset) & (places < offset + len(segment.row_ids))
            rows = places[own] - offset
            products = segment.vectors[rows].astype(np.float32) @ query.astype(np.float32)
            cosines[own] = products / segment.vector_lengths[rows]
        return np.asarray(cosines / vectors.lengths(query[None])[0])

    def best(self, places: Places, scores: Scores, depth: int) -> Places:
        """Highest score first. Of equals the newest leads, and then their ids decide."""
        if len(places) > depth:
            kept = scores >= np.partition(scores, -depth)[-depth]
            places, scores = places[kept], scores[kept]
        return places[np.lexsort((self.id_keys[places], -self.available_at[places], -scores))[:depth]]
