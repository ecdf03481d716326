"""Adding to the library: by name, by upload, the examples, and whatever has changed on disk."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.responses import Response

from driver.app import first_run
from driver.app.activities import Activity
from driver.app.visit import Visit
from pkb.browsing.listing import Item, at_sources
from pkb.errors import UsageError
from pkb.folders import Changes
from pkb.readers.limits import MAX_BYTES
from pkb.threads import in_thread
from tools.run.budget import count
from tools.run.job import Job
from tools.run.providers import EXTRACTIVE
from tools.run.request import Request
from tools.workflows.add import add_named

UPLOAD_BYTES = MAX_BYTES
MAX_NAMES = 500


@dataclass(frozen=True)
class Added:
    changes: Changes
    entries: list[Item]  # a few of what came in
    ocr_advice: str

    @property
    def numbers(self) -> dict[str, int]:
        changes, kinds = self.changes, ("added", "updated", "renamed", "removed")
        numbers = {kind: len(getattr(changes, kind)) for kind in kinds}
        numbers |= {"unchanged": changes.unchanged, "skipped": len(changes.skipped)}
        numbers["passed over"] = len(changes.passed_over)
        return {kind: number for kind, number in numbers.items() if number}

    @staticmethod
    def by_reason(reasons: dict[str, str]) -> dict[str, list[str]]:
        grouped = defaultdict(list)
        for path, reason in reasons.items():
            grouped[reason].append(path)
        return grouped


def add(visit: Visit) -> Response:
    # Windows copies a path with quotation marks round it, and people leave "https://" off.
    lines = (line.strip().strip("\"'") for line in visit.text("names").splitlines())
    names = [f"https://{line}" if line.startswith("www.") else line for line in lines if line]
    if not names:
        raise UsageError("Type the path of a folder or a file, a URL or a DOI.")
    if len(names) > MAX_NAMES:
        raise UsageError(f"Add at most {MAX_NAMES} lines at one time.")
    title = visit.shown(names[0]) if len(names) == 1 else count(len(names), "source")
    return _start(visit, f"Add {title}", names)


def upload(visit: Visit) -> Response:
    files = [f for f in visit.fields.getlist("files") if isinstance(f, UploadFile) and f.filename]
    if not files:
        raise UsageError("Choose a file first.")
    kept = [visit.uploads.keep(file.filename or "", file.file) for file in files]
    title = kept[0].name if len(kept) == 1 else count(len(kept), "file")
    return _start_with_copies(visit, f"Add {title}", kept)


def add_examples(visit: Visit) -> Response:
    kept = first_run.copy_examples(visit.uploads)
    return _start_with_copies(visit, "Add the examples", kept, then="/")


def sync(visit: Visit) -> Response:
    return _start(visit, "Sync your folders", ())


def _start_with_copies(visit: Visit, title: str, copies: list[Path], then: str = "") -> Response:
    roots = dict.fromkeys(str(visit.uploads.root_of(path)) for path in copies)
    return _start(visit, title, list(roots), list(map(str, copies)), then)


def _start(
    visit: Visit, title: str, names: Sequence[str], copies: Sequence[str] = (), then: str = ""
) -> Response:
    """With no names, everything that is followed is synced."""
    app, pkb = visit.app, visit.pkb

    async def work(activity: Activity) -> None:
        from pkb.readers import ocr

        reading = activity.progress("Reading")
        if names:
            request = Request(model=EXTRACTIVE, offline=app.offline)
            async with Job(request, pkb, listener=activity.listen) as job:
                changes = await add_named(job, names, reading)
        else:
            changes = await in_thread(pkb.folders.sync, reading)
            await in_thread(pkb.notes.read_again)
        await in_thread(pkb.folders.recognise, changes, activity.progress("Reading scans by OCR"))
        await in_thread(visit.uploads.discard, copies)
        advice = "" if ocr.is_installed() else f"To read them by OCR: {ocr.INSTALL}, then Sync."
        entries = await in_thread(at_sources, pkb, [*changes.added, *changes.updated])
        activity.result, activity.location = Added(changes, entries, advice), then
        app.index_in_background()

    return visit.start(Activity("add", title, "Reading", visit.text("names")), work)
