"""A report, and the citations that back it."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from pkb.content import Locator, section
from pkb.papers.reference import Reference

Status = Literal["answered", "partial", "no_evidence", "needs_clarification", "failed"]

# In an intro, "[2]" points at the second quotation. "items[2]" is ordinary text.
MARKER = re.compile(r"(?<!\w)\[(\d+)\]")

# Opens the closing comment of an exported report.
EXPORT_MARK = "<!-- quoth "


@dataclass(frozen=True)
class Citation:
    """Whole sentences of a source. `text` is exactly `snapshot_text[start:end]`."""

    text: str
    title: str
    source: str  # a URL, an absolute path, "note:NAME" or "question"
    kind: str  # "page", "file", "note" (the user's own) or "question" (the asker's own words)
    place: str  # "p. 3", a heading, or ""
    date: str  # YYYY-MM-DD: when this copy was last known to match its source
    snapshot: str  # SHA-256 of the stored text
    start: int
    end: int
    published: str = ""  # YYYY-MM-DD, where the source gives it; a paper may give less
    author: str = ""
    locator: Locator = field(default=Locator(), compare=False)
    reference: Reference | None = field(default=None, compare=False)  # if the source is a paper

    @property
    def headings(self) -> tuple[str, ...]:
        """What it stands under. A citation from format 1 knows only the nearest heading."""
        if self.locator != Locator():
            return self.locator.headings
        return (self.place,) if section(self.place) else ()

    @property
    def warnings(self) -> list[str]:
        return self.reference.warnings if self.reference else []

    @property
    def source_name(self) -> str:
        """Its title, and for a paper, its authors, its year and any warning."""
        about = [self.reference.short_name, *self.warnings] if self.reference else []
        return f"{self.title} ({'; '.join(filter(None, about))})" if any(about) else self.title

    def as_dict(self) -> dict[str, Any]:
        """Only a paper's has "reference" and "warnings"."""
        values = vars(self) | {"locator": self.locator.as_dict()}
        del values["reference"]
        if self.reference:
            values |= {"reference": self.reference.as_dict(), "warnings": self.warnings}
        return values


@dataclass(frozen=True)
class Report:
    question: str
    intro: str  # paragraphs set apart by blank lines; a paragraph "## Title" opens a section
    citations: tuple[Citation, ...]  # one a bullet, in order
    gaps: tuple[str, ...]  # what was not found, and what the reader should be warned of
    status: Status
    model: str  # the model that wrote the intro, or "extractive"
    created: str  # ISO 8601, UTC

    @property
    def bullets(self) -> list[str]:
        return [citation.text for citation in self.citations]

    @property
    def sources(self) -> list[str]:
        """One string a source: its title, its address and the text quoted from it."""
        quoted: dict[str, list[str]] = {}
        for citation in self.citations:
            heading = f"{citation.source_name} <{citation.source}>"
            quoted.setdefault(citation.source, [heading]).append(citation.text)
        return ["\n".join(lines) for lines in quoted.values()]

    def __str__(self) -> str:
        quotations = [f"[{n}] {c.text} ({c.source_name})" for n, c in enumerate(self.citations, 1)]
        return "\n\n".join([self.intro, *quotations, *self.gaps])

    def as_output(self) -> dict[str, Any]:
        return {
            "intro": self.intro,
            "bullets": self.bullets,
            "sources": self.sources,
            "citations": [citation.as_dict() for citation in self.citations],
            "gaps": list(self.gaps),
        }
