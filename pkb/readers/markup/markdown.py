"""Markdown, with the extensions of GitHub and Obsidian."""

import re
from collections.abc import Iterable
from html import escape
from operator import itemgetter
from urllib.parse import quote, unquote

import pyromark

from pkb.content import Content, one_line, printable
from pkb.readers import tree
from pkb.readers.dates import iso_date
from pkb.readers.markup import frontmatter
from pkb.readers.outline import Outline
from pkb.readers.tables import labelled
from pkb.readers.tree import css
from pkb.readers.tree.elements import BLOCKS, tags

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_MATH
)
_HTML_TAGS = BLOCKS | tags(
    "a abbr audio b big br cite code col colgroup del em font i img input ins kbd mark picture "
    "q rp rt ruby s samp small source span strike strong sub sup time tt u var video wbr "
    "annotation math mfrac mi mn mo mroot mrow msqrt msub msubsup msup mtext semantics"
)
_DISPLAY_PROPERTIES = frozenset({"cssclass", "cssclasses", "layout", "publish", "permalink"})

# Obsidian's syntax is resolved in the rendered HTML, where code is easy to tell from prose.
_VERBATIM = r'<code\b(?:(?!<code\b).)*?</code>|<span class="math[^<]*</span>'
_COMMENT = re.compile(rf"({_VERBATIM})|%%.*?%%", re.DOTALL)
_ISLAND = re.compile(rf"({_VERBATIM})", re.DOTALL)
_EMBEDDED = re.compile(r"<(script|style|svg|iframe)\b(?:(?!<\1).)*?</\1>", re.DOTALL | re.I)
_TAG_OPEN = re.compile(r"</?([a-zA-Z][\w:-]*)((?: (?!open|controls|hidden|nowrap)\w+)+>)?")
_COMMENT_OPEN = re.compile(r"<!--(?:((?:(?!<!--).)*?)-->)?", re.DOTALL)
_MATH = re.compile(r'<span class="math math-(inline|display)">([^<]*)</span>')
_WIKILINK = re.compile(r"(!?)\[\[([^\[\]\n]+)\]\]")
_OPERAND = "0-9A-Za-zÀ-ÿΑ-ω"  # not \\w: Chinese sets emphasis with no spaces around it
# Signs that Markdown would take for its own, and drop. The first group is what to leave to it.
_LITERAL = re.compile(
    r"(?=[\[*_~])(?:"
    rf"((?<![\w*)])\*{{1,3}}[A-Za-z]+\*{{1,3}}(?=[a-z]))"  # **R**epresentational
    r"|\[\[[^\[\]\n]+\]\](?!\()"  # a wikilink is no reference, and its "|" ends no cell
    rf"|(?<=[{_OPERAND})])\*{{1,2}}(?=[{_OPERAND}(]|[-.]\d)"  # 3*4*5
    r"|(?<![~\\])~(?!~)"  # 5~10, ~3
    r"|__[a-z]+__(?=\(|\.\w)|__(?:init|main|name)__)"
)
_SIGNS = "[]|*~_"
_STAND_INS = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5"  # Unicode keeps these for a program's own use
_HIDE = str.maketrans(_SIGNS, _STAND_INS)
_TABLE = re.compile(r"^(.*\|.*)\n([ |:]*+-[ |:-]*+)$((?:\n.*\|.*)+)", re.MULTILINE)
_CELL_EDGE = re.compile(r"(?<!\\)\|")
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
        (r"(?<![^\s>])\^(?!-?\d{1,3}\b)[A-Za-z0-9-]+(?=\n|</(?:p|li|h\d)>)", ""),  # a block's id
        (r"\^\[([^\[\]]+)\]", r" (\1)"),  # an inline footnote
        (r" \{#[\w-]+\}(?=</h\d>)", ""),  # a heading's id
        (r'<sup class="footnote-(?:reference|definition-label)">.*?</sup>', ""),
        (r"(<input [^<>]*>)\n", r"\1"),
    ]
]
_LINE_END = re.compile(r"\n(?!</?(?:p|li|ul|ol|h\d|t[rdh])>)(?![^<>]{0,500}+>)")  # nor inside a tag


def read(source: str) -> Content:
    typed, body = frontmatter.split(printable(source))
    properties = {key: list(filter(None, map(_plain, values))) for key, values in typed.items()}
    rest = dict(properties)
    title = ", ".join(_take(rest, "title"))
    author = ", ".join(_take(rest, "author", "authors"))
    own_tags = [tag for value in _take(rest, "tags", "tag") for tag in _tags(value)]
    aliases = _take(rest, "aliases", "alias")
    published = _take_date(rest)

    outline = Outline()
    shown = (key for key in rest if key.lower() not in _DISPLAY_PROPERTIES)
    outline.add(labelled((key, ", ".join(rest[key])) for key in shown), "row")
    markup, inline_tags = _render(body)
    root = _parse(markup)
    tree.add(root, outline)
    return Content(
        title or tree.opening_title(root),
        outline.blocks(),
        author,
        published,
        _once(own_tags + inline_tags),
        _once(aliases),
        tree.links(root),
        {key: values for key, values in properties.items() if values},
    )


def parse(body: str) -> tree.Element:
    """The tree of some Markdown that has no front matter."""
    return _parse(_render(printable(body))[0])


def _parse(markup: str) -> tree.Element:
    root = tree.parse(markup)
    if "style=" in markup or "face=" in markup:
        css.apply(root)
    return root


def _render(body: str) -> tuple[str, list[str]]:
    """The note as plain HTML, and its inline tags."""
    markup = _to_html(body)
    markup = _COMMENT.sub(r"\1", markup) if "%%" in markup else markup
    markup = _COMMENT_OPEN.sub(lambda found: "&lt;!--" if found[1] is None else "", markup)
    pieces = _ISLAND.split(_EMBEDDED.sub("", markup))
    hashtags = []
    for index in range(0, len(pieces), 2):
        pieces[index] = _resolve(pieces[index])
        if "#" in pieces[index]:
            prose = re.sub(r"<a .*?</a>|<[^<>]*>", " ", pieces[index])
            hashtags += [tag for tag in _HASHTAG.findall(prose) if not tag.isdigit()]
    return _MATH.sub(_formula, "".join(pieces)), hashtags


def _to_html(body: str) -> str:
    hidden = _LITERAL.sub(lambda found: found[1] or found[0].translate(_HIDE), body)
    markup = pyromark.html(hidden, options=_OPTIONS)
    if "<table>" in markup and (widened := _TABLE.sub(_widened, hidden)) != hidden:
        markup = _with_tables_of(pyromark.html(widened, options=_OPTIONS), markup)
    if hidden != body:
        for stand_in, sign in zip(_STAND_INS, _SIGNS, strict=True):
            markup = markup.replace(stand_in, sign).replace(quote(stand_in), sign)
    return markup.replace("<ol>", '<ol start="1">')


def _widened(table: re.Match[str]) -> str:
    """A table whose header is as long as its longest row. Markdown drops the cells beyond it."""
    header, rule, rows = table[1].rstrip(), table[2].rstrip(), table[3]
    widths = [len(_CELL_EDGE.findall(row.strip().strip("|"))) for row in (rule, *rows.split("\n"))]
    if not (missing := max(widths) - widths[0]):
        return table[0]
    header, rule = header.removesuffix("|"), rule.removesuffix("|")
    return f"{header}|{' |' * missing}\n{rule}|{'-|' * missing}{rows}"


def _with_tables_of(widened: str, markup: str) -> str:
    """Only the tables are taken over, since what looked like one may have been code."""
    pieces, wide = (re.split("(?=<table>)|(?<=</table>)", text) for text in (markup, widened))
    if len(pieces) != len(wide):
        return markup
    pairs = zip(pieces, wide, strict=True)
    return "".join(new if old.startswith("<table>") else old for old, new in pairs)


def _resolve(markup: str) -> str:
    # "List<String>" and "a<b and c>d" are what somebody wrote, not tags to drop.
    markup = _TAG_OPEN.sub(
        lambda tag: tag[0] if tag[1].lower() in _HTML_TAGS and not tag[2] else escape(tag[0]),
        markup,
    )
    markup = _WIKILINK.sub(lambda link: _shown(link[1], link[2]), markup)
    if "=" in markup or "^" in markup or "[!" in markup or "{#" in markup:
        for pattern, replacement in _REWRITES:
            markup = pattern.sub(replacement, markup)
    # Notes break lines on purpose as often as to wrap them; `reflow` tells which.
    markup = markup.replace("<br />\n", "\n")
    return _LINE_END.sub("<br>", markup)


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
    if "[" not in value:
        return one_line(value)
    return one_line(
        _LINK.sub(itemgetter(1), _WIKILINK.sub(lambda link: _shown(link[1], link[2]), value))
    )


def _take(properties: frontmatter.Properties, *names: str) -> list[str]:
    keys = [key for key in properties if key.lower() in names]
    return [value for key in keys for value in properties.pop(key)]


def _take_date(properties: frontmatter.Properties) -> str:
    for name in ("published", "date", "created"):
        for key, values in properties.items():
            if key.lower() == name and values and (day := iso_date(values[0])):
                del properties[key]
                return day
    return ""


def _tags(value: str) -> list[str]:
    return [tag.strip(" #[]") for tag in re.split(r",|\s+(?=#)", value)]


def _once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))
