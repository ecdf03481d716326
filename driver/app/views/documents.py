"""One document: reading it, editing a note, and forgetting."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import Response

from driver.app.display import address
from driver.app.markdown import as_html
from driver.app.views.sources import quoted_source, source_at
from driver.app.visit import NOT_HERE, Visit
from pkb.browsing import editing
from pkb.browsing.copies import current_copy
from pkb.document import Document
from tools.run.budget import count


def read(visit: Visit) -> Response:
    pkb, document = visit.pkb, _document(visit)
    if (place := address(document.kind, document.ref)) != visit.request.url.path:
        return visit.redirect(place)
    at = visit.number("at", -1)
    found = document.sentences(at, at + 1) if at >= 0 else []
    start, end = (found[0].start, found[0].end) if found else (0, 0)
    citations = pkb.citations.of(document.id)  # an agent's note has them
    return visit.page(
        "document",
        document=document,
        text=source_at(visit, current_copy(pkb, document), start, end),
        as_typed=[as_html(each.text) for each in pkb.notes.versions(document.id)[-1:] if not found],
        citations=citations,
        source=quoted_source(visit, citations, visit.number("quote")),
    )


def edit_note(visit: Visit) -> Response:
    note = _note(visit)
    return visit.page("note", note=note, versions=visit.pkb.notes.versions(note.id) if note else [])


def save(visit: Visit) -> Response:
    saved = editing.save_note(visit.pkb, visit.text("title"), visit.text("text"), _note(visit))
    visit.app.index_in_background()
    return visit.redirect(address("note", saved.ref), "Saved.")


def confirm_forgetting(visit: Visit) -> Response:
    names = visit.texts("in")
    plan = editing.plan_forgetting(visit.pkb, names)
    sources = (entry.source for entry in plan.targets)
    has_uploads = any(Path(each).is_file() for each in filter(visit.uploads.name_of, sources))
    return visit.page("forget", names=names, plan=plan, has_uploads=has_uploads)


def forget(visit: Visit) -> Response:
    plan = editing.plan_forgetting(visit.pkb, visit.texts("in"))
    visit.app.activities.drop_finished()  # their results may hold the text
    editing.forget(visit.pkb, plan)
    is_history = {entry.kind for entry in plan.targets} in ({"report"}, {"table"})
    notice = (
        f"Forgot {count(len(plan.targets), plan.targets[0].kind if is_history else 'document')}."
    )
    return visit.redirect("/history" if is_history else "/library", notice)


def _document(visit: Visit) -> Document:
    if document := visit.pkb.documents.get(visit.id):
        return document
    raise HTTPException(404, NOT_HERE)


def _note(visit: Visit) -> Document | None:
    """None for a new one."""
    if "id" not in visit.request.path_params:
        return None
    if (note := _document(visit)).kind != "note":
        raise HTTPException(404, "Only your own notes can be edited.")
    return note
