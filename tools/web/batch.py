"""Reading the best results of a search side by side, without waiting long on any."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from pkb.document import Document
from tools.web.errors import FetchFailed

PAGES_A_SEARCH = 5
PATIENCE_SECONDS = 3.0  # after which the next result is tried beside a slow download
BATCH_SECONDS = 15.0


async def read_best(
    urls: list[str],
    read: Callable[[str], Coroutine[Any, Any, Document]],
    is_parsing: Callable[[str], bool],
) -> tuple[dict[str, Document], dict[str, str]]:
    """The first few pages that can be read, and why each of those that were tried could not."""
    clock = asyncio.get_running_loop().time
    deadline, waiting = clock() + BATCH_SECONDS, list(urls)
    running: dict[asyncio.Task[Document], tuple[str, float]] = {}  # URL, when it counts as slow
    pages: dict[str, Document] = {}
    failures: dict[str, str] = {}
    try:
        while True:
            # Only a download can be too slow: the time that parsing takes is ours.
            parsing = [url for url, _ in running.values() if is_parsing(url)]
            looking = len(pages) < PAGES_A_SEARCH and clock() < deadline
            prompt = [
                slow
                for url, slow in running.values()
                if looking and slow > clock() and url not in parsing
            ]
            if looking and waiting and len(pages) + len(parsing) + len(prompt) < PAGES_A_SEARCH:
                url = waiting.pop(0)
                task = asyncio.create_task(read(url))
                running[task] = url, clock() + PATIENCE_SECONDS
                continue
            if not (parsing or prompt or (looking and running and not pages)):
                break
            done, _ = await asyncio.wait(
                running,
                timeout=min([*prompt, deadline]) - clock() if looking else None,
                return_when=asyncio.FIRST_COMPLETED,
            )
            for task in done:
                url, _ = running.pop(task)
                try:
                    if (page := task.result()) not in pages.values():
                        pages[url] = page
                except FetchFailed as error:
                    failures[url] = str(error)
    finally:
        for task, (url, _) in running.items():
            task.cancel()
            failures[url] = "it was too slow"
    return pages, failures
