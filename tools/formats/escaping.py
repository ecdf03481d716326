"""Text written so that Markdown or HTML shows it as it is, and read back exactly."""

import re
import sys

# What a file cannot be trusted to hold as it is: controls, odd line breaks, lone surrogates.
_FRAGILE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"

_MARKDOWN = re.compile(
    r"""
      [\\`*\[\]<|$~]
    | (?<![^\W_])[_\#^] | _(?![^\W_]) | \^$   # snake_case, C# and x^2 are safe
    | &(?=\#?\w+;)
    | %(?=%) | (?<=%)% | =(?==) | (?<==)=     # Obsidian's comments and highlights
    | :(?=//) | (?<=[wW]{3})\.                # bare links, in which escapes would show
    """,
    re.VERBOSE,
)
_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_CHARACTERS = {entity: character for character, entity in _NAMED.items()}


def escape_markdown(text: str) -> str:
    """The text, inert in CommonMark, on GitHub and in Obsidian. Its lines stay lines."""
    return "\n".join(escape_ends(escape_span(line)) for line in text.split("\n"))


def escape_span(text: str) -> str:
    """Escapes what is markup anywhere in a line."""
    return re.sub(_FRAGILE, _numeric, _MARKDOWN.sub(r"\\\g<0>", text))


def escape_ends(line: str) -> str:
    """Escapes what would open a block, and the space at either end, which would be dropped."""
    line = re.sub(r"^(?=[>=:+-])|^\d+(?=[.)](?:\s|$))", r"\g<0>\\", line)
    return re.sub(r"^\s|\s$", _numeric, line)


def unescape_markdown(text: str) -> str:
    return re.sub(r"\\([!-/:-@\[-`{-~])|&#[0-9]{1,7};", lambda m: m[1] or _character(m), text)


def escape_html(text: str) -> str:
    text = re.sub(r'[&<>"]', lambda match: _NAMED[match[0]], text)
    return re.sub(rf"{_FRAGILE}|[ \t](?=\n|\Z)", _numeric, text)  # editors trim trailing space


def unescape_html(text: str) -> str:
    """Unlike `html.unescape`, this gives back every character that was escaped."""
    return re.sub(r"&(?:amp|lt|gt|quot|#[0-9]{1,7});", _character, text)


def escape_json(text: str, also: str = "") -> str:
    """JSON with its fragile characters, and those in `also`, as escape sequences."""
    pattern = "|".join([_FRAGILE, *map(re.escape, also)])
    return re.sub(pattern, lambda match: f"\\u{ord(match[0]):04x}", text)


def _numeric(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"


def _character(entity: re.Match[str]) -> str:
    return _CHARACTERS.get(entity[0]) or chr(min(int(entity[0][2:-1]), sys.maxunicode))
