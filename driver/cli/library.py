"""The commands that change what is stored: add, sync, note and forget; and export."""

import sys
from argparse import Namespace
from dataclasses import asdict

from driver.cli import DONE, FAILED
from driver.cli.changes import print_changes
from driver.cli.progress import bar
from driver.cli.terminal import print_json, remark, say
from pkb import PKB, forgetting
from pkb.browsing import editing
from pkb.documents import Entry
from pkb.errors import UsageError
from pkb.folders import Changes
from pkb.paths import short_path
from pkb.readers.encoding import decode
from pkb.threads import run_blocking
from tools.exports.vault import write_vault
from tools.run import user
from tools.run.budget import count
from tools.run.job import Job
from tools.run.providers import EXTRACTIVE
from tools.run.request import Request
from tools.web.urls import canonical
from tools.workflows.add import add_named

NOTE_PASSAGES = 16  # embedded after a note; a backlog is left for `sync`
NAMED = 20


def add(arguments: Namespace) -> int:
    pkb = PKB(arguments.db, offline=arguments.offline)

    async def read() -> Changes:
        async with Job(Request(model=EXTRACTIVE, offline=arguments.offline), pkb) as job:
            with bar("Reading") as progress:
                return await add_named(job, arguments.names, progress, lookup=arguments.lookup)

    changes = run_blocking(read())
    _finish(pkb, changes, arguments)
    return (
        DONE if changes.added or changes.updated or changes.renamed or changes.unchanged else FAILED
    )


def sync(arguments: Namespace) -> int:
    pkb = PKB(arguments.db, offline=arguments.offline)
    with bar("Reading") as progress:
        changes = pkb.folders.sync(progress)
    pkb.notes.read_again()
    _finish(pkb, changes, arguments)
    return DONE


def note(arguments: Namespace) -> int:
    text = arguments.text
    if text is None:
        if sys.stdin.isatty():
            remark("Type the note, then Ctrl-D on a line of its own.")
        text = decode(sys.stdin.buffer.read())
    pkb = PKB(arguments.db, offline=arguments.offline)
    saved = pkb.notes.write(arguments.title, text)
    versions = len(pkb.notes.versions(saved.id))
    if arguments.json:
        print_json({"id": saved.ref, "title": saved.title, "versions": versions})
    else:
        earlier = f" `quoth show {saved.ref} --versions` has the earlier text."
        say(f"Saved as {saved.ref}.", earlier if versions > 1 else "")
    sys.stdout.flush()
    pkb.embed(limit=NOTE_PASSAGES)
    return DONE


def export(arguments: Namespace) -> int:
    written = write_vault(PKB(arguments.db), arguments.folder)
    for path, kept in written.items():
        if kept:
            remark(f"Replaced {path}, which differed. What was in it is kept as {kept.name}.")
    if arguments.json:
        print_json(list(map(str, written)))
    else:
        say(f"Wrote {count(len(written), 'file')} to {arguments.folder}.")
    return DONE


def forget(arguments: Namespace) -> int:
    if not arguments.id.strip():
        raise UsageError("Say what to forget. `quoth list` shows the ids.")
    pkb = PKB(arguments.db)
    plan = forgetting.plan(pkb.db, canonical(arguments.id))
    what = (
        plan.targets[0].title
        if not plan.folder
        else (f"the folder {short_path(plan.folder)} ({count(len(plan.targets), 'file')})")
    )
    if plan.quoting:
        remark(f"{what} is quoted in:")
        for entry in plan.quoting[:NAMED]:
            remark(f"  {entry.id} {entry.title} ({_FATES[entry.kind]})")
        if len(plan.quoting) > NAMED:
            remark(f"  and {len(plan.quoting) - NAMED} more")
    must_ask = (plan.quoting or plan.folder) and not arguments.yes
    if must_ask and not user.is_yes(user.ask(f"Forget {what} for good? [y/N]")):
        remark("Nothing was forgotten. --yes goes ahead without asking.")
        return FAILED
    editing.forget(pkb, plan)
    if arguments.json:
        print_json({"forgotten": _ids(plan.targets), "amended": _ids(plan.quoting)})
    else:
        on_disk = any(entry.kind == "file" for entry in plan.targets)
        say(f"Forgot {what}.", " Your own files are untouched." if on_disk else "")
    for entry in plan.spared[:NAMED]:
        remark(f"Your note {entry.id} ({entry.title}) had some of that text first, and keeps it.")
    return DONE


_FATES = {
    "report": "a report: it will lose those quotations and its introduction",
    "table": "a table: it will lose those rows",
    "note": "your note: the copied sentences will be blanked out",
    "agent-note": "the agent's note: it will be removed",
}


def _ids(entries: list[Entry]) -> list[str]:
    return [entry.id for entry in entries]


def _finish(pkb: PKB, changes: Changes, arguments: Namespace) -> None:
    """Say what happened first: it is stored, and found by keyword, before any embedding."""
    with bar("Reading scans by OCR (Ctrl-C is safe; `quoth sync` resumes)") as progress:
        pkb.folders.recognise(changes, progress)
    is_add = "names" in arguments
    if arguments.json:
        print_json(asdict(changes))
    else:
        print_changes(changes, with_passed_over=is_add)
    sys.stdout.flush()
    with bar("Indexing by meaning (Ctrl-C is safe; `quoth sync` resumes)") as progress:
        if not is_add:
            pkb.embed(progress)
        elif pkb.embed_or_hand_over(progress):
            remark(
                "You can ask now. Indexing by meaning goes on behind; `quoth sync` waits for it."
            )
