"""Sentence embeddings from MiniLM, cached by text."""

import os
import sqlite3
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import groupby, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sage_core.contracts.cores import on_all_cores
from sage_core.contracts.errors import FeedUnavailable
from sage_core.contracts.home import Home
from sage_core.contracts.ids import digest
from sage_core.feeds.model_hub import ModelSettings, download_files

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "onnx/model.onnx",
)
DIMENSIONS = 384
# The model was trained on up to 256 word pieces, which is about this much.
MAX_CHARS = 1_000
MAX_PIECES = 512
# Stored this many at a time, so that a run that is cut short keeps its work.
_BATCH = 200

Vectors = NDArray[np.float32]


def model_folder() -> Path:
    settings = ModelSettings()
    default = settings.model_cache / f"{MODEL.replace('/', '--')}-{REVISION[:12]}"
    return (settings.embedding_model_folder or default).expanduser()


def missing_files() -> list[str]:
    folder = model_folder()
    return [file for file in FILES if not (folder / file).is_file()]


def download_model(*, offline: bool = False) -> Path:
    """The model's folder, fetching what it lacks unless offline. Raises FeedUnavailable."""
    folder = model_folder()
    if missing := missing_files():
        if ModelSettings().embedding_model_folder:
            raise FeedUnavailable(f"SAGE_EMBEDDING_MODEL_FOLDER lacks {missing[0]}")
        if offline:
            raise FeedUnavailable(f"{MODEL} is not downloaded and this run is offline")
        download_files(MODEL, REVISION, missing, folder)
    return folder


class _Encoder:
    """Straight on ONNX Runtime: importing fastembed would take a third of a search command's time."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self.pieces = partial(tokenizer.encode, padding=None, truncation=Truncation(MAX_PIECES))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(
            folder / "onnx/model.onnx", options, providers=["CPUExecutionProvider"]
        )

    def batches(self, texts: Sequence[str]) -> Iterator[dict[str, list[int]]]:
        """Texts with their pieces, equally many in a batch: padding would move the last digits."""
        pieces = {text: self.pieces(text[:MAX_CHARS]).ids for text in texts}
        for length, group in groupby(sorted(pieces.items(), key=_length), _length):
            while batch := dict(islice(group, MAX_PIECES // length)):
                yield batch

    def encode(self, batch: dict[str, list[int]]) -> dict[str, Vectors]:
        ids = np.array(list(batch.values()), np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        means = self.session.run(None, given)[0].mean(axis=1, dtype=np.float64)
        units = (np.asarray(mean / np.linalg.norm(mean), np.float32) for mean in means)
        return dict(zip(batch, units, strict=True))


def _length(text_and_pieces: tuple[str, list[int]]) -> int:
    return len(text_and_pieces[1])


@cache
def _load(folder: Path) -> _Encoder:
    try:
        return _Encoder(folder)
    except Exception as error:  # ONNX Runtime's and the tokenizer's errors share no narrower base
        raise FeedUnavailable(
            f"the files of {MODEL} are damaged ({type(error).__name__}); delete their folder"
        ) from None


def _open_cache(home: Home, shared: bool) -> sqlite3.Connection:
    models = ModelSettings().model_cache.expanduser()
    folder = models if shared and os.access(models, os.W_OK) else home.cache
    folder.mkdir(exist_ok=True)
    database = sqlite3.connect(folder / "embeddings.sqlite", timeout=60)
    database.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)")
    return database


def embed_once(folder: Path, text: str) -> Vectors:
    """The unit vector of a text that is not worth keeping, such as a query."""
    encoder = _load(folder)
    return encoder.encode(next(encoder.batches([text])))[text]


def cached_vectors(
    home: Home,
    model: str,
    texts: Sequence[str],
    compute: Callable[[Sequence[str]], list[bytes]],
    *,
    shared: bool = False,
) -> list[bytes]:
    """Each text's vector, computed once for a model.

    `shared` is for a bundle's own text: its vectors are kept beside the models, for all of a user's homes.
    """
    keys = {text: digest([model, text[:MAX_CHARS]]) for text in texts}
    with closing(_open_cache(home, shared)) as database:
        vectors = {
            text: row[0]
            for text, key in keys.items()
            for row in database.execute("SELECT vector FROM vectors WHERE key = ?", (key,))
        }
        missing = iter(
            sorted((text for text in keys if text not in vectors), key=len)
        )  # like ones batch well
        while new := list(islice(missing, _BATCH)):
            vectors.update(zip(new, compute([text[:MAX_CHARS] for text in new]), strict=True))
            with database:
                rows = [(keys[text], vectors[text]) for text in new]
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
    return [vectors[text] for text in texts]


def embed(home: Home, texts: Sequence[str], *, offline: bool = False, shared: bool = False) -> Vectors:
    """A unit vector for each text. Raises FeedUnavailable if the model is not to be had."""
    folder = download_model(offline=offline)

    def compute(new: Sequence[str]) -> list[bytes]:
        encoder = _load(folder)
        # Whole texts a thread keep the digits the same.
        found = ChainMap(*on_all_cores(encoder.encode, encoder.batches(new)))
        return [found[text].tobytes() for text in new]

    vectors = cached_vectors(home, str(folder), texts, compute, shared=shared)
    return np.frombuffer(b"".join(vectors), np.float32).reshape(-1, DIMENSIONS)


def similarities(vector: Vectors, others: NDArray[np.floating]) -> NDArray[np.float64]:
    """Cosines, rounded so that neither the number of others nor the processor decides a close call."""
    return np.round(others.astype(np.float64, copy=False) @ vector.astype(np.float64), 4)
