"""An evidence table on the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from driver.cli.terminal import NUMBER, say, styled
from pkb.report import Citation
from pkb.table import FIRST_COLUMN, Cell, Table
from tools.exports.attribution import cited_as, where

COLUMN_WIDTH = 17  # a grid of narrower columns is harder to read than a list


def print_evidence_table(table: Table, *, with_rows: bool = True) -> None:
    """As a grid where that fits, and otherwise a document at a time."""
    fits = Console().width >= (COLUMN_WIDTH + 3) * (len(table.columns) + 1) - 3
    if with_rows and fits and table.model != "extractive":
        _print_grid(table)
    elif with_rows:
        _print_list(table)
    for gap in table.gaps:
        say((gap, "yellow"), wrap=True)


def _print_grid(table: Table) -> None:
    numbers = table.numbers
    grid = Grid(box=box.HORIZONTALS, show_edge=False, pad_edge=False, show_lines=True)
    for heading in (FIRST_COLUMN, *table.columns):
        grid.add_column(styled(heading), overflow="fold")
    for name, row in zip(table.names, table.rows, strict=True):
        cells = (
            styled(_answer(table, x), " ", *((f"[{numbers[c]}]", NUMBER) for c in x.citations))
            for x in row.cells
        )
        grid.add_row(styled((name, "bold")), *cells)
    Console().print(grid)
    say()
    width = len(f"[{len(numbers)}] ")
    for citation, number in numbers.items():
        lead = f"[{number}]".ljust(width), NUMBER
        say(_quotation(citation, cited_as(citation)), lead=lead, wrap=True)
    say()


def _print_list(table: Table) -> None:
    for name, row in zip(table.names, table.rows, strict=True):
        say((name, "bold"), (f" · {row.document}", "dim"), wrap=True)
        for cell in row.cells:
            is_quotation = table.model == "extractive" and cell.citations
            answer = "" if is_quotation else _answer(table, cell)
            colon = " " if cell.column.endswith(("?", ".", ":", "？")) else ": "
            say((cell.column + colon, NUMBER), answer, lead="  ", wrap=True)
            for citation in cell.citations:
                say(_quotation(citation, where(citation)), lead="    ", wrap=True)
        say()


def _answer(table: Table, cell: Cell) -> Text:
    style = "yellow" if cell.problem else "" if cell.answer else "dim"
    return styled((table.text_of(cell) or "—", style))


def _quotation(citation: Citation, whence: list[str]) -> Text:
    text = citation.text.replace("\n\n", "\n")
    warnings = "".join(f" [{warning}]" for warning in citation.warnings)
    place = f" — {' · '.join(whence)}" if whence else ""
    return styled(f"“{text}”", (warnings, "yellow"), (place, "dim"))
