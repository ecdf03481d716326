"""A table as rows that can each be quoted alone: "Name: Ada; Born: 1815"."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

_MAX_SPAN = 50
_MAX_LABEL = 120  # a label is repeated in every row


@dataclass(frozen=True, eq=False)
class Cell:
    text: str
    is_header: bool = False
    columns: int = 1
    rows: int = 1


def labelled(pairs: Iterable[tuple[str, str]]) -> str:
    """Each value that is not empty, after its label if it has one."""
    return "; ".join(
        f"{label.rstrip(': ')[:_MAX_LABEL]}: {value}" if label else value
        for label, value in pairs
        if value
    )


def row_texts(table: Sequence[Sequence[Cell]]) -> Iterator[str]:
    header: list[list[Cell]] = []
    header_used = False
    for row in _grid(table):
        cells = [cell for cell in dict.fromkeys(row) if cell.text]
        if not cells:
            continue
        if len(cells) == 1 and row.count(cells[0]) == len(row) > 1:
            yield cells[0].text  # a title across the whole table
        elif all(cell.is_header for cell in cells):
            header = [row] if header_used else [*header[-2:], row]
            header_used = False
        elif not header and cells[0].is_header:
            yield labelled([(cells[0].text, "; ".join(cell.text for cell in cells[1:]))])
        else:
            header_used = True
            yield labelled((_label(header, row.index(cell)), cell.text) for cell in cells)
    if not header_used:
        yield from (labelled(("", cell.text) for cell in dict.fromkeys(row)) for row in header)


def _label(header: list[list[Cell]], column: int) -> str:
    above = (row[column].text for row in header if column < len(row))
    return " ".join(dict.fromkeys(filter(None, above)))


def _grid(table: Sequence[Sequence[Cell]]) -> Iterator[list[Cell]]:
    """Each row, with a merged cell in every position that it covers."""
    hanging: dict[int, tuple[Cell, int]] = {}
    for cells in table:
        row = {column: cell for column, (cell, _) in hanging.items()}
        hanging = {column: (cell, n - 1) for column, (cell, n) in hanging.items() if n > 1}
        column = 0
        for cell in cells:
            for _ in range(min(cell.columns, _MAX_SPAN)):
                while column in row:
                    column += 1
                row[column] = cell
                if cell.rows > 1:
                    hanging[column] = (cell, min(cell.rows, _MAX_SPAN) - 1)
        yield [row.get(column) or Cell("") for column in range(max(row, default=-1) + 1)]
