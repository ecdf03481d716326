"""The cells of an HTML table."""

from pkb.content import one_line
from pkb.readers.tables import Cell
from pkb.readers.tree.elements import HEADINGS, Element, text_of

_MAX_CELL = 500  # characters, in a table that marks no header


def grid_of(table: Element) -> list[list[Cell]]:
    """The cells of a table of data, or nothing if the table only lays out a page."""
    if table.get("role") == "presentation" or table.find(".//table") is not None:
        return []
    rows = [list(row.iterchildren("td", "th")) for row in table.iter("tr")]
    if max(map(len, rows), default=0) < 2:
        return []
    texts = [list(map(text_of, row)) for row in rows]
    headers = {*table.iter("th"), *table.iterfind("thead/tr/td")}
    if not headers:
        has_blocks = next(table.iter("pre", *HEADINGS), None) is not None
        if len(rows) > 1 and _is_bold(rows[0]) and not _is_bold(rows[1]):
            headers = set(rows[0])
        elif has_blocks or any(len(text) > _MAX_CELL for row in texts for text in row):
            return []
    return [
        [
            Cell(text, cell in headers, _extent(cell, "colspan"), _extent(cell, "rowspan"))
            for cell, text in zip(row, row_texts, strict=True)
        ]
        for row, row_texts in zip(rows, texts, strict=True)
    ]


def _is_bold(row: list[Element]) -> bool:
    bold = ["".join(map(text_of, cell.iter("b", "strong"))) for cell in row]
    return sum(map(bool, bold)) > 1 and all(
        one_line(text).replace(" ", "") == text_of(cell).replace(" ", "")
        for text, cell in zip(bold, row, strict=True)
    )


def _extent(cell: Element, attribute: str) -> int:
    value = cell.get(attribute, "").strip()[:6]
    return max(int(value), 1) if value.isdecimal() else 1
