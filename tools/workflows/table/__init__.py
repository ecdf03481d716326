"""Evidence tables: the same questions, asked of every document."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pkb.clock import now
from pkb.document import ref_of
from pkb.errors import QuothError
from pkb.table import UNCHECKED, UNREAD, UNSUPPORTED, Table
from pkb.threads import in_thread
from tools.run.budget import count, dollars
from tools.run.events import TablePlanned
from tools.run.job import Job
from tools.run.result import TableResult
from tools.workflows.table.filling import Filling
from tools.workflows.table.plan import NAMED, Plan, make_plan

NO_MODEL = "No model was used: each cell is the passage that best matches its column, or is empty."


async def tabulate(job: Job, columns: Sequence[str]) -> TableResult:
    await job.sync()
    plan = await make_plan(job, columns)
    limit, summary = job.budget.limits.dollars, str(plan)
    if sum(plan.costs.values()) > limit:
        summary += f" It may stop at the cost limit of ${limit:g} (--max-cost)."
    job.emit(TablePlanned(plan.rows, plan.cells, plan.dollars, summary))
    filling = Filling(job, plan)
    await filling.fill()

    rows = tuple(filling.rows[id] for id in plan.costs if id in filling.rows)
    unfinished = _unfinished(plan, filling)
    table = Table(plan.columns, rows, (), "partial" if unfinished else "answered", job.model, now())
    table = replace(table, gaps=(*unfinished, *_caveats(table), *plan.gaps))
    message, id = " ".join(unfinished), None
    if all(cell.problem == UNREAD for row in rows for cell in row.cells):
        table = replace(table, status="failed")
    else:
        try:
            id, table = await in_thread(_store, job, table)
        except QuothError as error:
            message = f"{message} The table could not be stored. {error}".strip()
    is_repeat = job.provider and not (plan.cells or job.usage.model_calls)
    engine = "replay" if is_repeat else job.engine
    return TableResult(table.status, engine, table, job.usage, str(job.trace), id, message or None)


def _store(job: Job, table: Table) -> tuple[str, Table]:
    """A repeat is the stored table, and not a copy of it."""
    content = _content(table)
    for id, stored in job.pkb.tables.with_columns(table.columns):
        if _content(stored) == content:
            return ref_of(id), stored
    return ref_of(job.pkb.tables.put(table)), table


def _content(table: Table) -> object:
    """All but the dates."""
    places = [(each.source, each.snapshot, each.start, each.end) for each in table.citations]
    documents = [(row.document, row.source, row.snapshot) for row in table.rows]
    return table.as_report().intro, table.model, table.gaps, places, documents


def _unfinished(plan: Plan, filling: Filling) -> list[str]:
    left = [id for id, row in filling.rows.items() if not row.is_finished]
    if not left:
        return []
    reasons = [filling.stopped.message] if filling.stopped else []
    reasons += [f"{title}: {why.message}" for title, why in filling.failures.items()][:NAMED]
    cost = sum(plan.costs[id] for id in left) * filling.correction
    price = f"would cost about {dollars(cost)}" if plan.is_priced else "has no known price"
    return [
        *reasons,
        f"{len(left):,} of {count(plan.rows, 'row')} still to fill. Running it again goes on from "
        f"here, and finishing {price}.",
    ]


def _caveats(table: Table) -> Iterator[str]:
    problems = [cell.problem for row in table.rows for cell in row.cells]
    if table.model == "extractive":
        yield NO_MODEL
    if failed := problems.count(UNSUPPORTED):
        yield (
            f"The answer is left out of {count(failed, 'cell')}, where the quotations did not "
            "support it."
        )
    if unchecked := problems.count(UNCHECKED):
        yield (
            f"The meaning of {count(unchecked, 'cell')} is unchecked; only figures and quotations "
            "were. Running it again retries the check."
        )
