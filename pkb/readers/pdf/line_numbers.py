"""The numbers in the margin of a manuscript, a bill or a transcript."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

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
            if is_counted and _is_clear(column, words) and _is_beside_prose(column, words, resumes):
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


def _counts_up(column: list[Span]) -> bool:
    steps = Counter(int(below.text) - int(above.text) for above, below in pairwise(column))
    return any(steps[step] >= 0.85 * (len(column) - 1) for step in _STEPS)


def _is_clear(column: list[Span], words: list[Span]) -> bool:
    """Whether the numbers have their strip of the page to themselves."""
    top, bottom, members = column[0].baseline + 1, column[-1].baseline - 1, set(column)
    return not any(
        bottom < word.baseline < top and overlap(word, column[-1]) > 0 and word not in members
        for word in words
    )


def _is_beside_prose(column: list[Span], words: list[Span], resumes: bool) -> bool:
    lines = list(_lines_beside(column, words))
    if resumes:
        return not any(map(_has_gap, lines)) or len(column) >= _FULL_PAGE
    step = (int(column[-1].text) - int(column[0].text)) / (len(column) - 1)
    wrapped = sum(_is_wrapped(line) and _goes_on(after) for line, after in pairwise(lines))
    if step > 1.5:  # only some lines are numbered, and a chart's axis has no prose beside it
        return int(column[0].text) > 0 and all(map(_is_wrapped_or_ends, lines)) and wrapped > 0
    is_transcript = column[0].text == "1" and len(column) >= _FULL_PAGE
    return wrapped >= max(2, len(column) * (0.1 if is_transcript else 0.25))


def _lines_beside(column: list[Span], words: list[Span]) -> Iterator[list[Span]]:
    """For each number the words level with it, on the side where the text is nearer."""
    members = set(column)
    rest = sorted((word for word in words if word not in members), key=lambda word: word.baseline)
    heights = [word.baseline for word in rest]
    for number in column:
        reach = 0.4 * number.size
        low, high = (bisect(heights, number.baseline + shift) for shift in (-reach, reach))
        level = sorted(rest[low:high], key=lambda word: word.left)
        nearest = max(level, key=lambda word: overlap(word, number), default=number)
        side = [w for w in level if (w.left > number.left) == (nearest.left > number.left)]
        yield side if nearest.left > number.left else side[_last_gap(side) :]


def _gaps(line: list[Span]) -> list[int]:
    pairs = enumerate(pairwise(line), 1)
    return [index for index, (word, after) in pairs if after.left - word.right > 1.2 * word.size]


def _last_gap(line: list[Span]) -> int:
    return max(_gaps(line), default=0)


def _has_gap(line: list[Span]) -> bool:
    return any(index > 1 for index in _gaps(line))  # "Q." and "A." stand apart


def _first_column(line: list[Span]) -> list[Span]:
    return line[: next((index for index in _gaps(line) if index > 1), len(line))]


def _is_wrapped(line: list[Span]) -> bool:
    line = _first_column(line)
    is_long = len(line) > 1 and line[-1].right - line[0].left > 16 * line[0].size
    return is_long and not line[-1].text.endswith((".", ";", ":", "?", "!", "。"))


def _is_wrapped_or_ends(line: list[Span]) -> bool:
    return bool(line) and (_is_wrapped(line) or not _has_gap(line))


def _goes_on(line: list[Span]) -> bool:
    return bool(line) and line[0].text[0].isalpha() and not line[0].text[0].isupper()
