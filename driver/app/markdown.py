"""A note's Markdown as HTML. Any HTML in it stays text, and nothing is loaded from elsewhere."""

import re
from collections.abc import Iterator
from typing import Any

import pyromark
from markupsafe import Markup, escape

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
)
_TAGS = {
    "Paragraph": "p",
    "Emphasis": "em",
    "Strong": "strong",
    "Strikethrough": "del",
    "BlockQuote": "blockquote",
    "Item": "li",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
    "TableCell": "td",
    "CodeBlock": "pre",
    "HtmlBlock": "pre",
    "MetadataBlock": "pre",
}
_EMPTY = {"SoftBreak": "<br>", "HardBreak": "<br>", "Rule": "<hr>"}


def as_html(text: str) -> Markup:
    return Markup("".join(_pieces(text)))


def _pieces(text: str) -> Iterator[str]:
    open_tags = []
    for kind, value in map(_named, pyromark.events(text, options=_OPTIONS)):
        if kind == "Start":
            tag, attributes = _element(*_named(value))
            open_tags.append(tag)
            yield f'<{tag} dir="auto"{attributes}>'
        elif kind == "End":
            yield f"</{open_tags.pop()}>"
        elif kind == "Code":
            yield f"<code>{escape(value)}</code>"
        elif kind == "TaskListMarker":
            yield "☑ " if value else "☐ "
        else:
            yield _EMPTY.get(kind) or escape(value)


def _named(event: Any) -> tuple[str, Any]:
    """The parser gives a name alone, or a name with its details."""
    return (event, "") if isinstance(event, str) else next(iter(event.items()))


def _element(name: str, details: Any) -> tuple[str, str]:
    if name == "Heading":  # the page's own title is the first level
        return f"h{min(int(details['level'][1]) + 1, 6)}", ' class="heading"'
    if name == "List":
        return ("ul", "") if details is None else ("ol", f' start="{details:d}"')
    if name in ("Link", "Image") and re.match(r"(?i)https?://", details["dest_url"]):
        return "a", f' href="{escape(details["dest_url"])}" target="_blank" rel="noreferrer"'
    return _TAGS.get(name, "span"), ""
