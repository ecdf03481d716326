"""Figures in prose, as whole values, whichever way they are written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import combinations, permutations, product

from pkb.search.terms import language
from tools.checks.numerals import SCALES, plain, spelled_in_digits

COUNTING_WORDS = 10  # up to here, a number in words is more likely "three reasons" than a figure
MAX_OPERANDS = 30
RATIO_OPERANDS = 4

_NO_UNIT = ("", "in", "altogether", "overall", "total")  # "24 in all"
_SUFFIXES = {"k": 3, "m": 6, "b": 9}  # "5m" may be millions, or metres
_SCALE = rf"(?:{'|'.join(SCALES.values())})(?![a-z])"
_NUMBER = r"\d{1,3}(?:[ '’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+"
FIGURE = re.compile(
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
    bare: frozenset[Decimal]  # without its "million"
    unit: str  # the sign before it, or else the word or sign after it

    @property
    def is_year(self) -> bool:
        return bool(re.fullmatch(r"1\d{3}|20\d\d", self.written))


@lru_cache(4096)  # each sentence of an intro is checked against the same quotations
def figures(text: str, code: str | None = None) -> tuple[Figure, ...]:
    code = code or language(text)
    text = _IN_A_NAME.sub("", plain(text))
    in_digits = {match[1] for match in FIGURE.finditer(text)}
    # The 1 of "one 200,000 IU dose" must not become the first digit of what follows.
    text = spelled_in_digits(re.sub(r"(?<=[^\W\d]) (?=\d)", "\xa0", text), code)
    text = re.sub(r"(?<!\d)\xa0", " ", text)
    found = []
    for match in FIGURE.finditer(text):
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
                    bare=frozenset(bare),
                    unit=_unit(text, match),
                )
            )
    return tuple(found)


def in_units(found: Sequence[Figure], caption: str) -> list[Figure]:
    """The figures of a table's row, which under "(in millions)" also stand for so many millions."""
    powers = [
        power
        for power, words in SCALES.items()
        if re.search(rf"\b(?:{words})s?\b", caption, re.IGNORECASE)
    ]
    return [
        replace(each, values=each.values | {v.scaleb(power) for v in each.bare for power in powers})
        if not (each.is_year or each.unit == "%")
        else each
        for each in found
    ]


def is_given(figure: Figure, stated: Sequence[Figure], quoted: Sequence[Figure]) -> bool:
    """Whether it is among `stated`, or is a rounding, total, difference or ratio of `quoted`."""
    if figure.counting or any(figure.values & other.values for other in stated):
        return True
    operands = [other for other in quoted if not other.counting]
    for one, other in combinations(operands[:MAX_OPERANDS], 2):
        # A year plus a head count is nothing that anyone means.
        if one.is_year == other.is_year and any(
            figure.values & {a + b, abs(a - b)} for a, b in product(one.values, other.values)
        ):
            return True
    if _is_total(figure, operands) or _is_ratio(figure, operands):
        return True
    return any(
        _rounds_to(exact, value, figure.approximate)
        for other in operands
        if figure.approximate or not other.is_year  # 1990 is not 1987
        for exact, value in product(other.values, figure.values)
    )


def is_as_written(exact: Decimal, figure: Figure, *, scales: Sequence[int] = (0,)) -> bool:
    """Whether the figure is this value, times one of these powers of ten, to its last digit."""
    return any(
        abs(exact.scaleb(power) - value) * 2 <= Decimal(1).scaleb(int(value.as_tuple().exponent))
        for value in figure.values | figure.bare
        for power in scales
    )


def _is_total(figure: Figure, operands: Sequence[Figure]) -> bool:
    """Of all the figures that have one unit."""
    units = {other.unit for other in operands if other.unit}
    groups = [[o for o in operands if o.unit == unit and not o.is_year] for unit in units]
    return any(
        sum(pick(other.values) for other in group) in figure.values
        for group in groups
        for pick in (min, max)
        if group and figure.unit in (group[0].unit, *_NO_UNIT)
    )


def _is_ratio(figure: Figure, operands: Sequence[Figure]) -> bool:
    """Among many figures some ratio would fit by chance, so then the working must be shown."""
    amounts = [other for other in operands if not other.is_year and other.unit != "%"]
    if figure.unit not in ("%", "times", "x") or len(amounts) > RATIO_OPERANDS:
        return False
    pairs = [(max(a.values), max(b.values)) for a, b in permutations(amounts, 2)]
    if figure.unit == "%":
        shares = [part / b for a, b in pairs if b for part in (a, abs(a - b))]
        return any(is_as_written(share, figure, scales=[2]) for share in shares)
    return any(is_as_written(a / b, figure) for a, b in pairs if b)


def _unit(text: str, match: re.Match[str]) -> str:
    if match.start() and text[match.start() - 1] in "$€£¥":
        return text[match.start() - 1]
    after = re.match(r"\s?(%|[$€£¥×]|per ?cent|[^\W\d]+)", text[match.end() : match.end() + 30])
    word = after[1].lower() if after else ""
    return {"percent": "%", "per cent": "%", "×": "x"}.get(word, word)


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
            if code == "en" and not number.endswith(".000"):  # nobody means 20 by 20.000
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
