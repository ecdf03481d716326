"""Which documents a table has rows for, and about what its missing cells will cost."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from pkb.content import one_line
from pkb.document import QUOTABLE, ref_of
from pkb.errors import UsageError
from pkb.folders import FORGOTTEN
from pkb.paths import named_by
from pkb.threads import in_thread
from tools.evidence.columns import room_for
from tools.run.budget import count, dollars
from tools.run.job import Job
from tools.run.prices import CACHE_WRITE, PRICES, UNKNOWN
from tools.run.run import Run
from tools.workflows.add import attach

MAX_COLUMNS, MAX_COLUMN_CHARS, MAX_ROWS = 50, 1000, 5000
NAMED = 5
# Tokens: of the prompt and the tools; of a cell as it is written, and as it is checked.
FIXED, WRITTEN, CHECKED = 500, 50, 150


@dataclass(frozen=True)
class Plan:
    columns: tuple[str, ...]
    costs: dict[int, float]  # by document, in the rows' order: dollars, as the limit counts them
    cells: int  # that are yet to be paid for
    tokens: int
    is_priced: bool
    gaps: tuple[str, ...]

    @property
    def rows(self) -> int:
        return len(self.costs)

    @property
    def dollars(self) -> float | None:
        return sum(self.costs.values()) if self.is_priced or not self.cells else None

    def __str__(self) -> str:
        size = f"{count(self.rows, 'document')} by {count(len(self.columns), 'column')}"
        if not self.cells:
            return f"{size}. Estimated cost: {dollars(0)}."
        cost = dollars(self.dollars) if self.is_priced else f"{self.tokens:,} tokens, price unknown"
        return f"{size}, with {count(self.cells, 'cell')} to fill. Estimated cost: {cost}."


def columns_of(given: str | Iterable[str]) -> tuple[str, ...]:
    columns = tuple(dict.fromkeys(map(one_line, [given] if isinstance(given, str) else given)))
    if not 0 < len(columns) <= MAX_COLUMNS:
        raise UsageError(f"A table has 1 to {MAX_COLUMNS} columns, and this has {len(columns):,}.")
    if not all(0 < len(column) <= MAX_COLUMN_CHARS for column in columns):
        raise UsageError(f"Each column must have 1 to {MAX_COLUMN_CHARS:,} characters.")
    return columns


async def make_plan(job: Job, columns: Sequence[str]) -> Plan:
    request = job.request
    if not (request.scope or request.attached):
        raise UsageError(
            "Say which documents are the rows: --with PATH adds some, and --in, --tag, --since, "
            "--until or --where chooses among those that you have added."
        )
    run = Run(job)
    attached = [document.id for document in await attach(run)]
    ids = await in_thread(_rows, job, attached)
    if not ids:
        raise UsageError(f"No document is in that scope ({request.scope}).")
    if len(ids) > MAX_ROWS:
        raise UsageError(f"A table has at most {MAX_ROWS:,} rows, and this has {len(ids):,}.")
    gaps = [*run.warnings, *await in_thread(_unreadable, job)]
    return await in_thread(_priced, job, tuple(columns), ids, tuple(gaps))


def _rows(job: Job, attached: Sequence[int]) -> list[int]:
    """In the order of their names, as a file manager has it: 2 before 10."""
    documents = job.pkb.documents
    ids = {*attached, *(job.library.ids or ())}
    for name in job.request.attached:  # a question takes only the first few of a large folder
        ids.update(documents.files_named(name).values())
    by_ref = {ref_of(id): id for id in ids}
    entries = documents.entries(QUOTABLE, ids)
    # Notes that came with a bibliography are about its papers, and are rows only if named.
    imported = set(job.pkb.db.column("SELECT source FROM bibliography_members WHERE NOT is_file"))
    papers = [e for e in entries if e.kind != "note" or e.source not in imported]
    entries = (
        [*papers, *(e for e in entries if e.id in job.request.scope.in_)] if papers else entries
    )
    entries.sort(key=lambda e: re.sub(r"\d+", lambda n: n[0].zfill(12), e.source.casefold()))
    return list(dict.fromkeys(by_ref[entry.id] for entry in entries))


def _unreadable(job: Job) -> list[str]:
    """Files in the chosen folders that have no row. Nobody should take the table to cover them."""
    sql = "SELECT path, problem FROM files WHERE problem != ? AND problem NOT LIKE '%not evidence'"
    problems = dict(map(tuple, job.pkb.db.rows(sql, FORGOTTEN)))
    folders = filter(os.path.isdir, map(os.path.expanduser, job.request.scope.in_))
    paths = sorted({path for name in folders for path in named_by(name, problems)})
    gaps = [f"{PurePath(path).name} has no row: {problems[path]}." for path in paths[:NAMED]]
    if more := len(paths[NAMED:]):
        gaps.append(f"There is no row for {count(more, 'more file')} that could not be read.")
    return gaps


def _priced(job: Job, columns: tuple[str, ...], ids: list[int], gaps: tuple[str, ...]) -> Plan:
    costs, cells, tokens, seen = dict.fromkeys(ids, 0.0), 0, 0.0, set[str]()
    if provider := job.provider:
        reader, checker = (PRICES.get(name, UNKNOWN) for name in (provider.model, provider.checker))
        for id in ids:
            snapshot, length, missing = job.pkb.tables.unanswered(id, columns, provider.model)
            paper = job.pkb.references.get(id)
            if missing and snapshot not in seen and not (paper and paper.extent == "title"):
                seen.add(snapshot)
                asked = sum(map(len, missing)) / 4
                read = FIXED + asked + room_for(job.library, length, len(missing)) / 4
                checked = asked + CHECKED * len(missing)
                costs[id] = reader.of(read * CACHE_WRITE, WRITTEN * (len(missing) + 1))
                costs[id] += checker.of(checked * CACHE_WRITE, 0)
                cells, tokens = cells + len(missing), tokens + read + checked
    return Plan(columns, costs, cells, int(round(tokens, -2)), job.model in PRICES, gaps)
