"""Search with no key, through whichever of the engines that `ddgs` can read will answer."""

import asyncio
import time

from pkb.threads import in_thread
from tools.web.errors import SearchUnavailable
from tools.web.memory import Rest, WebMemory
from tools.web.search import engines

ENGINES_SECONDS = 6.0  # for all the engines together
PATIENCE_SECONDS = 1.5  # before the next engine is asked as well as a slow one
SPACING_SECONDS = 1.0
REST_SECONDS = 20.0  # for an engine that failed; doubles each time in a row
MAX_REST_SECONDS = 600.0


class Ddgs:
    def __init__(self, memory: WebMemory) -> None:
        self._memory = memory
        self._turn = asyncio.Lock()  # so that a search learns which engines the last one found down

    async def links(self, query: str) -> list[tuple[str, str]]:
        async with self._turn:
            return await self._first_answer(query)

    async def _first_answer(self, query: str) -> list[tuple[str, str]]:
        """Attempts overlap, so that a dead network costs one wait in all."""
        now = time.monotonic
        names = engines.available()
        waiting = [
            n for n in names if n not in self._memory.rests or self._memory.rests[n].until <= now()
        ]
        if waiting:
            await asyncio.sleep(self._memory.book_search(now(), SPACING_SECONDS))
        deadline = now() + ENGINES_SECONDS
        asked: dict[asyncio.Task[list[tuple[str, str]]], str] = {}
        try:
            while (waiting or asked) and (left := deadline - now()) > 0:
                if waiting:
                    name = waiting.pop(0)
                    asked[
                        asyncio.create_task(in_thread(engines.ask, name, query, ENGINES_SECONDS))
                    ] = name
                patience = min(left, PATIENCE_SECONDS) if waiting else left
                await asyncio.wait(asked, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
                for task in [task for task in asked if task.done()]:
                    name = asked.pop(task)
                    try:
                        links = task.result()
                    except SearchUnavailable as error:
                        self._rest(name, str(error))
                    else:
                        self._memory.rests.pop(name, None)
                        return links
            for name in asked.values():
                self._rest(name, "did not answer in time")
        finally:
            for task in asked:
                task.cancel()
        reasons = [
            f"{name} {self._memory.rests[name].reason}"
            for name in names
            if name in self._memory.rests
        ]
        raise SearchUnavailable(", ".join(reasons) or "ddgs has no usable engine; upgrade it")

    def _rest(self, name: str, reason: str) -> None:
        last = self._memory.rests.get(name)
        seconds = min(2 * last.seconds, MAX_REST_SECONDS) if last else REST_SECONDS
        self._memory.rests[name] = Rest(reason, seconds, time.monotonic() + seconds)
