"""Excel workbooks: each cell as it is shown, in rows that a filter hides too."""

import re
from collections.abc import Iterator

from pkb.cancelling import checkpoint
from pkb.content import Content
from pkb.readers.office import marks, sheets
from pkb.readers.office.package import Package, attribute, reference
from pkb.readers.office.render import convert
from pkb.readers.office.sheets import Position, Sheet
from pkb.readers.tree import Element

_WORKBOOK = "xl/workbook.xml"
_ADDRESS = re.compile(r"([A-Z]{1,3})(\d+)")


def read(data: bytes) -> Content:
    package = Package(data)
    found = list(_prepared_sheets(package))
    return package.described(sheets.read(convert(package.zipped(), "xlsx"), found))


def _prepared_sheets(package: Package) -> Iterator[Sheet]:
    """The visible sheets, each rewritten in the package for anydoc."""
    empty_strings: set[str] = set()
    for name in package.related(_WORKBOOK, "sharedStrings").values():
        strings = _marked(package.xml(name))
        empty_strings = {str(n) for n, string in enumerate(strings) if not _text(string)}
        package.write(name, strings)
    struck_styles = _struck_styles(package.xml("xl/styles.xml"))
    parts = package.related(_WORKBOOK, "worksheet")
    for entry in package.xml(_WORKBOOK).iterfind("{*}sheets/{*}sheet"):
        checkpoint()
        if entry.get("state", "visible") != "visible" or reference(entry) not in parts:
            continue
        name = parts.pop(reference(entry))
        root = _marked(package.xml(name))
        for line in root.iter("{*}row", "{*}col"):
            line.attrib.pop("hidden", "")
        package.write(name, root)
        sheet = _surveyed(entry.get("name", ""), root, empty_strings, struck_styles)
        for comments in package.related(name, "comments").values():
            for comment in package.xml(comments).iter("{*}comment"):
                sheet.comments.append(
                    (_position(comment.get("ref", ""), (0, 0))[0], _text(comment))
                )
        yield sheet


def _marked(root: Element) -> Element:
    """Mark the text of cells that are formatted in part."""
    for run in root.iter("{*}r"):
        look = marks.Look(
            marks.SCRIPTS.get(attribute(run.find("{*}rPr/{*}vertAlign"), "val"), ""),
            _is_struck(run.find("{*}rPr")),
            font=attribute(run.find("{*}rPr/{*}rFont"), "val"),
        )
        for text in run.iterfind("{*}t"):
            text.text = look.marked(text.text or "")
    return root


def _is_struck(font: Element | None) -> bool:
    strike = None if font is None else font.find("{*}strike")
    return strike is not None and strike.get("val") not in ("0", "false")


def _struck_styles(styles: Element) -> set[str]:
    fonts = {str(n) for n, font in enumerate(styles.iterfind("{*}fonts/*")) if _is_struck(font)}
    formats = styles.iterfind("{*}cellXfs/*")
    return {str(n) for n, format_ in enumerate(formats) if format_.get("fontId") in fonts}


def _surveyed(name: str, root: Element, empty_strings: set[str], struck_styles: set[str]) -> Sheet:
    sheet = Sheet(name)
    top = left = None
    row = -1
    for line in root.iterfind("{*}sheetData/{*}row"):
        row, column = int(line.get("r", row + 2)) - 1, -1
        for cell in line:
            if left == 0 and not struck_styles:
                return sheet
            column = _position(cell.get("r", ""), (row, column + 1))[1]
            value = cell.findtext("{*}v") or _text(cell)
            if not value or (cell.get("t") == "s" and value in empty_strings):
                continue
            top, left = row if top is None else top, column if left is None else min(left, column)
            sheet.origin = top, left
            if cell.get("s") in struck_styles:
                sheet.struck.add((row, column))
    return sheet


def _position(address: str, default: Position) -> Position:
    if not (parts := _ADDRESS.match(address)):
        return default
    column = 0
    for letter in parts[1]:
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(parts[2]) - 1, column - 1


def _text(element: Element) -> str:
    return "".join(text.text or "" for text in element.iter("{*}t"))
