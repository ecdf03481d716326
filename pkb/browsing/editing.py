"""Changes that are made while browsing: editing a note, and forgetting a selection."""

from collections.abc import Sequence
from dataclasses import replace

from pkb import forgetting
from pkb.base import PKB
from pkb.document import Document
from pkb.documents import note_source
from pkb.errors import UsageError
from pkb.forgetting import Forgetting
from pkb.uploads import Uploads


def save_note(pkb: PKB, title: str, text: str, editing: Document | None = None) -> Document:
    """A note that is edited keeps its id and its earlier versions."""
    source = note_source("note", title)
    with pkb.db.transaction():
        if (other := pkb.documents.at(source)) and not (editing and editing.id == other.id):
            raise UsageError(f"You already have a note called “{other.title}”. Change the title.")
        if editing:
            pkb.db.rows("UPDATE documents SET source = ? WHERE id = ?", source, editing.id)
        return pkb.notes.write(title, text)


def plan_forgetting(pkb: PKB, names: Sequence[str]) -> Forgetting:
    """One plan for a folder, or for any number of documents."""
    plans = [forgetting.plan(pkb.db, name) for name in names]
    if not plans or (len(plans) > 1 and any(plan.folder for plan in plans)):
        raise UsageError("Choose one folder, or some documents, to forget.")
    targets = {entry.id: entry for plan in plans for entry in plan.targets}
    quoting = {entry.id: entry for plan in plans for entry in plan.quoting}
    spared = {entry.id: entry for plan in plans for entry in plan.spared}
    return replace(
        plans[0],
        targets=list(targets.values()),
        quoting=[entry for id, entry in quoting.items() if id not in targets],
        spared=[entry for id, entry in spared.items() if id not in targets],
        sentences=frozenset().union(*(plan.sentences for plan in plans)),
    )


def forget(pkb: PKB, plan: Forgetting) -> None:
    """The copies of uploaded files go too."""
    try:
        forgetting.forget(pkb.db, plan)
    finally:
        Uploads(pkb.db).discard(entry.source for entry in plan.targets)
