"""Bringing in what the user names: files, folders, bibliographies, URLs, DOIs and arXiv ids."""

import asyncio
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from pkb import PKB
from pkb.document import Document
from pkb.errors import QuothError, UsageError
from pkb.folders import Changes, Progress
from pkb.papers.identifiers import Identifier, identifier
from pkb.papers.reference import Reference
from pkb.threads import in_thread
from tools.run.budget import count
from tools.run.job import Job
from tools.run.run import Run
from tools.run.searching import literature_for, paper_or_page, search_papers
from tools.web.errors import FetchFailed, SearchUnavailable
from tools.web.urls import canonical, is_url
from tools.workflows.lookup import look_up_own

ATTACHED_DOCUMENTS = 200  # the rest of a large folder is found by search, like any other


async def add_named(
    job: Job, names: Sequence[str], progress: Progress | None = None, *, lookup: bool = False
) -> Changes:
    """What cannot be read is skipped with its reason, and the rest still goes in.

    With `lookup`, services are asked about the papers among the user's own files.
    """
    if lookup and job.request.offline:
        raise UsageError("--lookup asks Crossref and arXiv, so it cannot go with --offline.")
    paths = list(filter(_is_path, names))
    changes = await in_thread(job.pkb.folders.add, paths, progress) if paths else Changes()
    if lookup and paths:
        await look_up_own(job, paths, changes, progress)

    async def add_page(url: str) -> None:
        old = job.pkb.pages.get(canonical(url))
        try:
            _count(changes, old, await job.browser.page(url, robots=False, hours=0))
        except FetchFailed as error:
            changes.skipped[url] = str(error)

    async def add_papers(papers: dict[Identifier, str]) -> None:
        for paper, name in papers.items():  # one by one, since each service takes turns anyway
            try:
                await _add_paper(job, name, paper, changes)
            except FetchFailed as error:
                changes.skipped[name] = str(error)
                if is_url(name) and not job.request.offline:
                    del changes.skipped[name]
                    await add_page(name)

    remote = {name: identifier(name) for name in names if name not in paths}
    await asyncio.gather(
        add_papers({paper: name for name, paper in remote.items() if paper}),
        *(add_page(name) for name, paper in remote.items() if not paper),
    )
    return changes


async def attach(run: Run) -> list[Document]:
    """The documents of `--with`. It is an error if one of the names yields none.

    The papers that `--papers` asks for are brought into the run too.
    """
    pkb, request, documents = run.job.pkb, run.job.request, []
    for name in request.attached:
        if not _is_path(name):
            documents.append(await paper_or_page(run.job, name, robots=False))
            continue
        changes = await in_thread(partial(pkb.folders.add, [name], takes_new=False))
        await in_thread(pkb.folders.recognise, changes, run.job.progress())
        found = await in_thread(_files_at, pkb, name)
        if not found:
            reason = next(iter(changes.skipped.values()), "it has no file that Quoth reads")
            raise QuothError(f"Cannot read {name}: {reason}.")
        for path, reason in list(changes.skipped.items())[:5]:
            run.warn(f"{Path(path).name} was not read: {reason}.")
        if (more := len(changes.skipped) - 5) > 0:
            run.warn(f"Nor could {count(more, 'more file')} in {Path(name).name} be read.")
        for path, pages in list(changes.unread_pages.items())[:5]:
            run.warn(f"{count(len(pages), 'scanned page')} of {Path(path).name} could not be read.")
        documents += found
    await in_thread(run.job.library.refresh, documents)
    if request.papers and not request.deep:  # a deep run searches for each of its parts
        with suppress(SearchUnavailable):  # it is a gap of the report
            await search_papers(run, " ".join(run.job.sendable_texts))
    return list(dict.fromkeys(documents))


def _is_path(name: str) -> bool:
    """A file may be named like an arXiv id, and then it is meant even if it is not there."""
    is_named_like_a_file = re.fullmatch(r"[\d.v]+\.pdf", name, re.IGNORECASE)
    is_remote = identifier(name) and not (is_named_like_a_file or os.path.lexists(name))
    return not (is_url(name) or is_remote)


async def _add_paper(job: Job, name: str, paper: Identifier, changes: Changes) -> None:
    literature = await literature_for(job)
    old = await in_thread(literature.held, Reference(doi=paper.doi, arxiv_id=paper.arxiv_id))
    new, amiss = await literature.named(paper, even_a_title=True)
    _count(changes, old, new)
    if warning := "; ".join(
        filter(None, [*(new.reference.warnings if new.reference else ()), amiss])
    ):
        changes.warnings[name] = warning


def _count(changes: Changes, old: Document | None, new: Document) -> None:
    if new == old:
        changes.unchanged += 1
    else:
        (changes.updated if old else changes.added).append(new.source)


def _files_at(pkb: PKB, name: str) -> list[Document]:
    stored = filter(None, map(pkb.documents.at, sorted(pkb.documents.files_named(name))))
    return list(islice(stored, ATTACHED_DOCUMENTS))
