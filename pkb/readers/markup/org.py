"""Org files, as Emacs keeps notes."""

import re
from collections.abc import Iterator
from html import escape
from itertools import takewhile

from pkb.content import Content, printable
from pkb.readers import tree
from pkb.readers.dates import iso_date

_HEADLINE = re.compile(r"(\*+) +(.*)")
_TAGS = re.compile(r":(?:[\w@#%]+:)+")
_KEYWORD = re.compile(r"#\+(\w+):(.*)")
_BLOCK = re.compile(r"#\+begin_(\w+)", re.IGNORECASE)
_ITEM = re.compile(r"(?:[-+*]|(\d+[.)])) +(?:\[([ Xx-])\] +)?")
_PROPERTY = re.compile(r":([\w-]+):\s+(.*)")
_FURNITURE = re.compile(r"#(?: .*)?|#\+end_\w+|:[A-Z_]+:|:end:|:properties:|-{5,}", re.IGNORECASE)
_FOOTNOTE = re.compile(r"\[fn:[\w-]+\]")
_INLINE = re.compile(
    r"\[\[(?P<address>[^\[\]]+)\](?:\[(?P<words>[^\[\]]+)\])?\]"
    r"|(?<![^\s(\"'{])(?P<sign>[*/_=~+])(?P<inside>\S(?:.{0,300}?\S)??)(?P=sign)"
    r"(?![^\s.,;:!?'\")}-])"
    r"|\[fn:[\w-]*:(?P<note>[^\[\]]+)\]"
)
_TABLE_RULE = re.compile(r"\|-[-+|]*")
_LINE_BREAK = "\\\\"
_EMPHASIS = {"*": "b", "/": "i", "_": "u", "+": "s"}
_SETTINGS = frozenset({"options", "startup", "property", "results", "name", "setupfile", "tblfm"})


def read(source: str) -> Content:
    keywords: dict[str, list[str]] = {}
    root = tree.parse("".join(_html(iter(printable(source).split("\n")), keywords)))
    blocks = tree.blocks(root)
    stated = {key.lower(): " ".join(values) for key, values in keywords.items()}
    return Content(
        stated.get("title", ""),
        blocks,
        stated.get("author", ""),
        iso_date(stated.get("date", "").strip("<[")),
        tuple(dict.fromkeys(re.findall(r"[^\s:]+", stated.get("filetags", "")))),
        links=tree.links(root),
        properties=keywords,
    )


def _html(lines: Iterator[str], keywords: dict[str, list[str]]) -> Iterator[str]:
    """The markup of the lines. What they state about the file goes into `keywords`."""
    held: list[str] = []  # the lines of a paragraph, table or listing that has not ended
    for raw in lines:
        line = raw.strip()
        whole = _whole(raw, lines, keywords)
        if held and (whole is not None or _kind(line) != _kind(held[0]) or _ITEM.match(line)):
            yield _passage(held)
            held = []
        if whole is None:
            held.append(line)
        else:
            yield whole
    if held:
        yield _passage(held)


def _whole(raw: str, following: Iterator[str], keywords: dict[str, list[str]]) -> str | None:
    """The markup of a line that is no part of a passage, or of the block that it opens."""
    line = raw.strip()
    if headline := _HEADLINE.match(raw):
        words, _, last = headline[2].rstrip().rpartition(" ")
        tag = f"h{min(len(headline[1]), 6)}"
        return (
            f"<{tag}>{_inline(words if words and _TAGS.fullmatch(last) else headline[2])}</{tag}>"
        )
    if block := _BLOCK.match(line):
        kind = block[1].lower()
        if kind not in ("src", "example", "export", "comment"):
            return ""
        body = "\n".join(
            takewhile(lambda inner: inner.strip().lower() != f"#+end_{kind}", following)
        )
        return f"<pre>{escape(body)}</pre>"
    if keyword := _KEYWORD.match(line):
        name, value = keyword[1].lower(), keyword[2].strip()
        if name == "caption":
            return f"<figcaption>{_inline(value)}</figcaption>"
        if value and name not in _SETTINGS and not name.startswith(("attr_", "latex", "html")):
            keywords.setdefault(keyword[1], []).append(value)
        return ""
    if field := _PROPERTY.fullmatch(line):
        return (
            ""
            if field[1].upper() in ("ID", "CUSTOM_ID")
            else f"<p>{field[1]}: {_inline(field[2])}</p>"
        )
    return "" if not line or _FURNITURE.fullmatch(line) else None


def _kind(line: str) -> str:
    return "table" if line.startswith("|") else "listing" if line[:2] in (":", ": ") else "prose"


def _passage(lines: list[str]) -> str:
    kind = _kind(lines[0])
    if kind == "table":
        return _table(lines)
    if kind == "listing":
        return "<pre>{}</pre>".format(escape("\n".join(line[2:] for line in lines)))
    if item := _ITEM.match(lines[0]):
        box = {None: "", " ": "☐", "-": "☐"}.get(item[2], "☑")
        lines = [f"{item[1] or ''} {box} {lines[0][item.end() :]}", *lines[1:]]
    return f"<p>{_inline(' '.join(line.removesuffix(_LINE_BREAK) for line in lines))}</p>"


def _table(lines: list[str]) -> str:
    """The rows above the first rule are the header."""
    rules = [
        n for n, line in enumerate(lines) if _TABLE_RULE.fullmatch(line) and 0 < n < len(lines) - 1
    ]
    rows = []
    for n, line in enumerate(lines):
        tag = "th" if rules and n < rules[0] <= 3 else "td"
        if not _TABLE_RULE.fullmatch(line):
            cells = line[1:].removesuffix("|").split("|")
            rows.append("<tr>" + "".join(f"<{tag}>{_inline(cell)}</{tag}>" for cell in cells))
    return f"<table>{''.join(rows)}</table>"


def _inline(text: str) -> str:
    parts: list[str] = []
    at = 0
    text = _FOOTNOTE.sub("", text)
    for found in _INLINE.finditer(text):
        parts += escape(text[at : found.start()]), _marked(found)
        at = found.end()
    return "".join(parts) + escape(text[at:])


def _marked(found: re.Match[str]) -> str:
    if address := found["address"]:
        words = _inline(found["words"]) if found["words"] else escape(address)
        return f'<a href="{escape(address)}">{words}</a>'
    if note := found["note"]:
        return f" ({_inline(note)})"
    if found["sign"] in found["inside"] and found["sign"] in _EMPHASIS:  # such as /usr/bin/
        return escape(found[0])
    if tag := _EMPHASIS.get(found["sign"]):
        return f"<{tag}>{_inline(found['inside'])}</{tag}>"
    return f"<code>{escape(found['inside'])}</code>"
