"""Asking services about the user's own papers, which only `--lookup` allows."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial
from typing import TYPE_CHECKING

from pkb import PKB
from pkb.document import Document
from pkb.folders import Changes, Progress
from pkb.papers.description import letters, subject_of
from pkb.threads import in_thread
from tools.run.job import Job
from tools.run.searching import literature_for
from tools.web.errors import ServiceFailed

if TYPE_CHECKING:
    from tools.web.papers.paper import Paper
    from tools.web.papers.services import Services

BATCH = 25  # papers, between which progress is shown
FIRST_PAGES_CHARS = 6000


async def look_up_own(
    job: Job, paths: Sequence[str], changes: Changes, progress: Progress | None
) -> None:
    """Complete the papers at these paths, and learn of retractions. Other files are never named."""
    pkb, services = job.pkb, (await literature_for(job)).services
    ids = {id for path in paths for id in pkb.documents.files_named(path).values()}
    papers = [d for id in pkb.references.papers() if id in ids and (d := pkb.documents.get(id))]
    papers = [paper for paper in papers if not (paper.reference and paper.reference.attachment)]
    records: dict[str, Paper | ServiceFailed] = {}
    for done, document in enumerate(papers, 1):
        if done % BATCH == 1:
            batch = papers[done - 1 : done - 1 + BATCH]
            records = await services.records(each.reference for each in batch if each.reference)
        name = document.reference and document.reference.identifier
        found = records.get(name) if name else await _by_title(services, document)
        if isinstance(found, ServiceFailed):
            warning = f"it was not looked up: {found}"
        else:
            warning = await in_thread(_keep, pkb, document, found)
        if warning:
            earlier = changes.warnings.get(document.source)
            changes.warnings[document.source] = "; ".join(filter(None, [earlier, warning]))
        if progress:
            progress(done, len(papers))
    again = await in_thread(partial(pkb.folders.add, paths))
    completed = [path for path in again.updated if path not in (*changes.added, *changes.updated)]
    changes.updated += completed
    changes.unchanged = max(changes.unchanged - len(completed), 0)


async def _by_title(services: "Services", document: Document) -> "Paper | ServiceFailed | None":
    """The record with this very title and one of these authors."""
    authors = document.reference.authors if document.reference else ()
    try:
        candidates = await services.crossref.titled(document.title)
    except ServiceFailed as error:
        return error
    families = {letters(name.family) for name in authors}
    for paper in candidates:
        shares_author = families & {letters(name.family) for name in paper.reference.authors}
        if _is_alike(paper.title, document.title, 0.95) and shares_author:
            return paper
    return None


def _keep(pkb: PKB, document: Document, found: "Paper | None") -> str:
    """Store the record for the next sync to apply. Returns what the user should be told."""
    if found is None:
        return "no record of it was found"
    opening, title = letters(document.text[:FIRST_PAGES_CHARS]), letters(found.title)
    is_untitled = document.reference and letters(document.title) == letters(
        document.reference.identifier
    )
    is_borne_out = title.removeprefix("retracted")[-40:] in opening or is_untitled
    if not (is_borne_out or _is_alike(found.title, document.title, 0.7)):
        return f"its identifier is that of another paper (“{found.title}”)"
    earlier = pkb.references.lookup(document.source)
    subjects = (subject_of(document.title, document.reference), found.reference.identifier)
    is_same = earlier and earlier[0].reference.identifier in subjects
    with pkb.db.transaction():
        described = found.description
        pkb.references.put_lookup(
            document.id, described, earlier[1] if earlier and is_same else subjects[0]
        )
        if earlier is None or earlier[0] != described or not is_same:
            pkb.folders.bibliographies.read_again(document.source)
    return "RETRACTED" if found.reference.retraction else ""


def _is_alike(one: str, other: str, share: float) -> bool:
    one, other = (letters(title).removeprefix("retracted") for title in (one, other))
    return SequenceMatcher(None, one, other, autojunk=False).ratio() >= share
