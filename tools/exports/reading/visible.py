"""Comparing what a reader sees in a file with what its record says, word by word.

What is seen is a list of tokens: words, and marks for links, markers, quotations and cells. So the
markup and the spacing may change freely, and the wording may not.
"""

import re
from collections.abc import Iterable, Iterator

from pkb.content import printable
from pkb.intro import IntroPart, inlines
from pkb.report import Report
from tools.exports.attribution import (
    LIMITS_NOTICE,
    MODELS_CODE,
    STATUS_NOTICES,
    TEXT_FRAGMENT,
    byline,
    is_models_code,
)
from tools.exports.record import damaged

Tokens = list[str]

# Phrases that say nothing of any one report, and may stand between its parts. Only ever add to
# these: files that people have shared hold the old ones.
FURNITURE = (
    LIMITS_NOTICE.replace("`", ""),
    "Quoth report",
    "Quoth table",
    "Choose a number to see its quotation in its source.",
    "Open the live page at this sentence",
    "Open the PDF at this page",
    "A private source: only these words are shared.",
    "×",
)


def words(text: str) -> Tokens:
    return re.findall(r"\d[\d.,]*\d\w*|\w+|\S", text)


def mark(kind: str, value: object = "") -> Tokens:
    """A token that no text can be: it has a space in it."""
    return [f"<{kind} {value}>"]


def link_mark(url: str) -> Tokens:
    return mark("link to", TEXT_FRAGMENT.sub("", url))  # which only scrolls the page


def shown(text: str) -> Tokens:
    return words(printable(text))


def quoted(tokens: Tokens) -> Tokens:
    return [*mark("start of", "quotation"), *tokens, *mark("end of", "quotation")]


def head(report: Report, intro: Iterable[IntroPart]) -> Iterator[Tokens]:
    """What every format shows first."""
    yield from map(shown, (report.question, byline(report), STATUS_NOTICES[report.status]))
    yield [token for part in intro for token in _intro_tokens(part, report)]


def gaps(report: Report) -> Tokens:
    return shown(" ".join(["Gaps", *report.gaps])) if report.gaps else []


def compare(seen: Tokens, expected: Iterable[Tokens]) -> None:
    """Raise unless what is seen is the expected pieces in order, and furniture between them."""
    position, furniture = 0, list(map(words, FURNITURE))

    def is_next(piece: Tokens) -> bool:
        return seen[position : position + len(piece)] == piece

    for piece in [*expected, [""]]:
        while not is_next(piece) and (phrase := next(filter(is_next, furniture), None)):
            position += len(phrase)
        if piece == [""] and position == len(seen):
            return
        if not is_next(piece):
            rest = seen[position : position + len(piece) + 8]
            same = next(
                (n for n, pair in enumerate(zip(rest, piece, strict=False)) if len(set(pair)) > 1),
                0,
            )
            found, wanted = (
                " ".join(each[max(same - 3, 0) : same + 5])[:90] for each in (rest, piece)
            )
            raise damaged(f"it shows {found!r} where its record has {wanted!r}")
        position += len(piece)


def _intro_tokens(part: IntroPart, report: Report) -> Tokens:
    def inline(text: str) -> Tokens:
        plain, tokens = "", Tokens()
        for kind, piece in inlines(printable(text), len(report.citations)):
            if kind == "marker":
                plain, tokens = "", [*tokens, *words(plain), *mark("marker", piece)]
            else:
                plain += piece
        return tokens + words(plain)

    if part.kind == "code":
        return shown(f"{MODELS_CODE if is_models_code(part, report) else ''} {part.text}")
    if part.kind == "table":
        return [
            token
            for row in part.rows
            for token in [
                *mark("next", "row"),
                *(t for cell in row for t in mark("next", "cell") + inline(cell)),
            ]
        ]
    return ([] if part.number is None else mark("item", part.number)) + inline(part.text)


class Reading:
    """Collects the tokens of a file as a parser goes through it."""

    def __init__(self) -> None:
        self._tokens: Tokens = []
        self._text: list[str] = []

    def text(self, text: str) -> None:
        self._text.append(text)

    def marks(self, marks: Tokens) -> None:
        """Add these marks. With none, it only ends the word, as the edge of a block does."""
        self._tokens += words("".join(self._text)) + marks
        self._text = []

    def tokens(self) -> Tokens:
        self.marks([])
        return self._tokens
