"""Bringing in what the user names: files, folders and URLs."""

import asyncio
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from pkb import PKB
from pkb.document import Document
from pkb.errors import QuothError
from pkb.folders import Changes, Progress
from pkb.threads import in_thread
from tools.run.budget import count
from tools.run.job import Job
from tools.run.run import Run
from tools.web.errors import FetchFailed
from tools.web.urls import canonical, is_url

ATTACHED_DOCUMENTS = 200  # the rest of a large folder is found by search, like any other


async def add_named(job: Job, names: Sequence[str], progress: Progress | None = None) -> Changes:
    """What cannot be read is skipped with its reason, and the rest still goes in."""
    paths = [name for name in names if not is_url(name)]
    changes = await in_thread(job.pkb.folders.add, paths, progress) if paths else Changes()

    async def add_page(url: str) -> None:
        old = job.pkb.pages.get(canonical(url))
        try:
            new = await job.browser.page(url, robots=False, hours=0)
        except FetchFailed as error:
            changes.skipped[url] = str(error)
        else:
            changes.unchanged += new == old
            if new != old:
                (changes.updated if old else changes.added).append(new.source)

    await asyncio.gather(*map(add_page, dict.fromkeys(filter(is_url, names))))
    return changes


async def attach(run: Run) -> list[Document]:
    """The documents of `--with`. It is an error if one of the names yields none."""
    pkb, documents = run.job.pkb, []
    for name in run.job.request.attached:
        if is_url(name):
            documents.append(await run.job.browser.page_or_copy(name, robots=False))
            continue
        changes = await in_thread(partial(pkb.folders.add, [name], takes_new=False))
        await in_thread(pkb.folders.recognise, changes, run.job.progress())
        found = await in_thread(_files_at, pkb, name)
        if not found:
            reason = next(iter(changes.skipped.values()), "it has no file that Quoth reads")
            raise QuothError(f"Cannot read {name}: {reason}.")
        for path, reason in list(changes.skipped.items())[:5]:
            run.warn(f"{Path(path).name} was not read: {reason}.")
        for path, pages in list(changes.unread_pages.items())[:5]:
            run.warn(f"{count(len(pages), 'scanned page')} of {Path(path).name} could not be read.")
        documents += found
    await in_thread(run.job.library.refresh, documents)
    return list(dict.fromkeys(documents))


def _files_at(pkb: PKB, name: str) -> list[Document]:
    stored = filter(None, map(pkb.documents.at, sorted(pkb.documents.files_named(name))))
    return list(islice(stored, ATTACHED_DOCUMENTS))
