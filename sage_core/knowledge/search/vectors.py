"""Episodes and queries as vectors, and the compact form in which the index compares them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from sage_core.contracts.episode import Episode
from sage_core.contracts.home import Home
from sage_core.knowledge.language.embedder import remote_embedder
from sage_core.knowledge.language.sentences import split_sentences
from sage_core.knowledge.search.words import DAY
from sage_core.signals import embedding
from sage_core.signals.embedding import Vectors

_LISTING = re.compile(r"Sanction[\w ]*(?=: )")
_UNRELATED = "My grandmother knits woollen socks."
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# An answer searches more than once.
QUERIES_KEPT = 256


@dataclass(frozen=True)
class Embedder:
    """One model. Each has an index of its own, so two models' vectors never meet."""

    name: str
    embed_texts: Callable[[Sequence[str], bool], Vectors]  # the flag says that they are a bundle's own
    embed_query: Callable[[str], Vectors]
    is_default: bool = False

    @cached_property
    def unrelated(self) -> NDArray[np.int8] | None:
        """A vector on another subject. The thresholds allow for MiniLM's, so it needs none."""
        return None if self.is_default else quantised(self.embed_query(_UNRELATED))


def configured_embedder(home: Home, offline: bool) -> Embedder:
    """Raises SageError if its model is not to be had."""
    if remote := remote_embedder(home, offline=offline):
        return Embedder(
            remote.name, lambda texts, _: remote.embed(texts), lambda query: remote.embed([query])[0]
        )
    folder = embedding.download_model(offline=True)
    return Embedder(
        str(folder),
        lambda texts, of_bundle: embedding.embed(home, texts, offline=True, shared=of_bundle),
        lru_cache(QUERIES_KEPT)(partial(embedding.embed_once, folder)),
        is_default=True,
    )


def gists(episode: Episode) -> list[str]:
    """The sentences that stand for an episode.

    A model makes little of days, figures and ships' names, which the rest of search matches exactly.
    Without them, years of readings and listings are a few hundred sentences, each embedded once.
    """
    if f'"{episode.title}"' in episode.text:
        return [episode.title]  # a headline, which triage has embedded already
    if episode.kind != "document" and (listing := _LISTING.match(episode.title)):
        return [listing[0]]
    text = _NUMBER.sub("1", DAY.sub("that day", f"{episode.title}\n{episode.text}"))
    said = list(dict.fromkeys(split_sentences(text))) or [""]
    return [said[0], *said]  # the title counts twice


def _summed(embedder: Embedder, episodes: Sequence[Episode], of_bundle: bool) -> NDArray[np.int8]:
    place: dict[str, int] = {}
    places = [[place.setdefault(gist, len(place)) for gist in gists(episode)] for episode in episodes]
    embedded = embedder.embed_texts(list(place), of_bundle)
    return quantised(np.stack([embedded[own].sum(axis=0) for own in places]))


def episode_vectors(embedder: Embedder, episodes: Sequence[Episode]) -> NDArray[np.int8]:
    runs = groupby(episodes, lambda episode: episode.kind == "entity")
    return np.concatenate([_summed(embedder, list(run), of_bundle) for of_bundle, run in runs])


def quantised(vectors: Vectors) -> NDArray[np.int8]:
    """Whole numbers multiply exactly, so a cosine does not depend on where a row lies in the index."""
    largest = np.abs(vectors).max(axis=-1, keepdims=True, initial=1e-9)
    return np.asarray(np.rint(vectors * (127 / largest)), np.int8)


def signs(vectors: NDArray[np.int8]) -> NDArray[np.uint64]:
    """A bit a dimension, as a row for each 64 dimensions and a column a vector."""
    packed = np.packbits(vectors > 0, axis=1)
    return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64).T)


def lengths(vectors: NDArray[np.int8]) -> NDArray[np.float64]:
    squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32)
    return np.asarray(np.sqrt(np.maximum(squares, 1)))
