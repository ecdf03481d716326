"""What a task writes for people to read gets its quotations from code, and is checked."""

from pathlib import PurePath

from pkb.content import one_line
from pkb.document import cite
from pkb.report import MARKER, Citation
from pkb.threads import in_thread
from tools.checks.acceptance import check_claims, current_citations, list_faults, lost_sentences
from tools.checks.backing import unbacked
from tools.checks.claims import Claim, claims, tidy, without
from tools.checks.draft import Draft, cites_ids, with_markers
from tools.exports.attribution import SEPARATOR, label
from tools.exports.escaping import escape_markdown
from tools.run.run import Run

_PROSE = (".md", ".markdown", ".txt", ".rst", ".org")
_FOR_READERS = (".csv", ".tsv", ".html", ".htm", ".tex")  # in code, "[s1]" is an index
_BEYOND = "The file goes beyond its evidence, and was not written:"


async def as_written(run: Run, path: str, content: str) -> str:
    """The text to write. Raises ValueError with what to mend, once; then faults are left out."""
    suffix, has_ids = PurePath(path).suffix.lower(), cites_ids(content)
    if suffix in _FOR_READERS and has_ids:
        raise ValueError(f"Ids mean nothing in a {suffix} file. Name the source, or write a .md.")
    if suffix not in _PROSE or not (has_ids or run.ledger.latest(1)):
        return content
    made = Draft()
    text = await in_thread(with_markers, run, content, made) if has_ids else content
    citations = await in_thread(current_citations, run, made)
    tidied = tidy(text)
    faults = await _faults(run, tidied, citations)
    notes = []
    if faults and not any(call.result.startswith(_BEYOND) for call in run.observations):
        advice = "Cite a sentence that says so, reword it or leave it out, and write it again."
        raise ValueError(f"{_BEYOND}\n{list_faults(faults)}\n{advice}")
    if faults:
        text, notes = without(tidied, faults), [lost_sentences("This file", len(faults))]
    if not (citations or notes):
        return text
    is_markdown = suffix in (".md", ".markdown")
    sources = [_source(n, each, is_markdown) for n, each in enumerate(citations, 1)]
    title = ["## Sources" if is_markdown else "Sources"] * bool(sources)
    return "\n\n".join([text.rstrip(), *notes, *title, *sources]) + "\n"


async def _faults(run: Run, text: str, citations: tuple[Citation, ...]) -> dict[Claim, str]:
    """A sentence that cites nothing may rest on anything that the task has seen."""
    every = claims(text, citations)
    citing = [c for c in every if citations and MARKER.search(text[c.start : c.end])]
    faults, _ = await check_claims(run, citing)
    ledger = run.ledger
    shown = [cite(found) for row in ledger.latest() if (found := ledger.current(row))]
    seen = "\n".join([run.asked, run.job.started[:10], *run.job.private_texts])
    for claim in claims(text, shown):
        is_bare = all(claim.start != other.start for other in citing)
        if is_bare and (missing := await in_thread(unbacked, claim, seen)):
            faults[claim] = f"{', '.join(map(repr, missing))} is in nothing that you were shown"
    return faults


def _source(number: int, citation: Citation, is_markdown: bool) -> str:
    address = PurePath(citation.source).name if citation.kind == "file" else ""
    address = citation.source if citation.kind == "page" else address
    about = SEPARATOR.join(filter(None, [citation.title, address, label(citation)]))
    line = one_line(f"“{citation.text}” ({about})")
    return f"[{number}] {escape_markdown(line) if is_markdown else line}"
