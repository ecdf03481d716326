"""Titles, abstracts and dates as services and bibliographies write them."""

import re
from datetime import date
from html import escape, unescape

from pkb.content import one_line
from pkb.papers.reference import UNDATED_RETRACTION

_TAG = re.compile(
    r"(</?(?:jats:|mml:)?(?:[abipu]|abstract|bold|br|div|em|h[1-6]|italic|li|list|list-item|math"
    r"|m[inos]|mrow|msub|msup|mtext|ol|sc|scp|sec|span|strong|sub|sup|title|ul|ext-link|xref"
    r"""|inline-formula|named-content|styled-content|underline)(?:\s+[\w:-]+=["'][^<>]*)?\s*/?>)""",
    re.IGNORECASE,
)
_AS_HTML = {"title": "h4", "sec": "div", "abstract": "div", "list-item": "li"}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_RETRACTED = re.compile(
    r"^\[?RETRACTED\b(?! (?!ARTICLE\b|CHAPTER\b|ON\b)[A-Z]+ [^a-z]*$)"  # unless all is in capitals
    r"|(?i:^[\[(]?retracted(?: article| chapter)?[:\])]"
    r"|[\[(]retracted(?: article| chapter| publication)?(?:(?:[.,:;]| in| on| see)\s.*)?[\])]\.?$)"
    r"|[-–—:.] RETRACTED(?: ARTICLE)?\.?$"
)


def paragraphs_in(markup: str) -> list[str]:
    """The text of a fragment of HTML or JATS. Its authors write "p<0.05" without escaping it."""
    pieces = _TAG.split(markup)
    if len(pieces) == 1:
        return [text for text in map(one_line, re.split(r"\n\s*\n", _unescaped(markup))) if text]
    from pkb.readers import tree

    pieces[::2] = (escape(_unescaped(text)) for text in pieces[::2])
    pieces[1::2] = (
        re.sub(r"^(</?)(?:\w+:)?([\w-]+)", lambda m: m[1] + _AS_HTML.get(m[2], m[2]), tag)
        for tag in pieces[1::2]
    )
    texts = [block.text for block in tree.blocks(tree.parse("".join(pieces)))]
    return texts[1:] if texts and texts[0].lower() in ("abstract", "summary") else texts


def line_in(markup: str) -> str:
    """A title or a name, without markup. Some services escape their markup too."""
    return " ".join(paragraphs_in(re.sub(r"&lt;(/?[a-z]{1,3})&gt;", r"<\1>", markup)))


def retraction_in(title: str) -> str:
    """The mark stands before or after the title. "Retraction: …" is the notice, not the paper."""
    return UNDATED_RETRACTION if _RETRACTED.search(title) else ""


def partial_date(text: str) -> str:
    """As much of YYYY-MM-DD as the text gives beyond doubt."""
    year = re.search(
        r"(?<!\d)(1[4-9]\d\d|2[01]\d\d)(?!\d)(?:[-/](\d\d?)(?!\d)(?:[-/](\d\d?))?)?", text
    )
    if not year:
        return ""
    named = re.search(rf"\b({'|'.join(_MONTHS)})", text.lower())
    month = int(year[2] or 0) or (_MONTHS.index(named[1]) + 1 if named else 0)
    try:
        return date(int(year[1]), month, int(year[3] or 0)).isoformat()
    except ValueError:
        return f"{year[1]}-{month:02}" if 0 < month <= 12 else year[1]


def year_of(published: str) -> int | None:
    return int(published[:4]) if published else None


def _unescaped(text: str) -> str:
    """Only whole entities: to HTML, "R&D&notes" has one."""
    return re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), text)
