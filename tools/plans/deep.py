"""Research in depth: sub-questions side by side, a round for their gaps, and one report."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from pkb.document import Document, Sentence
from pkb.errors import QuothError
from pkb.report import Report
from pkb.reports import StoredReport
from tools.drafting import without_ids
from tools.evidence import inert
from tools.extractive import salvage
from tools.opening import opening
from tools.plans.steps import Perform, attempt, transcript
from tools.reporting import checked_words
from tools.roles import DEEP_PLANNER, DEEP_WRITER, RESEARCHER
from tools.run import Run
from tools.selection import in_reading_order

DEEP_DOLLARS = 2.00
AT_ONCE = 4
MAX_GAPS = 4
RESEARCH_SHARE = 0.8  # of the budget; the writer must be left something


async def research_in_depth(
    perform: Perform, run: Run, given: Sequence[Document], earlier: StoredReport | None
) -> tuple[Report | None, str]:
    """The report, or None and why there is none."""
    question = f"<question>\n{run.goal}\n</question>"
    if earlier:
        question += f"\n\nThis follows up the question: {inert(earlier.thread)}"
    planner = run.part("Planner", run.goal)
    attached = "".join(f"\nThe user attached: {inert(each.title)}" for each in given[:20])
    ending = await attempt(perform, planner, DEEP_PLANNER, lambda: question + attached)
    if not planner.plan:
        return None, ending.text
    parts = [run.part(f"Part {n}", task) for n, (_, task) in enumerate(planner.plan, 1)]
    listing = "\n".join(f"{n}. {part.goal}" for n, part in enumerate(parts, 1))
    run.emit("plan", listing, steps=len(parts))
    await _side_by_side(perform, run, parts, given, earlier)

    gaps = [(part, gap) for part in parts for gap in part.open_questions]
    chasers = [
        run.part(f"Gap {n}", f"{without_ids(gap)} (Left open by earlier research on: {part.goal})")
        for n, (part, gap) in enumerate(gaps[:MAX_GAPS], 1)
    ]
    await _side_by_side(perform, run, chasers, given, None)
    closed = [
        gap
        for (_, gap), chaser in zip(gaps, chasers, strict=False)
        if chaser.status == "answered" and not chaser.open_questions
    ]
    for part, gap in gaps:
        if gap not in closed:
            run.warn(part.open_questions[gap])
    run.repeatable = all(part.repeatable for part in parts + chasers)
    for warning in (warning for part in parts + chasers for warning in part.warnings):
        run.warn(warning)
    failed = [part for part in parts if part.status not in ("answered", "no_evidence")]
    for part in parts:
        if part.status == "no_evidence" and not part.open_questions:
            run.warn(f"Nothing was found on: {checked_words(run, part.goal)}")

    run.name = "Writer"
    findings = [_findings(run, part) for part in parts + chasers]
    brief = "\n\n".join([question, *filter(None, findings)])
    ending = await attempt(
        perform, run, DEEP_WRITER, lambda: f"{brief}\n\n{transcript(run)}".strip()
    )
    run.valid_hours = min([run.valid_hours, *(p.valid_hours for p in parts if p.report)])
    report = run.report or await salvage(run, ending.text)
    if report and failed:
        if report.status == "no_evidence":
            return None, failed[0].warnings[-1]
        report = replace(report, status="partial")
    return report, ending.text


async def _side_by_side(
    perform: Perform,
    run: Run,
    parts: list[Run],
    given: Sequence[Document],
    earlier: StoredReport | None,
) -> None:
    slots = asyncio.Semaphore(AT_ONCE)

    async def research(part: Run) -> None:
        # Only its quotations go on, so its own words need no checking.
        part.intro_is_read = False
        async with slots:
            first = cache(lambda: opening(part, given, earlier))
            ending = await attempt(
                perform,
                part,
                RESEARCHER,
                lambda: f"{first()}\n\n{transcript(part)}".strip(),
                share=RESEARCH_SHARE / min(len(parts), AT_ONCE),
            )
        if part.report is None:
            part.report = await salvage(part, ending.text) if part.steps else None
            part.conclude("failed")
            part.warn(f"Not finished: {checked_words(run, part.goal)} {ending.text}")
        part.emit("part", part.status.replace("_", " "), status=part.status)

    try:
        async with asyncio.TaskGroup() as group:
            for part in parts:
                group.create_task(research(part))
    except* QuothError as errors:
        raise errors.exceptions[0] from None


def _findings(run: Run, part: Run) -> str:
    """A researcher's quotations, numbered afresh for the writer."""
    sentences: list[Sentence] = []
    for citation in part.report.citations if part.report else ():
        if document := run.desk.pkb.documents.at(citation.source):
            sentences += document.find(citation)
    shown = run.evidence.show(in_reading_order(sentences))
    return shown and f"# On: {inert(part.goal)}\n\n{shown}"
