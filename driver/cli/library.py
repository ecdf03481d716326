"""The commands that change what is stored: add, sync, note and forget; and export."""

import os
import sys
from argparse import Namespace
from dataclasses import asdict

from driver.cli import DONE, FAILED
from driver.cli.progress import bar
from driver.cli.terminal import print_json, remark, say, short_path
from pkb import PKB, forgetting
from pkb.documents import Entry
from pkb.errors import UsageError
from pkb.folders import Changes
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
                return await add_named(job, arguments.names, progress)

    changes = run_blocking(read())
    _finish(pkb, changes, arguments)
    return (
        DONE if changes.added or changes.updated or changes.renamed or changes.unchanged else FAILED
    )


def sync(arguments: Namespace) -> int:
    pkb = PKB(arguments.db, offline=arguments.offline)
    with bar("Reading") as progress:
        changes = pkb.folders.sync(progress)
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
    forgetting.forget(pkb.db, plan)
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
    "note": "your note: the copied sentences will be blanked out",
    "agent-note": "the agent's note: it will be removed",
}


def _ids(entries: list[Entry]) -> list[str]:
    return [entry.id for entry in entries]


def _finish(pkb: PKB, changes: Changes, arguments: Namespace) -> None:
    """Say what happened first: it is stored, and found by keyword, before any embedding."""
    if arguments.json:
        print_json(asdict(changes))
    else:
        for name, reason in changes.skipped.items():
            say(("Skipped ", "yellow"), f"{short_path(name)}: {reason}.")
        for folder in changes.missing:
            say(("Missing ", "yellow"), f"{short_path(folder)}: what was read from it is kept.")
        numbers = {k: v if isinstance(v, int) else len(v) for k, v in asdict(changes).items()}
        del numbers["passed_over"]
        summary = ", ".join(f"{number:,} {name}" for name, number in numbers.items() if number)
        say(f"{summary}." if summary else "There are no files to read. `quoth add PATH` adds some.")
        if changes.passed_over and "names" in arguments:
            _print_passed_over(changes.passed_over)
    sys.stdout.flush()
    with bar("Indexing by meaning (Ctrl-C is safe; `quoth sync` resumes)") as progress:
        pkb.embed(progress)


def _print_passed_over(reasons: dict[str, str]) -> None:
    say("Passed over (name one to add it all the same):")
    for reason in dict.fromkeys(reasons.values()):
        paths = [path for path in reasons if reasons[path] == reason]
        folders = sum(path.endswith(os.sep) for path in paths)
        numbers = {"file": len(paths) - folders, "folder": folders}
        what = " and ".join(count(number, kind) for kind, number in numbers.items() if number)
        examples = ", ".join(map(short_path, paths[:2])) + (", …" if len(paths) > 2 else "")
        say(f"{what}: {reason} ", (f"({examples})", "dim"), lead="  ")
