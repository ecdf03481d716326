"""Jupyter notebooks, with what their cells printed, cited by cell."""

import json
import re
from typing import Any

from pkb.cancelling import checkpoint
from pkb.content import Content, printable
from pkb.errors import Unreadable
from pkb.readers import tree
from pkb.readers.encoding import without_colours
from pkb.readers.markup import markdown
from pkb.readers.outline import Outline
from pkb.readers.plain import text

_PLACEHOLDER = re.compile(r"<[A-Za-z][^\n]*>\s*")  # such as "<Figure size 640x480>"


def read(source: str) -> Content:
    try:
        notebook = json.loads(source, strict=False)
    except json.JSONDecodeError as error:
        raise Unreadable(
            f"it is not a valid notebook file (line {error.lineno}: {error.msg})"
        ) from error
    if "worksheets" in notebook:
        raise Unreadable("it is a notebook from before 2015 (save it with Jupyter first)")
    outline = Outline()
    title = ""
    links: list[tuple[str, str]] = []
    for number, cell in enumerate(notebook["cells"], 1):
        checkpoint()
        outline.unit = f"cell {number}"
        typed = _joined(cell.get("source", ""))
        if cell["cell_type"] == "markdown":
            root = markdown.parse(typed)
            tree.add(root, outline)
            title = tree.opening_title(root) if number == 1 else title
            links += tree.links(root)
        elif cell["cell_type"] == "code":
            outline.add(typed, "code")
        else:
            text.add(typed, outline)
        outline.unit = f"cell {number}, output"
        for output in cell.get("outputs", ()):
            _add_output(output, outline)
    return Content(title, outline.blocks(), links=tuple(links))


def _add_output(output: dict[str, Any], outline: Outline) -> None:
    forms = output.get("data", {})
    if "text/markdown" in forms:
        tree.add(markdown.parse(_joined(forms["text/markdown"])), outline)
    elif "text/html" in forms:
        tree.add(tree.parse(_joined(forms["text/html"])), outline)
    elif "ename" in output:
        outline.add(_joined(f"{output['ename']}: {output.get('evalue', '')}"), "code")
    else:
        printed = _joined(output.get("text") or forms.get("text/plain", ""))
        outline.add("" if forms and _PLACEHOLDER.fullmatch(printed) else printed, "code")


def _joined(lines: str | list[str]) -> str:
    return printable(without_colours("".join(lines))).strip("\n")
