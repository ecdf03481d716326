"""Markdown, with the extensions of GitHub and Obsidian."""

import re
from collections.abc import Iterable
from html import escape
from urllib.parse import unquote

import pyromark

from pkb.content import Block, Content, one_line, printable
from pkb.readers import frontmatter, tree
from pkb.readers.dates import iso_date
from pkb.readers.tables import labelled

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_MATH
)
_HTML_TAGS = tree.BLOCKS | frozenset(
    re.findall(
        r"\w+",
        "a abbr audio b big br cite code col colgroup del em font i img input ins kbd mark picture "
        "q rp rt ruby s samp small source span strike strong sub sup time tt u var video wbr",
    )
)
_DISPLAY_PROPERTIES = frozenset({"cssclass", "cssclasses", "layout", "publish", "permalink"})

# Obsidian's syntax is resolved in the rendered HTML, where code is easy to tell from prose.
_VERBATIM = r'<code\b(?:(?!<code\b).)*?</code>|<span class="math[^<]*</span>'
_COMMENT = re.compile(rf"({_VERBATIM})|%%.*?%%", re.DOTALL)
_ISLAND = re.compile(rf"({_VERBATIM})", re.DOTALL)
_EMBEDDED = re.compile(r"<(script|style|svg|iframe)\b(?:(?!<\1).)*?</\1>", re.DOTALL | re.I)
_TAG_OPEN = re.compile(r"</?([a-zA-Z][\w:-]*)")
_COMMENT_OPEN = re.compile(r"<!--(?:((?:(?!<!--).)*?)-->)?", re.DOTALL)
_MATH = re.compile(r'<span class="math math-(inline|display)">([^<]*)</span>')
_WIKILINK = re.compile(r"(!?)\[\[([^\[\]\n]+)\]\]")
_BARE_WIKILINK = re.compile(r"\[\[[^\[\]\n]+\]\](?!\()")
_STAND_INS = "\ufdd0\ufdd1\ufdd2"  # Unicode keeps these for a program's internal use
_HIDE, _REVEAL = str.maketrans("[]|", _STAND_INS), str.maketrans(_STAND_INS, "[]|")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]*\)")
_ATTACHMENT = re.compile(
    r"\.(?:avif|base|bmp|canvas|excalidraw|gif|jpe?g|m4a|mov|mp[34]|pdf|png|svg|wav|web[mp])$", re.I
)
_HASHTAG = re.compile(r"(?<![^\s>])#((?:[\w/-]|[\u2600-\u27bf\U0001f300-\U0001faff])+)")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"<p>\[![\w-]+\][+-]?([^\n]*?)(?:\n|</p>)", r"<p>\1</p><p>"),  # a callout and its title
        (r"==(?=[^\s=])([^=]*[^\s=])==", r"\1"),  # a highlight
        (r"(?<![^\s>])\^[A-Za-z0-9-]+(?=\n|</(?:p|li|h\d)>)", ""),  # a block's id
        (r"\^\[([^\[\]]+)\]", r" (\1)"),  # an inline footnote
        (r" \{#[\w-]+\}(?=</h\d>)", ""),  # a heading's id
        (r'<sup class="footnote-(?:reference|definition-label)">.*?</sup>', ""),
        (r"(<input [^<>]*>)\n", r"\1"),
    ]
]
_LINE_END = re.compile(r"<[^<>]*>|\n")


def read(source: str, url: str = "") -> Content:
    properties, body = frontmatter.split(printable(source))
    markup, inline_tags = _render(body)
    root = tree.parse(markup)
    links = tree.links(root.iter("a"), url)
    blocks = tree.blocks(root)

    title = ", ".join(_take(properties, "title"))
    first = next(root.iter("h1"), None)
    if not title and first is not None and blocks and blocks[0].text == tree.text_of(first):
        title = blocks[0].text
    author = ", ".join(_take(properties, "author", "authors"))
    tags = [tag for value in _take(properties, "tags", "tag") for tag in _tags(value)]
    aliases = _take(properties, "aliases", "alias")
    published = _take_date(properties)
    row = labelled(
        (key, ", ".join(filter(None, map(_plain, values))))
        for key, values in properties.items()
        if key.lower() not in _DISPLAY_PROPERTIES
    )
    if row:
        blocks.insert(0, Block(row, "row"))
    return Content(
        title, tuple(blocks), author, published, _once(tags + inline_tags), _once(aliases), links
    )


def _render(body: str) -> tuple[str, list[str]]:
    """The note as plain HTML, and its inline tags."""
    markup = _to_html(body)
    markup = _COMMENT.sub(r"\1", markup) if "%%" in markup else markup
    markup = _COMMENT_OPEN.sub(lambda found: "&lt;!--" if found[1] is None else "", markup)
    pieces = _ISLAND.split(_EMBEDDED.sub("", markup))
    tags = []
    for index in range(0, len(pieces), 2):
        pieces[index] = _resolve(pieces[index])
        if "#" in pieces[index]:
            prose = re.sub(r"<a .*?</a>|<[^<>]*>", " ", pieces[index])
            tags += [tag for tag in _HASHTAG.findall(prose) if not tag.isdigit()]
    return _MATH.sub(_formula, "".join(pieces)), tags


def _to_html(body: str) -> str:
    """Rendered with wikilinks hidden: Markdown takes them for references, and "|" for a cell."""
    if "[[" not in body:
        return pyromark.html(body, options=_OPTIONS)
    hidden = _BARE_WIKILINK.sub(lambda link: link[0].translate(_HIDE), body)
    return pyromark.html(hidden, options=_OPTIONS).translate(_REVEAL)


def _resolve(markup: str) -> str:
    # "List<String>" is what somebody wrote, not a tag to drop.
    markup = _TAG_OPEN.sub(
        lambda tag: tag[0] if tag[1].lower() in _HTML_TAGS else escape(tag[0]), markup
    )
    markup = _WIKILINK.sub(lambda link: _shown(link[1], link[2]), markup)
    if "=" in markup or "^" in markup or "[!" in markup or "{#" in markup:
        for pattern, replacement in _REWRITES:
            markup = pattern.sub(replacement, markup)
    # Notes break lines on purpose as often as to wrap them; `reflow` tells which.
    markup = markup.replace("<br />\n", "\n")
    return _LINE_END.sub(lambda found: "<br>" if found[0] == "\n" else found[0], markup)


def _formula(math: re.Match[str]) -> str:
    return f"<pre>{math[2].strip()}</pre>" if math[1] == "display" else f"${math[2]}$"


def _shown(embed: str, link: str) -> str:
    """The words that stand for a wikilink."""
    target, _, text = link.partition("|")
    note, *sections = target.rstrip("\\").split("#")
    if embed and _ATTACHMENT.search(note.strip()):
        return ""
    named = [unquote(note).removesuffix(".md"), *(s for s in sections if not s.startswith("^"))]
    return text.strip() or " > ".join(filter(None, map(str.strip, named)))


def _plain(value: str) -> str:
    return one_line(_LINK.sub(r"\1", _WIKILINK.sub(lambda link: _shown(link[1], link[2]), value)))


def _take(properties: frontmatter.Properties, *names: str) -> list[str]:
    keys = [key for key in properties if key.lower() in names]
    return [_plain(value) for key in keys for value in properties.pop(key)]


def _take_date(properties: frontmatter.Properties) -> str:
    for name in ("published", "date", "created"):
        for key, values in properties.items():
            if key.lower() == name and values and (day := iso_date(_plain(values[0]))):
                del properties[key]
                return day
    return ""


def _tags(value: str) -> list[str]:
    return [tag.strip(" #[]") for tag in re.split(r",|\s+(?=#)", value)]


def _once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))
