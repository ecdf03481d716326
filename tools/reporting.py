"""The writing tools: `write_report`, with every check that a report must pass, and `save_note`."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from pkb.clock import now
from pkb.content import one_line
from pkb.document import cite
from pkb.report import Citation, Report
from pkb.words import NEGATIONS, keywords, language, terms
from tools.drafting import draft, without_ids
from tools.freshness import as_it_stands, recheck, what_changed
from tools.intro import Claim, claims, without, without_thinking
from tools.inventions import invented
from tools.numerals import plain
from tools.run import Run
from tools.usage import count

MAX_VALID_HOURS = 30 * 24
NO_EVIDENCE = "Nothing that was read answers this question."
NO_INTRO = "The quotations below are what the sources say on this."
UNANSWERED = "Part of the question could not be answered from the sources."
_NOT_BORNE_OUT = "a second reader found that the sentences it cites do not say this"


async def write_report(
    run: Run,
    intro: str,
    bullets: Sequence[str],
    gaps: Sequence[str] = (),
    valid_hours: float = 1,
) -> str:
    """Sets `run.report`, or raises ValueError with what the model should mend."""
    made = draft(run, intro, bullets)
    looked = [o for o in run.observations if 0 < o.step == run.steps and o.tool != "save_note"]
    if not made.quotations and looked:
        raise ValueError("Read the results of this turn first, then write the report.")
    hours = min(max(valid_hours, 0), MAX_VALID_HOURS) if math.isfinite(valid_hours) else 1
    await recheck(run, [quotation[0].document for quotation in made.quotations], hours)
    current = [as_it_stands(run, quotation) for quotation in made.quotations]
    if gone := [old for old, new in zip(made.quotations, current, strict=True) if not new]:
        raise ValueError(what_changed(run, gone))

    citations = tuple(map(cite, current))
    worded = {gap: words for gap in gaps if (words := checked_words(run, gap, citations))}
    gap_claims = {
        gap: Claim(number, number, words, citations, language(words), is_gap=True)
        for number, (gap, words) in enumerate(worded.items())
    }
    has_evidence = any(citation.kind != "question" for citation in citations)
    text = made.text.strip() if has_evidence and run.intro_is_read else ""
    faults, meaning_checked = await _check(run, claims(text, citations), list(gap_claims.values()))
    run.open_questions = {
        gap: UNANSWERED if faults.pop(claim, None) else claim.words
        for gap, claim in gap_claims.items()
    }
    notes = list(dict.fromkeys([*run.open_questions.values(), *run.warnings]))
    if faults:
        left_out = count(len(faults), "sentence")
        notes.append(f"The introduction lost {left_out} that the quotations did not support.")
    if not meaning_checked:
        parts = " and ".join(
            filter(None, ["the introduction" if text else "", "the gaps" if worded else ""])
        )
        notes.append(f"The meaning of {parts} is unchecked; only figures and quotations were.")
    report = Report(run.goal, NO_EVIDENCE, citations, (), "no_evidence", run.desk.model, now())
    if has_evidence:
        report = replace(report, intro=without(text, faults) or NO_INTRO, status="answered")
    if faults and run.draft is None and not run.last_step:
        run.draft = replace(report, gaps=tuple(notes))
        raise ValueError(_sent_back(faults))
    run.report, run.valid_hours = replace(report, gaps=tuple(notes)), hours
    run.conclude(report.status)
    return "The report is accepted."


async def save_note(run: Run, note_id: str, title: str, text: str) -> str:
    made = draft(run, text)
    # What a note repeats, it rests on, cited or not: it must not outlive that text in its source.
    words = set(terms(f"{title} {without_ids(text)}"))
    theirs = {row: keywords(row.text) for row in run.evidence.latest(200)}
    shared = {row: words.intersection(held) for row, held in theirs.items()}
    for row in sorted(shared, key=lambda row: -len(shared[row])):
        repeats = len(shared[row]) * 2 > len(theirs[row]) > 2
        same_figure = any(len(word) > 1 and word.isdigit() for word in shared[row])
        if repeats or same_figure or (shared[row] and not made.quotations):
            made.add(run.evidence.current(row))
    citations = [cite(quotation) for quotation in made.quotations]
    note = run.desk.pkb.notes.write_for_agent(note_id, title, made.text, citations)
    run.desk.embed_in_background()
    return f"Saved as {note.ref}."


def checked_words(run: Run, gap: str, citations: tuple[Citation, ...] = ()) -> str:
    """A gap is the model's words too. What it invents is masked, and the warning is kept."""
    gap = one_line(without_ids(without_thinking(gap)))
    # To say what is missing, a gap may name a year, and whatever was seen or searched for.
    years = (
        re.findall(r"\b(?:1\d|20)\d\d\b", plain(gap)) if NEGATIONS.intersection(terms(gap)) else []
    )
    queries = [str(seen.arguments.get("query", "")) for seen in run.observations]
    shown = [row.text for row in run.evidence.latest(200)]
    known = "\n".join([run.asked, *years, *queries, *shown])
    while missing := invented(Claim(0, len(gap), gap, citations, language(gap)), known):
        masked = re.sub(rf"(?<![\d.,]){re.escape(missing[0])}(?!\d|[.,]\d)", "…", gap)
        if masked == gap:  # a number in words
            return UNANSWERED
        gap = masked
    return gap


async def _check(run: Run, found: list[Claim], gaps: list[Claim]) -> tuple[dict[Claim, str], bool]:
    """Each faulty claim with the reason, and whether the rest were checked for meaning."""
    faults = {
        claim: f"{', '.join(map(repr, missing))} is not in the sentences it cites"
        for claim in found
        if (missing := invented(claim, run.question))
    }
    rest = [claim for claim in found if claim not in faults] + gaps
    flagged: list[Claim] | None = None if rest else []
    if rest and run.checks_meaning:
        from tools.model.support import unsupported  # it imports the SDK

        run.emit("check", "Checking the answer against its quotations", sentences=len(rest))
        flagged = await unsupported(run.desk, rest)
    return faults | dict.fromkeys(flagged or (), _NOT_BORNE_OUT), flagged is not None


def _sent_back(faults: dict[Claim, str]) -> str:
    lines = [f'- "{claim.words}": {reason}.' for claim, reason in faults.items()]
    advice = "Cite a sentence that says so, reword it or leave it out, and call write_report again."
    return "\n".join(["The intro goes beyond its evidence:", *lines, advice])
