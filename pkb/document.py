"""A stored document, and how its text divides into blocks, sentences and passages."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal, NamedTuple

from pkb.clock import day, now
from pkb.content import Block, BlockKind, Content, Locator, one_line, printable
from pkb.papers.reference import Reference
from pkb.readers.dates import date_in
from pkb.report import Citation
from pkb.search.terms import language
from pkb.sentences import sentence_ends

Kind = Literal["file", "page", "note", "agent-note", "report", "question"]  # the last is not stored

# What a model wrote is never quoted, so that a summary cannot turn into evidence.
QUOTABLE: tuple[Kind, ...] = ("file", "page", "note")

BLOCK_CHARS = 8000
PASSAGE_CHARS = 2000
SENTENCE_CHARS = 2000  # text that runs longer with no full stop is cut at a space


class Span(NamedTuple):
    """Where a block lies in its document's text."""

    start: int
    end: int
    kind: BlockKind
    locator: Locator


@dataclass(frozen=True)
class Document:
    id: int
    snapshot: str  # SHA-256 of `text`
    kind: Kind = field(compare=False)
    source: str = field(compare=False)
    title: str = field(compare=False)
    author: str = field(compare=False)
    published: str = field(compare=False)
    date: str = field(compare=False)  # its own: from its properties, its name or its file's time
    language: str = field(compare=False)
    tags: list[str] = field(compare=False)
    changed: str = field(compare=False)  # when this text was first stored
    checked: str = field(compare=False)  # when it was last known to match its source
    text: str = field(compare=False, repr=False)
    blocks: list[Span] = field(compare=False, repr=False)
    reference: Reference | None = field(default=None, compare=False, repr=False)  # of a paper

    @property
    def ref(self) -> str:
        return ref_of(self.id)

    @property
    def stated_date(self) -> str:
        """The date that it gives, or that its name does. A file's time may be that of a copy."""
        return self.published or date_in_name(self.kind, self.source, self.title)

    def blocks_in(self, start: int, end: int | None) -> list[Span]:
        """The blocks that overlap `text[start:end]`."""
        first = bisect_right(self.blocks, start, key=lambda block: block.end)
        last = None if end is None else bisect_left(self.blocks, end, key=lambda block: block.start)
        return self.blocks[first:last]

    def sentences(self, start: int = 0, end: int | None = None) -> list["Sentence"]:
        """The sentences that overlap `text[start:end]`, each one whole."""
        end = len(self.text) if end is None else end
        found = []
        for block in self.blocks_in(start, end):
            found += [
                Sentence(self, left, right, block.kind, block.locator)
                for left, right in _split(self.text, block, self.language)
                if left < end and right > start
            ]
        return found

    def locate(self, quotation: str, headings: Sequence[str] = ()) -> list["Sentence"]:
        """The whole sentences that read exactly so, under these innermost headings, if any do.

        "It is safe." is not found in "Nobody says that It is safe.".
        """
        start = self.text.find(quotation)
        while start >= 0 and quotation:
            end = start + len(quotation)
            found = self.sentences(start, end)
            if found and (found[0].start, found[-1].end) == (start, end):
                path = found[0].locator.headings
                if not headings or path[-len(headings) :] == tuple(headings):
                    return found
            start = self.text.find(quotation, start + 1)
        return []

    def find(self, citation: Citation) -> list["Sentence"]:
        """A quotation as this copy has it. The same words under another heading are not it."""
        if (
            citation.snapshot == self.snapshot
            and self.text[citation.start : citation.end] == citation.text
        ):
            return self.sentences(citation.start, citation.end)
        return self.locate(citation.text, citation.headings)


@dataclass(frozen=True)
class Sentence:
    """What can be quoted: a sentence, a heading, a table row or a code block."""

    document: Document
    start: int
    end: int
    kind: BlockKind
    locator: Locator = field(compare=False)

    @property
    def place(self) -> str:
        return self.locator.place

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]

    def runs_into(self, other: "Sentence") -> bool:
        """Whether `other` is the very next sentence of the same document."""
        return self.document == other.document and 0 <= other.start - self.end <= 2


def date_in_name(kind: Kind, source: str, title: str) -> str:
    return date_in({"file": PurePath(source).stem, "note": title}.get(kind, ""))


def ref_of(document_id: int) -> str:
    """A document's id as users and models see it."""
    return f"d{document_id}"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def cite(sentences: Sequence[Sentence]) -> Citation:
    """The citation of consecutive sentences of one document."""
    first, document = sentences[0], sentences[0].document
    return Citation(
        text=document.text[first.start : sentences[-1].end],
        title=document.title,
        source=document.source,
        kind=document.kind,
        place="" if first.place == document.title else first.place,
        date=day(document.checked),
        snapshot=document.snapshot,
        start=first.start,
        end=sentences[-1].end,
        published=document.stated_date,
        author=document.author,
        locator=first.locator,
        reference=document.reference,
    )


def unstored(kind: Kind, source: str, content: Content) -> Document:
    """The content as a document that is in no PKB, to compare a quotation with."""
    text, blocks = lay_out(content.blocks)
    code, time = language(text), now()
    return Document(
        id=0,
        snapshot=digest(text),
        kind=kind,
        source=source,
        title=content.title,
        author=content.author,
        published=content.published,
        date="",
        language=code,
        tags=[],
        changed=time,
        checked=time,
        text=text,
        blocks=list(bounded(text, blocks, code)),
        reference=content.reference,
    )


def lay_out(blocks: Iterable[Block]) -> tuple[str, list[Span]]:
    """The text to store, which is the blocks with a blank line between, and their spans."""
    texts, spans, start = [], [], 0
    for block in blocks:
        text = printable(block.text).strip() if block.kind == "code" else one_line(block.text)
        if text:
            texts.append(text)
            spans.append(Span(start, start + len(text), block.kind, block.locator))
            start += len(text) + 2
    return "\n\n".join(texts), spans


def bounded(text: str, blocks: Iterable[Span], language: str) -> Iterator[Span]:
    """The blocks, with any very long one cut between sentences, so that none is slow to split."""
    for block in blocks:
        start = block.start
        while block.end - start > BLOCK_CHARS:
            piece = block._replace(start=start, end=start + BLOCK_CHARS)
            parts = list(_split(text, piece, language))
            # The last part may be cut short, so it begins the next piece. Code may be all blank.
            end, start = (parts[-2][1], parts[-1][0]) if len(parts) > 1 else (piece.end, piece.end)
            yield piece._replace(end=end)
        yield block._replace(start=start)


def passages(text: str, blocks: Sequence[Span], language: str) -> list[tuple[int, int]]:
    """The spans that search indexes: runs of whole sentences, broken at headings where it can."""
    spans: list[tuple[int, int]] = []
    for block in blocks:
        fits = block.end - block.start <= PASSAGE_CHARS
        for start, end in [(block.start, block.end)] if fits else _split(text, block, language):
            room = PASSAGE_CHARS // 4 if block.kind == "heading" else PASSAGE_CHARS
            if spans and end - spans[-1][0] <= room:
                spans[-1] = (spans[-1][0], end)
            else:
                spans.append((start, end))
    return spans


def _split(text: str, block: Span, language: str) -> Iterator[tuple[int, int]]:
    body = text[block.start : block.end]
    ends = sentence_ends(body, language) if block.kind == "prose" else [len(body)]
    start = 0
    for end in ends:
        while start < end:
            cut = end
            if end - start > SENTENCE_CHARS:
                limit = start + SENTENCE_CHARS
                gap = body.rfind("\n" if block.kind == "code" else " ", start + 1, limit)
                cut = gap if gap > 0 else limit
            piece = body[start:cut]
            if stripped := piece.strip():
                left = block.start + start + piece.index(stripped[0])
                yield left, left + len(stripped)
            start = cut
