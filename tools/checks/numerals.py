"""Rewriting the numbers of a text in plain digits, so that they can be compared."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal

from text_to_num import alpha2digit

# The words for each power of ten.
SCALES = {
    3: "thousand|tausend|mil",
    6: "millions?|millionen|mio|mn|millones|millón|milioni|milhões",
    9: "billions?|bn|milliarden?|milliards?|mrd|miliardi|bilhões",
    12: "trillions?|tn|billionen|billones",
}
_LARGE = "|".join(SCALES[power] for power in (6, 9, 12))
# The library would make two figures of "1.2 million", and one of "hundreds".
_HELD_BACK = re.compile(
    rf"\b({_LARGE}|(?<=\d )thousand|hundreds|thousands|tens|hunderte|tausende)\b", re.IGNORECASE
)
_DIGITS = dict(zip("〇一二三四五六七八九零两兩", [*range(10), 0, 2, 2], strict=True))
_UNITS = {"十": 10, "百": 100, "千": 1000}
_MYRIADS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8, "兆": 10**12}
_CJK = "".join([*_DIGITS, *_UNITS, *_MYRIADS])
# A numeral on its own, or a unit in front, is more often part of a word: 一般, 百度.
_CJK_NUMBER = re.compile(rf"(?:[{''.join(_DIGITS)}十]|\d[\d,.]*(?<=\d))(?:[{_CJK}][\d,]*)+(?<!,)")
_SHORT_RANGE = re.compile(r"\b([12]\d)(\d\d)[-–/](\d\d)(?![\d/-])")


def plain(text: str) -> str:
    """With ordinary digits, "1939–45" written out, and "9:00" as "9"."""
    text = unicodedata.normalize("NFKC", re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞²³¹])", " ", text))
    text = _SHORT_RANGE.sub(lambda m: f"{m[1]}{m[2]}–{m[1]}{m[3]}" if m[3] > m[2] else m[0], text)
    return re.sub(r"(?<=\d):00\b", "", text)


def spelled_in_digits(text: str, language: str) -> str:
    pieces = _HELD_BACK.split(_CJK_NUMBER.sub(_cjk_value, text))
    with suppress(ValueError):  # a language whose number words the library does not know
        pieces[::2] = [alpha2digit(piece, language, threshold=0) for piece in pieces[::2]]
    return re.sub(rf"\ban? (?=(?:{_LARGE})\b)", "1 ", "".join(pieces), flags=re.IGNORECASE)


def _cjk_value(number: re.Match[str]) -> str:
    total = group = Decimal(0)
    digits = ""
    for character in number[0].replace(",", ""):
        if character in _UNITS:
            group, digits = group + _value(digits or "1") * _UNITS[character], ""
        elif character in _MYRIADS:
            below = group + _value(digits)
            total = total + below * _MYRIADS[character] if below else total * _MYRIADS[character]
            group, digits = Decimal(0), ""
        else:
            digits += str(_DIGITS.get(character, character))
    return f"{(total + group + _value(digits)).normalize():f}"


def _value(digits: str) -> Decimal:
    return Decimal(digits if re.fullmatch(r"\d+(\.\d+)?", digits) else 0)
