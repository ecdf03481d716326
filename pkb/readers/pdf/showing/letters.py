"""A page as one string of letters and digits, each of which knows its place.

The reader mends hyphens, ligatures and spacing, so only these are sure to be as on the page.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from pkb.readers.pdf.page import Box
from pkb.readers.pdf.showing.picture import Words

_NOT_A_LETTER = re.compile(r"[\W_]+")
_ASCENT, _DESCENT = 0.88, 0.26  # ems


def letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", text)).casefold()


class Letters:
    def __init__(self, words: Words) -> None:
        self.words = words
        texts = [letters(span.text) for span in words.spans]
        self.text = "".join(texts)
        self._starts = [0, *accumulate(map(len, texts))]
        self._edges = set(self._starts)

    def find(self, wanted: str) -> list[range]:
        """Everywhere that these letters stand: as whole words, if they do anywhere."""
        found, start = [], self.text.find(wanted) if wanted else -1
        while start >= 0:
            found.append(range(start, start + len(wanted)))
            start = self.text.find(wanted, start + 1)
        return [run for run in found if self.is_whole(run)] or found

    def is_whole(self, run: range) -> bool:
        return run.start in self._edges and run.stop in self._edges

    def longest(self, wanted: str, after: int = 0, within: int | None = None) -> range:
        """The first place where most of the first letters stand together, of those that start
        from `after` on, and `within` so many letters of it.
        """

        def start(length: int) -> int:
            end = None if within is None else after + within + length
            return self.text.find(wanted[:length], after, end)

        length = bisect_right(range(1, len(wanted) + 1), False, key=lambda n: start(n) < 0)
        return range(start(length), start(length) + length)

    def boxes(self, run: range) -> Iterator[Box]:
        """A box for each word, or for the part of it that is in the run."""
        first, last = (bisect_right(self._starts, at) - 1 for at in (run.start, run.stop - 1))
        for index in range(first, last + 1):
            span, (start, stop) = self.words.spans[index], self._starts[index : index + 2]
            left, right = sorted((span.left, span.right))
            step = (right - left) / max(stop - start, 1)
            yield Box(
                left + step * max(run.start - start, 0),
                span.baseline - _DESCENT * span.size,
                right - step * max(stop - run.stop, 0),
                span.baseline + _ASCENT * span.size,
            )
