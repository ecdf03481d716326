"""A page's tables, each with its header and its columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from pkb.readers.pdf import cells, grid
from pkb.readers.pdf.grid import Band, Column
from pkb.readers.pdf.headers import Header, first_value_of, header_length, header_of, heads_figures
from pkb.readers.pdf.page import Line, Rule, centre, overlap
from pkb.readers.pdf.spelling import Joiner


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
    is_year_by_year = cells.year(band.spans[0].text) and band.left < around[0].spans[0].right
    if is_year_by_year or not heads_figures(band, first_value):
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
