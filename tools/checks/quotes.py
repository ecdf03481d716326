"""Turning what a model calls a bullet into whole sentences of a source, or refusing it."""

import difflib
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from pkb.content import Locator
from pkb.document import Document, Sentence, Span, digest
from pkb.search.terms import language
from tools.evidence.presentation import inert
from tools.run.run import Run

NOT_BACKED = "bullet not backed by a source"
MAX_RANGE = 40
MIN_LITERAL = 4  # characters; anything shorter is somewhere in every source

_ONE = r"s\d{1,9}(?:\s*(?:[-–—]|\.\.|to)\s*s?\d{1,9})?"
# "s3", "S3", "s3-s5", "s3, s4" and "s3, 4".
IDS = rf"{_ONE}(?:\s*(?:[,;&]|and|\s)\s*(?:{_ONE}|\d{{1,9}}))*"
_LEADING_IDS = re.compile(rf"\W*({IDS})\b[\]):.]*", re.IGNORECASE)
_BRACKETED = re.compile(rf"\[\s*({IDS})\s*\]", re.IGNORECASE)
_ALIKE = str.maketrans("‐‑‒–—−[]‹", "------()<", "\"'`‘’‚‛“”„‟«»›「」『』′″*")


class NotBacked(ValueError):
    def __init__(self, detail: str) -> None:
        super().__init__(f"{NOT_BACKED}\n{detail}")
        self.detail = detail


def numbers_in(ids: str) -> list[int]:
    """The sentence numbers in text that matches `IDS`."""
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:\s*(?:[-–—]|\.\.|to)\s*[sS]?(\d+))?", ids):
        low, high = sorted([int(first), int(last or first)])
        numbers += range(low, min(high, low + MAX_RANGE) + 1)
    return numbers


def ground(run: Run, bullet: str) -> list[list[Sentence]]:
    """The quotations that a bullet stands for, each a run of consecutive sentences."""
    ids = [found[1] for found in _BRACKETED.finditer(bullet)]
    words = _BRACKETED.sub("", bullet)
    if not ids and (leading := _LEADING_IDS.match(bullet)):
        if literal := _literal(run, bullet):  # "S3 buckets are…"
            return [literal]
        ids, words = [leading[1]], bullet[leading.end() :]
    if ids:
        # The ids say which sentences are meant. Any words beside them are never used.
        numbers = [number for found in ids for number in numbers_in(found)]
        try:
            return consecutive(s for number in numbers for s in sentence_numbered(run, number))
        except NotBacked:
            if not _literal(run, words):
                raise
    if literal := _literal(run, words):
        return [literal]
    raise NotBacked(
        f"{inert(bullet[:300])!r} is in no source that you have read.{_nearest(run, words)}"
    )


def sentence_numbered(run: Run, number: int) -> list[Sentence]:
    shown = run.ledger.get(number)
    if shown is None:
        raise NotBacked(f"There is no sentence s{number}.")
    if run.ledger.is_unseen(number):
        raise NotBacked(f"s{number} came in this same turn. Read it, then cite what fits.")
    if sentences := run.ledger.current(shown):
        return sentences
    raise NotBacked(f"The source of s{number} has changed, and no longer says that. Search again.")


def consecutive(sentences: Iterable[Sentence]) -> list[list[Sentence]]:
    """The sentences, joined where they follow one another in a paragraph, or a colon leads on."""
    runs: list[list[Sentence]] = []
    for sentence in sentences:
        last = runs[-1][-1] if runs else None
        introduced = runs and any(each.text.endswith((":", "：")) for each in runs[-1])
        if last and last.runs_into(sentence) and (sentence.start - last.end < 2 or introduced):
            runs[-1].append(sentence)
        else:
            runs.append([sentence])
    return runs


def skeleton(text: str) -> str:
    """The text without what a careful copyist might still change: case, spacing, quote marks."""
    return "".join(unicodedata.normalize("NFKC", text).translate(_ALIKE).casefold().split())


def _literal(run: Run, text: str) -> list[Sentence]:
    wanted = skeleton(text).strip("-•.")
    if len(wanted) < MIN_LITERAL:
        return []
    # What the model saw is what it most likely meant.
    holders = [shown for shown in run.ledger.latest() if wanted in skeleton(shown.text)]
    places = {
        sentences[0]: (shown, sentences)
        for shown in holders
        if (sentences := run.ledger.current(shown))
    }
    for first, (_, sentences) in places.items():
        twins = [f"s{shown.number}" for shown, _ in places.values() if shown.text == first.text]
        if len(twins) > 1:
            raise NotBacked(f"Those words are in several places. Cite one of {', '.join(twins)}.")
        return sentences
    for document in [*run.ledger.documents(), _question(run)]:
        if wanted in skeleton(document.text) and (
            sentences := _widen(wanted, document.sentences())
        ):
            return sentences
    return []


def _widen(wanted: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    skeletons = [skeleton(sentence.text) for sentence in sentences]
    start = "".join(skeletons).find(wanted)
    if start < 0:
        return []
    ends = list(accumulate(map(len, skeletons)))
    return list(
        sentences[bisect_right(ends, start) : bisect_right(ends, start + len(wanted) - 1) + 1]
    )


def _question(run: Run) -> Document:
    """The asker's words, as a source."""
    text = run.question
    blocks = [Span(*line.span(), "prose", Locator()) for line in re.finditer(r".+", text)]
    time = run.job.started
    return Document(
        id=0,
        snapshot=digest(text),
        kind="question",
        source="question",
        title="The question",
        author="",
        published="",
        date="",
        language=language(text),
        tags=[],
        changed=time,
        checked=time,
        text=text,
        blocks=blocks,
    )


def _nearest(run: Run, text: str) -> str:
    shown = {row.text: row for row in run.ledger.latest()}
    for match in difflib.get_close_matches(text[:500], shown, n=1, cutoff=0):
        if run.ledger.current(shown[match]):
            return f"\nThe nearest real sentence is [s{shown[match].number}] {inert(match)}"
    return ""
