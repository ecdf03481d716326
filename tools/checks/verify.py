"""Re-checking a report with no model: against stored copies, and against a later copy."""

import difflib
import re
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath
from typing import Literal

from pkb import PKB
from pkb.clock import day
from pkb.content import Locator
from pkb.document import Document, cite, digest
from pkb.forgetting import WITHDRAWN
from pkb.papers.description import Description, letters
from pkb.papers.reference import Reference
from pkb.report import Citation, Report
from pkb.table import is_table, without_retractions
from tools.checks.backing import unbacked
from tools.checks.cells import check_cells
from tools.checks.claims import claims, markers
from tools.exports.sharing import without_paths

Verdict = Literal[
    "verified",  # against the PKB's snapshot
    "self-consistent",  # against the file's own excerpt, which is all there is
    "failed",
    "stands",
    "changed",
    "gone",
    "retracted",
    "unreachable",
    "private",  # someone else's file or note
]
SOUND: tuple[Verdict, ...] = ("verified", "self-consistent", "stands", "private")
OPENING_CHARS = 6000
_NOT_AS_STORED = "it is not as in the report that this PKB wrote"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    detail: str = ""
    now: str = ""  # for a changed quotation, the nearest text in its source today


def check_quotation(pkb: PKB, citation: Citation, excerpt: str | None, question: str) -> Finding:
    """`excerpt` is what an exported file carries of the source, and None for a stored report."""
    # Only a web page is exported with the text around the quotation.
    kind = _kind_of(citation.source) if excerpt == citation.text else "page"
    if excerpt is not None and citation.kind != kind:
        return Finding(
            "failed", f"its source is not the {citation.kind[:20]} that it is said to be"
        )
    if citation.kind == "question":
        return Finding("verified") if citation.text in question else Finding("failed", "not asked")
    snapshot = pkb.documents.snapshot(citation.snapshot)
    if snapshot is None:
        if excerpt is None:
            return Finding("failed", "its snapshot is missing")
        return _check_without_snapshot(pkb, citation, excerpt)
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
    ours = [known for known in ours if known.start < citation.end and citation.start < known.end]
    ours = [k for k in ours if citation.source in (k.source, PureWindowsPath(k.source).name)]
    if not ours:  # the same text may well lie at two addresses
        return Finding("self-consistent", "this PKB read those words from another source")
    if not any((known.start, known.end) == (citation.start, citation.end) for known in ours):
        return Finding("failed", "it is not whole sentences")
    if any(_same(citation, replace(k, source=citation.source, date=citation.date)) for k in ours):
        return Finding("verified")
    # Two PKBs may have the same text of a paper, and its record from different services.
    if any((k.reference or citation.reference) and k.locator == citation.locator for k in ours):
        return Finding(
            "self-consistent", "this PKB has those words, but describes the paper otherwise"
        )
    return Finding("failed", "its source's title, author, place or date has been changed")


def _kind_of(source: str) -> str:
    if re.match(r"(?i)https?://", source):
        return "page"
    return "note" if source.startswith("note:") else "question" if source == "question" else "file"


def _same(exported: Citation, ours: Citation) -> bool:
    """An export in format 1 has no locator, and its place says what it can."""
    is_placed = exported.locator in (ours.locator, Locator())
    return exported == ours and is_placed and _same_paper(exported.reference, ours.reference)


def _same_paper(exported: Reference | None, ours: Reference | None) -> bool:
    """A retraction may have been learnt since the export, and a key or a count may have changed."""
    if ours is None:
        return exported is None
    exported = exported or Reference(doi=ours.doi, arxiv_id=ours.arxiv_id)
    if exported.retraction and not ours.retraction:
        return False
    later = {name: getattr(ours, name) for name in ("retraction", "citation_key", "cited_by")}
    return replace(exported, **later) == ours


def _check_without_snapshot(pkb: PKB, citation: Citation, excerpt: str) -> Finding:
    if citation.text not in excerpt or len(citation.text) != citation.end - citation.start:
        return Finding("failed", "it differs from the excerpt in the file")
    copy = pkb.pages.get(citation.source) if citation.kind == "page" else None
    if copy is None:
        return Finding("self-consistent", "this PKB does not have the copy that it was taken from")
    found, ours = (
        compare(citation, copy, attribution=True),
        f"this PKB's copy of {day(copy.checked)}",
    )
    if found.verdict == "stands":
        return Finding(
            "self-consistent", f"it is from another copy of the page, and is in {ours} too"
        )
    return Finding("changed", f"it differs from {ours}", found.now)


def compare_with_original(pkb: PKB, report: Report) -> tuple[list[str] | None, dict[int, Finding]]:
    """How an exported report differs from the one that this PKB wrote: the parts of the whole, and
    each quotation by its index. The parts are None if the PKB does not hold the original.
    """
    # The time tells a report from any other. If that was changed too, its quotations still do.
    report = without_retractions(report)
    similar = [without_retractions(without_paths(e.report)) for e in pkb.reports.like(report)]
    similar = [each for each in similar if each.intro != WITHDRAWN]  # `forget` has changed those
    originals = [each for each in similar if each.created == report.created] or [
        each for each in similar if each.citations and each.citations == report.citations
    ]
    for original in sorted(originals, key=lambda each: each.intro != report.intro):
        names = ("question", "intro", "gaps", "status", "model")
        parts = [name for name in names if getattr(report, name) != getattr(original, name)]
        parts += ["quotations"] if len(report.citations) != len(original.citations) else []
        pairs = enumerate(zip(report.citations, original.citations, strict=False))
        altered = {
            index: Finding("failed", _NOT_AS_STORED) for index, pair in pairs if not _same(*pair)
        }
        return parts, altered
    return None, {}


def check_intro(report: Report) -> list[str]:
    """What the intro states that its quotations do not give."""
    if is_table(report):
        return check_cells(report)
    numbers = range(1, len(report.citations) + 1)
    stray = [f"[{number}]" for number in markers(report.intro) if number not in numbers]
    found = claims(report.intro, report.citations)
    return stray + [missing for claim in found for missing in unbacked(claim, report.question)]


def _misattributed(citation: Citation, source: Document, record: Description | None) -> str:
    """What the citation says of its page that neither the page nor Crossref bears out."""
    if not (citation.reference or source.reference):
        for name in ("title", "author", "published"):
            claimed, actual = getattr(citation, name), getattr(source, name)
            if claimed and claimed != actual:
                return f"the page has “{actual}”, not “{claimed}”, as its {name}"
        return ""
    # Services and a paper's own first page seldom spell its title and its authors alike.
    known = [source.title, source.author, source.source, source.text[:OPENING_CHARS]]
    known += [record.title, *map(str, record.reference.authors)] if record else []
    paper = citation.reference
    names = [name.family for name in paper.authors[:1]] if paper else citation.author.split()
    for claimed in [citation.title[-60:], *names]:
        if letters(claimed) not in letters(" ".join(known)):
            return f"nothing in the paper or its record has “{claimed}”"
    return ""


def compare(
    citation: Citation,
    source: Document | Finding,
    *,
    attribution: bool,
    record: Description | None = None,
) -> Finding:
    if isinstance(source, Finding):
        return source
    if source.find(citation):
        is_doubted = attribution and citation.kind == "page"
        fault = _misattributed(citation, source, record) if is_doubted else ""
        return Finding("changed", fault) if fault else Finding("stands")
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
