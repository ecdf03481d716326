"""Figures in prose, as whole values, whichever way they are written."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import combinations, product

from text_to_num import alpha2digit

from pkb.words import language

COUNTING_WORDS = 10  # up to here, a number in words is more likely "three reasons" than a figure
MAX_OPERANDS = 30

_SCALES = {
    3: "thousand|tausend|mil|千",
    4: "万|萬",
    6: "millions?|millionen|mio|millones|millón|milioni|milhões|百万",
    8: "亿|億",
    9: "billions?|bn|milliarden?|milliards?|mrd|miliardi|bilhões|mil millones",
    12: "trillions?|billionen|billones|兆",
}
_SUFFIXES = {"k": 3, "m": 6, "b": 9}  # "5m" may be millions, or metres
_SCALE = "|".join(sorted("|".join(_SCALES.values()).split("|"), key=len, reverse=True))
_NUMBER = r"\d{1,3}(?:[ '’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
_FIGURE = re.compile(
    rf"({_NUMBER})(?:[ -]?({_SCALE})(?![a-z])|([kmb])\b"
    rf"|(?=(?: ?[-–] ?| to | and | or )\D?(?:{_NUMBER}) ?({_SCALE})(?![a-z])))?",
    re.IGNORECASE,
)
_UNIT = re.compile(r" ?(?:%|per ?cent|prozent|dollars|euros|pounds|degrees)", re.IGNORECASE)
_APPROXIMATE = re.compile(
    r"\b(?:about|around|roughly|nearly|almost|some|approximately|over|under|than|circa|etwa|rund)"
    r"\W+$|~\W*$",
    re.IGNORECASE,
)
_SCALE_WORD = re.compile(
    rf"\b({_SCALES[6]}|{_SCALES[9]}|{_SCALES[12]})\b|(?<=\d )(thousand)\b", re.I
)


@dataclass(frozen=True)
class Figure:
    written: str
    values: frozenset[Decimal]  # more than one where the writing is ambiguous, as "1.200" can be
    bare: frozenset[Decimal]  # without "million" and the like
    counting: bool  # a small number in words, with no unit
    approximate: bool


@lru_cache(512)  # each sentence of an intro is checked against the same quotations
def figures(text: str, code: str | None = None) -> tuple[Figure, ...]:
    code = code or language(text)
    text = unicodedata.normalize("NFKC", re.sub(r"(?=[¼-¾⅐-⅞²³¹])", " ", text))
    in_digits = {match[1] for match in _FIGURE.finditer(text)}
    text = _spell_in_digits(text, code)
    found = []
    for match in _FIGURE.finditer(text):
        number, scale, suffix, shared_scale = match.groups()
        for bare in _readings(number, code):
            power = _power(scale or shared_scale) or _SUFFIXES.get((suffix or "").lower(), 0)
            values = {value.scaleb(power) for value in bare} | (set() if scale else bare)
            counting = number not in in_digits and max(values) <= COUNTING_WORDS
            found.append(
                Figure(
                    written=match[0],
                    values=frozenset(values),
                    bare=frozenset(bare),
                    counting=counting and not _UNIT.match(text, match.end()),
                    approximate=bool(_APPROXIMATE.search(text[: match.start()][-20:]))
                    or text[match.end() :].startswith(("s", "er")),  # "the 1990s"
                )
            )
    return tuple(found)


def is_given(figure: Figure, stated: Sequence[Figure], quoted: Sequence[Figure]) -> bool:
    """Whether it is among `stated`, or is a rounding, sum or difference of `quoted` figures."""
    if figure.counting or any(figure.values & (other.values | other.bare) for other in stated):
        return True
    operands = [other for other in quoted if not other.counting]
    exact = [value for other in operands for value in other.values]
    for one, other in combinations(operands[:MAX_OPERANDS], 2):
        for a, b in product(one.values, other.values):
            # A year plus a head count is nothing that anyone means.
            if _is_year(a) == _is_year(b) and figure.values & {a + b, abs(a - b)}:
                return True
    return any(
        _rounds_to(a, value, figure.approximate) for a, value in product(exact, figure.values)
    )


def _rounds_to(exact: Decimal, value: Decimal, approximate: bool) -> bool:
    if _is_year(exact) and not approximate:
        return False  # 1990 is not 1987
    unit = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))
    reach = unit if approximate else unit / 2  # "over 40" may stand for 47
    return abs(exact - value) <= min(reach, value / (5 if approximate else 10))


def _is_year(value: Decimal) -> bool:
    return 1000 <= value <= 2100 and value == value.to_integral_value()


def _readings(number: str, code: str) -> Iterator[set[Decimal]]:
    """What each figure in this run of digits may mean. "3.11.7" and "1,2,3" hold three."""
    number = re.sub(r"[ '’]", "", number)
    meanings = set()
    for group, point in ((",", "."), (".", ",")):
        whole = rf"(?:[1-9]\d{{0,2}}(?:\{group}\d{{2,3}})*\{group}\d{{3}}|\d*)"
        if re.fullmatch(rf"{whole}(?:\{point}\d+)?", number):
            meanings.add(Decimal(number.replace(group, "").replace(point, ".")))
            if code == "en":
                break
    if meanings:
        yield meanings
    else:
        yield from ({Decimal(part)} for part in re.findall(r"\d+", number))


def _power(scale: str | None) -> int:
    found = (power for power, words in _SCALES.items() if re.fullmatch(words, scale or "", re.I))
    return next(found, 0)


def _spell_in_digits(text: str, code: str) -> str:
    """Scale words are held back from the library, which would make two figures of 1.2 million."""
    pieces = [piece for piece in _SCALE_WORD.split(text) if piece]
    with suppress(ValueError):  # a language whose number words the library does not know
        pieces = [p if _power(p) else alpha2digit(p, code, threshold=0) for p in pieces]
    return re.sub(rf"\ban? (?=(?:{_SCALES[6]}|{_SCALES[9]})\b)", "1 ", "".join(pieces), flags=re.I)
