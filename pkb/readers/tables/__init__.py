"""A table as rows that can each be quoted alone: "Name: Ada; Born: 1815"."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from pkb.readers.tables.cells import MAX_REPEATED, Cell, Row, columns_of, covered, is_figure, placed
from pkb.readers.tables.headers import divided, stacked

__all__ = ["Cell", "Table", "is_figure", "labelled", "tables_in"]

_AFFIX = re.compile(r"[$€£¥%()]{1,2}")
_MAX_BLANKS = 100  # that are written out in a row


@dataclass(frozen=True)
class Table:
    """Lines of text by their index in the grid. Titles are the lines above the header."""

    titles: dict[int, str]
    rows: dict[int, str]


def labelled(pairs: Iterable[tuple[str, str]]) -> str:
    """Each value that is not empty, after its label if it has one."""
    return "; ".join(
        f"{_shortened(label.rstrip(': '))}: {value}" if label else value
        for label, value in pairs
        if value
    )


def tables_in(grid: Iterable[Sequence[Cell]], *, expect_header: bool = False) -> Iterator[Table]:
    """The tables of a grid, which may hold several, one above the other.

    `expect_header` is for a format such as CSV, where a header is the custom.
    """
    for table in stacked(placed(grid)):
        titles, header, body = divided(table, expect_header)
        if header:
            lines = _under_header(header, body)
        else:
            rows = list(body)
            columns = columns_of(rows)
            lines = {row.index: _without_header(row, columns) for row in rows}
        yield Table({row.index: "; ".join(row.texts) for row in titles}, lines)


def _shortened(label: str) -> str:
    return label if len(label) <= MAX_REPEATED else f"{label[:MAX_REPEATED]}…"


def _under_header(header: list[Row], body: Iterable[Row]) -> dict[int, str]:
    above: dict[int, list[Cell]] = {}
    for row in header:
        for first, cell in row.cells.items():
            for column in covered(first, cell):
                above.setdefault(column, []).append(cell)
    labels = {
        column: " ".join(dict.fromkeys(_shortened(cell.text) for cell in cells))
        for column, cells in above.items()
    }
    width = max(labels) + 1
    used: set[int] = set()
    lines = {}
    for row in body:
        pairs = []
        for first, cell in row.cells.items():
            columns = covered(first, cell)
            if len(row.cells) == 1 and first == 0 and (cell.columns > 1 or width > 2):
                columns = range(0)  # it names a section of the table, or is a note
            used.update(columns)
            names = dict.fromkeys(labels[column] for column in columns if column in labels)
            pairs.append((", ".join(names), cell.text))
        lines[row.index] = labelled(_with_affixes(pairs))
    shown = {
        cell for at in used & above.keys() if len(labels[at]) <= MAX_REPEATED for cell in above[at]
    }
    unshown = [row for row in header if not shown.issuperset(row.cells.values())]
    return {row.index: "; ".join(row.texts) for row in unshown} | lines


def _with_affixes(pairs: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Statements set "$" and ")" in cells of their own, under the figure's label."""
    for label, group in groupby(pairs, key=lambda pair: pair[0]):
        texts = [text for _, text in group]
        if label and sum(not _AFFIX.fullmatch(text) for text in texts) == 1:
            texts = ["".join(texts)]
        yield from ((label, text) for text in texts)


def _without_header(row: Row, columns: list[int]) -> str:
    """A row whose figures keep their places, since nothing else says what they are."""
    if len(row.cells) == 1:
        return row.texts[0]
    filled = {at for column, cell in row.cells.items() for at in covered(column, cell)}
    last = max(row.cells)
    blanks = (at for at in columns[:_MAX_BLANKS] if at < last and at not in filled)
    parts = [(column, "[blank]; ") for column in blanks]
    for column, cell in row.cells.items():
        is_marked = cell.text.endswith(":") or (cell.is_header and not row.is_marked)
        if column == last:
            parts.append((column, cell.text))
        elif is_marked or (len(columns) == 2 and not is_figure(cell.text)):
            parts.append((column, f"{cell.text.rstrip(': ')}: "))
        else:
            parts.append((column, f"{cell.text}; "))
    return "".join(text for _, text in sorted(parts))
