"""Every check that a report must pass, in order."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from pkb.clock import now
from pkb.content import one_line
from pkb.document import cite
from pkb.report import Citation, Report
from pkb.search.terms import NEGATIONS, language, terms
from pkb.threads import in_thread
from tools.checks.backing import unbacked
from tools.checks.claims import Claim, claims, without
from tools.checks.draft import Draft, draft, without_ids
from tools.checks.freshness import as_it_stands, recheck, what_changed
from tools.checks.meaning import unsupported
from tools.checks.numerals import plain
from tools.model.thinking import without_thinking
from tools.run.budget import count
from tools.run.events import Checking
from tools.run.outcome import Reported
from tools.run.run import Run

MAX_VALID_HOURS = 30 * 24
NO_EVIDENCE = "Nothing that was read answers this question."
NO_INTRO = "The quotations below are what the sources say on this."
UNANSWERED = "Part of the question could not be answered from the sources."
_NOT_BORNE_OUT = "a second reader found that the sentences it cites do not say this"


async def accept_report(
    run: Run,
    intro: str,
    bullets: Sequence[str] = (),
    gaps: Sequence[str] = (),
    valid_hours: float = 1,
) -> Reported:
    """Raises ValueError with what the model should mend. An intro's faults are sent back once."""
    made = await in_thread(draft, run, intro, bullets)
    if not made.quotations and any(each.tool != "save_note" for each in run.unread_results):
        raise ValueError("Read the results of this turn first, then write the report.")
    hours = min(max(valid_hours, 0), MAX_VALID_HOURS) if math.isfinite(valid_hours) else 1
    await recheck(run, [quotation[0].document for quotation in made.quotations], hours)
    citations = await in_thread(current_citations, run, made)

    has_evidence = any(citation.kind != "question" for citation in citations)
    text = made.text.strip() if has_evidence and run.keeps_intro else ""
    gap_claims = {
        gap: Claim(number, number, words, citations, language(words), "gap")
        for number, gap in enumerate(gaps)
        if (words := masked(run, gap, citations))
    }
    faults, meaning_checked = await check_claims(
        run, [*claims(text, citations), *gap_claims.values()]
    )
    open_questions = {
        gap: UNANSWERED if faults.pop(claim, None) else claim.words
        for gap, claim in gap_claims.items()
    }
    notes = list(dict.fromkeys([*open_questions.values(), *run.warnings]))
    if faults:
        notes.append(lost_sentences("The introduction", len(faults)))
    if not meaning_checked:
        parts = filter(None, ["the introduction" if text else "", "the gaps" if gap_claims else ""])
        notes.append(
            f"The meaning of {' and '.join(parts)} is unchecked; only figures and quotations were."
        )
    report = Report(
        run.goal, NO_EVIDENCE, citations, tuple(notes), "no_evidence", run.job.model, now()
    )
    if has_evidence:
        report = replace(report, intro=without(text, faults) or NO_INTRO, status="answered")
    if faults and run.draft is None and not run.is_last_step:
        run.keep_draft(report)
        advice = (
            "Cite a sentence that says so, reword it or leave it out, and call write_report again."
        )
        raise ValueError(f"The intro goes beyond its evidence:\n{list_faults(faults)}\n{advice}")
    return Reported(report, hours if run.repeatable else 0, open_questions)


async def check_claims(run: Run, found: list[Claim]) -> tuple[dict[Claim, str], bool]:
    """Each faulty claim with the reason, and whether the rest were checked for meaning."""
    faults = {
        claim: _reason(missing)
        for claim in found
        if claim.kind != "gap" and (missing := unbacked(claim, run.question))
    }
    if not (rest := [claim for claim in found if claim not in faults]):
        return faults, True
    run.emit(Checking(len(rest)))
    flagged = await unsupported(run.job, rest)
    return faults | dict.fromkeys(flagged or (), _NOT_BORNE_OUT), flagged is not None


def lost_sentences(whole: str, number: int) -> str:
    return f"{whole} lost {count(number, 'sentence')} that the quotations did not support."


def _reason(missing: Sequence[str]) -> str:
    if wrong := [each for each in missing if " = " in each]:
        return f"the arithmetic of {wrong[0]!r} is wrong"
    return f"{', '.join(map(repr, missing))} is not in the sentences it cites"


def list_faults(faults: dict[Claim, str]) -> str:
    return "\n".join(f'- "{claim.words}": {reason}.' for claim, reason in faults.items())


def masked(run: Run, gap: str, citations: tuple[Citation, ...] = ()) -> str:
    """A gap with any figure, address or quoted phrase that the model invented blanked out."""
    gap = one_line(without_ids(without_thinking(gap)))
    # To say what is missing, a gap may name a year, and whatever was seen or searched for.
    years = (
        re.findall(r"\b(?:1\d|20)\d\d\b", plain(gap)) if NEGATIONS.intersection(terms(gap)) else []
    )
    queries = [str(seen.arguments.get("query", "")) for seen in run.observations]
    shown = [row.text for row in run.ledger.latest(200)]
    known = "\n".join([run.asked, *years, *queries, *shown])
    while missing := unbacked(Claim(0, len(gap), gap, citations, language(gap)), known):
        blanked = re.sub(rf"(?<![\d.,]){re.escape(missing[0])}(?!\d|[.,]\d)", "…", gap)
        if blanked == gap:  # a number in words
            return UNANSWERED
        gap = blanked
    return gap


def current_citations(run: Run, made: Draft) -> tuple[Citation, ...]:
    current = [as_it_stands(run, quotation) for quotation in made.quotations]
    if gone := [old for old, new in zip(made.quotations, current, strict=True) if not new]:
        raise ValueError(what_changed(run, gone))
    return tuple(map(cite, current))
