"""One document's row, filled by a model in one conversation."""

import re
from collections.abc import Iterable, Sequence
from typing import NotRequired, TypedDict

from pkb.document import Document
from pkb.table import Cell, unread
from pkb.threads import in_thread
from tools.checks.cells import MeaningCheck, make_cell
from tools.evidence.columns import passages_for, room_for
from tools.evidence.presentation import inert, show
from tools.evidence.selection import UNCLEAR_CHARS
from tools.model import ATTEMPTS, converse
from tools.model.role import Role
from tools.model.tool import tool
from tools.run.budget import Limits
from tools.run.job import Job
from tools.run.outcome import Failed, Filled, message_of
from tools.run.run import Run

STEPS = 4  # to read further, to write, to mend, and one reminder


class WrittenCell(TypedDict):
    column: str
    answer: NotRequired[str | float | bool | None]
    bullets: NotRequired[list[str] | str | None]


async def read_row(
    job: Job, document: Document, columns: Sequence[str], check: MeaningCheck, dollars: float
) -> Failed | None:
    """Store a cell for each of these columns, or return why not."""
    limits = job.budget.limits.but(steps=STEPS, dollars=dollars)
    for _ in range(ATTEMPTS):
        failure = await RowReader(job, document, columns, check).read(limits)
        stored = await in_thread(job.pkb.tables.cells, document, columns, job.model)
        columns = [column for column in columns if column not in stored]
        if not columns:
            return None
        failure = failure or Failed("permanent", f"The model gave no cell for {columns[0]!r}.")
        if failure.cause == "step":  # which no option of a table raises
            return Failed("step", f"The model wrote no usable row in {STEPS} calls.")
        if failure.cause != "transient":
            break
    return failure


class RowReader:
    """Its ledger holds this one document, so no id can name a sentence of another."""

    def __init__(
        self, job: Job, document: Document, columns: Sequence[str], check: MeaningCheck
    ) -> None:
        self._run = Run(job, "", document.ref)
        self._document = document
        self._columns = columns
        self._open = list(columns)
        self._check = check
        self._room = room_for(job.library, len(document.text), len(columns))
        self._sent_back: dict[str, Cell] = {}  # as each is shown if it is not mended
        self._sent_back_at = 0  # the step

    async def read(self, limits: Limits) -> Failed | None:
        @tool("Reading", read_only=True)
        def pkb_fetch(run: Run, focus: str = "") -> str:
            """Where a cell is in doubt, get more of this document on focus. Only before write_row,
            and in one turn.
            """
            if run.steps > 1:
                raise ValueError("You have read further once. Call write_row now.")
            chars = run.job.library.fitted(UNCLEAR_CHARS)
            return self._show([focus] if focus.strip() else self._open, chars) or "That was all."

        @tool("Checking the quotations")
        async def write_row(run: Run, cells: list[WrittenCell]) -> Filled:
            """Give the row. Name each column by its words, or the first few that tell it apart."""
            return await self._accept(cells)

        is_whole = self._room >= len(self._document.text)
        role = Role(("row",), (write_row,) if is_whole else (pkb_fetch, write_row), write_row)
        outcome = await converse(self._run, role, await in_thread(self._first_message), limits)
        if isinstance(outcome, Filled):
            return None
        failure = (
            outcome if isinstance(outcome, Failed) else Failed("permanent", message_of(outcome))
        )
        if failure.cause in ("step", "permanent") and not failure.is_general:
            await self._store(self._sent_back.values())  # it had its chance to mend them
        return failure

    def _first_message(self) -> str:
        columns = "\n".join(f"- {inert(column)}" for column in self._open)
        return f"{self._show(self._open, self._room)}\n\nColumns:\n{columns}"

    def _show(self, queries: Sequence[str], chars: int) -> str:
        ledger = self._run.ledger
        with ledger.lock:
            return show(ledger, passages_for(ledger, self._document, queries, chars))

    async def _accept(self, written: list[WrittenCell]) -> Filled:
        """Each sound cell is stored at once. The others are sent back, once."""
        run = self._run
        if any(seen.tool == "pkb_fetch" and seen.outcome == "ok" for seen in run.unread_results):
            raise ValueError("Read the results of this turn first, then write the row.")
        cells, faults = await in_thread(self._made, written)
        await self._store(cell for cell in cells if cell.column not in faults)
        cells = await self._check.checked(cells)
        for cell in cells:
            if cell.status == "failed":
                faults.setdefault(
                    cell.column, "a second reader found that its sentences do not say so"
                )
        if run.is_last_step or self._sent_back_at not in (0, run.steps):
            faults = {}
        self._open, self._sent_back_at = list(faults), run.steps
        self._sent_back = {cell.column: cell for cell in cells if cell.column in faults}
        await self._store(unread(c.column) if c.column in faults else c for c in cells)
        if faults:
            listing = "\n".join(f"- {inert(column)}: {why}." for column, why in faults.items())
            raise ValueError(
                f"These cells go beyond their evidence:\n{listing}\nCall write_row again with "
                "only these. Cite a sentence that says so, mend the answer, or make it null."
            )
        return Filled()

    def _made(self, written: list[WrittenCell]) -> tuple[list[Cell], dict[str, str]]:
        # Of two for one column, the last counts: one that answers, and that names it exactly.
        written = sorted(written, key=lambda c: (c["column"] in self._open, bool(c.get("answer"))))
        given = {_column_meant(each["column"], self._columns): each for each in written}
        cells, faults = [], {}
        for column in self._open:
            cell, fault = self._sent_back.get(column, unread(column)), "it has no cell"
            each = given.get(column)
            if each and "answer" not in each and each.get("bullets"):
                fault = 'it has bullets, and no "answer"'
            elif each:
                answer, bullets = each.get("answer"), each.get("bullets") or []
                answer = ("No", "Yes")[answer] if isinstance(answer, bool) else answer
                text = None if answer is None else str(answer)
                bullets = [bullets] if isinstance(bullets, str) else bullets
                cell, fault = make_cell(self._run, self._document, column, text, bullets)
            cells.append(cell)
            if fault:
                faults[column] = fault
        return cells, faults

    async def _store(self, cells: Iterable[Cell]) -> None:
        job = self._run.job
        await in_thread(job.pkb.tables.put_cells, self._document, list(cells), job.model)


def _column_meant(name: str, columns: Sequence[str]) -> str | None:
    """The one that is named, if loosely: by its first words, with a few more, or in snake case."""
    if name in columns:
        return name
    wanted, words = _words(name), {column: _words(column) for column in columns}
    meant = (
        [column for column in columns if words[column] == wanted]
        or [column for column in columns if words[column].startswith(wanted)]
        or [column for column in columns if wanted.startswith(words[column])]
    )
    return meant[0] if wanted and len(meant) == 1 else None


def _words(text: str) -> str:
    return "".join(f"{word} " for word in re.findall(r"[^\W_]+", text.casefold()))
