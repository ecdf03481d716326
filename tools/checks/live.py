"""Re-checking quotations against their sources as they are today."""

import asyncio
from collections.abc import Sequence

from pkb.document import Document
from pkb.papers.reference import UNDATED_RETRACTION
from pkb.paths import within
from pkb.report import Citation
from pkb.threads import in_thread
from tools.checks.retractions import Records, abstract_today
from tools.checks.verify import Finding, compare
from tools.run.job import Job
from tools.run.searching import literature_for
from tools.web.errors import FetchFailed
from tools.web.urls import canonical


async def check_live(
    job: Job, citations: Sequence[Citation], records: Records, *, attribution: bool
) -> list[Finding]:
    """Each quotation against its source as it is now; with `attribution`, its title too."""
    await job.sync()
    sources: dict[str, list[Citation]] = {}
    for citation in citations:
        sources.setdefault(citation.source, []).append(citation)
    today = await asyncio.gather(*(_today(job, cited) for cited in sources.values()))
    by_source = dict(zip(sources, today, strict=True))

    def check(citation: Citation) -> Finding:
        paper = citation.reference and job.pkb.references.up_to_date(citation.reference)
        record = records.found.get(paper.identifier) if paper else None
        if paper and (notice := (record and record.reference.retraction) or paper.retraction):
            return Finding("retracted", "" if notice == UNDATED_RETRACTION else f"notice: {notice}")
        return compare(citation, by_source[citation.source], attribution=attribution, record=record)

    return await in_thread(lambda: list(map(check, citations)))


async def _today(job: Job, citations: Sequence[Citation]) -> Document | Finding:
    """The source of these quotations."""
    citation = citations[0]
    if citation.kind == "question":
        return Finding("stands")
    if citation.kind == "page":
        try:
            if _is_from_a_service(citation):
                return await abstract_today(job, citations)
            if citation.reference:
                return await (await literature_for(job)).page_again(citation.source)
            return await job.browser.page(citation.source, robots=False, hours=0)
        except FetchFailed as error:
            return Finding("gone" if error.gone else "unreachable", str(error))
    origins = job.pkb.citations.from_snapshot(citation.snapshot)
    if not origins:
        return Finding("private", "it is not in this PKB")
    id = min(origins, key=lambda origin: origin[1].source != citation.source)[0]
    document = job.pkb.documents.get(id or 0)
    if document and within(document.source, job.missing_folders):
        return Finding("unreachable", "its folder is missing")
    return document or Finding("gone", "the file was deleted")


def _is_from_a_service(citation: Citation) -> bool:
    """Whether it is of an abstract that a service gave, and that its address does not serve."""
    paper = citation.reference
    if paper is None or paper.extent == "full" or citation.source != canonical(paper.address):
        return False
    return paper.extent == "title" or citation.locator.role == "abstract"
