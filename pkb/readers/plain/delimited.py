"""CSV and TSV, cited by the row that a spreadsheet would show."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from pkb.content import Content, one_line
from pkb.errors import Unreadable
from pkb.readers.limits import MAX_TEXT_BYTES
from pkb.readers.outline import Outline
from pkb.readers.tables import Cell

_SEPARATORS = "\t;,|"  # the first wins a tie, since "1,5;2,5" has commas too
_SAMPLE = 50_000  # characters

csv.field_size_limit(MAX_TEXT_BYTES)


def read(source: str) -> Content:
    if stated := re.match(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', source):  # Excel's hint
        separator, source = stated[1], source[stated.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(source[:_SAMPLE], candidate))
    grid = ([Cell(one_line(text)) for text in row] for row in _rows(source, separator))
    outline = Outline()
    outline.table(grid, expect_header=True, row_unit=lambda index: f"row {index + 1}")
    return Content("", outline.blocks())


def _fit(sample: str, separator: str) -> int:
    """How many rows a separator cuts to one width. csv.Sniffer is misled by a title above them."""
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, 100) if len(row) > 1)
    return max(widths.values(), default=0)


def _rows(source: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(source, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    for row in reader:
        # A quotation mark that opens a cell and does not close it would swallow the rows below.
        if reader.line_num > start + 1 and not _is_well_quoted(
            lines[start : reader.line_num], separator
        ):
            raise Unreadable(f"line {start + 1} opens a quotation mark and does not close it")
        start = reader.line_num
        yield row


def _is_well_quoted(lines: list[str], separator: str) -> bool:
    try:
        return bool(
            list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
        )
    except csv.Error:
        return False
