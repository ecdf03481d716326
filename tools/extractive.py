"""Reports with no model: the keyless researcher, and what is saved of a run cut short."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from pkb.clock import now
from pkb.document import QUOTABLE, Document, Sentence, cite
from pkb.report import Report, Status
from pkb.reports import StoredReport
from pkb.words import keywords, terms
from tools.drafting import Draft
from tools.freshness import as_it_stands, recheck
from tools.model.providers import EXTRACTIVE
from tools.opening import CATCH_UP_SECONDS, in_context
from tools.ranking import Ranked
from tools.recall import quotable_kinds, rank_sentences, rank_stored
from tools.reporting import NO_EVIDENCE
from tools.research import search_and_read
from tools.run import Run
from tools.selection import ANSWERS, RELATED, SETTLES, distinct, in_reading_order, made_whole
from tools.web.errors import SearchUnavailable
from tools.web.library import PAGE_HOURS

BULLETS = 5
SHARE_OF_BEST = 0.6
INTRO = "These are the sentences that best match the question, picked by search with no model."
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
) -> Report:
    """PKB first, the web if the PKB falls short, and the best sentences as the report."""
    desk, query = run.desk, in_context(run.goal, earlier)
    if given and _SUMMARY_WORDS.issuperset(keywords(run.goal)):
        return _report(run, SUMMARY, _typical(given), "answered")
    desk.embed_in_background(wait=CATCH_UP_SECONDS)

    ranked = rank_stored(desk.pkb, query, kinds=(), also=given)
    pages: list[Document] = []
    about_now = _ABOUT_NOW.search(run.goal)
    if _best(ranked) < ANSWERS and (about_now or _ABOUT_THE_USER.search(run.goal)):
        own = rank_stored(desk.pkb, _ABOUT_NOW.sub("", query), ("file", "note"), also=given)
        if _best(own) >= (ANSWERS if _ABOUT_THE_USER.search(run.goal) else SETTLES):
            ranked = [] if desk.web.fresh else own
        if ranked is own and about_now and not desk.web.offline:
            run.warn(
                "Your own files answer this, so the web was not searched. --fresh searches it."
            )
    if _best(ranked) < ANSWERS:  # what the user attached comes first, if it answers at all
        if about_now and not desk.web.offline:
            desk.web.fresh, run.valid_hours = True, 0
        ranked = rank_stored(desk.pkb, query, quotable_kinds(run), also=given)
        run.emit("recall", best_score=round(_best(ranked), 2))
        if not desk.web.offline and (_best(ranked) < SETTLES or run.valid_hours == 0):
            kinds = quotable_kinds(run)
            try:
                sent = run.goal if earlier and earlier.private else query
                pages = list((await search_and_read(run, sent)).pages.values())
            except SearchUnavailable:
                kinds = QUOTABLE  # an old copy, with its date, beats nothing
            ranked = rank_stored(desk.pkb, query, kinds, also=[*given, *pages])

    quotations = _best_quotations(ranked, ANSWERS)
    if await recheck(run, [quotation[0].document for quotation in quotations], PAGE_HOURS):
        return await research_keylessly(run, given=_reloaded(run, given), earlier=earlier)
    for quotation in quotations:
        run.count_reuse(quotation[0].document, by_search=quotation[0].document not in pages)
    return _report(run, INTRO, quotations, "answered")


async def salvage(run: Run, why: str) -> Report | None:
    """The best that a run had gathered when it was cut short, if it had anything."""
    if run.draft:
        run.conclude("partial")
        return replace(run.draft, status="partial", gaps=(why, *run.draft.gaps))
    shown = in_reading_order(s for row in run.evidence.latest() for s in run.evidence.current(row))
    quotations = _best_quotations(rank_sentences(run.desk.pkb, run.goal, shown), RELATED)
    await recheck(run, [quotation[0].document for quotation in quotations], PAGE_HOURS)
    if any(as_it_stands(run, quotation) for quotation in quotations):
        intro = "The research did not finish. This is the best evidence that it had gathered."
        return replace(_report(run, intro, quotations, "partial"), gaps=(why, *run.warnings))
    return None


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
    return [new for old in documents if (new := run.desk.pkb.documents.get(old.id))]


def _report(run: Run, intro: str, quotations: list[list[Sentence]], status: Status) -> Report:
    citations = tuple(cite(found) for each in quotations if (found := as_it_stands(run, each)))
    if not citations:
        intro, status = NO_EVIDENCE, "no_evidence"
    run.conclude(status)
    return Report(run.goal, intro, citations, tuple(run.warnings), status, EXTRACTIVE, now())
