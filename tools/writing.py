"""The tools that write: a report, a note or a plan. Each docstring is what the model is told."""

from typing import Literal, TypedDict

from pkb.content import one_line
from pkb.document import cite
from pkb.search.terms import keywords, terms
from tools.checks.acceptance import accept_report
from tools.checks.draft import draft, is_an_answer, without_ids
from tools.model.tool import tool
from tools.run.outcome import Planned, Reported
from tools.run.run import Run

MAX_PLAN_STEPS = 12


class PlanStep(TypedDict):
    role: Literal["researcher", "writer", "coder"]
    task: str


@tool("Checking the quotations")
async def write_report(
    run: Run, intro: str, bullets: list[str], gaps: list[str] | None = None, valid_hours: float = 1
) -> Reported:
    """Give the answer. Each bullet is an id ("s12") or a range ("s12-s14"); code inserts the text.
    Always give valid_hours, how long it should hold: 1 for news or prices, 24 for what changes
    monthly, 720 for settled facts.
    """
    return await accept_report(run, intro, bullets, gaps or (), valid_hours)


async def report_from_prose(run: Run, prose: str) -> Reported | None:
    """A reply that cites its evidence is a report in all but name."""
    return await accept_report(run, prose) if is_an_answer(prose) else None


@tool()
def save_note(run: Run, note_id: str, title: str, text: str) -> str:
    """Keep a short finding, citing as [s12]. note_id is a slug; using it again revises the note."""
    made = draft(run, text)
    # What a note repeats, it rests on, cited or not: it must not outlive that text in its source.
    words = set(terms(f"{title} {without_ids(text)}"))
    theirs = {row: keywords(row.text) for row in run.ledger.latest(200)}
    shared = {row: words.intersection(held) for row, held in theirs.items()}
    for row in sorted(shared, key=lambda row: -len(shared[row])):
        repeats = len(shared[row]) * 2 > len(theirs[row]) > 2
        same_figure = any(len(word) > 1 and word.isdigit() for word in shared[row])
        if repeats or same_figure or (shared[row] and not made.quotations):
            made.add(run.ledger.current(row))
    citations = [cite(quotation) for quotation in made.quotations]
    note = run.job.pkb.notes.write_for_agent(note_id, title, made.text, citations)
    run.job.pkb.embed_in_background()
    return f"Saved as {note.ref}."


@tool()
async def write_plan(run: Run, steps: list[PlanStep]) -> Planned:
    """Give the plan."""
    plan = tuple((step["role"], one_line(step["task"])) for step in steps if step["task"].strip())
    if not 1 <= len(plan) <= MAX_PLAN_STEPS:
        raise ValueError(f"A plan has 1 to {MAX_PLAN_STEPS} steps, and this has {len(plan)}.")
    return Planned(plan)
