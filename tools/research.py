"""The research tools as plain functions. Each returns what the model is to read."""

import re

from pkb.content import one_line
from pkb.document import QUOTABLE, Document
from pkb.errors import UsageError
from tools.evidence import inert
from tools.grounding import sentence_numbered
from tools.privacy import private_phrase
from tools.reading import PART_CHARS, around, listing, read
from tools.recall import present, rank_stored, recall, show_writing
from tools.run import Run
from tools.selection import BUDGET_CHARS
from tools.threads import in_thread
from tools.user import is_yes
from tools.web.errors import FetchFailed, SearchUnavailable
from tools.web.library import Found
from tools.web.urls import canonical, is_url

MORE = 3  # times the usual evidence
UNREAD_RESULTS = 3
REMEMBERED_RESULTS = 10_000


async def pkb_search(run: Run, query: str, more: bool = False) -> str:
    run.desk.sync()
    found = recall(run, query, BUDGET_CHARS * (MORE if more else 1))
    return found or "The knowledge base has nothing on this."


async def pkb_fetch(run: Run, id: str, focus: str = "", part: int = 0) -> str:
    run.desk.sync()
    name = re.sub(r"^D(?=\d+$)", "d", id.strip(" []"))
    if number := re.fullmatch(r"[sS](\d{1,9})", name):
        return around(run, sentence_numbered(run, int(number[1]))[0])
    documents = run.desk.pkb.documents
    try:
        document = documents[documents.identify(canonical(name))]
    except UsageError:
        raise ValueError(
            f"There is no {id}. Use an id that you were shown, as d3 or s12."
        ) from None
    if document.kind in QUOTABLE:
        return read(run, document, focus, int(part), from_pkb=True)
    withheld = "That is out of date: a source that it cites has changed. Search again."
    return show_writing(run, document, PART_CHARS) or withheld


async def web_search(run: Run, query: str, more: bool = False) -> str:
    if not query.strip():
        raise ValueError("The query is empty.")
    if not run.desk.web.offline:
        await _check_privacy(run, query)
    try:
        found = await search_and_read(run, query)
    except SearchUnavailable as error:
        raise ValueError(
            f"Search is unavailable: {error}. That says nothing of what the web holds. "
            "Report from the evidence that you have."
        ) from error
    if not found.results:
        return "The search worked, and found nothing. Try other words."
    pages = list(found.pages.values())
    ranked = await in_thread(lambda: rank_stored(run.desk.pkb, query, kinds=(), also=pages))
    run.desk.embed_in_background()
    text = present(run, ranked, BUDGET_CHARS * (MORE if more else 1), from_pkb=False)
    parts = [text, listing("Could not be read:", list(found.failures.items())[:UNREAD_RESULTS])]
    if not text:
        parts[0] = listing("Read, but nothing matched:", [(p.ref, p.title) for p in pages])
    unread = [
        (url, title) for url, title in found.results if url not in found.pages | found.failures
    ]
    parts.append(listing("Not read:", unread[:UNREAD_RESULTS]))
    return "\n\n".join(filter(None, parts))


async def _check_privacy(run: Run, query: str) -> None:
    desk = run.desk
    own = {d.id for d in run.evidence.documents() if d.kind in ("file", "note")}
    seen = [shown.text for shown in run.evidence.latest() if shown.document_id in own]
    typed = [run.asked, *desk.typed]
    phrase = private_phrase(desk.pkb, query, typed=typed, private=desk.private_texts, seen=seen)
    if phrase is None:
        return
    question = f"This search has words from your own files:\n  {one_line(query)}\nSend it? [y/N]"
    if not (desk.ask and is_yes(await desk.wait_for_user(desk.ask, question))):
        raise ValueError(
            f"Not sent: “{inert(phrase)}” is from the user's private text. "
            "Rephrase the query in general terms."
        )
    desk.typed.append(query)


async def search_and_read(run: Run, query: str) -> Found:
    """Search, and let the pages be quoted. What goes wrong is noted for the report."""
    try:
        found = await run.desk.web.search(query, run.results_read)
    except SearchUnavailable as error:
        if not run.desk.web.offline:
            run.repeatable = False
            run.warn(f"Web search was unavailable ({error}), so the web may hold more than this.")
        raise
    if found.failures and not found.pages:
        run.repeatable = False
        reason = next(iter(found.failures.values()))
        run.warn(f"A web search had results, but none could be read (the first: {reason}).")
    if len(run.search_results) > REMEMBERED_RESULTS:
        run.search_results.clear()
        run.results_read.clear()
    run.results_read.update(found.pages)
    run.search_results |= {canonical(url): url for url, _ in found.results}
    for page in found.pages.values():
        run.evidence.read(page)
    return found


async def web_fetch(run: Run, url: str, focus: str = "") -> str:
    url = url.strip()
    if not is_url(url):
        raise ValueError("web_fetch takes only an http(s) URL.")
    typed = run.typed_url(url)
    address = url if run.any_url else typed or run.offered_url(url)
    if address is None:
        raise ValueError(
            "That URL is refused: it is not from the user, a search result or a page that you "
            "have read. Copy one exactly, or use web_search."
        )
    page = await fetch_or_stored(run, address, robots=not typed)
    text = read(run, page, focus, from_pkb=False)
    run.desk.embed_in_background()
    return text


async def fetch_or_stored(run: Run, url: str, *, robots: bool) -> Document:
    """The page, or an older copy if it cannot be had. Evidence always shows a copy's date."""
    try:
        return await run.desk.web.page(url, robots=robots)
    except FetchFailed as error:
        if stored := run.desk.pkb.pages.get(canonical(url)):
            return stored
        raise FetchFailed(f"Could not read {url}: {error}.", error.gone) from error


async def ask_user(run: Run, question: str) -> str:
    run.clarification, run.repeatable = " ".join(question.split()), False
    desk = run.desk
    answer = (await desk.wait_for_user(desk.ask, run.clarification)).strip() if desk.ask else ""
    if not answer:
        run.conclude("needs_clarification")
        return "The user is not there to answer. The run ends here."
    run.goal = run.asked = f"{run.asked}\n{answer}"
    return f"The user answers: {answer}"
