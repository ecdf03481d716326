"""Bytes to text, as a browser would do it."""

import codecs
import re

import turbohtml
import turbohtml.detect  # registers the "whatwg-" codecs

from pkb.errors import Unreadable

_CONTROL = re.compile(r"[\x01-\x07\x0e-\x1a\x1c-\x1f]|\0{8}")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_SAMPLE = 4096


def _stray(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("stray", _stray)


def decode(data: bytes, charset: str | None = None, *, is_html: bool = False) -> str:
    """The text in `data`. `charset` is the one that a server declared."""
    # A note may quote a <meta charset>, which then says nothing about the note.
    evidence = data if is_html else data.replace(b"<", b" ")
    document = turbohtml.parse(evidence, encoding=charset, detect_encoding=True, positions=False)
    text = data.decode(f"whatwg-{document.encoding}".lower(), "replace")
    if not (text.isascii() or str(document.encoding).startswith("UTF")):
        text = _mended(text, data)
    if len(_CONTROL.findall(text, 0, _SAMPLE)) > 1 + min(len(text), _SAMPLE) // 50:
        raise Unreadable("it is binary data, not text")
    return without_colours(text.removeprefix("\ufeff"))


def without_colours(text: str) -> str:
    """The text without a terminal's colour codes."""
    return _COLOUR.sub("", text)


def _mended(text: str, data: bytes) -> str:
    """One stray byte makes every detector take UTF-8 for an older encoding."""
    import ftfy

    valid = data.decode("utf-8", "ignore")
    strays, sound = len(data) - len(valid.encode()), len(valid.encode()) - len(valid)
    if 0 < strays * 8 <= sound:  # ftfy leaves some Polish garbled
        return data.decode("utf-8", "stray")
    # It cannot undo a guess of GBK, which is what Russian, Greek and Arabic get.
    return ftfy.fix_encoding(data.decode("sloppy-windows-1252") if 0 < strays <= sound else text)


def declared_charset(content_type: str) -> str | None:
    """The charset in a Content-Type header, if it is one to go by."""
    declared = re.search(r"""charset\s*=\s*["']?([\w.:-]+)""", content_type, re.IGNORECASE)
    if not declared:
        return None
    try:
        name = turbohtml.parse(b"", encoding=declared[1]).encoding
    except LookupError:
        return None
    # Servers that were never told otherwise say Latin-1 of everything.
    return None if name == "windows-1252" else name
