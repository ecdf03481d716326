"""`quoth export`: notes and reports as a Markdown folder that Obsidian opens."""

import re
from argparse import Namespace

from driver.cli import DONE
from driver.terminal import print_json, remark, say
from pkb import PKB
from pkb.document import Document
from pkb.report import Report
from tools import formats
from tools.files import write_keeping_old
from tools.usage import count

_FOLDERS = {"note": "Notes", "agent-note": "Agent notes", "report": "Reports"}
_UNSAFE = re.compile(r'[<>:"/\\|?*#^\[\]]')  # on some file system, or in an Obsidian link
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
NAME_BYTES = 150


def export(arguments: Namespace) -> int:
    pkb = PKB(arguments.db)
    entries = pkb.documents.entries(["note", "agent-note", "report"])
    written, taken = [], set()
    for id in sorted(pkb.documents.identify(entry.id) for entry in entries):
        document = pkb.documents[id]
        name = f"{_FOLDERS[document.kind]}/{_file_name(document.title)}"
        while name.casefold() in taken:
            name += f" ({document.ref})"
        taken.add(name.casefold())
        path = arguments.folder / f"{name}.md"
        if kept := write_keeping_old(path, _markdown(pkb, document)):
            remark(f"Replaced {path}, which differed. What was in it is kept as {kept.name}.")
        written.append(str(path))
    if arguments.json:
        print_json(written)
    else:
        say(f"Wrote {count(len(written), 'file')} to {arguments.folder}.")
    return DONE


def _markdown(pkb: PKB, document: Document) -> str:
    if document.kind == "note":
        text = pkb.notes.versions(document.id)[-1].text
        if _file_name(document.title) != document.title and not text.startswith("---"):
            text = f"# {formats.escape_markdown(document.title)}\n\n{text}"  # or it would be lost
        return text.rstrip() + "\n"
    if stored := pkb.reports.get(document.id):
        report = stored.report
    else:  # an agent's note is laid out as a report is: its own words, then what they rest on
        text, citations = pkb.notes.versions(document.id)[-1].text, pkb.citations.of(document.id)
        report = Report(
            document.title, text, citations, (), "answered", "the agent", document.changed
        )
    return formats.render(report, "md", pkb.documents.snapshot)


def _file_name(title: str) -> str:
    name = " ".join(_UNSAFE.sub(" ", title).split())
    name = name.encode()[:NAME_BYTES].decode(errors="ignore").strip(". ") or "Untitled"
    return f"_{name}" if _RESERVED.match(name) else name
