"""Which rows of a grid are titles and headers.

A wrong header misquotes every row, and a missing one only says less. So where the source marks no
header, a row is taken for one only on evidence.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise

from pkb.readers.tables.cells import MAX_REPEATED, Cell, Row, columns_of, covered, is_figure

_MAX_HEADER_ROWS = 4
_MAX_PREAMBLE = 10
_SAMPLE = 20  # rows that are looked at to tell what a column holds
_PERIOD = re.compile(r"(?<![\d.,$€£])(?:19|20)\d\d(?![\d.,]| ?[%$€£a-z])")
_NO_VALUE = re.compile(r"[-–—?]+|n/?a|n\.a\.|none|null|nan|tb[cd]", re.IGNORECASE)
_COLUMN_NAME = re.compile(
    r"\b(?:address|age|amount|answer|author|born|category|city|comments?|cost|count|country|date"
    r"|default|definition|description|details|e-?mail|meaning|name|notes?|number|owner|price|qty"
    r"|quantity|rate|result|role|score|share|size|status|title|total|town|type|unit|value|year"
    r"|anzahl|beschreibung|betrag|datum|preis|wert|montant|nom|prix|valeur|fecha|nombre|valor)$"
    r"|\((?:%|[$€£]|[a-zµ°/]{1,5})\)$",
    re.IGNORECASE,
)


def stacked(rows: Iterator[Row]) -> Iterator[Iterator[Row]]:
    """The rows, cut where another table begins. A blank row alone does not begin one."""
    for _, numbered in groupby(_numbered(rows), key=lambda pair: pair[0]):
        yield (row for _, row in numbered)


def divided(
    table: Iterator[Row], expect_header: bool
) -> tuple[list[Row], list[Row], Iterator[Row]]:
    """A table's titles, its header if it has one, and its body."""
    rows = list(islice(table, 3 * _SAMPLE))
    columns = columns_of(rows)
    start = next((n for n, row in enumerate(rows) if not _is_title(row, columns)), 0)
    start += _preamble_length(rows[start : start + _SAMPLE])
    titles, rest = rows[:start], rows[start:]
    if titles and (groups := _as_groups(titles[-1], rest[0])):
        titles, rest = titles[:-1], [groups, *rest]
    length = _header_length(rest[:_SAMPLE], expect_header) if len(rest) > 1 else 0
    return titles, rest[:length], chain(rest[length:], table)


def _numbered(rows: Iterator[Row]) -> Iterator[tuple[int, Row]]:
    """Each row with its table's number. A row of one cell goes with the table below it."""
    ahead = deque(islice(rows, _SAMPLE))
    waiting: list[Row] = []
    number, above, reach = 0, None, 0  # `reach` is the table's last column so far
    while ahead:
        waiting.append(row := ahead.popleft())
        ahead.extend(islice(rows, 1))
        if len(row.cells) > 1:
            if above and _begins_table(row, above, ahead, reach):
                number, reach = number + 1, 0
            above, reach = row, max(reach, *row.cells)
        if row is above or not ahead:
            yield from ((number, row) for row in waiting)
            waiting = []


def _begins_table(row: Row, above: Row, ahead: Iterable[Row], reach: int) -> bool:
    is_apart = row.index > above.index + 1
    if above.is_marked or not (row.is_marked or is_apart):
        return False
    below = list(ahead)
    if not below or not _has_only_labels(row, below):
        return False
    if row.is_marked or max(row.cells) > reach:
        return True
    is_named = any(_COLUMN_NAME.search(text) or _PERIOD.search(text) for text in row.texts[1:])
    return is_named and _heads_figures(row, below)


def _is_title(row: Row, columns: list[int]) -> bool:
    if len(row.cells) > 1 or len(columns) < 2:
        return False
    [(column, cell)] = row.cells.items()
    return column == columns[0] and (not cell.is_header or cell.columns >= len(columns))


def _preamble_length(rows: list[Row]) -> int:
    """How many sparse rows, such as "Exported, 1 May", stand above a full row of labels."""
    for n, row in enumerate(rows[:_MAX_PREAMBLE]):
        if rows[0].is_marked or any(cell.columns > 1 for cell in row.cells.values()):
            break
        is_fuller = len(row.cells) > 2 and all(
            len(above.cells) < len(row.cells)
            and any(at > min(above.cells) for at in row.cells.keys() - above.cells.keys())
            for above in rows[:n]
        )
        below = rows[n + 1 :]
        if n and is_fuller and _has_only_labels(row, below) and _heads_figures(row, below):
            return n
    return 0


def _as_groups(above: Row, header: Row) -> Row | None:
    """CSV cannot merge cells. Where labels repeat, each cell above them reaches to the next."""
    if len(above.cells) < 2 or len(set(header.texts)) == len(header.texts):
        return None
    edges = pairwise([*above.cells, max(*header.cells, *above.cells) + 1])
    return Row(above.index, {at: Cell(above.cells[at].text, columns=end - at) for at, end in edges})


def _header_length(rows: list[Row], expect_header: bool) -> int:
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


def _is_header(row: Row, below: list[Row], expect_header: bool) -> bool:
    if not below or not _has_only_labels(row, below):
        return False
    first, last = min(row.cells), max(row.cells)
    if row.cells[first].is_header or (row.texts[0].endswith(":") and len(row.cells) % 2 == 0):
        return False  # its labels stand beside their values
    if len(row.cells) != 2 or any(other.cells.keys() - row.cells.keys() for other in below):
        is_named = any(map(_COLUMN_NAME.search, row.texts[1::2]))
        is_form = len(row.cells) == 4 and all(map(_COLUMN_NAME.search, row.texts[::2]))
        is_grouped = any(cell.columns > 1 for cell in row.cells.values())
        is_typed = _heads_figures(row, below) or (is_grouped and _heads_figures(row, below[1:]))
        return expect_header or is_named or (is_typed and not is_form)
    # Two columns are as often labels and values, which are of mixed kinds.
    if _COLUMN_NAME.search(row.texts[1]) or _holds_figures(first, below):
        return True
    kinds = [is_figure(text) for text in _column(last, below)]
    if expect_header:
        return len(set(kinds)) < 2 or _holds_figures(last, below)
    return len(kinds) > 3 and all(kinds)


def _has_only_labels(row: Row, below: list[Row]) -> bool:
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


def _heads_figures(row: Row, below: list[Row]) -> bool:
    columns = (at for column, cell in row.cells.items() for at in covered(column, cell))
    is_brief = all(len(text) <= MAX_REPEATED for text in row.texts)
    return is_brief and any(_holds_figures(column, below) for column in columns)


def _holds_figures(column: int, rows: list[Row]) -> bool:
    texts = _column(column, rows)
    return 3 * sum(map(is_figure, texts)) >= 2 * len(texts) > 0


def _column(column: int, rows: list[Row]) -> list[str]:
    texts = (row.cells[column].text for row in rows if column in row.cells)
    return [text for text in texts if not _NO_VALUE.fullmatch(text)]
