"""Formatting that travels through anydoc as characters which Unicode keeps for internal use."""

import re
from dataclasses import dataclass
from typing import Literal

from pkb.readers.tree import fonts

Script = Literal["", "sup", "sub"]

_PAIRS = {
    "sup": "\ufdd0\ufdd1",
    "sub": "\ufdd2\ufdd3",
    "s": "\ufdd4\ufdd5",
    "annotation": "\ufdd6\ufdd7",
    "box": "\ufdda\ufddb",
    "unit": "\ufdd8\ufdd9",
}
_AS_HTML = {
    ord(sign): markup
    for tag in ("sup", "sub", "s")
    for sign, markup in zip(_PAIRS[tag], (f"<{tag}>", f"</{tag}>"), strict=True)
}
ANY = re.compile("[\ufdd0-\ufddb]")
ANNOTATION = re.compile("\ufdd6([^\ufdd6\ufdd7]*)\ufdd7")
BOX = re.compile("\ufdda([^\ufdda\ufddb]*)\ufddb")
UNIT = re.compile("\ufdd8([^\ufdd8\ufdd9]*)\ufdd9")


@dataclass(frozen=True)
class Look:
    """What a run's formatting does to the meaning of its text."""

    script: Script = ""
    is_struck: bool = False
    is_hidden: bool = False
    font: str = ""

    def marked(self, text: str) -> str:
        if self.is_hidden or not text:
            return ""
        text = fonts.as_drawn(text, self.font)
        text = _between(self.script, text) if self.script else text
        return _between("s", text) if self.is_struck else text


PLAIN = Look()
SCRIPTS: dict[str, Script] = {"superscript": "sup", "subscript": "sub"}  # as Office names them


def script_at(height: float) -> Script:
    """What text is that stands so far above the line."""
    return "sup" if height > 0 else "sub" if height < 0 else ""


def annotation(text: str) -> str:
    """A reviewer's comment, to be written where it is anchored."""
    return _between("annotation", text)


def box(text: str) -> str:
    """The text of a box that floats beside the paragraph it is written in."""
    return _between("box", text)


def unit(name: str) -> str:
    """The start of a slide."""
    return _between("unit", name)


def as_html(markup: str) -> str:
    """Some HTML with its marks of formatting as tags."""
    return markup.translate(_AS_HTML) if ANY.search(markup) else markup


def _between(name: str, text: str) -> str:
    return _PAIRS[name][0] + text + _PAIRS[name][1]
