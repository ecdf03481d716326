"""Searching in a run: letting what is found be quoted, and noting what went wrong."""

from typing import TYPE_CHECKING

from pkb.document import Document
from pkb.papers.identifiers import identifier
from pkb.papers.reference import Reference
from pkb.threads import in_thread
from tools.run.browsing import Found
from tools.run.job import Job
from tools.run.run import Run
from tools.web.errors import FetchFailed, SearchUnavailable
from tools.web.urls import is_url

if TYPE_CHECKING:
    from tools.run.literature import FoundPapers, Literature


async def literature_for(job: Job) -> "Literature":
    """It loads the web's libraries, which most questions do without."""

    def load() -> "Literature":
        from tools.run.literature import Literature

        return Literature(job)

    return await in_thread(load)


async def search_web(run: Run, query: str, *, fresh: bool = False) -> Found:
    """As `Run.search_web`. An engine that another stood in for is a gap of the report too."""
    found = await run.search_web(query, fresh=fresh)
    for outage in run.job.browser.outages:
        run.warn(f"{outage}, so another search engine was used.")
    return found


async def search_papers(run: Run, query: str) -> "FoundPapers":
    """Raises SearchUnavailable if no service answers. Each that fails is a gap of the report."""
    literature = await literature_for(run.job)
    try:
        found = await literature.search(query, run.ledger.document_ids)
    except SearchUnavailable as error:
        if not run.job.request.offline:
            outage = f"Paper search was unavailable ({error}), so papers may be missing."
            run.warn(outage, transient=True)
        raise
    for outage in found.outages:
        run.warn(f"{outage}, so some papers may be missing.", transient=True)
    if found.failures and not found.documents:
        reason = found.failures[0][1]
        run.warn(
            f"Papers were found, but none could be read (the first: {reason}).", transient=True
        )
    for paper in [*found.unread, *(paper for paper, _ in found.failures)]:
        run.job.browser.offer(paper.reference.address)
    for document in found.documents:
        run.ledger.admit(document)
    return found


async def paper_or_page(job: Job, name: str, *, robots: bool) -> Document:
    """What an address or an identifier names. A DOI's own page is seldom the paper."""
    if named := identifier(name):
        literature = await literature_for(job)
        wanted = Reference(doi=named.doi, arxiv_id=named.arxiv_id)
        held = None if named.version else await in_thread(literature.held, wanted)
        if held and (job.request.offline or literature.will_do(held)):
            return held
        try:
            return (await literature.named(named))[0]
        except FetchFailed as error:
            if not is_url(name):
                raise FetchFailed(f"Could not read {name}: {error}.") from error
    return await job.browser.page_or_copy(name, robots=robots)
