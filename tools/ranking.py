"""Ranking sentences against a question, by keyword and by meaning."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pkb.document import Sentence
from pkb.words import keywords, language, terms

if TYPE_CHECKING:
    from pkb.embedding import Embedder

EMBEDDED = 40  # only the best by keyword are embedded, since the user is waiting
CONTEXT = 0.5  # what a word counts for when it is next door or in the title, not in the sentence
PARAPHRASE = 0.6  # what nearness in meaning counts for when hardly a word is shared


@dataclass(frozen=True)
class Ranked:
    sentence: Sentence
    before: Sentence | None  # the one that it follows in its document
    # From 0 to 1, and comparable between questions: the mean of how much of the question's
    # wording is here and how near the meaning is.
    score: float


def rank(query: str, sentences: Sequence[Sentence], embedder: "Embedder | None") -> list[Ranked]:
    """The best first. Neighbours in a document must be neighbours in `sentences`."""
    wanted = set(keywords(query))
    if not wanted or not sentences:
        return []
    found = [wanted.intersection(terms(sentence.text)) for sentence in sentences]
    frequency = Counter(term for words in found for term in words)
    weight = {term: _rarity(frequency[term], len(sentences)) for term in wanted}
    titles = {(s.document.title, s.place) for s in sentences}
    in_title = {title: wanted.intersection(terms(" ".join(title))) for title in titles}

    def neighbour(index: int, offset: int) -> int | None:
        other = index + offset
        return other if 0 <= other < len(sentences) and _adjoin(sentences, index, other) else None

    wording = {}
    for index, sentence in enumerate(sentences):
        if sentence.kind == "heading" and len(sentence.document.blocks) > 1:
            continue  # it names a subject, and says nothing of it
        near = set(in_title[sentence.document.title, sentence.place])
        for other in (neighbour(index, -1), neighbour(index, 1)):
            near |= found[other] if other is not None else set()
        held = sum(weight[term] for term in found[index])
        held += CONTEXT * sum(weight[term] for term in near - found[index])
        wording[index] = held / sum(weight.values())

    order = sorted(wording, key=lambda index: -wording[index])
    scores = dict(wording)
    if embedder and embedder.knows(language(query)):
        known = [i for i in order if embedder.knows(sentences[i].document.language)]
        texts = [f"{sentences[i].document.title}: {sentences[i].text}" for i in known[:EMBEDDED]]
        vectors = embedder.embed([query, *texts])
        cosines = (vectors[1:] @ vectors[0]).tolist()
        for place, index in enumerate(known):
            cosine = cosines[place] if place < len(cosines) else min(cosines)
            scores[index] = max((wording[index] + cosine) / 2, cosine * PARAPHRASE, 0)

    return [
        Ranked(sentences[i], None if neighbour(i, -1) is None else sentences[i - 1], scores[i])
        for i in sorted(order, key=lambda index: -scores[index])
    ]


def _rarity(holders: int, total: int) -> float:
    # Smoothed, so that a few sentences all on the subject do not make its words worthless.
    return math.log(1 + (total + 20) / (holders + 2))


def _adjoin(sentences: Sequence[Sentence], one: int, other: int) -> bool:
    return sentences[min(one, other)].runs_into(sentences[max(one, other)])
