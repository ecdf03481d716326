"""Re-checking a report with no model: against stored copies, and against the live sources."""

import asyncio
import difflib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Literal

from pkb import PKB
from pkb.document import Document, cite, digest
from pkb.paths import within
from pkb.report import Citation, Report
from tools.desk import Desk
from tools.intro import claims, markers
from tools.inventions import invented
from tools.web.errors import FetchFailed

Verdict = Literal[
    "verified",  # against the PKB's snapshot
    "self-consistent",  # against the file's own excerpt, which is all there is
    "failed",
    "stands",
    "changed",
    "gone",
    "unreachable",
    "private",  # someone else's file or note
]
SOUND: tuple[Verdict, ...] = ("verified", "self-consistent", "stands", "private")


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    detail: str = ""
    now: str = ""  # for a changed quotation, the nearest text in its source today


def check_quotation(pkb: PKB, citation: Citation, excerpt: str | None, question: str) -> Finding:
    """`excerpt` is what an exported file carries of the source, and None for a stored report."""
    if citation.kind == "question":
        return Finding("verified") if citation.text in question else Finding("failed", "not asked")
    snapshot = pkb.documents.snapshot(citation.snapshot)
    if snapshot is None:
        if excerpt is None:
            return Finding("failed", "its snapshot is missing")
        if citation.text in excerpt and len(citation.text) == citation.end - citation.start:
            return Finding("self-consistent")
        return Finding("failed", "it differs from the excerpt in the file")
    if digest(snapshot) != citation.snapshot:
        return Finding("failed", "the stored copy of its source has been altered")
    if snapshot[citation.start : citation.end] != citation.text or (excerpt or "") not in snapshot:
        return Finding("failed", "it differs from the stored copy of its source")
    if excerpt is None:
        return Finding("verified")
    # A file can also lie about where its words came from, and the intro's check would believe it.
    ours = [known for _, known in pkb.citations.from_snapshot(citation.snapshot)]
    if source := pkb.documents.at(citation.source):
        sentences = source.sentences(citation.start, citation.end)
        ours += [cite(sentences)] if source.snapshot == citation.snapshot and sentences else []
    ours = [
        known
        for known in ours
        if citation.source in (known.source, PurePath(known.source).name)
        and known.start < citation.end
        and citation.start < known.end
    ]
    if not ours:  # the same text may well lie at two addresses
        return Finding("self-consistent", "this PKB read those words from another source")
    if not any((known.start, known.end) == (citation.start, citation.end) for known in ours):
        return Finding("failed", "it is not whole sentences")
    if citation not in [
        replace(known, source=citation.source, date=citation.date) for known in ours
    ]:
        return Finding("failed", "its source's title, author, place or date has been changed")
    return Finding("verified")


def check_intro(report: Report) -> list[str]:
    """What the intro states that its quotations do not give."""
    numbers = range(1, len(report.citations) + 1)
    stray = [f"[{number}]" for number in markers(report.intro) if number not in numbers]
    found = claims(report.intro, report.citations)
    return stray + [missing for claim in found for missing in invented(claim, report.question)]


async def check_live(desk: Desk, citations: Sequence[Citation]) -> list[Finding]:
    """Each quotation against its source as it is now. The user's files must be in sync."""
    sources = {citation.source: citation for citation in citations}
    today = await asyncio.gather(*(_today(desk, citation) for citation in sources.values()))
    by_source = dict(zip(sources, today, strict=True))
    return [_compare(citation, by_source[citation.source]) for citation in citations]


async def _today(desk: Desk, citation: Citation) -> Document | Finding:
    if citation.kind == "question":
        return Finding("stands")
    if citation.kind == "page":
        try:
            return await desk.web.page(citation.source, robots=False, hours=0)
        except FetchFailed as error:
            return Finding("gone" if error.gone else "unreachable", str(error))
    origins = desk.pkb.citations.from_snapshot(citation.snapshot)
    if not origins:
        return Finding("private", "it is not in this PKB")
    id = min(origins, key=lambda origin: origin[1].source != citation.source)[0]
    document = desk.pkb.documents.get(id or 0)
    if document and within(document.source, desk.missing_folders):
        return Finding("unreachable", "its folder is missing")
    return document or Finding("gone", "the file was deleted")


def _compare(citation: Citation, source: Document | Finding) -> Finding:
    if isinstance(source, Finding):
        return source
    if source.find(citation):
        return Finding("stands")
    if moved := source.locate(citation.text):
        return Finding("changed", f"those words are now under “{moved[0].place or source.title}”")
    sentences = source.sentences()
    stretches = [
        source.text[first.start : last.end]
        for index, first in enumerate(sentences)
        for last in sentences[index : index + 3]
    ]
    words = set(citation.text.split())
    stretches.sort(
        key=lambda text: -len(words & set(text.split())) / len(words | set(text.split()))
    )
    for nearest in difflib.get_close_matches(citation.text, stretches[:200], n=1, cutoff=0.55):
        return Finding("changed", now=nearest)
    return Finding("gone", "the source no longer has it")
