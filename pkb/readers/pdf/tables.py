"""A page's tables as rows that can each be quoted alone: "Net sales; 2018: 32,765"."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from pkb.readers.pdf import cells, grid
from pkb.readers.pdf.grid import Band, Column
from pkb.readers.pdf.headers import Header, first_value_of, header_length, header_of, heads_figures
from pkb.readers.pdf.page import Line, Rule, Span, centre, overlap
from pkb.readers.pdf.spelling import Joiner
from pkb.readers.tables import labelled

_TIGHT = 1.5  # ems; the most that the lines of one cell stand apart


@dataclass(eq=False)
class Table:
    """The part of a table that is on one page."""

    head: list[Band]
    body: list[Band]
    columns: list[Column]
    header: Header
    number: int = 0
    caption: str = ""
    headings: tuple[str, ...] = ()

    @property
    def first_line(self) -> Line:
        return (self.head or self.body)[0].lines[0]

    @property
    def last_line(self) -> Line:
        return self.body[-1].lines[-1]

    @property
    def page(self) -> int:
        return self.first_line.page


@dataclass
class _Row:
    band: Band  # its last
    cells: dict[int, list[Span]] = field(default_factory=dict)  # by column

    def take(self, other: "_Row") -> None:
        self.band = other.band
        for column, spans in other.cells.items():
            self.cells.setdefault(column, []).extend(spans)

    @property
    def is_label(self) -> bool:
        return set(self.cells) == {0}


def separated(lines: list[Line], rules: Sequence[Rule], joiner: Joiner) -> Iterator[Table | Line]:
    """A page's tables, and the lines that are in none, in order."""
    bands = grid.bands_of(grid.with_late_headers(lines))
    done = 0
    for start, end in grid.regions(bands):
        end += grid.wrapped_after(bands[end - 1], bands[end : end + 20])
        for first, last in _between_headers(bands, start, end):
            first -= _spanners_above(bands[max(done, first - 4) : first], bands[first:last])
            if grid.is_table(bands[first:last]):
                yield from (line for band in bands[done:first] for line in band.lines)
                yield _table(bands[first:last], rules, joiner)
                done = last
    yield from (line for band in bands[done:] for line in band.lines)


def _between_headers(bands: list[Band], start: int, end: int) -> Iterator[tuple[int, int]]:
    """A region cut wherever a new header follows a table's rows."""
    first_value = first_value_of(bands[start:end])
    last_row = None
    for index in range(start, end):
        band = bands[index]
        if (
            band.values
            and last_row is not None
            and _is_new_header(bands[last_row : index + 2], band, first_value)
        ):
            yield (
                start,
                last_row + 1 + grid.wrapped_after(bands[last_row], bands[last_row + 1 : index]),
            )
            start, last_row = index, None
        elif band.values and (
            not band.bold
            if first_value is None
            else any(cells.is_amount(s.text) for s in band.values)
        ):
            last_row = index
    yield start, end


def _is_new_header(around: list[Band], band: Band, first_value: float | None) -> bool:
    """`around` runs from the last row of figures to the band after this one."""
    if first_value is None:
        return band.bold
    if not heads_figures(band, first_value):
        return False
    dated = sum(bool(cells.HAS_YEAR.search(span.text)) for span in band.spans[-2:])
    has_no_stub = band.left > around[0].spans[0].right
    is_apart = around[1] is not band or band.step_from(around[0]) > 2
    is_words = len(band.values) > 1 and not any(cells.is_figure(s.text) for s in band.values)
    return (
        dated > 1
        or (band.bold and len(band.values) > 1)
        or (is_apart and (has_no_stub or is_words))
    )


def _spanners_above(above: list[Band], table: list[Band]) -> int:
    """How many of the lines above a table head its columns, as "Year ended 31 May" does."""
    rows = [band for band in table if band.values]
    whole = Column(min(row.left for row in rows), max(row.right for row in rows))
    values_left = median(min(span.left for span in row.values) for row in rows)
    size = max(row.size for row in rows)
    count, below = 0, table[0]
    for band in reversed(above):
        text = band.lines[0].text
        is_centred = abs(centre(band) - centre(whole)) < size
        is_title = (
            is_centred and band.right - band.left > 8 * size and not cells.PERIOD.search(text)
        )
        is_over_values = band.left > values_left - 4 * size and band.right < whole.right + 3 * size
        is_close = 0 < below.step_from(band) < 3 and band.size < 1.1 * size
        if (
            is_title
            or not is_over_values
            or not is_close
            or cells.CAPTION.match(text)
            or text.endswith((".", ":"))
        ):
            break
        count, below = count + 1, band
    return count


def _table(bands: list[Band], rules: Sequence[Rule], joiner: Joiner) -> Table:
    count = header_length(bands, first_value_of(bands))
    count += grid.wrapped_after(bands[count - 1], bands[count:]) if count else 0
    if not any(band.values for band in bands[count:]):
        count = 0
    head, body = bands[:count], bands[count:]
    columns = grid.columns_of([band for band in body if band.values])
    if head:  # a column may have a header and only blank cells, or only single cells
        for span in head[-1].spans:
            reach = Column(span.left - 4 * span.size, span.right + 4 * span.size)
            if all(overlap(reach, column) <= 0 for column in columns):
                columns = sorted([*columns, Column(span.left, span.right)], key=centre)
    return Table(head, body, columns, header_of(head, columns, rules, joiner))


def row_texts(table: Table, joiner: Joiner) -> Iterator[str]:
    rows = _rows(table)
    texts = [
        {
            column: joiner.join([span.text for span in spans])
            for column, spans in sorted(row.cells.items())
        }
        for row in rows
    ]
    labels = table.header.labels
    used = {
        column for row, text in zip(rows, texts, strict=True) if not row.is_label for column in text
    }
    is_cut = {label for label in labels if label.rstrip(": ") not in labelled([(label, "-")])}
    unused = [
        label for n, label in enumerate(labels) if label and (n not in used or label in is_cut)
    ]
    if leftovers := [*table.header.unplaced, *unused]:
        yield "; ".join(leftovers)
    stubs = Counter(text.get(0) for text in texts)
    section: tuple[str, float] | None = None
    for row, text in zip(rows, texts, strict=True):
        if row.is_label:
            section = text[0], row.cells[0][0].left
            yield text[0]
            continue
        if section and 0 in text:
            if row.cells[0][0].left < section[1] + 2:
                section = None
            elif stubs[text[0]] > 1:  # "Products" is under both "Net sales" and "Cost of sales"
                text[0] = labelled([(section[0], text[0])])
        if any(labels):
            yield labelled((labels[column], value) for column, value in text.items())
        else:
            yield _unlabelled(text, len(table.columns))


def _unlabelled(row: dict[int, str], width: int) -> str:
    values = list(row.values())
    if len(values) == 2 and (width == 2 or values[0].endswith(":")):
        return f"{values[0].rstrip(': ')}: {values[1]}"
    # A blank cell keeps its place, so that no figure seems to be in another's column.
    places = (
        [row.get(column, "") for column in range(min(row), max(row) + 1)] if 0 in row else values
    )
    return (
        "".join(f"{text} " if text.endswith(":") else f"{text}; " for text in places[:-1])
        + places[-1]
    )


def _rows(table: Table) -> list[_Row]:
    """The body's bands as rows, with the lines of a wrapped cell together."""
    full = [band for band in table.body if band.values]
    steps = [below.step_from(above) for above, below in pairwise(table.body) if below.values]
    pitch = (
        max(median(steps), max(steps) if len(steps) < 4 else 0) if steps and len(full) > 1 else 0
    )
    rows: list[_Row] = []
    for band in table.body:
        row = _Row(band)
        for span in band.spans:
            is_stub = span.left < table.columns[0].right and not cells.is_figure(span.text)
            row.cells.setdefault(0 if is_stub else grid.nearest(span, table.columns), []).append(
                span
            )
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
        if label.text.endswith(":") or len(columns) < 2:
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
