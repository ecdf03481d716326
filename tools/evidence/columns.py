"""What one document says on each column of a table."""

import math
from collections.abc import Iterator, Sequence

from pkb.document import Document, Sentence
from pkb.search.terms import keywords
from tools.evidence.context import made_whole
from tools.evidence.ledger import Ledger
from tools.evidence.library import Library
from tools.evidence.ranking import Ranked, Ranking
from tools.evidence.selection import RELATED, UNCLEAR_CHARS, cost_of
from tools.evidence.windows import Window, in_reading_order, windows

SHORT_CHARS = 12_000  # a document up to this long goes whole
COLUMN_CHARS = 4000  # at most, for each column
OPENING_CHARS = 1500  # which say what the document is, whose it is and of when
# Columns share passages, and a longer document hides its answers among more that look like them.
GROWTH = 31  # times the square root of the length times the columns
EMBEDDED = 64  # windows of a document, for all its columns together
EXAMPLES, EXAMPLE_CHARS = 4, 400
QUOTED_FROM = 4  # windows, with no model


def room_for(library: Library, length: int, columns: int) -> int:
    """How many characters of a document of this length are shown."""
    room = max(min(GROWTH * math.sqrt(length * columns), COLUMN_CHARS * columns), UNCLEAR_CHARS)
    return library.fitted(length if length <= max(SHORT_CHARS, room) else int(room))


def passages_for(
    ledger: Ledger, document: Document, columns: Sequence[str], chars: int
) -> list[Sentence]:
    """The opening, then each column's best passage, then its second best, while there is room."""
    if len(document.text) <= chars:
        return document.sentences()
    every = windows(document)
    opening = [window for window in every if window.start < min(OPENING_CHARS, chars // 4)]
    library = ledger.library
    ranked = _best_windows([library.ranking(column, every) for column in columns])
    ranked = [_by_example(library, *pair) for pair in zip(columns, ranked, strict=True)]
    chosen: list[Sentence] = []
    for window in dict.fromkeys([*opening, *_in_turn(ranked)]):
        if window.end - window.start <= chars:
            new = [sentence for sentence in window.sentences() if not ledger.was_sent(sentence)]
            chosen += new
            chars -= cost_of(new)
    return in_reading_order(chosen)


def best_quotations(
    library: Library, document: Document, columns: Sequence[str]
) -> Iterator[list[Sentence]]:
    """For each column, the sentence that matches best, or nothing if none is on the subject."""
    every = windows(document)
    rankings = [library.ranking(column, every) for column in columns]
    for column, ranking, ranked in zip(columns, rankings, _best_windows(rankings), strict=True):
        if opening := _under_heading(column, every):
            yield made_whole(opening)
            continue
        sentences = ranking.best_sentences([item.window for item in ranked[:QUOTED_FROM]])
        related = (item.window for item in sentences if item.match >= RELATED)
        best = next((each for each in related if not each.text.endswith(("?", "？"))), None)
        yield made_whole(best.sentences()[0]) if best else []


def _under_heading(column: str, every: Sequence[Window]) -> Sentence | None:
    """How the section begins that is named as the column is, such as "9. Governing law"."""

    def words(text: str) -> set[str]:
        return {word for word in keywords(text, every[0].document.language) if word.isalpha()}

    wanted = words(column)
    named = (w for w in every if w.locator.headings and words(w.locator.headings[-1]) == wanted)
    sentences = (s for window in named for s in window.sentences() if s.kind != "heading")
    return next(sentences, None) if wanted else None


def _best_windows(rankings: Sequence[Ranking]) -> list[list[Ranked]]:
    """Embedding is the slow part, so all the columns are set against the same windows."""
    by_keyword = _in_turn([ranking.best_windows(0) for ranking in rankings])
    shortlist = set(by_keyword[:EMBEDDED])
    return [ranking.best_windows(EMBEDDED, first=shortlist) for ranking in rankings]


def _by_example(library: Library, column: str, ranked: list[Ranked]) -> list[Ranked]:
    """Ranked also by the wording of what answered the column elsewhere, which is never shown.

    A clause is more like the same clause of another contract than like its name.
    """
    examples = library.pkb.tables.quoted_for(column, EXAMPLES, EXAMPLE_CHARS)
    if not examples:
        return ranked
    every = sorted((item.window for item in ranked), key=lambda window: window.start)
    alike = {r.window: r.score for r in Ranking(" ".join(examples), every, None).best_windows(0)}
    return sorted(ranked, key=lambda item: -item.score - alike[item.window] / 2)


def _in_turn(rankings: Sequence[Sequence[Ranked]]) -> list[Window]:
    turns = (sorted(turn, key=lambda item: -item.score) for turn in zip(*rankings, strict=True))
    return list(dict.fromkeys(item.window for turn in turns for item in turn))
