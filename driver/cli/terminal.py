"""Printing. Text from pages, files and models is only ever text here, never markup."""

import json
import sys

from rich.console import Console
from rich.text import Text

from pkb.content import printable

MAX_WIDTH = 100
NUMBER = "cyan"  # the style of ids and markers

Part = str | tuple[str, str]  # text, or text and its style


def styled(*parts: Part | Text) -> Text:
    text = Text()
    for part in parts:
        if isinstance(part, Text):
            text.append_text(part)
        else:
            words, style = (part, "") if isinstance(part, str) else part
            text.append(printable(words), style)
    return text


def say(
    *parts: Part | Text, lead: Part = "", to: Console | None = None, wrap: bool | None = None
) -> None:
    """Print a paragraph that hangs from `lead`. By default it is wrapped only for a terminal."""
    console, margin, text = to or Console(), styled(lead), styled(*parts)
    indent = Text(" " * margin.cell_len)
    if console.is_terminal if wrap is None else wrap:
        lines = text.wrap(console, max(min(console.width, MAX_WIDTH) - margin.cell_len, 20))
    else:
        lines = text.split(allow_blank=True)
    for number, line in enumerate(lines):
        line = (indent if number else margin) + line
        line.rstrip()
        if console.is_terminal:
            console.print(line, soft_wrap=True)
        else:
            print(line.plain, file=console.file)


def print_table(rows: list[list[Text]]) -> None:
    """The first row is the header. No cell is ever cut short."""
    from rich import box
    from rich.table import Table

    table, console = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), Console()
    for heading in rows[0]:
        table.add_column(heading, overflow="fold")
    for row in rows[1:]:
        table.add_row(*row)
    console.width = max(
        min(console.width, MAX_WIDTH) if console.is_terminal else 10_000, 6 * len(rows[0])
    )
    console.print(table)


def remark(*parts: Part) -> None:
    say(*parts, to=Console(stderr=True))


def print_json(value: object) -> None:
    unicode = (sys.stdout.encoding or "").lower() == "utf-8"
    print(json.dumps(value, ensure_ascii=not unicode, indent=2))
