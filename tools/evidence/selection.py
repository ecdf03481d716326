"""Choosing, from ranked sentences, the few that are worth a model's tokens or a reader's time."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from pkb.document import Sentence
from pkb.search.terms import NEGATIONS, terms
from tools.evidence.ranking import Ranked

BUDGET_CHARS = 4000  # about 1,000 tokens
HEADING_CHARS = 110
ID_CHARS = 7
LED_TO_CHARS = 250

# Scores, as `Ranked` has them. The best sentence must reach:
RELATED = 0.24  # for any to be shown to a model, which can judge for itself
RELATED_BY_WORDS = 0.17  # the same, where other words for the same thing earn nothing
BEARS = 0.30  # for a newer document to keep a stored report from being replayed
ANSWERS = 0.36  # for any to be quoted with no model
SETTLES = 0.55  # for the keyless researcher not to look on the web as well

SHARE_OF_BEST = 0.4  # what the others must reach
SAME_SOURCE = 0.95  # a discount for each sentence already taken from a source

_PRONOUN = re.compile(
    r"(?:\w+, )?(?:he|she|it|they|his|her|its|their|this|these|those|that|such|er|sie|il|elle)\b"
    r"|[他她它这其]|彼|[そこ][のれ]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Selection:
    sentences: list[Sentence]  # the best source first, and in document order within one
    already_sent: list[Sentence]  # among the best, but left out for that reason
    more: int  # relevant sentences that did not fit


def select(
    ranked: Sequence[Ranked],
    *,
    chars: int = BUDGET_CHARS,
    was_sent: Callable[[Sentence], bool] = lambda sentence: False,
) -> Selection:
    if not ranked or ranked[0].score < (RELATED if ranked[0].by_meaning else RELATED_BY_WORDS):
        return Selection([], [], 0)
    relevant = [item for item in ranked if item.score >= ranked[0].score * SHARE_OF_BEST]
    chosen: list[Sentence] = []
    left_out = 0
    for item in distinct(_spread(relevant)[:500]):
        if was_sent(item.sentence) or item.sentence in chosen:
            continue
        if chosen and len(item.sentence.text) > chars:
            left_out += 1
            continue
        new = [s for s in made_whole(item.sentence) if not was_sent(s) and s not in chosen]
        cost = sum(len(sentence.text) + ID_CHARS for sentence in new)
        if all(sentence.document != item.sentence.document for sentence in chosen):
            cost += HEADING_CHARS
        if cost <= chars or not chosen:
            chosen += new
            chars -= cost
        else:
            left_out += 1
    sent = [item.sentence for item in relevant[:5] if was_sent(item.sentence)]
    return Selection(in_reading_order(chosen), sent, left_out)


def made_whole(sentence: Sentence) -> list[Sentence]:
    """The sentence, with the one that its pronoun depends on and what its colon leads to."""
    document, whole = sentence.document, [sentence]
    if _PRONOUN.match(sentence.text):
        before = document.sentences(max(sentence.start - 3, 0), sentence.start)
        whole[:0] = [each for each in before[-1:] if each.kind == "prose"]
    if sentence.text.endswith((":", "：")):
        after = document.sentences(sentence.end, sentence.end + LED_TO_CHARS)
        for each in takewhile(lambda each: each.kind != "heading", after):
            if len(whole) > 1 and each.text.endswith((":", "：")):
                break
            whole.append(each)
            if each.kind == "code":
                break
    return whole


def distinct(ranked: Iterable[Ranked]) -> Iterable[Ranked]:
    """Without near-duplicates. Sentences that disagree, if only by a word or a figure, all stay."""
    seen: list[tuple[Sentence, set[str]]] = []
    for item in ranked:
        new, words = item.sentence, set(terms(item.sentence.text))
        # Under another heading of one document, the same words are about something else.
        alike = (
            earlier
            for old, earlier in seen
            if old.document != new.document or old.locator.headings == new.locator.headings
        )
        if not any(_repeats(words, earlier) for earlier in alike):
            seen.append((new, words))
            yield item


def in_reading_order(sentences: Iterable[Sentence]) -> list[Sentence]:
    sentences = list(dict.fromkeys(sentences))
    documents = list(dict.fromkeys(sentence.document for sentence in sentences))
    return sorted(sentences, key=lambda s: (documents.index(s.document), s.start))


def _spread(ranked: Sequence[Ranked]) -> list[Ranked]:
    taken = Counter[int]()
    discounted = []
    for item in ranked:
        discounted.append(item.score * SAME_SOURCE ** taken[item.sentence.document.id])
        taken[item.sentence.document.id] += 1
    return [ranked[i] for i in sorted(range(len(ranked)), key=lambda i: -discounted[i])]


def _repeats(words: set[str], earlier: set[str]) -> bool:
    if not (words <= earlier or earlier <= words):
        return False
    extra = words ^ earlier
    return len(extra) * 5 <= len(words | earlier) and not any(
        word in NEGATIONS or any(map(str.isdigit, word)) for word in extra
    )
