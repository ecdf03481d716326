"""Running paper-qa, with its default chunks and evidence, against a scripted server."""

import json
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measures import timed
from benchmarks.openai_server import OpenAIServer

# It is given the file's name, which spares it a model call, and it asks no service for details.
_PROGRAM = """
import asyncio, json, sys, time
from paperqa import Docs, Settings
async def main():
    settings = Settings(parsing={"use_doc_details": False, "multimodal": False})
    docs, found = Docs(), {"imported": time.time(), "chunks": []}
    await docs.aadd(sys.argv[1], citation="A filing", docname="filing", settings=settings)
    for question in sys.argv[2:]:
        session = await docs.aquery(question, settings=settings)
        found["chunks"].append([context.text.name for context in session.contexts])
    print(json.dumps(found))
asyncio.run(main())
"""
_SUMMARY = {"summary": "It bears on the question.", "relevance_score": 5}


class PaperQA(OpenAIServer):
    """The peer, and its model. Every attribute is of the last `ask`."""

    started = imported = first_request = 0.0  # by the clock

    def ask(self, file: Path, questions: Sequence[str]) -> list[set[int]]:
        """For each question, the pages of the chunks that its model was sent."""
        self.requests, self.first_request, self.started = [], 0, time.time()
        command: list[str | Path] = [self.programs / "python", "-c", _PROGRAM, file, *questions]
        found = json.loads(timed(command, self.settings)[1].splitlines()[-1])
        self.imported = found["imported"]
        assert all(found["chunks"]), "paper-qa gathered no evidence"
        return [{page for name in names for page in _pages(name)} for names in found["chunks"]]

    def answer(self, messages: list[dict[str, str]]) -> str:
        self.first_request = self.first_request or time.time()
        return json.dumps(_SUMMARY) if "relevance_score" in str(messages) else "A scripted answer."


def _pages(chunk: str) -> range:
    first, last = map(int, chunk.rpartition(" ")[2].split("-"))
    return range(first, last + 1)
