"""Research in depth: sub-questions side by side, a round for their gaps, and one report."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from pkb.document import Document, Sentence
from pkb.errors import QuothError
from pkb.reports import StoredReport
from pkb.threads import in_thread
from tools.checks.acceptance import masked
from tools.checks.draft import without_ids
from tools.checks.privacy import clear_for_sending
from tools.evidence.catalogue import describe
from tools.evidence.presentation import inert, joined, show
from tools.evidence.reading import surroundings
from tools.evidence.windows import in_reading_order
from tools.model import attempt
from tools.run.events import PartEnded, PlanMade
from tools.run.outcome import Failed, Outcome, Planned, Reported, message_of
from tools.run.run import Run
from tools.run.searching import search_papers
from tools.web.errors import SearchUnavailable
from tools.workflows.keyless import salvage
from tools.workflows.roles import DEEP_PLANNER, DEEP_RESEARCHER, DEEP_WRITER

AT_ONCE = 4
MAX_GAPS = 4
AROUND_CHARS = 300  # on each side of a quotation, for the writer
RESEARCH_SHARE = 0.8  # of the budget; the writer must be left something

_LEFT_OPEN = " (Left open by earlier research on: "


@dataclass(frozen=True)
class _Part:
    """What one researcher came to."""

    run: Run
    status: str
    found: Reported | None  # even one that failed may have gathered something

    @property
    def open_questions(self) -> dict[str, str]:
        return self.found.open_questions if self.found else {}


async def research_in_depth(
    run: Run, given: Sequence[Document], earlier: StoredReport | None
) -> Outcome:
    job = run.job
    question = f"<question>\n{run.goal}\n</question>"
    if earlier:
        question += f"\n\nThis follows up the question: {inert(earlier.thread)}"
    attached = "".join(f"\nThe user attached: {inert(each.title)}" for each in given[:20])
    held = await in_thread(describe, job.library)
    plan = await attempt(
        Run(job, name="Planner"), DEEP_PLANNER, lambda: joined(question + attached, held)
    )
    if not isinstance(plan, Planned):
        return plan
    goals = [task for _, task in plan.steps]
    job.emit(PlanMade(len(goals), "\n".join(f"{n}. {goal}" for n, goal in enumerate(goals, 1))))
    parts = await _side_by_side(run, "Part", goals, given, earlier)

    gaps = [(part, gap) for part in parts for gap in part.open_questions]
    goals = [f"{without_ids(gap)}{_LEFT_OPEN}{part.run.goal})" for part, gap in gaps]
    chasers = await _side_by_side(run, "Gap", goals[:MAX_GAPS], given, None)
    closed = [
        gap
        for (_, gap), chaser in zip(gaps, chasers, strict=False)
        if chaser.status == "answered" and not chaser.open_questions
    ]

    writer = Run(job, name="Writer")
    for part, gap in gaps:
        if gap not in closed:
            writer.warn(part.open_questions[gap])
    for each in [run, *(part.run for part in parts + chasers)]:
        writer.take_warnings_of(each)
    for part in parts:
        if part.status == "no_evidence" and not part.open_questions:
            writer.warn(f"Nothing was found on: {masked(run, part.run.goal)}")
    brief = cache(lambda: joined(question, *(_findings(writer, part) for part in parts + chasers)))
    outcome = await attempt(writer, DEEP_WRITER, lambda: joined(brief(), writer.transcript()))
    outcome = await salvage(writer, outcome)
    if not isinstance(outcome, Reported):
        return outcome
    if failed := [part for part in parts if part.status == "failed"]:
        if outcome.report.status == "no_evidence":
            return Failed("permanent", failed[0].run.warnings[-1])
        return Reported(replace(outcome.report, status="partial"))
    hours = min([outcome.valid_hours, *(part.found.valid_hours for part in parts if part.found)])
    return replace(outcome, valid_hours=hours)


async def _side_by_side(
    whole: Run, name: str, goals: list[str], given: Sequence[Document], earlier: StoredReport | None
) -> list[_Part]:
    slots = asyncio.Semaphore(AT_ONCE)

    async def research(number: int, goal: str) -> _Part:
        run = Run(whole.job, goal, f"{name} {number}", keeps_intro=False)
        first = cache(lambda: run.first_message(given, earlier))
        async with slots:
            if whole.job.request.papers and not whole.job.request.offline:
                with suppress(SearchUnavailable, ValueError):  # a gap, or a query that is private
                    await clear_for_sending(run, goal)
                    await search_papers(run, goal.partition(_LEFT_OPEN)[0])
            share = RESEARCH_SHARE / min(len(goals), AT_ONCE)
            outcome = await attempt(
                run, DEEP_RESEARCHER, lambda: joined(first(), run.transcript()), share
            )
        status = outcome.report.status if isinstance(outcome, Reported) else "failed"
        found = await salvage(run, outcome) if run.steps else outcome
        if status == "failed":
            run.warn(f"Not finished: {masked(whole, goal)} {message_of(outcome)}")
        run.emit(PartEnded(status, status.replace("_", " ")))
        return _Part(run, status, found if isinstance(found, Reported) else None)

    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(research(*each)) for each in enumerate(goals, 1)]
    except* QuothError as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]


def _findings(writer: Run, part: _Part) -> str:
    """A researcher's quotations among their neighbours, numbered afresh for the writer."""
    sentences: list[Sentence] = []
    for citation in part.found.report.citations if part.found else ():
        if document := writer.job.pkb.documents.at(citation.source):
            quoted = document.find(citation)
            sentences += [near for each in quoted for near in surroundings(each, AROUND_CHARS)]
    shown = show(writer.ledger, in_reading_order(sentences))
    return shown and f"# On: {inert(part.run.goal)}\n\n{shown}"
