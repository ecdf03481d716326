"""The tools that find evidence. Each docstring is what the model is told."""

import re
from typing import TYPE_CHECKING

from pkb.document import QUOTABLE
from pkb.errors import UsageError
from pkb.search.scope import Scope
from pkb.threads import in_thread
from tools.checks.privacy import address_as_found, clear_for_sending
from tools.checks.quotes import sentence_numbered
from tools.evidence import catalogue
from tools.evidence.presentation import about_paper, joined, listing
from tools.evidence.reading import PART_CHARS, around, read
from tools.evidence.recall import MORE, present, present_papers, recall, show_writing
from tools.evidence.selection import PLAIN_CHARS, is_related
from tools.evidence.tables import show_table
from tools.model.tool import tool
from tools.run.browsing import Found
from tools.run.outcome import Unclear
from tools.run.run import Run
from tools.run.searching import paper_or_page, search_papers, search_web
from tools.web.errors import SearchUnavailable
from tools.web.urls import canonical, is_url, spelling_in, urls_in

if TYPE_CHECKING:
    from tools.run.literature import FoundPapers
    from tools.web.papers.paper import Paper

UNREAD_HITS = 3
NOTHING_FOUND = "The search worked, and found nothing. Try other words."


@tool("Looking in the knowledge base", read_only=True)
async def pkb_search(run: Run, query: str, more: bool = False) -> str:
    """Search the user's notes, files and stored pages. more=true is for a broad question."""
    await run.job.sync()
    fresh = run.job.request.fresh
    found = await in_thread(lambda: recall(run.ledger, query, fresh=fresh, more=more))
    return found or "The knowledge base has nothing on this."


@tool("Looking in the knowledge base", read_only=True)
async def pkb_list(
    run: Run,
    in_: str = "",
    tag: str = "",
    since: str = "",
    until: str = "",
    where: dict[str, object] | None = None,
    contains: str = "",
    part: int = 1,
) -> str:
    """List and count all documents that match, for "which", "how many" and totals. in: a folder;
    since, until: YYYY-MM(-DD); where: properties; contains: exact text.
    """
    await run.job.sync()
    run.depend_on_everything()
    scope = Scope.of(in_ or None, tag, since, until, where)
    ids = await in_thread(catalogue.listed, run.job.library, scope, contains)
    return await in_thread(catalogue.rows, run.ledger, ids, contains, int(part) or 1)


@tool("Reading", read_only=True)
async def pkb_fetch(
    run: Run, id: str, focus: str = "", section: str = "", pages: str = "", part: int = 0
) -> str:
    """Read around a sentence (s12), or a document (d3): what bears on focus, a section by its
    heading, PDF pages ("3-5"), or else all in order, a part at a time.
    """
    await run.job.sync()
    return await in_thread(_fetch, run, id, focus, section, pages, int(part))


@tool("Reading the web", read_only=True)
async def web_search(run: Run, query: str, more: bool = False, papers: bool = False) -> str:
    """Search the web for the passages that best match the query, so make it specific. papers=true
    searches scholarly papers, by a few keywords or a DOI.
    """
    if not query.strip():
        raise ValueError("The query is empty.")
    if not run.job.request.offline:
        await clear_for_sending(run, query)
    chars = PLAIN_CHARS * (MORE if more else 1)
    try:
        if papers or run.job.request.papers:
            return await in_thread(
                _present_papers, run, query, await search_papers(run, query), chars
            )
        found = await search_web(run, query)
    except SearchUnavailable as error:
        raise ValueError(
            f"Search is unavailable: {error}. That says nothing of what the web holds. "
            "Report from the evidence that you have."
        ) from error
    if not found.hits:
        return NOTHING_FOUND
    return await in_thread(_present_found, run, query, found, chars)


@tool("Reading the web", read_only=True)
async def web_fetch(run: Run, url: str, focus: str = "") -> str:
    """Read a page or PDF, or what of it bears on focus. The URL must be exactly as the user, a
    search or a source gave it.
    """
    url = url.strip()
    if not is_url(url):
        raise ValueError("web_fetch takes only an http(s) URL.")
    typed = spelling_in(url, urls_in(run.asked))
    address = (
        url if run.job.request.any_url else typed or await in_thread(address_as_found, run, url)
    )
    if address is None:
        raise ValueError(
            "That URL is refused: it is not from the user, a search result or a page that you "
            "have read. Copy one exactly, or use web_search."
        )
    page = await paper_or_page(run.job, address, robots=not typed)
    if page not in run.job.library:
        raise ValueError("That page is outside the documents that the user chose.")
    text = await in_thread(lambda: read(run.ledger, page, focus, about=run.goal, from_pkb=False))
    await in_thread(run.job.pkb.embed_in_background)
    return text


@tool()
async def ask_user(run: Run, question: str) -> str | Unclear:
    """Ask the user one short question, only if theirs could mean very different things."""
    question = " ".join(question.split())
    if answer := await run.job.ask(question):
        run.clarify(answer)
        return f"The user answers: {answer}"
    return Unclear(question)


def _fetch(run: Run, id: str, focus: str, section: str, pages: str, part: int) -> str:
    name = re.sub(r"^D(?=\d+$)", "d", id.strip(" []"))
    if number := re.fullmatch(r"[sS](\d{1,9})", name):
        return around(run.ledger, sentence_numbered(run, int(number[1]))[0])
    documents = run.job.pkb.documents
    try:
        document = documents[documents.identify(canonical(name))]
    except UsageError:
        raise ValueError(
            f"There is no {id}. Use an id that you were shown, as d3 or s12."
        ) from None
    if document not in run.job.library:
        raise ValueError(f"{id} is outside the documents that the user chose.")
    if document.kind in QUOTABLE:
        return read(
            run.ledger,
            document,
            focus,
            part,
            section=section,
            pages=pages,
            about=run.goal,
            from_pkb=True,
        )
    if table := run.job.pkb.tables.get(document.id):
        return show_table(run.ledger, document.id, table, focus or run.goal)
    withheld = "That is out of date: a source that it cites has changed. Search again."
    return show_writing(run.ledger, document, PART_CHARS) or withheld


def _present_found(run: Run, query: str, found: Found, chars: int) -> str:
    pages = list(found.pages.values())
    ranked = run.job.library.rank(query, (), also=pages)
    run.job.pkb.embed_in_background()
    unread = [hit for hit in found.hits if hit.url not in found.pages | found.failures]
    return joined(
        (present(run.ledger, ranked, chars, from_pkb=False) if is_related(ranked) else "")
        or listing("Read, but nothing matched:", [(page.ref, page.title) for page in pages]),
        listing("Could not be read:", list(found.failures.items())[:UNREAD_HITS]),
        listing("Not read:", unread[:UNREAD_HITS]),
    )


def _present_papers(run: Run, query: str, found: "FoundPapers", chars: int) -> str:
    def entry(paper: "Paper", *more: str) -> tuple[str, str]:
        about = [*more, about_paper(paper.reference), paper.title]
        return paper.reference.address, "; ".join(filter(None, about))

    failed = [entry(paper, reason) for paper, reason in found.failures]
    return joined(
        present_papers(run.ledger, query, found.documents, chars),
        listing("The full text could not be read:", failed[:UNREAD_HITS], chars=240),
        listing("Not read:", map(entry, found.unread[:UNREAD_HITS]), chars=240),
        "" if found.documents or found.unread or failed else NOTHING_FOUND,
        *(f"({outage}.)" for outage in found.outages),
    )
