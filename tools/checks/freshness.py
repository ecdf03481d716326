"""Before a report is accepted: do its sources still say what it quotes?"""

import asyncio
from collections.abc import Sequence
from pathlib import PurePath

from pkb.clock import day
from pkb.document import Document, Sentence, cite
from pkb.paths import within
from pkb.threads import in_thread
from tools.evidence.reading import read
from tools.run.run import Run
from tools.web.errors import FetchFailed

RECHECK_SECONDS = 8.0


async def recheck(run: Run, documents: Sequence[Document], hours: float) -> list[Document]:
    """Bring up to date each edited file, and each page but a paper that is older than `hours`.

    Returns those whose text has changed. One that cannot be reached is noted for the report.
    """
    job = run.job

    async def revalidate(page: Document) -> None:
        try:
            async with asyncio.timeout(RECHECK_SECONDS):
                await job.browser.page(page.source, robots=False, hours=hours)
        except (FetchFailed, TimeoutError) as error:
            _warn_of_copy(run, page, page.source, str(error) or "it was too slow")

    documents = list(dict.fromkeys(documents))
    pages = [d for d in documents if d.kind == "page" and not job.pkb.pages.is_paper(d)]
    await asyncio.gather(*map(revalidate, pages))
    files = [document for document in documents if document.kind == "file"]
    if not all(job.pkb.folders.is_current(file.source) for file in files):
        await job.sync()
    for file in files:
        if within(file.source, job.missing_folders):
            _warn_of_copy(run, file, PurePath(file.source).name, "its folder is missing")
    stored = [document for document in documents if document.kind != "question"]
    return await in_thread(lambda: [old for old in stored if job.pkb.documents.get(old.id) != old])


def as_it_stands(run: Run, quotation: Sequence[Sentence]) -> list[Sentence]:
    """The quotation in the latest copy of its source, or nothing if it is gone from there."""
    old = quotation[0].document
    new = old if old.kind == "question" else successor(run, old)
    return new.find(cite(quotation)) if new else []


def successor(run: Run, old: Document) -> Document | None:
    pkb = run.job.pkb
    return pkb.pages.get(old.source) if old.kind == "page" else pkb.documents.get(old.id)


def what_changed(run: Run, gone: Sequence[Sequence[Sentence]]) -> str:
    """What to tell a model whose quotations are out of date."""
    parts = ["Some of your quotations are out of date. Write the report again without them."]
    for old in dict.fromkeys(quotation[0].document for quotation in gone):
        lost = [s for quotation in gone for s in quotation if s.document == old]
        ids = ", ".join(f"s{number}" for s in lost if (number := run.ledger.number_of(s)))
        if new := successor(run, old):
            focus = " ".join(sentence.text for sentence in lost)
            parts.append(f"{old.ref} has changed, and no longer has {ids or 'that'}. It now says:")
            parts.append(read(run.ledger, new, focus, from_pkb=False))
        else:
            parts.append(f"{old.ref} has been deleted.")
    return "\n\n".join(parts)


def _warn_of_copy(run: Run, document: Document, name: str, reason: str) -> None:
    when = day(document.checked)
    run.warn(f"{name} could not be re-checked ({reason}); it is quoted from the copy of {when}.")
