"""What may leave the user's machine with a report."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import PureWindowsPath
from typing import NamedTuple

from pkb.report import Citation, Report

_CONTEXT = 400  # characters on each side of a quotation, at most
_BOUNDARIES = (r"(?<=[.!?؟।])\s+|(?<=[。！？])\s*|\n+", r"\s+")  # of a sentence, else of a word


class Excerpt(NamedTuple):
    """A second copy of a quotation, between the text on either side of it."""

    before: str
    quoted: str
    after: str


class Shared(NamedTuple):
    """What an exported file holds. Each excerpt, one a citation, claims to be from its snapshot."""

    report: Report
    excerpts: list[Excerpt]


def excerpt_of(citation: Citation, snapshot: Callable[[str], str | None]) -> Excerpt:
    """Only a public page gives up the text around a quotation."""
    text = snapshot(citation.snapshot) if citation.kind == "page" else None
    start, end = citation.start, citation.end
    if text is None or text[start:end] != citation.text:
        return Excerpt("", citation.text, "")
    before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
    if start > _CONTEXT and (cuts := _cuts(before)):
        before = before[cuts[0].end() :]
    if len(text) > end + _CONTEXT and (cuts := _cuts(after)):
        after = after[: cuts[-1].start()]
    return Excerpt(before, citation.text, after)


def _cuts(text: str) -> list[re.Match[str]]:
    """Boundaries of the best kind that leaves some text."""
    for boundary in _BOUNDARIES:
        cuts = [cut for cut in re.finditer(boundary, text) if cut.start() and cut.end() < len(text)]
        if cuts:
            return cuts
    return []


def without_paths(report: Report) -> Report:
    """The report with each cited file's path cut to its name, everywhere but in a quotation."""
    paths = {citation.source for citation in report.citations if citation.kind == "file"}
    longest_first = sorted(paths, key=len, reverse=True)

    @cache
    def shorten(text: str) -> str:
        for path in filter(text.__contains__, longest_first):
            text = text.replace(path, PureWindowsPath(path).name)  # splits at either slash
        return text

    return replace(
        report,
        question=shorten(report.question),
        intro=shorten(report.intro),
        gaps=tuple(map(shorten, report.gaps)),
        citations=tuple(
            replace(c, source=shorten(c.source), title=shorten(c.title)) if c.kind == "file" else c
            for c in report.citations
        ),
    )
