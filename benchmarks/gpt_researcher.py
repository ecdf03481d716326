"""Running gpt-researcher against a scripted OpenAI-style server and the loopback web."""

import json
from functools import cache
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from benchmarks.measures import embedder, timed
from eval.fakes.model import ModelRequest, count_tokens
from eval.fakes.server import LoopbackServer, respond
from eval.fakes.web import LoopbackWeb

_PROGRAM = """
import asyncio, sys
from gpt_researcher import GPTResearcher
async def main():
    researcher = GPTResearcher(sys.argv[1])
    await researcher.conduct_research()
    print(await researcher.write_report())
asyncio.run(main())
"""
# Queries so close to the question find much the same pages, which keeps its costs low.
_ANGLES = ("facts", "history", "explained")
_AFTER_CONTEXT = "Using the above information"  # in its prompt for the report


class GptResearcher(LoopbackServer):
    """The peer, and its model. `requests`, `embedded` and `context` are of the last question."""

    def __init__(self, programs: Path, web: LoopbackWeb, *, embeddings: bool) -> None:
        self.requests: list[ModelRequest] = []
        self.embedded: list[str] = []
        self.context = ""
        self._programs, self._web, self._embeddings = programs, web, embeddings
        self._question = ""

    def ask(self, question: str, folder: Path) -> float:
        """The seconds that its whole process takes to write a report."""
        self.requests, self.embedded, self.context, self._question = [], [], "", question
        tokenizers = "lib/*/site-packages/litellm/litellm_core_utils/tokenizers"
        settings = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": "scripted-model-key",
            "RETRIEVER": "searx",
            "SEARX_URL": self._web.url,
            "ALLOW_PRIVATE_URLS": "true",
            "TIKTOKEN_CACHE_DIR": str(next(self._programs.parent.glob(tokenizers))),
        }
        if self._embeddings:
            settings["CONTEXT_FILTER"] = "embeddings"
            # Or it sends OpenAI's token ids in place of the text.
            settings["EMBEDDING_KWARGS"] = json.dumps({"check_embedding_ctx_length": False})
        command = (self._programs / "python", "-c", _PROGRAM, question)
        seconds, output = timed(command, settings, cwd=folder)
        # It turns most failures into an empty result, which would pass for a cheap one. But its
        # embeddings filter can fairly leave nothing to report from.
        assert self.context or self.embedded, f"gpt-researcher wrote no report:\n{output}"
        return seconds

    @property
    def embedded_tokens(self) -> int:
        return sum(map(count_tokens, self.embedded))

    def handle(self, request: BaseHTTPRequestHandler) -> None:
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        reply: dict[str, Any] = {"id": "scripted", "created": 0, "model": body["model"]}
        if request.path.endswith("/embeddings"):
            texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
            self.embedded += texts
            reply["data"] = [{"index": n, "embedding": _embed(t)} for n, t in enumerate(texts)]
        else:
            self.requests.append(ModelRequest(body, {}))
            message = {"role": "assistant", "content": self._answer(body["messages"])}
            part = "delta" if body.get("stream") else "message"
            reply["choices"] = [{"index": 0, part: message, "finish_reason": "stop"}]
        if body.get("stream"):
            events = f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n"
            respond(request, 200, events.encode(), "text/event-stream")
        else:
            respond(request, 200, json.dumps(reply).encode(), "application/json")

    def _answer(self, messages: list[dict[str, str]]) -> str:
        prompt = messages[-1]["content"]
        if _AFTER_CONTEXT in prompt:
            self.context = prompt.rpartition(_AFTER_CONTEXT)[0]
            return "# Report\n\nA scripted report."
        if prompt.startswith("task:"):
            role = "You are a research assistant who writes well-sourced reports."
            return json.dumps({"server": "Research Agent", "agent_role_prompt": role})
        return json.dumps([f"{self._question} {angle}" for angle in _ANGLES])


@cache
def _embed(text: str) -> list[float]:
    return [float(number) for number in embedder().embed([text])[0]]
