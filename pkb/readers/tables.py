"""A table as rows that can each be quoted alone: "Name: Ada; Born: 1815".

A wrong header misquotes every row, and a missing one only says less. So where the source marks no
header, a row is taken for one only on evidence.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

_MAX_COLUMN_SPAN = 100
_MAX_ROW_SPANS = 100  # at once
_MAX_REPEATED = 120  # characters of a label or merged cell, which are repeated in every row
_MAX_HEADER_ROWS = 4
_SAMPLE = 20  # rows that are looked at to tell what a column holds

_FIGURE = re.compile(r"[-−–+(<>≤≥~≈$€£¥ ]*\.?\d[\d.,'’:/ –-]*(?:[eE][-+]?\d+)?\)?(?: ?\D\S{0,7})?")
_PERIOD = re.compile(r"(?<![\d.,$€£])(?:19|20)\d\d(?![\d.,]| ?[%$€£a-z])")
_AFFIX = re.compile(r"[$€£¥%()]{1,2}")
_NO_VALUE = re.compile(r"[-–—?]+|n/?a|n\.a\.|none|null|nan|tb[cd]", re.IGNORECASE)
_COLUMN_NAME = re.compile(
    r"\b(?:address|age|amount|answer|author|born|category|city|comments?|cost|count|country|date"
    r"|default|definition|description|details|e-?mail|meaning|name|notes?|number|owner|price|qty"
    r"|quantity|rate|result|role|score|share|size|status|title|total|town|type|unit|value|year"
    r"|anzahl|beschreibung|betrag|datum|preis|wert|montant|nom|prix|valeur|fecha|nombre|valor)$"
    r"|\((?:%|[$€£]|[a-zµ°/]{1,5})\)$",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Cell:
    text: str
    is_header: bool = False
    columns: int = 1
    rows: int = 1


@dataclass(frozen=True)
class Table:
    """Lines of text by their index in the grid. Titles are the lines above the header."""

    titles: dict[int, str]
    rows: dict[int, str]


@dataclass(frozen=True)
class _Row:
    index: int
    cells: dict[int, Cell]  # those with text, by their first column

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells.values()]

    @property
    def is_marked(self) -> bool:
        return all(cell.is_header for cell in self.cells.values())


def labelled(pairs: Iterable[tuple[str, str]]) -> str:
    """Each value that is not empty, after its label if it has one."""
    return "; ".join(
        f"{_shortened(label.rstrip(': '))}: {value}" if label else value
        for label, value in pairs
        if value
    )


def is_figure(text: str) -> bool:
    """Whether a cell holds a number or a date, with at most a unit."""
    return len(text) < 40 and _FIGURE.fullmatch(text) is not None


def tables_in(grid: Iterable[Sequence[Cell]], *, expect_header: bool = False) -> Iterator[Table]:
    """The tables of a grid, which may hold several, one above the other.

    `expect_header` is for a format such as CSV, where a header is the custom.
    """
    for rows in _stacked(list(_placed(grid))):
        columns = sorted({column for row in rows for column in row.cells})
        start = next((n for n, row in enumerate(rows) if not _is_title(row, columns)), 0)
        end = start + _header_length(rows[start : start + _SAMPLE], expect_header)
        if start < end < len(rows):
            lines = _under_header(rows[start:end], rows[end:])
        else:
            lines = {row.index: _without_header(row, columns) for row in rows[start:]}
        yield Table({row.index: row.texts[0] for row in rows[:start]}, lines)


def _shortened(label: str) -> str:
    return label if len(label) <= _MAX_REPEATED else f"{label[:_MAX_REPEATED]}…"


def _placed(grid: Iterable[Sequence[Cell]]) -> Iterator[_Row]:
    """The rows that have text of their own, with a merged cell in each row that it covers."""
    hanging: list[tuple[int, Cell, int]] = []  # first column, cell, the row at which it ends
    for index, cells in enumerate(grid):
        hanging = [entry for entry in hanging if entry[2] > index][:_MAX_ROW_SPANS]
        taken = {column: cell for column, cell, _ in hanging}
        row = {at: cell for at, cell in taken.items() if 0 < len(cell.text) <= _MAX_REPEATED}
        column = 0
        for cell in cells:
            while column in taken:
                column = _covered(column, taken[column]).stop
            if cell.text:
                row[column] = cell
            if cell.rows > 1:
                hanging.append((column, cell, index + cell.rows))
            column = _covered(column, cell).stop
        if any(cell.text for cell in cells):
            yield _Row(index, dict(sorted(row.items())) if taken else row)


def _covered(column: int, cell: Cell) -> range:
    return range(column, column + min(cell.columns, _MAX_COLUMN_SPAN))


def _stacked(rows: list[_Row]) -> Iterator[list[_Row]]:
    """The rows, cut where another table begins. A blank row alone does not begin one."""
    start, last, reach = 0, -1, 0  # `last` is the latest row of several cells
    for n, row in enumerate(rows):
        if len(row.cells) < 2:
            continue
        if last >= start and _begins_table(rows, n, rows[last], reach):
            yield rows[start : last + 1]
            start, reach = last + 1, 0
        last, reach = n, max(reach, *row.cells)
    if rows:
        yield rows[start:]


def _begins_table(rows: list[_Row], n: int, above: _Row, reach: int) -> bool:
    row = rows[n]
    is_apart = row.index > above.index + 1
    if above.is_marked or not (row.is_marked or is_apart):
        return False
    below = rows[n + 1 : n + _SAMPLE]
    if not below or not _has_only_labels(row, below):
        return False
    if row.is_marked or max(row.cells) > reach:
        return True
    is_named = any(_COLUMN_NAME.search(text) or _PERIOD.search(text) for text in row.texts[1:])
    return is_named and _heads_figures(row, below)


def _is_title(row: _Row, columns: list[int]) -> bool:
    if len(row.cells) > 1 or len(columns) < 2:
        return False
    [(column, cell)] = row.cells.items()
    return column == columns[0] and (not cell.is_header or cell.columns >= len(columns))


def _header_length(rows: list[_Row], expect_header: bool) -> int:
    """How many of the first rows are a header."""
    if rows[0].is_marked:
        length = next((n for n, row in enumerate(rows) if not row.is_marked), 1)
        while length > 1 and len(rows[length - 1].cells) == 1 and 0 in rows[length - 1].cells:
            length -= 1  # it names the first section of the body
        return min(length, _MAX_HEADER_ROWS)
    if not _is_header(rows[0], rows[1:], expect_header):
        return 0
    for length in range(1, min(len(rows), _MAX_HEADER_ROWS)):
        above, row, below = rows[length - 1], rows[length], rows[length + 1 :]
        is_grouped = any(cell.columns > 1 for cell in above.cells.values())
        continues = is_grouped or not below or min(row.cells) > min(below[0].cells)
        if not (continues and _has_only_labels(row, below) and _heads_figures(row, below)):
            return length
    return 1


def _is_header(row: _Row, below: list[_Row], expect_header: bool) -> bool:
    if not below or not _has_only_labels(row, below):
        return False
    first, last = min(row.cells), max(row.cells)
    if row.cells[first].is_header or (row.texts[0].endswith(":") and len(row.cells) % 2 == 0):
        return False  # its labels stand beside their values
    if len(row.cells) != 2 or any(other.cells.keys() - row.cells.keys() for other in below):
        is_named = any(map(_COLUMN_NAME.search, row.texts[1::2]))
        is_form = len(row.cells) == 4 and all(map(_COLUMN_NAME.search, row.texts[::2]))
        return expect_header or is_named or (_heads_figures(row, below) and not is_form)
    # Two columns are as often labels and values, which are of mixed kinds.
    if _COLUMN_NAME.search(row.texts[1]) or _holds_figures(first, below):
        return True
    kinds = [is_figure(text) for text in _column(last, below)]
    if expect_header:
        return len(set(kinds)) < 2 or _holds_figures(last, below)
    return len(kinds) > 3 and all(kinds)


def _has_only_labels(row: _Row, below: list[_Row]) -> bool:
    """Whether every cell could name a column. A year can, over anything but years."""
    years = [int(text) for text in row.texts if _PERIOD.fullmatch(text)]
    if any(abs(year - following) > 10 for year, following in pairwise(years)):
        return False
    for column, cell in row.cells.items():
        if _NO_VALUE.fullmatch(cell.text):
            return False
        if is_figure(cell.text):
            dated = [bool(_PERIOD.search(text)) for text in _column(column, below)]
            if not _PERIOD.search(cell.text) or 2 * sum(dated) > len(dated):
                return False
    return True


def _heads_figures(row: _Row, below: list[_Row]) -> bool:
    columns = (at for column, cell in row.cells.items() for at in _covered(column, cell))
    is_brief = all(len(text) <= _MAX_REPEATED for text in row.texts)
    return is_brief and any(_holds_figures(column, below) for column in columns)


def _holds_figures(column: int, rows: list[_Row]) -> bool:
    texts = _column(column, rows)
    return 3 * sum(map(is_figure, texts)) >= 2 * len(texts) > 0


def _column(column: int, rows: list[_Row]) -> list[str]:
    texts = (row.cells[column].text for row in rows if column in row.cells)
    return [text for text in texts if not _NO_VALUE.fullmatch(text)]


def _under_header(header: list[_Row], body: list[_Row]) -> dict[int, str]:
    above: dict[int, list[Cell]] = {}
    for row in header:
        for first, cell in row.cells.items():
            for column in _covered(first, cell):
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
            columns = _covered(first, cell)
            if len(row.cells) == 1 and cell.columns >= max(width, 2):
                columns = range(0)  # it names a section of the table
            used.update(columns)
            names = dict.fromkeys(labels[column] for column in columns if column in labels)
            pairs.append((", ".join(names), cell.text))
        lines[row.index] = labelled(_with_affixes(pairs))
    shown = {
        cell for at in used & above.keys() if len(labels[at]) <= _MAX_REPEATED for cell in above[at]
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


def _without_header(row: _Row, columns: list[int]) -> str:
    """A row whose figures keep their places, since nothing else says what they are."""
    if len(row.cells) == 1:
        return row.texts[0]
    covered = {at for column, cell in row.cells.items() for at in _covered(column, cell)}
    last = max(row.cells)
    blanks = (at for at in columns[:_MAX_COLUMN_SPAN] if at < last and at not in covered)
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
