"""Rich Text Format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pkb.content import Content
from pkb.readers.office import marks
from pkb.readers.office.render import Renderer, convert
from pkb.readers.tree.elements import tags

# In Latin-1, so that each byte is one character and comes back the same.
_TOKEN = re.compile(
    r"(?P<text>(?:[^\\{}\r\n]++|\\'[0-9a-fA-F]{2}|\\[\\{}~_]|\\(?:endash|emdash) ?)++)"
    r"|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|\\.?|[{}]|[\r\n]+",
    re.DOTALL,
)
_CHARACTER = re.compile(r"\\'(..)|\\[a-z]+ ?|\\?.", re.DOTALL)
_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+-?\d* ?|\{\\\*[^{}]*\}| ){1,30}+(Symbol|Wingdings) ?[;{]")
_ANCHORED = re.compile(r"\{\\(?:\*\\(annotation)|shptxt)\b")
_NOT_TEXT = tags("* colortbl fldinst fonttbl info listtext objdata pict pntext stylesheet")
_SCRIPTS: dict[str, marks.Script] = {"super": "sup", "sub": "sub", "nosupersub": ""}
_PLACEHOLDER = "\uffff"


@dataclass(frozen=True)
class _Group:
    """The state between a pair of braces."""

    look: marks.Look = marks.PLAIN
    is_text: bool = True
    fallback: int = 1  # how many characters stand in for a Unicode one, after it


def read(data: bytes) -> Content:
    marked = "".join(_Marker(data.decode("latin-1")).pieces())
    return Renderer().document(convert(marked.encode("latin-1"), "rtf"))


class _Marker:
    """Copies a source, with marks around the text whose formatting matters."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._at = 0
        self._fonts = dict(_FONT.findall(source))
        self._groups = [_Group()]
        self._anchored_depth = 0  # of the group that is a comment or a text box, while one is open
        self._closing = ""  # the mark that ends it

    def pieces(self) -> Iterator[str]:
        while token := _TOKEN.match(self._source, self._at):
            self._at = token.end()
            yield self._piece(token)

    def _piece(self, token: re.Match[str]) -> str:
        group, word, number = self._groups[-1], token["word"], token["number"]
        if token[0] == "{":
            return self._open(token.start())
        if token[0] == "}":
            return self._close()
        if word == "bin":  # a picture's bytes
            self._at += max(int(number or 0), 0)
            return ""
        if self._anchored_depth and word in ("par", "pard"):
            return "\\line\\line " if word == "par" else ""
        if group.is_text and group.look != marks.PLAIN:
            if token["text"]:
                return _marked_text(token[0], group.look)
            if word == "u" and number:
                self._skip(group.fallback)
                return _escaped(group.look.marked(chr(int(number) % 0x10000)))
        if not token["text"]:
            self._groups[-1] = _after(group, word or token[0][1:], number, self._fonts)
        return token[0]

    def _open(self, start: int) -> str:
        anchored = _ANCHORED.match(self._source, start)
        if self._anchored_depth or not anchored:
            self._groups.append(self._groups[-1])
            return "{"
        self._groups.append(_Group(fallback=self._groups[-1].fallback))
        self._at, self._anchored_depth = anchored.end(), len(self._groups)
        mark = marks.annotation if anchored[1] else marks.box
        opening, self._closing = mark(_PLACEHOLDER).split(_PLACEHOLDER)
        return ("{" if anchored[1] else anchored[0]) + _escaped(opening)

    def _close(self) -> str:
        depth = len(self._groups)
        if depth > 1:
            self._groups.pop()
        if depth != self._anchored_depth:
            return "}"
        self._anchored_depth = 0
        return _escaped(self._closing) + "}"

    def _skip(self, characters: int) -> None:
        for _ in range(characters):
            found = _CHARACTER.match(self._source, self._at)
            if found and found[0] not in "{}":
                self._at = found.end()


def _after(group: _Group, word: str, number: str | None, fonts: dict[str, str]) -> _Group:
    """The state after a control word."""
    look = group.look
    if word in _NOT_TEXT:
        return replace(group, is_text=False)
    if word == "uc":
        return replace(group, fallback=min(int(number or 1), 4))
    if word in ("plain", "footnote"):
        look = marks.PLAIN
    elif word in _SCRIPTS:
        look = replace(look, script="" if number == "0" else _SCRIPTS[word])
    elif word in ("up", "dn"):
        height = int(number or 6)
        look = replace(look, script=marks.script_at(height if word == "up" else -height))
    elif word in ("v", "deleted"):
        look = replace(look, is_hidden=number != "0")
    elif word == "f":
        look = replace(look, font=fonts.get(number or "", ""))
    return group if look is group.look else replace(group, look=look)


def _marked_text(text: str, look: marks.Look) -> str:
    if look.font:
        drawn = _CHARACTER.sub(lambda sign: chr(int(sign[1], 16)) if sign[1] else sign[0][-1], text)
        return _escaped(look.marked(drawn))
    # The text stays as it is written, since only anydoc knows its code page.
    before, found, after = look.marked(_PLACEHOLDER).partition(_PLACEHOLDER)
    return f"{{{_escaped(before)}{text}{_escaped(after)}}}" if found else "{}"


def _escaped(text: str) -> str:
    """The text as Unicode escapes, whose numbers are signed."""
    numbers = (ord(sign) - 0x10000 if ord(sign) > 0x7FFF else ord(sign) for sign in text)
    return "{\\uc0" + "".join(f"\\u{number} " for number in numbers) + "}"
