"""Text as vectors, from a small model that runs on this machine."""

import logging
import math
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from importlib import import_module
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pkb.settings import mend_proxy_variables

DEFAULT_WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
MAX_TOKENS = 256
HUB_SECONDS = 4
# English models have about 30,000 word pieces, and multilingual ones about 250,000.
MULTILINGUAL_VOCABULARY = 100_000

Vectors = NDArray[np.float32]

_models: dict[str, "Embedder | None"] = {}
_not_downloaded: set[str] = set()
_loading = threading.Lock()

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library loads


@dataclass(frozen=True)
class EmbeddingProfile:
    """How a family of models is meant to be used."""

    query_prefix: str = ""
    passage_prefix: str = ""
    pooling: Literal["mean", "first"] = "mean"
    unrelated: float | None = None  # the cosine of unrelated texts; measured if it is not known


_PROFILES = {  # by a part of the model's name
    "all-minilm-l6": EmbeddingProfile(unrelated=0.0),
    "e5-": EmbeddingProfile("query: ", "passage: "),
    "bge-": EmbeddingProfile(pooling="first"),
    "nomic-embed": EmbeddingProfile("search_query: ", "search_document: "),
}
# Each question has nothing to do with any of the statements.
_QUESTIONS = ("When did the war end?", "How is bread baked?", "Who wrote the national anthem?")
_STATEMENTS = (
    "The function returns a list of the files in the folder.",
    "Patients in the control group reported mild headaches after two weeks.",
    "The tenant shall pay the rent on the first day of each month.",
    "Glaciers in the region have retreated by four kilometres.",
)


class Embedder:
    """A sentence-transformers model in ONNX form, pooled to unit vectors."""

    def __init__(self, name: str, *, download: bool) -> None:
        """`name` is a Hugging Face repository or a folder, then optionally `#` and a file in it."""
        import onnxruntime
        import tokenizers

        self.profile = next(
            (p for part, p in _PROFILES.items() if part in name.lower()), EmbeddingProfile()
        )
        # What its vectors are stored under. Those made with no profile are not comparable.
        is_plain = replace(self.profile, unrelated=None) == EmbeddingProfile()
        self.name = name if is_plain else f"{name} (with its profile)"
        repository, _, weights = name.partition("#")
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        files = [_locate(repository, f, download) for f in (weights or DEFAULT_WEIGHTS, TOKENIZER)]
        with ThreadPoolExecutor(1) as beside:  # neither holds the interpreter's lock
            session = beside.submit(
                onnxruntime.InferenceSession, files[0], options, providers=["CPUExecutionProvider"]
            )
            tokenizer = tokenizers.Tokenizer.from_file(files[1])
            tokenizer.padding = None
            tokenizer.truncation = tokenizers.Truncation(MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
        self._session = session.result()
        self._inputs = [given.name for given in self._session.get_inputs()]
        self.multilingual = self._tokenizer.get_vocab_size() > MULTILINGUAL_VOCABULARY
        self.last_query = -math.inf  # when someone was last waiting for it
        self._embed = lru_cache(2048)(self._compute)  # a run ranks many sentences more than once

    def knows(self, language: str) -> bool:
        return self.multilingual or language == "en"

    def embed_query(self, query: str) -> Vectors:
        self.last_query = time.monotonic()
        return self._embed(self.profile.query_prefix + query)

    def nearness(self, cosines: Vectors) -> Vectors:
        """On one scale for every model: about 0 for unrelated texts, and 1 for the same text."""
        return (cosines - self._unrelated) / (1 - self._unrelated)

    @cached_property
    def _unrelated(self) -> float:
        if self.profile.unrelated is not None:
            return self.profile.unrelated
        return float(np.max([self.embed(_STATEMENTS) @ self.embed_query(q) for q in _QUESTIONS]))

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One at a time: on a CPU a batch is no faster, and a quantised model gives a text a
        # slightly different vector in each batch.
        return np.stack([self._embed(self.profile.passage_prefix + text) for text in texts])

    def _compute(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text[: MAX_TOKENS * 12]).ids], dtype=np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        pooled: Vectors = tokens[0] if self.profile.pooling == "first" else tokens.mean(axis=0)
        return pooled / np.linalg.norm(pooled)


def load(name: str, *, download: bool) -> Embedder | None:
    """The named model, loaded once a process. Without it, search goes by keyword alone."""
    with _loading:
        # What an offline caller could not have, one that may download can.
        if name not in _models or (download and name in _not_downloaded):
            _not_downloaded.discard(name)
            try:
                _models[name] = None if name == "none" else Embedder(name, download=download)
            except Exception as error:  # three libraries, each with failures of its own
                _models[name] = None
                if not download:
                    _not_downloaded.add(name)
                logging.getLogger("quoth").warning(
                    "Searching by keyword only: the embedding model %s is not available (%s).",
                    name,
                    str(error).partition("\n")[0].partition(". ")[0] or type(error).__name__,
                )
        return _models[name]


def import_runtime() -> None:
    with suppress(ImportError):  # `load` says so
        import_module("onnxruntime")


def _locate(repository: str, file: str, download: bool) -> str:
    if Path(repository).is_dir():
        return str(Path(repository, file))
    import huggingface_hub as hub
    import huggingface_hub.constants

    # The hub's own look-up first imports an HTTP client, which takes a third of a search's time.
    cache = Path(huggingface_hub.constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    for cached in sorted(cache.glob(f"snapshots/*/{file}")):
        return str(cached)
    if not download:
        raise FileNotFoundError("it is not downloaded yet, and this run is offline")
    mend_proxy_variables()
    # With no network the download would retry for minutes, where this fails at once.
    hub.get_hf_file_metadata(hub.hf_hub_url(repository, file), timeout=HUB_SECONDS)
    return hub.hf_hub_download(repository, file)
