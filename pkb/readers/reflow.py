"""Tells a line break that only wraps a paragraph from one that its writer meant."""

import re
from collections.abc import Sequence
from itertools import pairwise

BULLET = re.compile(r"\s*(?:[-*+–]\s+|[•◦▪▫■●○‣⁃∙·\uf0a7\uf0b7]\s*)(?=\S)")
NUMBERED = re.compile(r"\s*(?:\d{1,3}[.)]|\(?[a-z]\)|\((?:\d{1,2}|[ivx]+)\)|\[\d{1,3}\])\s+\S")

MAX_LEAD_IN = 300

_CLOSERS = r"""["'”’»)\]」』]*"""
_ENDS_SENTENCE = re.compile(rf"[.!?…。！？।؟]{_CLOSERS}$")
_HAS_SENTENCE = re.compile(rf"[^\W\d]{{3}}[.!?]{_CLOSERS} [A-Z]|[。！？]")
_DANGLING = re.compile(
    r"(?:[,，、(]|\b(?:an?|and|by|for|from|of|or|that|the|to|with|Mrs?\.|Dr\.))$"
)
_LABEL = re.compile(r"\w[\w-]*(?: [\w-]+){0,2}::? ")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_WIDE = re.compile("[\u3000-\u9fff\uac00-\ud7af\uff00-\uff60]")
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:(?:[Pp]age|p\.|Seite) )?(?:\d{1,4}|[ivx]{1,5})(?: ?(?:of|/) ?\d+)?[-–— ]*"
)
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_ROMAN = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_WRAP_WIDTHS = range(36, 133)
_FULL = 0.8  # people and editors wrap raggedly


def ends_sentence(text: str) -> bool:
    return _ENDS_SENTENCE.search(text[-8:]) is not None


def lead_in_of(text: str, *, is_item: bool = False) -> str:
    """The end of a paragraph, if a list after it depends on that: "Never:", or a bare label."""
    is_label = len(text) < 60 and not ends_sentence(text)
    if not (is_item or is_label or text.endswith((":", "："))):
        return ""
    last = re.split(r"(?<=\w{3}[.!?]) (?=[A-Z])|(?<=。)(?=.)", text[-4 * MAX_LEAD_IN :])[-1]
    return last if len(last) <= MAX_LEAD_IN else "… " + last[-MAX_LEAD_IN + 2 :].partition(" ")[2]


def is_page_number(line: str) -> bool:
    return _PAGE_NUMBER.fullmatch(line) is not None


def raised(number: str) -> str:
    """A number in superscript digits."""
    return number.translate(_RAISED)


def struck_out(text: str) -> str:
    """Text that its author has crossed out, marked so that it cannot pass as standing."""
    return f"[struck out: {text}]"


def list_number(number: int, style: str) -> str:
    """An item's number in one of HTML's styles: "1", "a", "A", "i" or "I"."""
    if style in ("a", "A") and 0 < number <= 26:
        return chr(ord(style) + number - 1)
    if style not in ("i", "I") or not 0 < number < 100:
        return str(number)
    tens, ones = divmod(number, 10)
    roman = _ROMAN[tens].translate(str.maketrans("ivx", "xlc")) + _ROMAN[ones]
    return roman.upper() if style == "I" else roman


def are_fields(line: str, following: str) -> bool:
    """Whether both are of the form "Label: value"."""
    return bool(_LABEL.match(line) and _LABEL.match(following))


def joint(before: str, after: str) -> str:
    """What stands between two lines of a paragraph once they are one line."""
    if _UNSPACED.match(before[-1]) and _UNSPACED.match(after[0]):
        return ""
    hyphenated = before[-1] == "-" and before[-2:-1].isalnum()
    return "" if hyphenated and not after.startswith(("and ", "or ", "und ", "oder ")) else " "


def reflow(lines: Sequence[str]) -> list[str]:
    """Consecutive lines as paragraphs and items, each on one line."""
    lines = [line for line in map(str.strip, lines) if line]
    if len(lines) < 2:
        return list(lines)
    width = max(map(_width, lines))
    is_prose = ends_sentence(lines[-1]) or lines[-1].endswith(":")
    is_prose = is_prose or any(map(_HAS_SENTENCE.search, lines))
    paragraphs = [[lines[0]]]
    for line, following in pairwise(lines):
        if _wraps(line, following, width, is_prose):
            paragraphs[-1] += joint(line, following), following
        else:
            paragraphs.append([following])
    return ["".join(parts) for parts in paragraphs]


def _wraps(line: str, following: str, width: int, is_prose: bool) -> bool:
    if BULLET.match(following) or NUMBERED.match(following):
        return False
    if are_fields(line, following):
        return False
    if _DANGLING.search(line[-8:]):
        return True
    next_word = 2 if _UNSPACED.match(following) else len(following.split()[0])
    is_full = width in _WRAP_WIDTHS and _width(line) + 1 + next_word > _FULL * width
    if following[0].islower() and " " in line:
        return is_prose or (is_full and width > 55)
    return is_full and is_prose


def _width(line: str) -> int:
    return len(line) + len(_WIDE.findall(line))
