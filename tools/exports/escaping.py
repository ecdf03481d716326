"""Text written so that Markdown or HTML shows it as it is."""

import html
import re

from pkb.content import printable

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


def escape_markdown(text: str) -> str:
    """The text, inert in CommonMark, on GitHub and in Obsidian. Its lines stay lines."""
    return "\n".join(escape_ends(escape_span(line)) for line in printable(text).split("\n"))


def escape_span(text: str) -> str:
    """Escapes what is markup anywhere in a line."""
    return _MARKDOWN.sub(r"\\\g<0>", text)


def escape_ends(line: str) -> str:
    """Escapes what would open a block, and the space at either end, which would be dropped."""
    line = re.sub(r"^(?=[>=:+-])|^\d+(?=[.)](?:\s|$))", r"\g<0>\\", line)
    return re.sub(r"^\s|\s$", _numeric, line)


def escape_html(text: str) -> str:
    return html.escape(printable(text))


def escape_json(text: str, also: str = "") -> str:
    """JSON with its strings' fragile characters, and those in `also`, as escape sequences."""
    pattern = re.compile("|".join([_FRAGILE, *map(re.escape, also)]))
    return re.sub(
        r'"(?:[^"\\]|\\.)*"',
        lambda string: pattern.sub(lambda found: f"\\u{ord(found[0]):04x}", string[0]),
        text,
    )


def _numeric(character: re.Match[str]) -> str:
    return f"&#{ord(character[0])};"
