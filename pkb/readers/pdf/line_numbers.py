"""The numbers in the margin of a manuscript, a bill or a transcript."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from pkb.readers.pdf.page import Span, overlap

_STEPS = (1, 2, 5, 10)
_FULL_PAGE = 20  # lines


class LineNumbers:
    """Finds them page by page, as a short last page is known only by the page before it.

    The numbers of a list or a table also count upwards, but sentences do not run across them.
    """

    def __init__(self) -> None:
        self._last: Span | None = None

    def removed_from(self, words: list[Span]) -> list[Span]:
        numbers: set[Span] = set()
        for column in _columns(words):
            if numbers.issuperset(column):
                continue
            resumes = self._resumes(column)
            is_counted = _counts_up(column) and (resumes or len(column) > 2)
            if not is_counted or not _is_clear(column, words):
                continue
            if any(_is_prose(lines, column, words, resumes) for lines in _sides(column, words)):
                numbers.update(column)
                self._last = column[-1]
        return [word for word in words if word not in numbers] if numbers else words

    def _resumes(self, column: list[Span]) -> bool:
        last, first = self._last, column[0]
        if not last or first.size != last.size or overlap(first, last) <= 0:
            return False
        return first.text == "1" or int(first.text) - int(last.text) in _STEPS


def _columns(words: list[Span]) -> Iterator[list[Span]]:
    """Whole numbers that stand one above another, from the top."""
    by_edge = defaultdict(list)
    for word in words:
        if word.text.isdecimal() and len(word.text) < 6:
            by_edge[word.size, "left", round(word.left, 0)].append(word)
            by_edge[word.size, "right", round(word.right, 0)].append(word)
    for column in sorted(by_edge.values(), key=len, reverse=True):
        yield sorted(column, key=lambda word: -word.baseline)


def _steps(column: list[Span]) -> list[int]:
    return [int(below.text) - int(above.text) for above, below in pairwise(column)]


def _counts_up(column: list[Span]) -> bool:
    steps = _steps(column)
    return any(steps.count(step) >= 0.85 * len(steps) for step in _STEPS)


def _is_clear(column: list[Span], words: list[Span]) -> bool:
    """Whether no other text in their size shares the numbers' strip of the page."""
    last, members = column[-1], set(column)
    top, bottom = column[0].baseline + 1, last.baseline - 1
    level = (word for word in words if bottom < word.baseline < top and word.size < 1.3 * last.size)
    return not any(overlap(word, last) > 0 and word not in members for word in level)


def _is_prose(
    lines: list[list[Span]], column: list[Span], words: list[Span], resumes: bool
) -> bool:
    """Whether the lines beside a column of numbers are running text."""
    if resumes:
        with_cells = sum(bool(_gaps(line)) and not _is_long(line) for line in lines)
        return any(lines) and with_cells < len(lines) / 2
    if median(_steps(column)) > 1:
        # Only some lines are numbered. A chart's axis has no prose level with each number.
        return all(lines) and any(map(_is_wrapped, lines)) and any(map(_goes_on, lines))
    wrapped = sum(
        _is_wrapped(line) and _goes_on(after) and _are_adjacent(line[0], after[0], words)
        for line, after in pairwise(lines)
    )
    is_transcript = column[0].text == "1" and len(column) >= _FULL_PAGE
    return wrapped >= max(2, len(column) * (0.1 if is_transcript else 0.25))


def _are_adjacent(upper: Span, lower: Span, words: list[Span]) -> bool:
    """Whether no line lies between, as one does where the numbers belong to entries."""
    top, bottom = upper.baseline - 0.8 * upper.size, lower.baseline + 0.8 * lower.size
    return not any(bottom < word.baseline < top and overlap(word, upper) > 0 for word in words)


def _sides(column: list[Span], words: list[Span]) -> tuple[list[list[Span]], list[list[Span]]]:
    """For each number the words level with it, to its right; and the same to its left."""
    members = set(column)
    rest = sorted((word for word in words if word not in members), key=lambda word: word.baseline)
    heights = [word.baseline for word in rest]
    on_right, on_left = [], []
    for number in column:
        reach = 0.4 * number.size
        low, high = (bisect(heights, number.baseline + shift) for shift in (-reach, reach))
        level = sorted(rest[low:high], key=lambda word: word.left)
        after = [word for word in level if word.left > number.left]
        before = level[: len(level) - len(after)]
        on_right.append(after)
        on_left.append(before[max(_gaps(before), default=0) :])
    return on_right, on_left


def _gaps(line: list[Span]) -> list[int]:
    """The words that follow a wide gap. "Q." and "A." stand apart, and do not count."""
    pairs = enumerate(pairwise(line), 1)
    wide = [index for index, (word, after) in pairs if after.left - word.right > 1.2 * word.size]
    return [index for index in wide if index > 1 or len(line[0].text) > 2]


def _first_cell(line: list[Span]) -> list[Span]:
    return line[: min(_gaps(line), default=len(line))]


def _is_long(line: list[Span]) -> bool:
    cell = _first_cell(line)
    return len(cell) > 0 and cell[-1].right - cell[0].left > 16 * cell[0].size


def _is_wrapped(line: list[Span]) -> bool:
    return _is_long(line) and not _first_cell(line)[-1].text.endswith(tuple(".;:?!。"))


def _goes_on(line: list[Span]) -> bool:
    return bool(line) and line[0].text[0].isalpha() and not line[0].text[0].isupper()
