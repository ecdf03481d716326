"""Running gpt-researcher against a scripted OpenAI-style server and the loopback web."""

import json
from pathlib import Path

from benchmarks.measures import timed
from benchmarks.openai_server import OpenAIServer
from eval.fakes.model import count_tokens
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


class GptResearcher(OpenAIServer):
    """The peer, and its model. `requests`, `embedded` and `context` are of the last question."""

    def __init__(self, programs: Path, web: LoopbackWeb, *, embeddings: bool) -> None:
        super().__init__(programs)
        self.context = ""
        self._web, self._embeddings = web, embeddings
        self._question = ""

    def ask(self, question: str, folder: Path) -> float:
        """The seconds that its whole process takes to write a report."""
        self.requests, self.embedded, self.context, self._question = [], [], "", question
        settings = self.settings | {
            "RETRIEVER": "searx",
            "SEARX_URL": self._web.url,
            "ALLOW_PRIVATE_URLS": "true",
        }
        if self._embeddings:
            settings["CONTEXT_FILTER"] = "embeddings"
            # Or it sends OpenAI's token ids in place of the text.
            settings["EMBEDDING_KWARGS"] = json.dumps({"check_embedding_ctx_length": False})
        command = (self.programs / "python", "-c", _PROGRAM, question)
        seconds, output = timed(command, settings, cwd=folder)
        # It turns most failures into an empty result, which would pass for a cheap one. But its
        # embeddings filter can fairly leave nothing to report from.
        assert self.context or self.embedded, f"gpt-researcher wrote no report:\n{output}"
        return seconds

    @property
    def embedded_tokens(self) -> int:
        return sum(map(count_tokens, self.embedded))

    def answer(self, messages: list[dict[str, str]]) -> str:
        prompt = messages[-1]["content"]
        if _AFTER_CONTEXT in prompt:
            self.context = prompt.rpartition(_AFTER_CONTEXT)[0]
            return "# Report\n\nA scripted report."
        if prompt.startswith("task:"):
            role = "You are a research assistant who writes well-sourced reports."
            return json.dumps({"server": "Research Agent", "agent_role_prompt": role})
        return json.dumps([f"{self._question} {angle}" for angle in _ANGLES])
