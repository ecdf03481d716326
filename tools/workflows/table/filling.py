"""Filling a table's rows, several at once, within one budget."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from pkb.document import Document, cite
from pkb.papers.reference import RETRACTED
from pkb.table import NO_TEXT, UNCHECKED, Cell, Row, unread
from pkb.threads import in_thread
from tools.checks.cells import MeaningCheck
from tools.evidence.columns import best_quotations
from tools.model.failures import limit_reached
from tools.run.events import RowFilled
from tools.run.job import Job
from tools.run.outcome import Failed
from tools.workflows.table.plan import Plan
from tools.workflows.table.row import read_row

AT_ONCE = 4  # each is a process of about 140 MB
MARGIN = 1.25  # on a row's estimate, when asking whether the budget has room for it


class Filling:
    def __init__(self, job: Job, plan: Plan) -> None:
        self.rows: dict[int, Row] = {}  # by document
        self.stopped: Failed | None = None  # why no more rows were begun
        self.failures: dict[str, Failed] = {}  # by title
        self._job = job
        self._plan = plan
        self._done = 0
        self._estimated = 0.0  # dollars, for the rows that have been paid for
        self._reserved: dict[int, float] = {}  # the estimates of those under way
        self._settled = asyncio.Condition()
        self._copies = defaultdict[str, asyncio.Lock](asyncio.Lock)  # one text is read once

    @property
    def correction(self) -> float:
        """What the rows so far have cost, over their estimate."""
        spent = self._job.budget.metered
        return spent / self._estimated if spent and self._estimated else 1

    async def fill(self) -> None:
        provider, queue = self._job.provider, enumerate(self._plan.costs)

        async def work() -> None:
            for index, id in queue:
                if document := await in_thread(self._job.pkb.documents.get, id):
                    async with self._copies[document.snapshot]:
                        await self._fill(index, document, check)

        try:
            async with asyncio.TaskGroup() as tasks:
                check = MeaningCheck(self._job, tasks)
                for _ in range(1 if provider and provider.is_local else AT_ONCE):
                    tasks.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _fill(self, index: int, document: Document, check: MeaningCheck) -> None:
        job, columns = self._job, self._plan.columns
        paper = document.reference
        if paper and paper.extent == "title":
            cells = {column: unread(column, NO_TEXT) for column in columns}
        elif job.provider is None:
            cells = await in_thread(_searched, job, document, columns)
        else:
            cells = await self._stored(document)
            if await self._pay_for(document, cells, check):
                cells = await self._stored(document)
        about = [paper.short_name, *paper.warnings] if paper else []
        row = self.rows[document.id] = Row(
            document.ref,
            document.title,
            document.source,
            document.snapshot,
            tuple(cells.get(c, unread(c)) for c in columns),
            "; ".join(each for each in about if each not in ("", RETRACTED)),
            RETRACTED in about,
        )
        self._done += row.is_finished
        job.emit(RowFilled(index, self._done, self._plan.rows, row))

    async def _stored(self, document: Document) -> dict[str, Cell]:
        job = self._job
        return await in_thread(job.pkb.tables.cells, document, self._plan.columns, job.model)

    async def _pay_for(
        self, document: Document, stored: dict[str, Cell], check: MeaningCheck
    ) -> bool:
        """Have the missing cells read, and unchecked ones checked. Returns whether it tried."""
        job = self._job
        missing = [column for column in self._plan.columns if column not in stored]
        unchecked = [cell for cell in stored.values() if cell.problem == UNCHECKED]
        if not (missing or unchecked) or not await self._reserve(document.id):
            return False
        check.expect(1)
        if checked := await check.checked(unchecked):
            await in_thread(job.pkb.tables.put_cells, document, checked, job.model)
        # A row that is cut off is paid for and lost, so one that has begun may finish.
        dollars = max(job.budget.dollars_left, 5 * self._plan.costs[document.id], 0.01)
        failure = await read_row(job, document, missing, check, dollars) if missing else None
        check.expect(-1)
        if failure and failure.is_general:
            self.stopped = self.stopped or failure
        elif failure:
            self.failures[document.title] = failure
        async with self._settled:
            estimate = self._reserved.pop(document.id)
            self._estimated += 0 if failure else estimate
            self._settled.notify_all()
        return True

    async def _reserve(self, id: int) -> bool:
        """Wait until the budget has room for this row. The first may cross the limit, as a
        question's last call may, or a small limit would never let the table go on.
        """
        budget, estimate = self._job.budget, self._plan.costs[id]

        def fits() -> bool:
            wanted = (sum(self._reserved.values()) + estimate) * self.correction * MARGIN
            return wanted <= budget.dollars_left or not (self._reserved or budget.metered)

        async with self._settled:
            await self._settled.wait_for(lambda: self.stopped or fits() or not self._reserved)
            if not (self.stopped or fits()):
                self.stopped = limit_reached("cost", budget.limits)
            if not self.stopped:
                self._reserved[id] = estimate
            return not self.stopped


def _searched(job: Job, document: Document, columns: Sequence[str]) -> dict[str, Cell]:
    """With no model, a cell is the best passage's quotation."""
    cells = {column: Cell(column) for column in columns}
    for column, found in zip(columns, best_quotations(job.library, document, columns), strict=True):
        if found:
            citation = cite(found)
            cells[column] = Cell(column, citation.text, "answered", (citation,))
    return cells
