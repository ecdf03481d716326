"""Finding the tables on a page: which lines stand side by side, and in which columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pkb.readers.pdf.page import Extent, Line, Span, centre, overlap
from pkb.readers.pdf.tables import cells
from pkb.readers.reflow import ends_sentence

_MAX_BAND = 40  # lines; more are columns of prose
_MAX_LABELS = 4  # lines in a row of a table that have no second cell
_MAX_CELLS = 80  # in a row, counting each line of a cell


@dataclass(eq=False)
class Band:
    """Lines that stand side by side: a row with its wrapped cells, or one line of prose."""

    lines: list[Line]

    @cached_property
    def spans(self) -> list[Span]:
        return [span for line in self.lines for span in line.spans]

    @cached_property
    def values(self) -> list[Span]:
        """What stands to the right of its first cell."""
        if len(self.spans) > _MAX_CELLS:
            return []
        first = min(self.spans, key=lambda span: span.left)
        return [span for span in self.spans if span.left >= first.right]

    @property
    def size(self) -> float:
        return max(line.size for line in self.lines)

    @property
    def top(self) -> float:
        return max(line.baseline for line in self.lines)

    @property
    def bottom(self) -> float:
        return min(line.baseline for line in self.lines)

    @property
    def left(self) -> float:
        return min(line.left for line in self.lines)

    @property
    def right(self) -> float:
        return max(line.right for line in self.lines)

    @property
    def bold(self) -> bool:
        return all(line.bold for line in self.lines)

    def step_from(self, above: "Band") -> float:
        """How far it stands below another, in ems."""
        return (above.bottom - self.top) / min(above.size, self.size)


@dataclass
class Column:
    left: float
    right: float


def bands_of(lines: Sequence[Line]) -> list[Band]:
    """Programs write a table cell by cell, so a cell's lines come together, and then go back up."""
    groups: list[list[Line]] = []
    floor = 0  # the groups before this one are in an earlier column
    for line in lines:
        start = len(groups)
        beside: list[Line] = []
        while start > floor and len(beside) <= _MAX_BAND and _reaches(groups[start - 1], line):
            start -= 1
            beside = groups[start] + beside
        if beside and _is_next_cell(line, beside, groups[start:]):
            groups[start:] = [[*beside, line]]
        else:
            floor = len(groups) if beside else floor
            groups.append([line])
    return [Band(group) for group in groups]


def with_late_headers(lines: Sequence[Line]) -> list[Line]:
    """The lines, with the headers that were written after their table put above its rows."""
    ordered: list[Line] = []
    rows: list[Line] = []
    for line in lines:
        is_short = len(line.text) < 30 * len(line.spans)
        is_late = (
            is_short and len(rows) > 2 and line.baseline > rows[-3].baseline > rows[-1].baseline
        )
        beneath = (row for row in rows[-_MAX_BAND * 2 :] if is_late and _is_just_above(line, row))
        if row := next(beneath, None):
            index = ordered.index(row)
            while index and row.baseline < ordered[index - 1].baseline < line.baseline - 1:
                index -= 1
            ordered.insert(index, line)
        else:
            ordered.append(line)
            if len(line.spans) > 2:
                rows.append(line)
    return ordered


def _is_just_above(line: Line, row: Line) -> bool:
    is_over_values = (
        row.spans[0].right < line.left or row.left > line.left > row.left - 3 * row.size
    )
    is_inside = is_over_values and line.right < row.right + 3 * row.size
    return is_inside and 0 < line.baseline - row.baseline < 6 * row.size


def _reaches(group: list[Line], line: Line) -> bool:
    return min([other.baseline for other in group]) < line.baseline + 0.7 * line.size


def _is_next_cell(line: Line, beside: list[Line], groups: list[list[Line]]) -> bool:
    last = beside[-1].spans[-1]
    goes_back = line.spans[0].right < last.left
    rise = line.baseline - max(other.baseline for other in beside)
    rows = sum(len(group[0].spans) > 1 for group in groups)
    if goes_back or len(beside) > _MAX_BAND or rise > 6 * line.size or rows > 2:
        return False
    level = (other for other in beside if abs(other.baseline - line.baseline) < 0.5 * line.size)
    is_clear = line.left > last.right or line.baseline < last.baseline
    return is_clear and all(overlap(line, other) <= 0 for other in level)


def regions(bands: list[Band]) -> Iterator[tuple[int, int]]:
    """The start and end of each run of bands that may be a table."""
    rows = [index for index, band in enumerate(bands) if band.values]
    start = rows[0] if rows else 0
    for last, index in pairwise(rows):
        recent = bands[max(start, last - 5) : last + 1]
        if not _extends(recent, bands[last + 1 : index], bands[index]):
            yield start, last + 1
            start = index
    if rows:
        yield start, rows[-1] + 1


def _extends(rows: list[Band], between: list[Band], band: Band) -> bool:
    """Whether a band is a further row of a table, with these single lines before it."""
    steps = [below.step_from(above) for above, below in pairwise([rows[-1], *between, band])]
    if not all(-2 < step < 4.5 for step in steps):
        return False
    wrapped = wrapped_after(rows[-1], between)
    labels = between[wrapped:]
    if len(labels) > _MAX_LABELS or any(_interrupts(label, rows[-1], band) for label in labels):
        return False
    if not labels and steps[-1] < 2.6:
        return True
    spans = [span for row in rows if row.values for span in row.spans]
    fitting = sum(any(_aligned(value, span) for span in spans) for value in band.values)
    if not any(cells.is_amount(span.text) for span in spans):  # a header is often centred
        heads = [span for span in rows[-1].spans if span.left > band.spans[0].right]
        fitting = sum(any(overlap(v, head) > -4 * v.size for head in heads) for v in band.values)
    return fitting >= len(band.values) / 3


def wrapped_after(row: Band, following: Sequence[Band]) -> int:
    """How many of the following lines are the rest of the row's last cell."""
    cell = row.spans[-1]
    for count, (above, band) in enumerate(pairwise([row, *following])):
        is_beneath = overlap(band, cell) > 0 and band.left > cell.left - 2 * cell.size
        is_close = 0 < band.step_from(above) < 1.5 and abs(band.size - cell.size) < 0.5
        if band.values or not is_beneath or not is_close or cells.is_amount(cell.text):
            return count
    return len(following)


def _interrupts(label: Band, above: Band, below: Band) -> bool:
    text = label.lines[-1].text
    if cells.CAPTION.match(text) or label.size > 1.15 * max(above.size, below.size):
        return True
    if label.left > min(above.left, below.left) + 6 * label.size:
        return False  # within the columns
    first_value = max(min(span.left for span in row.values) for row in (above, below))
    if label.right > first_value + label.size:
        return True
    # A label may end in an abbreviation, as "Pond Trust Ltd." does.
    words = text.split()
    is_sentence = ends_sentence(text) and (len(words) > 8 or len(words[-1]) > 5)
    return (is_sentence and not text[0].islower()) or bool(cells.INTRODUCES.search(text))


def _aligned(one: Span, other: Span) -> bool:
    reach = 0.6 * one.size  # a closing bracket or a percent sign may hang
    return (
        abs(one.left - other.left) < reach / 3
        or abs(centre(one) - centre(other)) < reach / 3
        or (abs(one.right - other.right) < 2 * reach and cells.is_figure(one.text))
    )


def is_table(bands: Sequence[Band]) -> bool:
    """Whether the gaps form columns, as those in formulas and loosely justified prose do not."""
    rows = [band for band in bands if band.values]
    is_prose = len(rows) == 2 and all(len(row.lines) > 6 for row in rows)
    if len(rows) < 2 or is_prose or all(map(_is_item, rows)):
        return False
    fitting = []
    for index, row in enumerate(rows):
        others = rows[max(index - 3, 0) : index] + rows[index + 1 : index + 4]
        near = [span for other in others for span in other.spans]
        fitting += [any(_share_a_column(value, span) for span in near) for value in row.values]
    return sum(fitting) > 0.6 * len(fitting)


def _share_a_column(one: Span, other: Span) -> bool:
    if overlap(one, other) <= 0:
        return False
    return _aligned(one, other) or cells.is_figure(one.text) or cells.is_figure(other.text)


def _is_item(row: Band) -> bool:
    """Whether it is a number or a mark, and a text: a list, or a footnote."""
    mark, first = row.spans[0], row.values[0]
    is_one_text = all(overlap(span, first) > 0 for span in row.values)
    return (
        len(mark.text) < 4
        and not mark.text.isalpha()
        and is_one_text
        and not cells.is_figure(first.text)
    )


def columns_of(rows: Sequence[Band]) -> list[Column]:
    """The columns that these rows fill, from left to right."""
    columns: list[Column] = []
    # The fullest rows show the columns best, and narrow cells do not straddle two.
    for row in sorted(rows, key=lambda row: (-len(row.values), row.right - row.left)):
        for span in row.spans:
            met = [column for column in columns if overlap(column, span) > 0]
            if not met:
                columns.append(Column(span.left, span.right))
            elif len(met) == 1:
                met[0].left, met[0].right = (
                    min(met[0].left, span.left),
                    max(met[0].right, span.right),
                )
    return sorted(columns, key=lambda column: column.left)


def nearest(extent: Extent, columns: Sequence[Extent]) -> int:
    return max(range(len(columns)), key=lambda index: overlap(extent, columns[index]))
