"""Figures in prose, as whole values, whichever way they are written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import combinations, product

from pkb.search.terms import language
from tools.checks.numerals import SCALES, plain, spelled_in_digits

COUNTING_WORDS = 10  # up to here, a number in words is more likely "three reasons" than a figure
MAX_OPERANDS = 30

_SUFFIXES = {"k": 3, "m": 6, "b": 9}  # "5m" may be millions, or metres
_SCALE = rf"(?:{'|'.join(SCALES.values())})(?![a-z])"
_NUMBER = r"\d{1,3}(?:[ '’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
_FIGURE = re.compile(
    rf"({_NUMBER})(?:[ -]?({_SCALE})|([kmb])\b"
    rf"|(?=(?: ?[-–] ?| to | and | or )\D?(?:{_NUMBER}) ?({_SCALE}|(?<=\d)[kmb]\b)))?",
    re.IGNORECASE,
)
_IN_A_NAME = re.compile(r"(?<=[A-Za-z])\d\d?(?!\d|[.,]\d)")  # CO2, Q3, km2
_UNIT = re.compile(r" ?(?:%|per ?cent|prozent|dollars|euros|pounds|degrees)", re.IGNORECASE)
_APPROXIMATE = re.compile(
    r"\b(?:about|around|roughly|nearly|almost|some|approximately|over|under|than|circa|etwa|rund)"
    r"\W+$|[~约約]\W*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Figure:
    written: str
    values: frozenset[Decimal]  # more than one where the writing is ambiguous, as "1.200" can be
    counting: bool  # a small number in words, with no unit
    approximate: bool

    @property
    def is_year(self) -> bool:
        return bool(re.fullmatch(r"1\d{3}|20\d\d", self.written))


@lru_cache(512)  # each sentence of an intro is checked against the same quotations
def figures(text: str, code: str | None = None) -> tuple[Figure, ...]:
    code = code or language(text)
    text = _IN_A_NAME.sub("", plain(text))
    in_digits = {match[1] for match in _FIGURE.finditer(text)}
    text = spelled_in_digits(text, code)
    found = []
    for match in _FIGURE.finditer(text):
        number, scale, suffix, shared_scale = match.groups()
        for bare in _readings(number, code):
            power = _power(scale or suffix or shared_scale or "")
            values = {value.scaleb(power) for value in bare} | (set() if scale else bare)
            counting = number not in in_digits and max(values) <= COUNTING_WORDS
            hedged = _APPROXIMATE.search(text[max(match.start() - 20, 0) : match.start()])
            found.append(
                Figure(
                    written=match[0],
                    values=frozenset(values),
                    counting=counting and not _UNIT.match(text, match.end()),
                    approximate=bool(hedged) or text.startswith(("s", "er"), match.end()),  # 1990s
                )
            )
    return tuple(found)


def is_given(figure: Figure, stated: Sequence[Figure], quoted: Sequence[Figure]) -> bool:
    """Whether it is among `stated`, or is a rounding, sum or difference of `quoted` figures."""
    if figure.counting or any(figure.values & other.values for other in stated):
        return True
    operands = [other for other in quoted if not other.counting]
    for one, other in combinations(operands[:MAX_OPERANDS], 2):
        # A year plus a head count is nothing that anyone means.
        if one.is_year == other.is_year and any(
            figure.values & {a + b, abs(a - b)} for a, b in product(one.values, other.values)
        ):
            return True
    return any(
        _rounds_to(exact, value, figure.approximate)
        for other in operands
        if figure.approximate or not other.is_year  # 1990 is not 1987
        for exact, value in product(other.values, figure.values)
    )


def _rounds_to(exact: Decimal, value: Decimal, approximate: bool) -> bool:
    unit = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))
    reach = unit if approximate else unit / 2  # "over 40" may stand for 47
    return abs(exact - value) <= min(reach, value / (5 if approximate else 10))


def _readings(number: str, code: str) -> Iterator[set[Decimal]]:
    """What each figure in this run of digits may mean. "19.03.1932" and "1,2,3" hold three."""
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
    elif version := re.fullmatch(r"(\d+\.\d+)(?:\.\d{1,3})+", number):
        yield {Decimal(version[1])}  # 3.11.7 is a 3.11
    else:
        yield from ({Decimal(part)} for part in re.findall(r"\d+", number))


def _power(scale: str) -> int:
    found = (power for power, words in SCALES.items() if re.fullmatch(words, scale, re.IGNORECASE))
    return next(found, _SUFFIXES.get(scale.lower(), 0))
