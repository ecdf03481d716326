"""Reports with no model: the keyless researcher, and what is saved of a run cut short."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from pkb.clock import now
from pkb.document import QUOTABLE, Document, Kind, Sentence, cite
from pkb.report import Report, Status
from pkb.reports import StoredReport
from pkb.search.terms import keywords, terms
from pkb.threads import in_thread
from tools.checks.acceptance import NO_EVIDENCE
from tools.checks.draft import Draft
from tools.checks.freshness import as_it_stands, recheck
from tools.evidence.first_message import CATCH_UP_SECONDS, in_context
from tools.evidence.ranking import Ranked
from tools.evidence.recall import quotable_kinds, rank_sentences, rank_stored
from tools.evidence.selection import (
    ANSWERS,
    RELATED,
    SETTLES,
    distinct,
    in_reading_order,
    made_whole,
)
from tools.run.browsing import PAGE_HOURS
from tools.run.outcome import Failed, Outcome, Reported
from tools.run.providers import EXTRACTIVE
from tools.run.run import Run
from tools.web.errors import SearchUnavailable

BULLETS = 5
VALID_HOURS = 1
SHARE_OF_BEST = 0.6
INTRO = "These are the sentences that best match the question, picked by search with no model."
CUT_SHORT = "The research did not finish. This is the best evidence that it had gathered."
SUMMARY = "These are the sentences most typical of the text, picked by search with no model."

_ABOUT_NOW = re.compile(
    r"\b(?:today|tonight|yesterday|tomorrow|now|latest|newest|currently|recent(?:ly)?"
    r"|(?<!electric )(?<!alternating )(?<!direct )current(?= \w)|(?:this|last) (?:week|month|year)"
    r"|heute|aktuell\w*|neueste\w*|hoy|actualmente|aujourd'hui|actuellement)\b|今天|最新|现在|今日",
    re.IGNORECASE,
)
_ABOUT_THE_USER = re.compile(
    r"\b(?:[Mm]y|[Oo]ur|(?:[Dd]id|[Hh]ave|[Ww]as|[Ww]ere|[Aa]m) (?:I|we))\b"
)
_SUMMARY_WORDS = frozenset(
    terms(
        "summarise summarize summary overview gist tldr tl dr main key point idea finding takeaway "
        "say explain describe give tell please briefly short paper article document file page "
        "note text report what is this about"
    )
)


async def research_keylessly(
    run: Run, given: Sequence[Document] = (), earlier: StoredReport | None = None
) -> Reported:
    """PKB first, the web if the PKB falls short, and the best sentences as the report."""
    pkb, request, query = run.job.pkb, run.job.request, in_context(run.goal, earlier)
    if given and _SUMMARY_WORDS.issuperset(keywords(run.goal)):
        return Reported(_report(run, SUMMARY, await in_thread(_typical, given), "answered"))
    await in_thread(pkb.embed_in_background, CATCH_UP_SECONDS)

    async def best(
        kinds: Sequence[Kind], also: Sequence[Document], text: str = query
    ) -> list[Ranked]:
        return await in_thread(lambda: rank_stored(pkb, text, kinds, also=also))

    about_now = bool(_ABOUT_NOW.search(run.goal)) and not request.offline
    personal = _ABOUT_THE_USER.search(run.goal)
    ranked = await best((), given)  # what the user attached comes first, if it answers at all
    pages: list[Document] = []
    if _best(ranked) < ANSWERS and (about_now or personal) and not request.fresh:
        own = await best(quotable_kinds(fresh=True), given, _ABOUT_NOW.sub("", query))
        if _best(own) >= (ANSWERS if personal else SETTLES):
            ranked = own
            if about_now:
                run.warn(
                    "Your own files answer this, so the web was not searched. --fresh searches it."
                )
    if _best(ranked) < ANSWERS:
        kinds = quotable_kinds(fresh=request.fresh or about_now)
        ranked = await best(kinds, given)
        if not request.offline and (_best(ranked) < SETTLES or about_now):
            sent = run.goal if earlier and earlier.private else query
            try:
                pages = list((await run.search_web(sent, fresh=about_now)).pages.values())
            except SearchUnavailable:
                kinds = QUOTABLE  # an old copy, with its date, beats nothing
            ranked = await best(kinds, [*given, *pages])

    quotations = _best_quotations(ranked, ANSWERS)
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
        return _best_quotations(rank_sentences(run.job.pkb, run.goal, shown), RELATED)

    quotations = await in_thread(best_shown)
    await recheck(run, [quotation[0].document for quotation in quotations], PAGE_HOURS)
    report = _report(run, CUT_SHORT, quotations, "partial")
    if not report.citations:
        return outcome
    return Reported(replace(report, gaps=(outcome.message, *run.warnings)))


def _best(ranked: Sequence[Ranked]) -> float:
    return ranked[0].score if ranked else 0


def _best_quotations(ranked: Sequence[Ranked], floor: float) -> list[list[Sentence]]:
    ranked = [item for item in ranked if not item.sentence.text.endswith(("?", "？"))]
    made = Draft()
    if _best(ranked) >= floor:
        good = (item for item in distinct(ranked) if item.score >= _best(ranked) * SHARE_OF_BEST)
        for item in islice(good, BULLETS):
            made.add(made_whole(item.sentence))
    return made.quotations[:BULLETS]


def _typical(documents: Sequence[Document]) -> list[list[Sentence]]:
    """The sentences that hold most of the text's frequent words, each bringing new ones."""
    every = [sentence for document in documents for sentence in document.sentences()]
    prose = [s for s in every if s.kind == "prose" and 40 <= len(s.text) <= 500] or every
    words = {sentence: keywords(sentence.text) for sentence in prose}
    weight = Counter(word for held in words.values() for word in held if len(word) > 1)
    chosen: list[Sentence] = []
    while words and len(chosen) < BULLETS:
        best = max(words, key=lambda s: sum(weight[w] for w in words[s]) / (len(words[s]) + 10))
        chosen.append(best)
        for word in words.pop(best):
            weight[word] //= 2
    return [[sentence] for sentence in in_reading_order(chosen)]


def _reloaded(run: Run, documents: Sequence[Document]) -> list[Document]:
    return [new for old in documents if (new := run.job.pkb.documents.get(old.id))]


def _report(run: Run, intro: str, quotations: list[list[Sentence]], status: Status) -> Report:
    citations = tuple(cite(found) for each in quotations if (found := as_it_stands(run, each)))
    if not citations:
        intro, status = NO_EVIDENCE, "no_evidence"
    return Report(run.goal, intro, citations, tuple(run.warnings), status, EXTRACTIVE, now())
