"""Doing a model's sums again: "8 + 10 + 6 = 24" is worked out here, not taken on trust."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice, pairwise, product

from tools.checks.figures import FIGURE, Figure, figures, is_as_written
from tools.checks.numerals import plain

MAX_TERMS = 80
READINGS = 64  # ways to take the figures of one equation, where their writing is ambiguous
# What anyone may multiply or divide by with no source: counts, per cent, and units of time.
_FACTORS = frozenset(map(Decimal, [*range(1, 13), 24, 52, 60, 100, 360, 365, 1000]))

_SIGNS = str.maketrans("−–×·÷", "--**/")
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}
# A side of an equation is read as a string of kinds: "n" for a figure, "w" for any word.
_TOKEN = re.compile(
    rf"(?P<n>{FIGURE.pattern})|(?P<times>(?<= )x(?= ))|(?P<sign>[-+*/^()])"
    r"|(?P<w>[^\W\d]+(?:/[^\W\d]+)?)|(?P<stop>[^\s$€£¥%])",
    re.IGNORECASE,
)
_OPERAND = r"\(*-?\(*nw{0,2}\)*"
_EXPRESSION = rf"{_OPERAND}(?:[-+*/^]{_OPERAND})*"


@dataclass(frozen=True)
class Working:
    written: str
    given: tuple[Figure, ...]  # the figures that must come from somewhere
    stated: tuple[Figure, ...]  # all of its figures
    is_right: bool


@dataclass(frozen=True)
class _Side:
    shape: str  # "(n-n)/n"
    figures: tuple[Figure, ...]

    @property
    def given(self) -> Iterator[Figure]:
        for at, figure in zip(re.finditer("n", self.shape), self.figures, strict=True):
            before, after = self.shape[: at.start()].rstrip("(")[-1:], self.shape[at.end() :][:1]
            scales = before in ("*", "/", "^") or after in ("*", "/")
            is_one = figure.values == {1} and "/" in self.shape  # a ratio less one is a change
            if not (is_one or (scales and figure.values & _FACTORS)):
                yield figure

    def values(self) -> Iterator[Decimal]:
        readings = [sorted(figure.values | figure.bare) for figure in self.figures]
        for reading in islice(product(*readings), READINGS):
            with suppress(ArithmeticError, SyntaxError, KeyError):
                yield _value(
                    ast.parse(self.shape.replace("^", "**"), mode="eval").body, iter(reading)
                )

    def __str__(self) -> str:
        spaced = re.sub(r"(?<=[n)])([-+*/])", r" \1 ", self.shape)
        return spaced.replace("n", "{}").format(*(figure.written for figure in self.figures))


def workings(text: str, code: str) -> list[Working]:
    """Each equation in the text that has a calculation on one side."""
    found = []
    for before, after in pairwise(re.split(r"(?<![<>!=])[=≈](?!=)", plain(text).translate(_SIGNS))):
        left, right = _side(before, code, is_left=True), _side(after, code, is_left=False)
        if not (left and right) or len(left.figures) == len(right.figures) == 1:
            continue
        sum_, result = (right, left) if len(left.figures) == 1 else (left, right)
        is_right = any(_agrees(value, result, "%" in f"{before}{after}") for value in sum_.values())
        stated = (*left.figures, *right.figures)
        found.append(Working(f"{left} = {right}", tuple(sum_.given), stated, is_right))
    return found


def _side(text: str, code: str, *, is_left: bool) -> _Side | None:
    tokens = list(_TOKEN.finditer(text))
    tokens = tokens[-3 * MAX_TERMS :] if is_left else tokens[: 3 * MAX_TERMS]
    names = {"n": "n", "w": "w", "times": "*", "stop": "."}
    kinds = "".join(names.get(token.lastgroup or "", token[0]) for token in tokens)
    found = re.search(rf"({_EXPRESSION})$" if is_left else rf"^w?({_EXPRESSION})", kinds)
    if not found:
        return None
    shape = found[1].replace("w", "")
    while shape.count("(") > shape.count(")") and shape.startswith("("):
        shape = shape[1:]  # the whole equation is in brackets
    while shape.count(")") > shape.count("(") and shape.endswith(")"):
        shape = shape[:-1]
    numbers = [token[0] for token in tokens[found.start(1) : found.end(1)] if token["n"]]
    read = [figures(number, code) for number in numbers]
    return _Side(shape, tuple(f[0] for f in read)) if all(len(f) == 1 for f in read) else None


def _value(node: ast.expr, numbers: Iterator[Decimal]) -> Decimal:
    if isinstance(node, ast.BinOp):
        return _OPERATORS[type(node.op)](_value(node.left, numbers), _value(node.right, numbers))
    return -_value(node.operand, numbers) if isinstance(node, ast.UnaryOp) else next(numbers)


def _agrees(value: Decimal, result: _Side, has_percent: bool) -> bool:
    """To the digits that are written. A ratio may be given per cent, and a percentage used so."""
    if len(result.figures) > 1:
        return any(abs(value - other) <= abs(value) / 200 for other in result.values())
    sign = -1 if "-" in result.shape else 1
    return is_as_written(sign * value, result.figures[0], scales=(0, 2, -2) if has_percent else [0])
