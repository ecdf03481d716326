"""A stored table, as evidence for a later question."""

from collections.abc import Iterator
from dataclasses import replace

from pkb.document import Sentence, ref_of
from pkb.report import Citation
from pkb.search.terms import keywords
from pkb.table import Cell, Row, Table
from tools.evidence.ledger import Ledger
from tools.evidence.library import Library
from tools.evidence.presentation import inert, joined, show
from tools.evidence.ranking import Ranked
from tools.evidence.selection import HEADING_CHARS, LONG_CHARS, cost_of
from tools.evidence.windows import Window, in_reading_order

Standing = dict[Citation, list[Sentence]]


def show_table(ledger: Ledger, id: int, table: Table, query: str) -> str:
    """Its answers, and the quotations behind them; of a large one, what best matches the query."""
    library, standing = ledger.library, _standing(ledger.library, id, table)
    room, chosen = library.fitted(LONG_CHARS), list[Sentence]()
    windows = list(_windows(table, standing))
    for item in library.ranking(query, windows).best_windows():
        if (cost := cost_of(sentences := item.window.sentences()) + HEADING_CHARS // 2) <= room:
            chosen += sentences
            room -= cost
    quotations = show(ledger, in_reading_order(chosen))

    def text(cell: Cell) -> str:
        if not all(citation in standing for citation in cell.citations):
            return "(out of date)"
        numbers = (ledger.number_of(s) for citation in cell.citations for s in standing[citation])
        ids = "".join(f"[s{number}]" for number in numbers if number)
        words = "" if table.model == "extractive" and ids else inert(table.text_of(cell))
        return f"{words} {ids}".strip()

    def line(row: Row) -> str:
        cells = (text(cell) for cell in row.cells if cell.column in columns)
        return " | ".join([f"[{row.document}] {inert(row.title[:80])}", *cells])

    columns, room = list(table.columns), library.fitted(LONG_CHARS)
    in_scope = None if library.ids is None else set(map(ref_of, library.ids))
    rows = [row for row in table.rows if in_scope is None or row.document in in_scope]
    if sum(len(line(row)) for row in rows) > room:
        wanted, quoted = set(keywords(query)), {each.document.ref for each in chosen}
        columns = [each for each in columns if wanted.intersection(keywords(each))] or columns
        rows.sort(key=lambda row: row.document not in quoted)
    lines = [f"## [{ref_of(id)}] A table made earlier; only its sentences' ids can be cited"]
    lines.append(" | ".join(["Document", *map(inert, columns)]))
    lines += [each for each in map(line, rows) if (room := room - len(each)) >= 0]
    if left_out := len(rows) + 2 - len(lines):
        lines.append(
            f"({left_out} of its {len(rows)} rows are left out, so count nothing from it.)"
        )
    if len(set(chosen)) < len({sentence for each in standing.values() for sentence in each}):
        lines.append(f"(For more of its quotations: pkb_fetch {ref_of(id)} with a focus.)")
    return joined("\n".join(lines), quotations)


def rank_quotations(library: Library, id: int, table: Table, query: str) -> list[Ranked]:
    """Its quotations' sentences, by how well they, their column and their title match."""
    windows = list(_windows(table, _standing(library, id, table)))
    return library.ranking(query, windows).best_windows()


def _standing(library: Library, id: int, table: Table) -> Standing:
    """The quotations that their sources still have, and that the job may read."""
    found = zip(table.citations, library.pkb.citations.standing(id), strict=True)
    return {citation: now for citation, now in found if now and now[0].document in library}


def _windows(table: Table, standing: Standing) -> Iterator[Window]:
    for row in table.rows:
        for cell in row.cells:
            for found in filter(None, map(standing.get, cell.citations)):
                setting = replace(found[0].locator, caption=f"{row.title} {cell.column}")
                yield Window(found[0].document, found[0].start, found[-1].end, setting)
