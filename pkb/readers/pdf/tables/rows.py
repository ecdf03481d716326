"""A table as rows that can each be quoted alone: "Net sales; 2018: 32,765"."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median_high

from pkb.readers.pdf.page import Span
from pkb.readers.pdf.spelling import Joiner
from pkb.readers.pdf.tables import cells, grid
from pkb.readers.pdf.tables.finding import Table
from pkb.readers.pdf.tables.grid import Band, Column
from pkb.readers.pdf.tables.headers import Header
from pkb.readers.tables import labelled

_TIGHT = 1.5  # ems; the most that the lines of one cell stand apart


@dataclass
class _Row:
    band: Band  # its last
    cells: dict[int, list[Span]] = field(default_factory=dict)  # by column

    def take(self, other: "_Row") -> None:
        self.band = other.band
        for column, spans in other.cells.items():
            self.cells.setdefault(column, []).extend(spans)

    def texts(self, joiner: Joiner) -> dict[int, str]:
        columns = sorted(self.cells.items())
        return {column: joiner.join([span.text for span in spans]) for column, spans in columns}

    @property
    def is_label(self) -> bool:
        return set(self.cells) == {0}


def row_texts(table: Table, joiner: Joiner) -> Iterator[str]:
    rows = _rows(table)
    texts = [row.texts(joiner) for row in rows]
    if leftovers := _leftovers(table.header, rows):
        yield "; ".join(leftovers)
    labels = table.header.labels
    for row, text, context in zip(rows, texts, _contexts(rows, texts), strict=True):
        if row.is_label:
            yield text[0]
            continue
        if context:
            stub = labelled([(context, text.pop(0))]) if 0 in text else context
            text = {0: stub, **text}
        if not any(labels):
            yield _unlabelled(text, len(table.columns))
            continue
        pairs = [(labels[column], value) for column, value in text.items()]
        if _is_total(text, texts[0]):
            pairs[0] = "", pairs[0][1]
        yield labelled(pairs)


def _leftovers(header: Header, rows: list[_Row]) -> list[str]:
    """The header's text that no row repeats in full."""
    used = {column for row in rows if not row.is_label for column in row.cells}
    missed = [
        label
        for column, label in enumerate(header.labels)
        if label and (column not in used or label.rstrip(": ") not in labelled([(label, "-")]))
    ]
    return [*header.unplaced, *missed]


def _contexts(rows: list[_Row], texts: list[dict[int, str]]) -> Iterator[str]:
    """For each row, the labels above it without which it would be ambiguous.

    They are a date, and the section of a "Products" that is under both "Sales" and "Costs".
    """
    stubs = Counter(text.get(0) for text in texts)
    date, section, indent = "", "", 0.0
    for row, text in zip(rows, texts, strict=True):
        stub = text.get(0, "")
        if row.is_label and cells.is_date(stub):
            date, section = stub.rstrip(":"), ""
        elif row.is_label:
            section, indent = stub.rstrip(":"), row.cells[0][0].left
        elif stub and row.cells[0][0].left < indent + 2:
            section = ""
        yield ": ".join(filter(None, [date, section if stubs[stub] > 1 else ""]))


def _is_total(row: dict[int, str], first_row: dict[int, str]) -> bool:
    """Whether a row's label, such as "Subtotal", stands in a column of figures."""
    column, text = next(iter(row.items()))
    is_in_figures = column > 0 and cells.is_amount(first_row.get(column, ""))
    return is_in_figures and len(row) == 2 and text[0].isalpha() and not cells.is_figure(text)


def _unlabelled(row: dict[int, str], width: int) -> str:
    if len(row) == width == 2:
        return f"{row[0].rstrip(': ')}: {row[1]}"
    # A blank cell keeps its place, so that no figure seems to be in another's column.
    *texts, last = (row.get(column, "") for column in range(min(row), max(row) + 1))
    return "".join(f"{text} " if text.endswith(":") else f"{text}; " for text in texts) + last


def _rows(table: Table) -> list[_Row]:
    """The body's bands as rows, with the lines of a wrapped cell together."""
    steps = [below.step_from(above) for above, below in pairwise(table.body) if below.values]
    pitch = median_high(steps) if steps else 0  # the usual step from row to row
    rows: list[_Row] = []
    for band in table.body:
        row = _Row(band)
        for span in band.spans:
            is_stub = span.left < table.columns[0].right and not cells.is_figure(span.text)
            column = 0 if is_stub else grid.nearest(span, table.columns)
            row.cells.setdefault(column, []).append(span)
        if rows and _wraps(rows[-1], row, pitch, table.columns):
            rows[-1].take(row)
        else:
            rows.append(row)
    return rows


def _wraps(above: _Row, row: _Row, pitch: float, columns: list[Column]) -> bool:
    """Whether a row is only the next line of the cells above it."""
    step = row.band.step_from(above.band)
    if step > _TIGHT or (row.band.bold != above.band.bold and above.is_label):
        return False
    starts = [spans[0].text for spans in row.cells.values()]
    is_closer = step < 0.88 * pitch
    if above.is_label and 0 in row.cells:
        label, rest = above.cells[0][-1], row.cells[0][0]
        if label.text.endswith(":") or cells.is_date(label.text) or len(columns) < 2:
            return False
        next_word = (len(rest.text.split()[0]) + 3) * rest.size / 2
        is_full = label.right + next_word > max(columns[0].right, columns[1].left - 6 * rest.size)
        is_dangling = label.text.endswith((",", "-", " and", " of", " to", " for", " from", " in"))
        return rest.text[0].islower() or is_dangling or (is_full and len(label.text) > 30)
    if not set(row.cells) <= set(above.cells):
        return False
    if any(cells.is_amount(above.cells[column][-1].text) for column in row.cells):
        return False
    if row.is_label:
        return starts[0][0].islower()
    if 0 not in row.cells:
        return len(starts) == 1 or is_closer or all(text[0].islower() for text in starts)
    is_lower = starts[0][0].islower() and not above.cells[0][0].text[0].islower()
    return len(row.cells) < len(above.cells) and (is_lower or is_closer)
