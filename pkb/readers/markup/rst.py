"""reStructuredText, with the directives and roles of Sphinx read for their text."""

import re
from html import escape
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers import rst
from docutils.parsers.rst import directives, roles
from docutils.parsers.rst.languages import en
from docutils.transforms.references import Substitutions

from pkb.content import Content, printable
from pkb.readers import tree
from pkb.readers.limits import MAX_TEXT_BYTES
from pkb.readers.tree.elements import tags

_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|\n]+\| +)?(\w[\w:.+-]{0,60}?) ?::(?!\S)")
_ROLE = re.compile(r":(\w[\w:.+-]{0,60}):`")
_OPTION = re.compile(r":[\w-]+:(?: |$)")
_LISTINGS = tags("code code-block doctest math productionlist sourcecode testcode")
# These read other files, set up a build or draw on the clock. None holds the author's words.
_IGNORED = tags(
    "contents currentmodule date default-role highlight include index literalinclude raw role "
    "sectnum tabularcolumns toctree"
)
_AS_HTML = {
    **dict.fromkeys(["literal_block", "doctest_block"], "pre"),
    **dict.fromkeys(["field_name", "field_body", "option_group", "description"], "span"),
    "line": "div",
    "literal": "code",
    "row": "tr",
    "subscript": "sub",
    "superscript": "sup",
    "table": "table",
    "thead": "thead",
    "tbody": "tbody",
}
_LIST_STYLES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_MAX_SUBSTITUTION = 1000  # characters, so that substitutions cannot multiply
_UNSEEN = (
    nodes.comment,
    nodes.substitution_definition,
    nodes.footnote_reference,
    nodes.image,
    nodes.label,
    nodes.pending,
)


class _Other(rst.Directive):
    """Any directive that docutils lacks: its argument as a line of its own, then its content."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower()
        if name in _IGNORED:
            return []
        lines = list(self.content)
        has_argument = bool(self.block_text.partition("\n")[0].partition("::")[2].strip())
        length = lines.index("") if "" in lines else len(lines)
        if not (has_argument or (lines and _OPTION.match(lines[0]))):
            length = 0
        head = [line for line in lines[:length] if not _OPTION.match(line)]
        if name in _LISTINGS:
            kept = head if name in ("math", "productionlist") else head[1:]
            return [nodes.literal_block(text="\n".join(kept + lines[length:]))]
        box = nodes.container()
        if head:  # "deprecated" and "versionadded" say something, and so may any other
            text = "\n".join(head)
            is_prose = name.startswith(("version", "deprecated", "seealso"))
            words = self.state.inline_text(text, self.lineno)[0] if is_prose else [nodes.Text(text)]
            box += nodes.paragraph("", f"{name}: ", *words)
        self.state.nested_parse(self.content[length:], self.content_offset, box)
        return [box]


def _other_role(name: str, raw: str, text: str, *_: Any) -> tuple[list[Any], list[Any]]:
    """A cross-reference shows its words, or else its target."""
    shown = utils.unescape(text).lstrip("~!")
    words, _bracket, target = shown.rpartition(" <")
    return [nodes.Text(words if words and target.endswith(">") else shown)], []


def read(source: str) -> Content:
    root = tree.parse(_html(_parsed(printable(source)), 0))
    blocks = tree.blocks(root)
    return Content(tree.opening_title(root), blocks, links=tree.links(root))


def _parsed(source: str) -> nodes.document:
    unknown = set(map(str.lower, _DIRECTIVE.findall(source))) - set(en.directives)
    for name in unknown | _IGNORED | _LISTINGS:
        directives.register_directive(name, _Other)
    for name in set(map(str.lower, _ROLE.findall(source))) - set(en.roles):
        roles.register_local_role(name, _other_role)
    settings = frontend.get_default_settings(rst.Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5  # never
    settings.line_length_limit = MAX_TEXT_BYTES
    document = utils.new_document("", settings)
    rst.Parser().parse(source, document)
    settings.line_length_limit = _MAX_SUBSTITUTION
    Substitutions(document).apply()
    return document


def _html(node: nodes.Node, level: int) -> str:
    if not isinstance(node, nodes.Element):
        return escape(node.astext())
    if isinstance(node, _UNSEEN):
        return ""
    if isinstance(node, nodes.system_message):  # what could not be parsed is kept as it was typed
        typed = node.findall(nodes.literal_block) if node["level"] > 2 else ()
        return "".join(_html(block, level) for block in typed)
    if isinstance(node, nodes.math):
        return f"${escape(node.astext())}$"
    level += isinstance(node, nodes.section)
    parts = [_html(child, level) for child in node.children]
    for n, child in enumerate(node.children[1:]):
        if isinstance(child, nodes.footnote_reference):  # the syntax wants a space before it
            parts[n] = parts[n].rstrip()
    inside = "".join(parts)
    if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
        return f"<h{min(level, 6)}>{inside}</h{min(level, 6)}>"
    if isinstance(node, nodes.title) and isinstance(node.parent, nodes.table):
        return f"<caption>{inside}</caption>"
    if isinstance(node, nodes.entry):
        spans = f"colspan={node.get('morecols', 0) + 1} rowspan={node.get('morerows', 0) + 1}"
        return f"<td {spans}>{inside}</td>"
    if isinstance(node, nodes.reference):
        return f'<a href="{escape(node.get("refuri", ""))}">{inside}</a>'
    if isinstance(node, nodes.enumerated_list):
        items = "".join(f"<li>{item}</li>" for item in parts)
        style = _LIST_STYLES.get(node["enumtype"], "1")
        return f'<ol type="{style}" start="{node.get("start", 1)}">{items}</ol>'
    if isinstance(node, nodes.field | nodes.option_list_item):
        label, body = parts
        one_block = body.replace("<div>", "<span>", 1).replace("</div>", "</span>", 1)
        return f"<div>{label.rstrip()}: {one_block}</div>"
    if isinstance(node, nodes.option):
        return f"{escape(node.astext())} "
    if isinstance(node, nodes.classifier):
        return f"<div>{inside}</div>"
    if isinstance(node, nodes.tgroup | nodes.colspec):
        return inside
    tag = _AS_HTML.get(node.tagname, "span" if isinstance(node, nodes.Inline) else "div")
    return f"<{tag}>{inside}</{tag}>"
