"""The copy of a source to show: as it was quoted, with its PDF if that can still be had."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pkb.base import PKB
from pkb.content import Locator
from pkb.document import Document, Span, bounded
from pkb.report import Citation

PART_CHARS = 4000  # about a page

# What has become of a source since: "edited" still has the quotation, or has not been read again.
Change = Literal["", "edited", "reworded", "gone"]


@dataclass(frozen=True)
class Copy:
    text: str
    blocks: list[Span]
    document: Document | None  # the source as the PKB has it now
    change: Change = ""
    pdf: Path | bytes | None = None  # only if `document` is this very text

    @cached_property
    def parts(self) -> list[list[Span]]:
        """The blocks, in runs that are short enough to show."""
        parts: list[list[Span]] = []
        for block in self.blocks:
            if not parts or block.start - parts[-1][0].start >= PART_CHARS:
                parts.append([])
            parts[-1].append(block)
        return parts

    def part_at(self, offset: int) -> int:
        """From 1."""
        return max(bisect_right(self.parts, offset, key=lambda part: part[0].start), 1)


def current_copy(pkb: PKB, document: Document) -> Copy:
    change = _change_on_disk(pkb, document.source) if document.kind == "file" else ""
    pdf = None if change else pdf_of(pkb, document.id)
    return Copy(document.text, document.blocks, document, change, pdf)


def quoted_copy(pkb: PKB, citation: Citation) -> Copy:
    """The snapshot that a quotation was taken from, whatever its source says now."""
    # By id, since the file may have been moved.
    sql = "SELECT document_id FROM citations WHERE snapshot = ? ORDER BY source != ? LIMIT 1"
    document = pkb.documents.get(pkb.db.value(sql, citation.snapshot, citation.source) or 0)
    if document and document.snapshot == citation.snapshot:
        return current_copy(pkb, document)
    text = pkb.documents.snapshot(citation.snapshot) or citation.text
    change: Change = "" if citation.kind == "question" else "gone"
    if document:
        change = "edited" if document.find(citation) else "reworded"
    return Copy(text, list(bounded(text, _paragraphs(text), "en")), document, change)


def pdf_of(pkb: PKB, id: int) -> Path | bytes | None:
    """The PDF that a document's text was read from, unless it has changed or was not kept."""
    for kind, source, snapshot in pkb.db.rows(
        "SELECT kind, source, snapshot FROM documents WHERE id = ? AND reader = 'PDF'", id
    ):
        if kind != "file":
            return pkb.originals.get(snapshot)
        if not _change_on_disk(pkb, source):
            return Path(source)
    return None


def _change_on_disk(pkb: PKB, path: str) -> Change:
    if pkb.folders.is_current(path):
        return ""
    try:
        with Path(path).open("rb") as file:  # it may only have been touched, or copied back
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "gone"
    is_same = digest == pkb.db.value("SELECT digest FROM files WHERE path = ?", path)
    return "" if is_same else "edited"


def _paragraphs(text: str) -> Iterator[Span]:
    """An earlier snapshot is kept without its structure."""
    for found in re.finditer(r"[^\n]+(?:\n[^\n]+)*", text):
        yield Span(*found.span(), "code" if "\n" in found[0] else "prose", Locator())
