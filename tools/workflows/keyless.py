"""Reports with no model: the keyless researcher, and what is saved of a run cut short."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from pkb.clock import now
from pkb.document import QUOTABLE, Document, Kind, Sentence, cite
from pkb.report import Citation, Report, Status
from pkb.reports import StoredReport
from pkb.search.terms import keywords, terms
from pkb.threads import in_thread
from tools.checks.acceptance import NO_EVIDENCE
from tools.checks.draft import Draft
from tools.checks.freshness import as_it_stands, recheck
from tools.evidence.context import made_whole
from tools.evidence.first_message import CATCH_UP_SECONDS, with_thread
from tools.evidence.overview import asks_about_the_whole, gist
from tools.evidence.periods import is_about_the_user, without_period
from tools.evidence.ranking import Ranked
from tools.evidence.recall import quotable_kinds
from tools.evidence.selection import ANSWERS, LONG_CHARS, RELATED, SETTLES, best_match, distinct
from tools.evidence.windows import Window, in_reading_order
from tools.run.browsing import PAGE_HOURS
from tools.run.outcome import Failed, Outcome, Reported
from tools.run.providers import EXTRACTIVE
from tools.run.run import Run
from tools.run.searching import search_web
from tools.web.errors import SearchUnavailable

BULLETS = 5
MOST_BULLETS = 31  # where that many of the user's notes match as well as each other
AS_GOOD = 0.9
VALID_HOURS = 1
SHARE_OF_BEST = 0.6
INTRO = "These are the sentences that best match the question, picked by search with no model."
CUT_SHORT = "The research did not finish. This is the best evidence that it had gathered."
DATED = "These are from your documents of that month, picked by search with no model."
SUMMARY = "These are the sentences most typical of the text, picked by search with no model."

_ABOUT_NOW = re.compile(
    r"\b(?:today|tonight|yesterday|tomorrow|now|latest|newest|currently|recent(?:ly)?"
    r"|(?<!electric )(?<!alternating )(?<!direct )current(?= \w)|(?:this|last) (?:week|month|year)"
    r"|heute|aktuell\w*|neueste\w*|hoy|actualmente|aujourd'hui|actuellement)\b|今天|最新|现在|今日",
    re.IGNORECASE,
)
_NOTES = (".md", ".markdown", ".txt", ".org")
_ABOUT_NOTHING = frozenset(terms("write wrote written note down happen list show all journal"))
_DECISION = re.compile(
    r"\b(?:deci[ds]|agreed|cho[os]|settled|current|latest|going with|switch|instead|changed)",
    re.IGNORECASE,
)


async def research_keylessly(
    run: Run, given: Sequence[Document] = (), earlier: StoredReport | None = None
) -> Reported:
    """PKB first, the web if the PKB falls short, and the best sentences as the report."""
    pkb, request, query = run.job.pkb, run.job.request, with_thread(run.goal, earlier)
    library = run.job.library
    whole = given or await in_thread(library.asked_about, run.goal)
    if whole and asks_about_the_whole(run.goal, whole):
        return Reported(_report(run, SUMMARY, await in_thread(_typical, whole), "answered"))
    await in_thread(pkb.embed_in_background, CATCH_UP_SECONDS)
    if not given and (dated := await in_thread(_of_the_period, run)):
        return Reported(_report(run, DATED, dated, "answered"))

    async def best(
        kinds: Sequence[Kind], also: Sequence[Document], text: str = query
    ) -> list[Ranked]:
        return await in_thread(lambda: library.rank(text, kinds, also=also, sentences=True))

    about_now = bool(_ABOUT_NOW.search(run.goal)) and not request.offline
    personal = is_about_the_user(run.goal)
    ranked = await best((), given)  # what the user attached comes first, if it answers at all
    pages: list[Document] = []
    if request.papers:  # they have been searched for, and stand in for the web
        pages = [paper for paper in run.ledger.documents() if paper.reference]
        ranked = await best(quotable_kinds(fresh=request.fresh), [*given, *pages])
        ranked = [item for item in ranked if _suits_papers(item.window.document, given)]
    elif best_match(ranked) < ANSWERS and (about_now or personal) and not request.fresh:
        own = await best(quotable_kinds(fresh=True), given, _ABOUT_NOW.sub("", query))
        if best_match(own) >= (ANSWERS if personal else SETTLES):
            ranked = own
            if about_now:
                run.warn(
                    "Your own files answer this, so the web was not searched. --fresh searches it."
                )
    if best_match(ranked) < ANSWERS and not request.papers:
        kinds = quotable_kinds(fresh=request.fresh or about_now)
        ranked = await best(kinds, given)
        if not request.offline and (best_match(ranked) < SETTLES or about_now):
            sent = run.goal if earlier and earlier.private else query
            try:
                pages = list((await search_web(run, sent, fresh=about_now)).pages.values())
            except SearchUnavailable:
                kinds = QUOTABLE  # an old copy, with its date, beats nothing
            ranked = await best(kinds, [*given, *pages])

    quotations = _best_quotations(ranked, ANSWERS)
    if any(map(_DECISION.search, [run.goal, *(s.text for each in quotations for s in each)])):
        quotations = _latest_first(quotations)
    sources = [quotation[0].document for quotation in quotations]
    if await recheck(run, sources, PAGE_HOURS):
        return await research_keylessly(run, _reloaded(run, given), earlier)
    for source in sources:
        run.job.reuse.count(source, by_search=source not in pages)
    hours = VALID_HOURS if run.repeatable and not about_now else 0
    return Reported(_report(run, INTRO, quotations, "answered"), hours)


async def salvage(run: Run, outcome: Outcome) -> Outcome:
    """For a run that was cut short, a partial report of the best that it had gathered, if any."""
    if not isinstance(outcome, Failed):
        return outcome
    if run.draft:
        return Reported(
            replace(run.draft, status="partial", gaps=(outcome.message, *run.draft.gaps))
        )

    def best_shown() -> list[list[Sentence]]:
        shown = in_reading_order(s for row in run.ledger.latest() for s in run.ledger.current(row))
        passages = [Window(s.document, s.start, s.end, s.locator) for s in shown]
        ranking = run.job.library.ranking(run.goal, passages)
        return _best_quotations(ranking.best_sentences(passages), RELATED)

    quotations = await in_thread(best_shown)
    await recheck(run, [quotation[0].document for quotation in quotations], PAGE_HOURS)
    report = _report(run, CUT_SHORT, quotations, "partial")
    if not report.citations:
        return outcome
    return Reported(replace(report, gaps=(outcome.message, *run.warnings)))


def _suits_papers(document: Document, given: Sequence[Document]) -> bool:
    return document.kind != "page" or document.reference is not None or document in given


def _best_quotations(ranked: Sequence[Ranked], floor: float) -> list[list[Sentence]]:
    ranked = [item for item in ranked if _states_something(item.window)]
    made, best = Draft(), best_match(ranked)
    if best < floor:
        return []
    sources: set[Document] = set()
    for item in islice(distinct(ranked), MOST_BULLETS):
        document = item.window.document
        ties = document.kind != "page" and document not in sources and item.score >= best * AS_GOOD
        if ties or (len(made.quotations) < BULLETS and item.score >= best * SHARE_OF_BEST):
            made.add(made_whole(item.window.sentences()[0]))
            sources.add(document)
    return made.quotations[: max(BULLETS, len(sources))]


def _states_something(window: Window) -> bool:
    """A question does not, and nor does a paper's title or an entry of its reference list."""
    document = window.document
    is_title = window.text == document.title or window.locator.role == "references"
    return not (window.text.endswith(("?", "？")) or (document.reference and is_title))


def _latest_first(quotations: list[list[Sentence]]) -> list[list[Sentence]]:
    """The user's own words by date, so that a decision stands above the one that it replaced."""
    if any(quotation[0].document.kind == "page" for quotation in quotations):
        return quotations
    return sorted(quotations, key=lambda quotation: quotation[0].document.date, reverse=True)


def _of_the_period(run: Run) -> list[list[Sentence]]:
    """For a question that names a month: what matches in it, or else how each note begins."""
    library = run.job.library
    period, ids = library.dated(run.goal)
    if not period:
        return []
    query = without_period(run.goal)
    if not _ABOUT_NOTHING.issuperset(keywords(query)):
        ranked = library.rank(query, among=ids, sentences=True)
        return _latest_first(_best_quotations(ranked, RELATED))
    if len(ids) > MOST_BULLETS:
        run.warn(f"These are the last {MOST_BULLETS} of {len(ids)} documents of {period.since}.")
    documents = filter(None, map(library.pkb.documents.get, ids[::-1][:MOST_BULLETS]))
    openings = (document.sentences(0, LONG_CHARS) for document in documents)
    return [[next((s for s in each if s.kind == "prose"), each[0])] for each in openings]


def _typical(documents: Sequence[Document]) -> list[list[Sentence]]:
    """Of each one's gist, the sentences that hold most of its frequent words, without repeating."""
    chosen: list[Sentence] = []
    for document in documents[:MOST_BULLETS]:
        every = gist(document, LONG_CHARS // 2)
        prose = [s for s in every if s.kind == "prose" and 40 <= len(s.text) <= 500] or every
        words = {sentence: keywords(sentence.text, document.language) for sentence in prose}
        weight = Counter(word for held in words.values() for word in held if len(word) > 1)
        for _ in range(min(math.ceil(BULLETS / len(documents)), len(words))):
            worth = {
                s: sum(weight[w] for w in held) / (len(held) + 10) for s, held in words.items()
            }
            is_first = prose[0] in words  # it says what the document is
            chosen.append(prose[0] if is_first else max(worth, key=worth.__getitem__))
            for word in words.pop(chosen[-1]):
                weight[word] //= 2
    return [[sentence] for sentence in in_reading_order(chosen)]


def _reloaded(run: Run, documents: Sequence[Document]) -> list[Document]:
    return [new for old in documents if (new := run.job.pkb.documents.get(old.id))]


def _dated(quotation: Sequence[Sentence]) -> Citation:
    """With no intro to say when a note was written, even its file's time is worth showing."""
    citation, document = cite(quotation), quotation[0].document
    is_note = document.kind == "note" or document.source.lower().endswith(_NOTES)
    return replace(citation, published=document.date) if is_note else citation


def _report(run: Run, intro: str, quotations: list[list[Sentence]], status: Status) -> Report:
    citations = tuple(_dated(found) for each in quotations if (found := as_it_stands(run, each)))
    if not citations:
        intro, status = NO_EVIDENCE, "no_evidence"
    return Report(run.goal, intro, citations, tuple(run.warnings), status, EXTRACTIVE, now())
