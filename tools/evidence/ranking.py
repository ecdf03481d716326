"""Ranking sentences against a question, by keyword and by meaning."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pkb.document import Document, Sentence
from pkb.search.terms import keywords, language, terms

if TYPE_CHECKING:
    from pkb.search.embedding import Embedder

EMBEDDED = 40  # only the best by keyword are embedded, since the user is waiting

# What a word of the question counts for, where 1 is being in the sentence itself.
CONTEXT = 0.5  # next door, or in the title or heading
NAME = 1.3  # written with a capital

PARAPHRASE = 0.6  # what nearness in meaning counts for when hardly a word is shared
FRAGMENT = 0.8  # the discount for a caption, a menu item or a line of a table of contents
OPENING = 1.15  # the premium for the first sentence of a document on the very subject


@dataclass(frozen=True)
class Ranked:
    sentence: Sentence
    # From 0 to about 1, and comparable between questions: the mean of how much of the question's
    # wording is here and how near the meaning is.
    score: float
    by_meaning: bool  # False where the model does not know the language, or is not there


def rank(query: str, sentences: Sequence[Sentence], embedder: "Embedder | None") -> list[Ranked]:
    """The best first. Neighbours in a document must be neighbours in `sentences`."""
    wanted = set(keywords(query))
    if not wanted or not sentences:
        return []
    scores = _by_wording(query, wanted, sentences)
    known: list[Sentence] = []
    if embedder and embedder.knows(language(query)):
        known = [s for s in _best_first(scores) if embedder.knows(s.document.language)]
        vectors = embedder.embed(
            [query, *(f"{s.document.title}: {s.text}" for s in known[:EMBEDDED])]
        )
        cosines = (vectors[1:] @ vectors[0]).tolist()
        cosines += [min(cosines, default=0)] * (len(known) - len(cosines))
        for sentence, cosine in zip(known, cosines, strict=True):
            scores[sentence] = max((scores[sentence] + cosine) / 2, cosine * PARAPHRASE, 0)
    for sentence in scores:
        scores[sentence] *= FRAGMENT if _is_fragment(sentence) else 1
    for document in {sentence.document for sentence in sentences}:
        if wanted == set(keywords(document.title)) and (first := _opening(document)) in scores:
            scores[first] = (
                max(s for each, s in scores.items() if each.document == document) * OPENING
            )
    embedded = set(known)
    return [Ranked(each, scores[each], each in embedded) for each in _best_first(scores)]


def _by_wording(
    query: str, wanted: set[str], sentences: Sequence[Sentence]
) -> dict[Sentence, float]:
    """The share of the question's words, by their rarity, that each sentence holds."""
    found = [wanted.intersection(terms(sentence.text)) for sentence in sentences]
    holders = Counter(term for words in found for term in words)
    names = set(terms(" ".join(word for word in query.split()[1:] if word[0].isupper())))
    # Smoothed, so that a few sentences all on the subject do not make its words worthless.
    weight = {
        term: math.log(1 + (len(sentences) + 20) / (holders[term] + 2))
        * (NAME if term in names else 1)
        for term in wanted
    }
    titles = {(sentence.document.title, sentence.place) for sentence in sentences}
    in_title = {title: wanted.intersection(terms(" ".join(title))) for title in titles}

    shares = {}
    for index, sentence in enumerate(sentences):
        if sentence.kind == "heading" and len(sentence.document.blocks) > 1:
            continue  # it names a subject, and says nothing of it
        here, near = found[index], set(in_title[sentence.document.title, sentence.place])
        if sentence.kind == "row" and sentence.start == 0:
            here = here | near  # a note's properties, whose subject is its title
        if index and sentences[index - 1].runs_into(sentence):
            near |= found[index - 1]
        if index + 1 < len(sentences) and sentence.runs_into(sentences[index + 1]):
            near |= found[index + 1]
        held = sum(weight[term] for term in here) + CONTEXT * sum(
            weight[term] for term in near - here
        )
        shares[sentence] = held / sum(weight.values())
    return shares


def _is_fragment(sentence: Sentence) -> bool:
    text = sentence.text
    unfinished = sentence.kind == "prose" and len(text) < 80 and text[-1].isalnum()
    return unfinished or ". . . ." in text or "....." in text


def _opening(document: Document) -> Sentence | None:
    start = next((block.start for block in document.blocks if block.kind == "prose"), None)
    first = None if start is None else document.sentences(start, start + 1)[0]
    return None if first and _is_fragment(first) else first


def _best_first(scores: dict[Sentence, float]) -> list[Sentence]:
    return sorted(scores, key=lambda sentence: -scores[sentence])
