"""Text as vectors, from a small model that runs on this machine."""

import logging
import os
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pkb.settings import mend_proxy_variables

DEFAULT_WEIGHTS = "onnx/model_quantized.onnx"
MAX_TOKENS = 256
HUB_SECONDS = 4
# English models have about 30,000 word pieces, and multilingual ones about 250,000.
MULTILINGUAL_VOCABULARY = 100_000

Vectors = NDArray[np.float32]

_models: dict[str, "Embedder | None"] = {}
_not_downloaded: set[str] = set()
_loading = threading.Lock()


class Embedder:
    """A sentence-transformers model in ONNX form, mean-pooled to unit vectors."""

    def __init__(self, name: str, *, download: bool) -> None:
        """`name` is a Hugging Face repository or a folder, then optionally `#` and a file in it."""
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library loads
        import onnxruntime
        import tokenizers

        self.name = name
        repository, _, weights = name.partition("#")
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            _locate(repository, weights or DEFAULT_WEIGHTS, download),
            options,
            providers=["CPUExecutionProvider"],
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        tokenizer = tokenizers.Tokenizer.from_file(_locate(repository, "tokenizer.json", download))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self.multilingual = self._tokenizer.get_vocab_size() > MULTILINGUAL_VOCABULARY
        self._embed = lru_cache(2048)(self._compute)  # a run ranks many sentences more than once

    def knows(self, language: str) -> bool:
        return self.multilingual or language == "en"

    def embed(self, texts: Sequence[str]) -> Vectors:
        # One at a time: on a CPU a batch is no faster, and a quantised model gives a text a
        # slightly different vector in each batch.
        return np.stack([self._embed(text) for text in texts])

    def _compute(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text[: MAX_TOKENS * 12]).ids], dtype=np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        tokens = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        mean: Vectors = tokens.mean(axis=0)
        return mean / np.linalg.norm(mean)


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
