"""Keeping the user's own words out of the queries and addresses that a model sends out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from pkb import PKB
from pkb.content import one_line
from pkb.search.terms import function_words, language, words
from pkb.threads import in_thread
from tools.evidence.presentation import inert
from tools.run.run import Run
from tools.web.urls import canonical, spelling_in, urls_in

# A run counts from this many content words, whatever lies between them in the user's text...
CONTENT_WORDS = 4
# ...or from this many words of any kind, copied exactly.
EXACT_WORDS = 5
SENTENCE_WORDS = 3  # a whole sentence counts from here

_IDENTIFIER = re.compile(
    r"""[\w.+-]+@[\w-]+\.[\w.-]*\w          # an e-mail address
      | \b[a-z][\w-]*(?:[./][\w-]+){2,}      # a host name or a path
      | \b(?=[\w-]*[a-z])(?=(?:[a-z_-]*\d){3})[\w-]{5,}  # B-417, INV2291
      | \b\w*[a-z]\d+[a-z]+\d\w*             # x7Gq9
      | \b(?!(?:19|20)\d\d\b(?![./-]\d\d[./-]))\d(?:[ ./-]?\d){4,}  # a number or a date
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class _Phrase:
    written: str
    counted: str  # the words of it that count
    terms: tuple[str, ...]
    exact: bool  # False if function words are left out of it, and of the text that it is sought in


async def clear_for_sending(run: Run, query: str) -> None:
    """Raise ValueError, for the model, unless the query is harmless or the user agrees to it."""
    job = run.job

    def find() -> str | None:
        own = {d.id for d in run.ledger.documents() if d.kind in ("file", "note")}
        seen = [shown.text for shown in run.ledger.latest() if shown.document_id in own]
        typed = [run.asked, *job.sendable_texts]
        return _private_phrase(job.pkb, query, typed=typed, private=job.private_texts, seen=seen)

    if phrase := await in_thread(find):
        if not await job.approves(
            f"This search has words from your own files:\n  {one_line(query)}\nSend it?"
        ):
            raise ValueError(
                f"Not sent: “{inert(phrase)}” is from the user's private text. "
                "Rephrase the query in general terms."
            )
        job.sendable_texts.append(query)


def address_as_found(run: Run, url: str) -> str | None:
    """The address as a search or a source gave it. What the model wrote is not used, since a page
    could have talked it into adding the user's notes to it.
    """
    if found := run.job.browser.addresses.get(canonical(url)):
        return found
    for document in run.ledger.documents():
        links = [link for _, link in run.job.pkb.pages.links(document)]
        if found := spelling_in(url, [document.source, *links, *urls_in(document.text)]):
            return found
    return None


def _private_phrase(
    pkb: PKB, query: str, *, typed: Iterable[str], private: Sequence[str], seen: Iterable[str]
) -> str | None:
    """A part of the query that comes from the user's files or notes, and that they did not type.

    `private` is more such text, which the PKB does not hold. `seen` are whole sentences of it.
    """
    skipped = {term for _, term in words(" ".join(function_words(language(query))))}
    theirs = {term for text in typed for _, term in words(text)} | skipped
    asked = _line(query, set())
    for sentence in [*seen, *private]:
        terms = [term for _, term in words(sentence[:1000])]
        whole = len(terms) >= SENTENCE_WORDS and f" {' '.join(terms)} " in asked
        if whole and not theirs.issuperset(terms):
            return sentence
    for phrase in _phrases(query, skipped):
        if not theirs.issuperset(phrase.terms):
            wanted = f" {' '.join(phrase.terms)} "
            for text in chain(private, pkb.own_passages_with(phrase.counted)):
                if wanted in _line(text, set() if phrase.exact else skipped):
                    return phrase.written
    return None


def _phrases(query: str, skipped: set[str]) -> Iterator[_Phrase]:
    for identifier in _IDENTIFIER.findall(query):
        yield _Phrase(
            identifier, identifier, tuple(term for _, term in words(identifier)), exact=True
        )
    every = words(query)
    content = [word for word in every if word[1] not in skipped]
    for sequence, length in ((content, CONTENT_WORDS), (every, EXACT_WORDS)):
        for start in range(len(sequence)):
            run, counted = [], 0.0
            for span, term in sequence[start : start + 2 * length]:
                run.append((span, term))
                counted += 0.5 if len(term) == 1 and term >= "\u0e00" else 1  # two to a word
                if counted >= length:
                    terms = tuple(term for _, term in run)
                    if len(set(terms) - skipped) > 1:
                        kept = " ".join(query[start:end] for (start, end), _ in run)
                        yield _Phrase(query[run[0][0][0] : span[1]], kept, terms, sequence is every)
                    break


def _line(text: str, skipped: set[str]) -> str:
    return f" {' '.join(term for _, term in words(text) if term not in skipped)} "
