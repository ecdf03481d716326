"""The checks that a table's cell must pass."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pkb.content import one_line
from pkb.document import Document, cite
from pkb.report import Report
from pkb.search.terms import language
from pkb.table import UNCHECKED, UNSUPPORTED, Cell, cells_in
from tools.checks.backing import unbacked
from tools.checks.claims import Claim, markers, without_markers
from tools.checks.draft import cites_ids, draft
from tools.checks.figures import figures
from tools.checks.meaning import unsupported
from tools.checks.quotes import NotBacked
from tools.run.events import Checking
from tools.run.job import Job
from tools.run.run import Run

ANSWER_CHARS = 1000
CELLS_A_CALL = 60
GATHER_SECONDS = 2.0

_NO_ANSWER = re.compile(r"[\s.()-]*(?:not[ _]stated|n/a|null)?[\s.()]*", re.IGNORECASE)
# With a quotation, "Not reported" may be what the document itself says.
_SILENCE = re.compile(
    r"\W*(?:unknown\W*$|(?:not|none) (?:stated|reported|specified|mentioned|given|found)\b)", re.I
)


def make_cell(
    run: Run, document: Document, column: str, answer: str | None, bullets: Sequence[str]
) -> tuple[Cell, str]:
    """The cell that a model's words come to, and what code finds wrong with it, if anything."""
    if answer is None or _NO_ANSWER.fullmatch(answer):
        return Cell(column), ""
    if _SILENCE.match(answer) and not (bullets or cites_ids(answer)):
        return Cell(column), ""
    try:
        made = draft(run, answer, bullets)
    except NotBacked as error:
        return failed(Cell(column)), one_line(error.detail).rstrip(".")
    text = one_line(without_markers(made.text))
    citations = tuple(cite(each) for each in made.quotations if each[0].document == document)
    cell = Cell(column, text, "answered", citations, UNCHECKED)
    if not citations:
        return failed(cell), "it cites no sentence of this document"
    if not 0 < len(text) <= ANSWER_CHARS:
        return failed(cell), "the answer must be a few words, or a sentence"
    if missing := _unbacked(_claim(cell)):
        return failed(cell), f"the sentences it cites do not give {', '.join(map(repr, missing))}"
    return cell, ""


def failed(cell: Cell) -> Cell:
    return replace(cell, answer=None, status="failed", problem=UNSUPPORTED)


def check_cells(table: Report) -> list[str]:
    """What the cells of a stored or exported table state that their quotations do not give."""
    found = []
    for name, column, text in cells_in(table):
        numbers = markers(text)
        cited = tuple(table.citations[n - 1] for n in numbers if 0 < n <= len(table.citations))
        words = without_markers(text).strip()
        missing = [f"[{n}]" for n in numbers if not 0 < n <= len(table.citations)]
        if table.model != "extractive":
            missing += _unbacked(Claim(0, 0, words, cited, language(words), column=column))
        elif _letters(words) != _letters("".join(citation.text for citation in cited)):
            missing.append(words)  # with no model, the cell is the quotation itself
        if not all(_letters(citation.title) in _letters(name) for citation in cited):
            missing.append("a quotation from another document")
        found += [f"{each} ({name}, {column})" for each in missing]
    return found


def _unbacked(claim: Claim) -> list[str]:
    """An answer may repeat its column, but "at 30 days" does not vouch for "30%"."""
    asked = figures(claim.column)
    borrowed = {
        figure.written
        for figure in figures(claim.words, claim.language)
        if not any(figure.values & f.values and (figure.unit == f.unit or f.is_year) for f in asked)
    }
    missing = unbacked(claim, claim.column)
    return list(dict.fromkeys([*missing, *filter(borrowed.__contains__, unbacked(claim, ""))]))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


class MeaningCheck:
    """Checks the cells of rows that finish at about the same time in one call."""

    def __init__(self, job: Job, tasks: asyncio.TaskGroup) -> None:
        self._job = job
        self._tasks = tasks
        self._rows = 0
        self._waiting: list[Sequence[Claim]] = []
        self._all_here = asyncio.Event()
        self._next: asyncio.Task[dict[Claim, bool]] | None = None

    def expect(self, more_rows: int) -> None:
        """So many more rows are under way, or with a negative number, so many fewer."""
        self._rows += more_rows
        if self._waiting and len(self._waiting) >= self._rows:
            self._all_here.set()

    async def checked(self, cells: Sequence[Cell]) -> list[Cell]:
        """The cells, each sound or failed; or still unchecked, if the checker did not answer."""
        claims = {cell: _claim(cell) for cell in cells if cell.problem == UNCHECKED}
        if not claims:
            return list(cells)
        self._waiting.append(list(claims.values()))
        self.expect(0)
        call = self._next = self._next or self._tasks.create_task(self._check_waiting())
        is_sound = await asyncio.shield(call)
        judged = {
            cell: replace(cell, problem="") if is_sound[claim] else failed(cell)
            for cell, claim in claims.items()
            if claim in is_sound
        }
        return [judged.get(cell, cell) for cell in cells]

    async def _check_waiting(self) -> dict[Claim, bool]:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._all_here.wait(), GATHER_SECONDS)
        claims = list(dict.fromkeys(claim for row in self._waiting for claim in row))
        claims.sort(key=lambda claim: claim.column)  # so that each is spelled out once
        self._waiting, self._next = [], None
        self._all_here.clear()
        self._job.emit(Checking(len(claims)))
        is_sound: dict[Claim, bool] = {}
        for first in range(0, len(claims), CELLS_A_CALL):
            batch = claims[first : first + CELLS_A_CALL]
            if (flagged := await unsupported(self._job, batch)) is not None:
                is_sound |= {claim: claim not in flagged for claim in batch}
        return is_sound


def _claim(cell: Cell) -> Claim:
    answer = cell.answer or ""
    return Claim(0, 0, answer, cell.citations, language(answer), column=cell.column)
