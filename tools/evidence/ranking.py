"""Ranking windows against a question, by keyword and by meaning."""

import math
import re
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from pkb.document import Document
from pkb.search.terms import keywords, language, stemmer_for, terms
from tools.evidence.windows import LONG_DOCUMENT, Window, names_a_subject, setting_of

if TYPE_CHECKING:
    from pkb.search.embedding import Embedder

K1, B = 1.2, 0.75  # BM25's usual values
NEARBY = 0.5  # what a word counts for if it is only next door, or in a title
REACH = 2  # windows on each side
EMBEDDED = 16  # only the best by keyword are embedded, since the user is waiting
SENTENCES_EMBEDDED = 40
PARAPHRASE = 0.6  # what nearness in meaning counts for when hardly a word is shared


_ASKS_FOR = {
    "references": re.compile(r"\b(?:referenc|bibliograph|cit(?:e|ing|ation))", re.IGNORECASE),
    "contents": re.compile(r"\b(?:table of contents|chapters|sections|outline)\b", re.IGNORECASE),
}


@dataclass(frozen=True)
class Ranked:
    window: Window
    score: float  # comparable within one ranking
    # From 0 to about 1, and comparable between questions: the mean of how much of the question's
    # wording is here and how near the meaning is.
    match: float
    by_meaning: bool  # False where the model does not know the language, or is not there


class Ranking:
    """Neighbours in a document must be neighbours in `windows`."""

    def __init__(self, query: str, windows: Sequence[Window], embedder: "Embedder | None") -> None:
        self._query = query
        self._windows = windows
        self._embedder = embedder if embedder and embedder.knows(language(query)) else None
        self._wanted = cache(lambda code: frozenset(keywords(query, code)))
        self._held = cache(self._count)  # for titles and headings, which repeat
        self._counts = [
            self._count(w.text, w.document.language) + self._held(w.setting, w.document.language)
            for w in windows
        ]
        self._holders = Counter(term for counts in self._counts for term in counts)
        self._whole = cache(lambda code: sum(map(self._rarity, self._wanted(code))))

    def best_windows(
        self, embedded: int = EMBEDDED, named: Collection[int] = (), first: Collection[Window] = ()
    ) -> list[Ranked]:
        """`named` has the ids of the documents that the question names, which count double.

        The windows in `first` are embedded before those that are best by keyword.
        """
        windows, own = self._windows, self._bm25()
        by_words = _scaled(
            [
                (own[i] + NEARBY * self._around(i, own)) * (1 + (window.document.id in named))
                for i, window in enumerate(windows)
            ]
        )
        is_aside = [self._is_aside(window) for window in windows]
        order = sorted(range(len(windows)), key=lambda i: (is_aside[i], -by_words[i]))
        known = [i for i in order if embedded and self._knows(windows[i].document)]
        known.sort(key=lambda i: windows[i] not in first)
        found = self._nearness([windows[i] for i in known], embedded)
        nearness = dict(zip(known, found, strict=True))
        by_meaning = dict(zip(known, _scaled(found), strict=True))
        ranked = [
            Ranked(
                windows[i],
                (by_words[i] + by_meaning.get(i, by_words[i])) / 2 - is_aside[i],
                _match(self._share(windows[i].document, self._counts[i]), nearness.get(i)),
                i in nearness,
            )
            for i in order
        ]
        return sorted(ranked, key=lambda item: -item.score)

    def best_sentences(self, among: Sequence[Window]) -> list[Ranked]:
        """The sentences of these windows, each as a window of its own, by how well they match."""
        shares: dict[Window, float] = {}
        for window in among:
            document, code = window.document, window.document.language
            sentences = window.sentences()
            held = [self._count(sentence.text, code) for sentence in sentences]
            for i, each in enumerate(sentences):
                if names_a_subject(document, each.start, each.end):
                    continue  # and says nothing of it
                near = sum(held[max(i - 1, 0) : i + 2], self._held(setting_of(each.locator), code))
                if each.kind == "row" and each.start == 0:  # a note's properties
                    held[i] += self._held(document.title, code)
                sentence = Window(document, each.start, each.end, each.locator)
                shares[sentence] = self._share(document, held[i], near)
        order = sorted(shares, key=lambda sentence: -shares[sentence])
        known = [sentence for sentence in order if self._knows(sentence.document)]
        nearness = dict(zip(known, self._nearness(known, SENTENCES_EMBEDDED), strict=True))
        matches = {sentence: _match(shares[sentence], nearness.get(sentence)) for sentence in order}
        ranked = [Ranked(s, m - self._is_aside(s), m, s in nearness) for s, m in matches.items()]
        return sorted(ranked, key=lambda item: -item.score)

    def _count(self, text: str, code: str) -> Counter[str]:
        return Counter(filter(self._wanted(stemmer_for(code)).__contains__, _terms(text, code)))

    def _rarity(self, term: str) -> float:
        # Smoothed, so that a few windows all on the subject do not make its words worthless.
        return math.log(1 + (len(self._windows) + 20) / (self._holders[term] + 2))

    def _bm25(self) -> list[float]:
        lengths = [window.end - window.start for window in self._windows]
        mean = sum(lengths) / max(len(lengths), 1)
        rarity = {term: self._rarity(term) for term in self._holders}
        damping = [K1 * (1 - B + B * length / mean) for length in lengths]
        return [
            sum(rarity[term] * n / (n + damped) for term, n in held.items())
            for held, damped in zip(self._counts, damping, strict=True)
        ]

    def _around(self, index: int, scores: Sequence[float]) -> float:
        """The mean score of a window's neighbours, since a subject runs on past one paragraph."""
        found = [scores[index]]
        for step in (-1, 1):
            for i in range(index + step, index + step * (REACH + 1), step):
                first = min(i, i - step)
                pair = self._windows[first : first + 2] if first >= 0 else ()
                if len(pair) < 2 or not pair[0].runs_into(pair[1]):
                    break
                found.append(scores[i])
        return sum(found) / len(found)

    def _share(
        self, document: Document, held: Counter[str], near: Counter[str] | None = None
    ) -> float:
        """How much of the question, by the rarity of its words, is held or is near."""
        around = {*(near or ()), *self._held(document.title, document.language)} - {*held}
        whole = self._whole(stemmer_for(document.language))
        found = sum(map(self._rarity, held)) + NEARBY * sum(map(self._rarity, around))
        return found / whole if whole else 0

    def _knows(self, document: Document) -> bool:
        return bool(self._embedder and self._embedder.knows(document.language))

    def _nearness(self, windows: Sequence[Window], embedded: int) -> list[float]:
        """Those past the first `embedded` are taken to be as far as the farthest of those."""
        if not (self._embedder and windows):
            return []
        texts = [f"{_subject(window)}: {window.text}" for window in windows[:embedded]]
        query = self._embedder.embed_query(self._query)
        cosines = self._embedder.embed(texts) @ query
        found: list[float] = self._embedder.nearness(cosines).tolist()
        return found + [min(found)] * (len(windows) - len(found))

    def _is_aside(self, window: Window) -> bool:
        asks_for = _ASKS_FOR.get(window.locator.role)
        return bool(asks_for and not asks_for.search(self._query))


@lru_cache(8192)  # each column of a table ranks the same windows, as does a later question
def _terms(text: str, code: str) -> tuple[str, ...]:
    return tuple(map(sys.intern, terms(text, code)))


def _subject(window: Window) -> str:
    """In a long document, the title says nothing that tells one window from another."""
    title = window.document.title if len(window.document.text) <= LONG_DOCUMENT else ""
    return f"{title} {window.setting[-150:]}".strip()


def _match(share: float, nearness: float | None) -> float:
    return share if nearness is None else max((share + nearness) / 2, nearness * PARAPHRASE, 0)


def _scaled(scores: Sequence[float]) -> list[float]:
    best = max(scores, default=0)
    return [max(score, 0) / best if best > 0 else 0 for score in scores]
