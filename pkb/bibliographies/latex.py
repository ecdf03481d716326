"""The LaTeX in a BibTeX field, as plain text. What cannot be spelled out stays as it was typed."""

import re
from collections.abc import Iterator
from functools import lru_cache

from pkb.content import one_line
from pkb.readers.markup import latex, latex_commands

_MARKUP = re.compile(r"[\\$~`]|''|--|[\^_]\{")
_ESCAPED = re.compile(r"\\([%&#_$])")
_ADDRESS = r"\\(?:url|href)\{[^{}]*\}"
_SIGN = re.compile(
    rf"(?P<address>{_ADDRESS})"
    r"|\\ensuremath\{(?P<ensured>(?:[^{}]|\{[^{}]*\})+)\}|\\\((?P<inline>.+?)\\\)"
    r"|\$\$(?P<display>[^$]+)\$\$"
    r"|\\.|\$"
)
_TO_NEXT_DOLLAR = re.compile(r"((?:[^$\\]|\\.)++)\$( ?\d)?")
_COMMAND = re.compile(r"\\([a-zA-Z]+|[^%&#_${},;! ])")
_UPRIGHT = re.compile(r"\\(?:math(?:rm|it|bf)|text(?:rm|it)?|rm)(?![a-zA-Z]) ?")
_DEGREES = re.compile(r"\^(?:\\circ\b|\{\\circ\})")
_SCRIPT = re.compile(r"(?<!\\)([\^_]) ?(?:\{([^{}^_\[]*)\}|(\\[a-zA-Z]+|[^\W_](?!\d)|[-+*](?!\d)))")
_BRACED_SCRIPT = re.compile(r"(?<!\\)([\^_])\{([^{}^_]+)\}")
# A tie joins two words. Elsewhere a tilde means "about", or between figures, "to".
_TILDE = re.compile(
    r"(?:(?<![^\s(\[–-])|(?<=[^~][=<>:])|(?<=[\d%])(?=~\d))~(?= ?[-−+$\\.\d])|(?<=/)~"
)


def text_of(field: str) -> str:
    """Most fields have no more than braces and escaped signs, and need no parser."""
    if _MARKUP.search(_ESCAPED.sub("", field)):
        return _decoded(one_line(field))
    return one_line(_ESCAPED.sub(r"\1", re.sub(r"[{}]", "", field)))


def with_signs_escaped(field: str) -> str:
    """People leave these bare, and LaTeX would take them for a comment, a cell or a parameter."""
    return re.sub(rf"({_ADDRESS}|\\.)|[%&#]", lambda found: found[1] or f"\\{found[0]}", field)


@lru_cache(maxsize=4096)
def _decoded(field: str) -> str:
    return latex.line_of("".join(_pieces(with_signs_escaped(field))))


def _pieces(field: str) -> Iterator[str]:
    """Its prose, addresses and formulas in turn, with each dollar that is money escaped."""
    prose, at = "", 0
    while sign := _SIGN.search(field, at):
        prose, at = prose + field[at : sign.start()], sign.end()
        rest = _TO_NEXT_DOLLAR.match(field, at) if sign[0] == "$" else None
        if sign.lastgroup:
            piece = sign["address"] or _formula(sign[sign.lastgroup])
        elif rest and not _is_money(prose, rest[1], rest[2]):
            piece, at = _formula(rest[1]), rest.end(1) + 1
        else:
            prose += r"\$" if sign[0] == "$" else sign[0]
            continue
        yield _prose(prose) + piece
        prose = ""
    yield _prose(prose + field[at:])


def _is_money(before: str, between: str, figure_after: str | None) -> bool:
    """Whether what lies between two dollars is prose, as in "$5 to $10" and "5$ or 10$"."""
    has_words = re.search(r"\s[a-z]{2,}\s", between)
    if _COMMAND.search(between) or re.search(r"(?<!\\)[\^_]", between):
        return bool(has_words and between[0].isdigit() and between[-1] in " (")
    opens_sums = re.match(r" ?\d", between) and (figure_after or between[-1] == " ")
    closes_sums = before[-1:].isdigit() and between[-1].isdigit()
    return bool(has_words or opens_sums or closes_sums)


def _prose(text: str) -> str:
    return _BRACED_SCRIPT.sub(_as_text_script, _TILDE.sub(r"\\textasciitilde{}", text))


def _formula(typed: str) -> str:
    """A row of signs and scripts reads as text. A fraction or a root would lose its shape."""
    plain = _DEGREES.sub("°", _UPRIGHT.sub("", typed))
    is_a_row = not re.search(r"(?<!\\)[\^_]|--|''", _SCRIPT.sub("", plain)) and all(
        name.isalpha() and latex_commands.symbol(name) for name in _COMMAND.findall(plain)
    )
    return f"{{{_SCRIPT.sub(_as_text_script, plain)}}}" if is_a_row else f"${typed}$"


def _as_text_script(found: re.Match[str]) -> str:
    script = "".join(filter(None, found.groups()[1:]))
    return f"\\text{'super' if found[1] == '^' else 'sub'}script{{{script}}}"
