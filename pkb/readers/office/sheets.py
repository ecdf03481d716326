"""anydoc's workbook as rows, cited by sheet and row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape

import anydoc

from pkb.cancelling import checkpoint
from pkb.content import Content, one_line
from pkb.readers import tree
from pkb.readers.office import marks
from pkb.readers.office.render import plain
from pkb.readers.outline import Outline
from pkb.readers.reflow import struck_out
from pkb.readers.tables import Cell

Position = tuple[int, int]  # row and column, from 0


@dataclass
class Sheet:
    """What anydoc does not tell of a sheet."""

    name: str
    origin: Position = (0, 0)  # of anydoc's grid, which leaves out empty margins
    struck: set[Position] = field(default_factory=set)
    comments: list[tuple[int, str]] = field(default_factory=list)  # each with its row

    def unit(self, row: int) -> str:
        return f"sheet {self.name}, row {row + 1}"


def read(workbook: anydoc.Document, sheets: Sequence[Sheet]) -> Content:
    """`sheets` are the visible ones. anydoc heads each with its name, unless there is only one."""
    by_name = {one_line(sheet.name): sheet for sheet in sheets}
    outline = Outline()
    name = next(iter(by_name), "")
    for block in workbook.blocks:
        checkpoint()
        if block.kind == "heading":
            name = one_line(plain(block.content or []))
        elif table := block.table:
            _add(by_name.get(name) or Sheet(name), table, outline)
    return Content("", outline.blocks())


def _add(sheet: Sheet, table: anydoc.Table, outline: Outline) -> None:
    outline.restart(f"sheet {sheet.name}")
    outline.heading(sheet.name, 1)
    outline.table(_grid(sheet, table), row_unit=lambda index: sheet.unit(sheet.origin[0] + index))
    for row, comment in sheet.comments:
        outline.unit = sheet.unit(row)
        outline.add(one_line(comment), role="annotation")


def _grid(sheet: Sheet, table: anydoc.Table) -> Iterator[list[Cell]]:
    for row, slots in enumerate(table.grid, sheet.origin[0]):
        cells = []
        for column, slot in enumerate(slots, sheet.origin[1]):
            if not (cell := slot.cell):
                continue
            text = _text(cell.blocks)
            if marks.ANY.search(text):
                sheet.comments += ((row, found) for found in marks.ANNOTATION.findall(text))
                root = tree.parse(marks.as_html(escape(marks.ANNOTATION.sub("", text))))
                tree.spell_out(root)
                text = tree.text_of(root)
            if text and (row, column) in sheet.struck:
                text = struck_out(text)
            cells.append(Cell(text, False, cell.col_span, cell.row_span))
        yield cells


def _text(blocks: list[anydoc.Block]) -> str:
    return one_line(" ".join(plain(block.content or []) for block in blocks))
