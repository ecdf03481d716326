"""A scripted OpenAI-style server for the peers, which embeds with Quoth's own model."""

import json
from functools import cache
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measures import embedder
from eval.fakes.model import ModelRequest
from eval.fakes.server import LoopbackServer, respond

PIECE_CHARS = 1000  # the model reads no more, so a longer text gets the mean of its pieces


class OpenAIServer(LoopbackServer):
    def __init__(self, programs: Path) -> None:
        self.programs = programs
        self.requests: list[ModelRequest] = []
        self.embedded: list[str] = []

    def answer(self, messages: list[dict[str, str]]) -> str:
        raise NotImplementedError

    @property
    def settings(self) -> dict[str, str]:
        tokenizers = "lib/*/site-packages/litellm/litellm_core_utils/tokenizers"
        return {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "scripted-model-key",
            "TIKTOKEN_CACHE_DIR": str(next(self.programs.parent.glob(tokenizers))),
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }

    def handle(self, request: BaseHTTPRequestHandler) -> None:
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        reply: dict[str, Any] = {"id": "scripted", "created": 0, "model": body["model"]}
        reply["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        if request.path.endswith("/embeddings"):
            texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
            self.embedded += texts
            reply["data"] = [{"index": n, "embedding": _embed(t)} for n, t in enumerate(texts)]
        else:
            self.requests.append(ModelRequest(body, {}))
            message = {"role": "assistant", "content": self.answer(body["messages"])}
            part = "delta" if body.get("stream") else "message"
            reply["choices"] = [{"index": 0, part: message, "finish_reason": "stop"}]
        if body.get("stream"):
            events = f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n"
            respond(request, 200, events.encode(), "text/event-stream")
        else:
            respond(request, 200, json.dumps(reply).encode(), "application/json")


@cache
def _embed(text: str) -> list[float]:
    pieces = [text[start : start + PIECE_CHARS] for start in range(0, len(text) or 1, PIECE_CHARS)]
    mean = embedder().embed(pieces).mean(axis=0)
    return [float(number) for number in mean / np.linalg.norm(mean)]
