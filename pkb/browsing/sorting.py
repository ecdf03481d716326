"""The order of a table's rows, by one of its columns."""

import re

from pkb.table import Row, Table

_FIGURE = re.compile(
    r"(?:about|around|roughly|[~≈<>≤≥])?\s*(?:n ?= ?)?(?P<sign>[-−(]?)(?:[a-z]{0,3}[$€£¥] ?)?"
    r"(?P<inner>[-−(]?)(?P<digits>\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)"
    r"(?: ?(?P<scale>thousand|million|billion|trillion)\b)?"
)
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}


def sorted_rows(table: Table, column: int, *, descending: bool) -> list[tuple[str, Row]]:
    """Each row with its name. Column 0 is the names. Rows with no answer come last either way."""
    named = list(zip(table.names, table.rows, strict=True))

    def text(pair: tuple[str, Row]) -> str:
        return (pair[1].cells[column - 1].answer or "") if column else pair[0]

    answered = sorted(filter(text, named), key=lambda pair: _key(text(pair)), reverse=descending)
    return answered + [pair for pair in named if not text(pair)]


def _key(text: str) -> tuple[bool, float, str]:
    """An answer that starts with a figure goes by its value. In any other, 2 is before 10."""
    text, value = text.casefold(), 0.0
    if figure := _FIGURE.match(text):
        value = float(figure["digits"].replace(",", "")) * _SCALES.get(figure["scale"], 1)
        value = -value if figure["sign"] or figure["inner"] else value
    return figure is None, value, re.sub(r"\d+", lambda number: number[0].zfill(15), text)
