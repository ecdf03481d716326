"""A page's tables, each with its header and its columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pkb.readers.pdf.page import Line, Rule, centre, overlap
from pkb.readers.pdf.spelling import Joiner
from pkb.readers.pdf.tables import cells, grid
from pkb.readers.pdf.tables.grid import Band, Column
from pkb.readers.pdf.tables.headers import (
    Header,
    first_value_of,
    header_length,
    header_of,
    heads_figures,
)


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
    """A region cut wherever a header follows a table's rows, or the blocks of a letterhead."""
    first_value = first_value_of(bands[start:end])
    left = min(band.left for band in bands[start:end])
    has_rows = False
    for last, index in pairwise(n for n in range(start, end) if bands[n].values):
        above, band = bands[last], bands[index]
        has_rows = has_rows or _is_data(above, first_value)
        is_apart = index > last + 1 or band.step_from(above) > 2
        may_end = has_rows or _is_letterhead(above, band)
        if may_end and _is_new_header(band, left, first_value, is_apart):
            yield start, last + 1 + grid.wrapped_after(above, bands[last + 1 : index])
            start, has_rows = index, False
    yield start, end


def _is_data(band: Band, first_value: float | None) -> bool:
    if first_value is None:
        return not band.bold
    return any(cells.is_amount(span.text) for span in band.values)


def _is_letterhead(above: Band, header: Band) -> bool:
    """Whether what stands over a header only happens to be in columns, as two addresses do."""
    starts_alike = abs(above.left - header.left) < 2 * header.size
    return starts_alike and (header.bold > above.bold or header.step_from(above) > 2)


def _is_new_header(band: Band, left: float, first_value: float | None, is_apart: bool) -> bool:
    if first_value is None:
        return band.bold
    has_stub = band.left < left + 4 * band.size
    if (has_stub and cells.year(band.spans[0].text)) or not heads_figures(band, first_value):
        return False
    if sum(bool(cells.HAS_YEAR.search(span.text)) for span in band.spans[has_stub:]) > 1:
        return True
    is_words = len(band.values) > 1 and not any(cells.is_figure(s.text) for s in band.values)
    is_counts = all(span.text[0].isdigit() for span in band.values)  # "8 years"
    if is_words and (band.bold or (is_apart and not is_counts)):
        return True
    return is_apart and not has_stub


def _spanners_above(above: list[Band], table: list[Band]) -> int:
    """How many of the lines above a table head its columns, as "Year ended 31 May" does."""
    rows = [band for band in table if band.values]
    whole = Column(min(row.left for row in rows), max(row.right for row in rows))
    values_left = min(span.left for row in rows for span in row.values)
    size = max(row.size for row in rows)

    def is_spanner(band: Band, below: Band) -> bool:
        text = band.lines[0].text
        if cells.CAPTION.match(text) or text.endswith((".", ":")) or band.size > 1.1 * size:
            return False
        is_title = abs(centre(band) - centre(whole)) < size and band.right - band.left > 8 * size
        if is_title and not cells.PERIOD.search(text):
            return False
        is_over_values = band.left > values_left - 3 * size and band.right < whole.right + 3 * size
        return is_over_values and 0 < below.step_from(band) < 3

    upwards = pairwise([table[0], *reversed(above)])
    return next(
        (n for n, (below, band) in enumerate(upwards) if not is_spanner(band, below)), len(above)
    )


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
