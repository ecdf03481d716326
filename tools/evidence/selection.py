"""Choosing, from what is ranked, as much as is worth a model's tokens or a reader's time."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from pkb.document import Document, Sentence
from pkb.search.terms import NEGATIONS, terms
from tools.evidence.ranking import Ranked
from tools.evidence.windows import Window, in_full, in_reading_order, setting_of

# How much evidence to show, in characters as they are sent: about four to a token.
SETTLED_CHARS = 2200  # where a stored passage answers
PLAIN_CHARS = 3000  # where the sources are web pages
UNCLEAR_CHARS = 6000
LONG_CHARS = 15_000  # from a long document
HEADING_CHARS = 110
ID_CHARS = 7
CONSIDERED = 200

# What the best `Ranked.match` must reach:
RELATED = 0.24  # for anything to be shown to a model, which can judge for itself
RELATED_BY_WORDS = 0.17  # the same, where other words for the same thing earn nothing
BEARS = 0.30  # for a newer document to keep a stored report from being replayed
ANSWERS = 0.36  # for anything to be quoted with no model
SETTLES = 0.55  # for there to be no need to look further
PLAINLY_ANSWERS = 0.8  # the same in a long document, where many passages are on the subject

SHARE_OF_BEST = 0.4  # what the others' scores must reach, but in a long document
SAME_SOURCE = 0.9  # a discount for each passage already taken from a source


@dataclass(frozen=True)
class Selection:
    sentences: list[Sentence]  # the best source first, and in document order within one
    already_sent: list[Sentence]  # among the best, but left out for that reason
    more: int  # relevant passages that did not fit


def best_match(ranked: Sequence[Ranked]) -> float:
    return max((item.match for item in ranked[:10]), default=0)


def is_related(ranked: Sequence[Ranked]) -> bool:
    return any(r.match >= (RELATED if r.by_meaning else RELATED_BY_WORDS) for r in ranked[:10])


def allowance(ranked: Sequence[Ranked], is_long: Callable[[Document], bool]) -> int:
    """Little where one passage plainly answers, and more as the answer is harder to place."""
    sources, match = [item.window.document for item in ranked[:3]], best_match(ranked)
    if any(map(is_long, sources)):
        return UNCLEAR_CHARS if match >= PLAINLY_ANSWERS and ranked[0].by_meaning else LONG_CHARS
    if match >= SETTLES:
        return SETTLED_CHARS
    return PLAIN_CHARS if all(source.kind == "page" for source in sources) else UNCLEAR_CHARS


def select(ranked: Sequence[Ranked], chars: int, was_sent: Callable[[Sentence], bool]) -> Selection:
    chosen: dict[Sentence, None] = {}
    sources: set[Document] = set()
    sent: list[Sentence] = []
    left_out = 0
    relevant = ranked[:CONSIDERED] if chars > UNCLEAR_CHARS else _best_few(ranked[:CONSIDERED])
    for place, item in enumerate(distinct(relevant)):
        window = item.window
        if chosen and window.end - window.start > chars:
            left_out += 1
            continue
        whole = in_full(window)
        new = [each for each in whole if each not in chosen and not was_sent(each)]
        if place < 2:
            sent += filter(was_sent, window.sentences())
        cost = cost_of(new) + HEADING_CHARS * (window.document not in sources)
        if new and (cost <= chars or not chosen):
            chosen |= dict.fromkeys(new)
            sources.add(window.document)
            chars -= cost
        elif new:
            left_out += 1
    return Selection(in_reading_order(chosen), sent, left_out)


def cost_of(sentences: Sequence[Sentence]) -> int:
    """About how many characters it takes to show one passage, with its ids and its place."""
    place = len(setting_of(sentences[0].locator)) + ID_CHARS if sentences else 0
    return place + sum(each.end - each.start + ID_CHARS for each in sentences)


def each_source_first(ranked: Sequence[Ranked]) -> list[Ranked]:
    """With the best of every document ahead of the second best of any."""
    firsts = {item.window.document: item for item in reversed(ranked)}
    top = ranked[0].score if ranked else 0
    best = sorted(firsts.values(), key=lambda item: -item.score)
    return [*(replace(item, score=top) for item in best), *ranked]


def distinct(ranked: Iterable[Ranked]) -> Iterator[Ranked]:
    """Without what one web page copies from another, or repeats in one section.

    Texts that disagree, if only by a word or a figure, all stay. So do the user's own documents:
    "Ran 5 km" in four notes is four runs.
    """
    seen: list[tuple[Window, set[str]]] = []
    for item in ranked:
        new = item.window
        if new.document.kind == "page":
            words = set(terms(new.text))
            alike = (
                earlier
                for old, earlier in seen
                if old.document != new.document or old.locator.headings == new.locator.headings
            )
            if any(_repeats(words, earlier) for earlier in alike):
                continue
            seen.append((new, words))
        yield item


def _best_few(ranked: Sequence[Ranked]) -> list[Ranked]:
    """Those that are near the best, with no one source crowding out the others."""
    top = best_match(ranked) or 1
    worth = {item: (item.score + min(item.match / top, 1)) / 2 for item in ranked}
    floor = max(worth.values(), default=0) * SHARE_OF_BEST
    taken, discounted = Counter[Document](), dict[Ranked, float]()
    for item in sorted(worth, key=lambda item: -worth[item]):
        if worth[item] >= floor or not discounted:
            discounted[item] = worth[item] * SAME_SOURCE ** taken[item.window.document]
            taken[item.window.document] += 1
    return sorted(discounted, key=lambda item: -discounted[item])


def _repeats(words: set[str], earlier: set[str]) -> bool:
    if not (words <= earlier or earlier <= words):
        return False
    extra = words ^ earlier
    return len(extra) * 5 <= len(words | earlier) and not any(
        word in NEGATIONS or any(map(str.isdigit, word)) for word in extra
    )
