"""Notes, reports and tables as a Markdown folder that Obsidian opens."""

import re
from pathlib import Path

from pkb import PKB
from pkb.document import Document, Kind
from pkb.report import Report
from tools.exports import render
from tools.exports.escaping import escape_markdown
from tools.exports.files import write_keeping_old

_FOLDERS: dict[Kind, str] = {
    "note": "Notes",
    "agent-note": "Agent notes",
    "report": "Reports",
    "table": "Tables",
}
_UNSAFE = re.compile(r'[<>:"/\\|?*#^\[\]]')  # on some file system, or in an Obsidian link
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
NAME_BYTES = 150


def write_vault(pkb: PKB, folder: Path) -> dict[Path, Path | None]:
    """Each file that was written, with the copy of what it held before, if that differed."""
    entries = pkb.documents.entries(list(_FOLDERS))
    written, taken = {}, set()
    for id in sorted(pkb.documents.identify(entry.id) for entry in entries):
        document = pkb.documents[id]
        name = f"{_FOLDERS[document.kind]}/{_file_name(document.title)}"
        while name.casefold() in taken:
            name += f" ({document.ref})"
        taken.add(name.casefold())
        path = folder / f"{name}.md"
        written[path] = write_keeping_old(path, _markdown(pkb, document))
    return written


def _markdown(pkb: PKB, document: Document) -> str:
    if document.kind == "note":
        text = pkb.notes.versions(document.id)[-1].text
        if _file_name(document.title) != document.title and not text.startswith("---"):
            text = f"# {escape_markdown(document.title)}\n\n{text}"  # or it would be lost
        return text.rstrip() + "\n"
    if table := pkb.tables.get(document.id):
        report = table.as_report()
    elif stored := pkb.reports.get(document.id):
        report = stored.report
    else:  # an agent's note is laid out as a report is: its own words, then what they rest on
        text, citations = pkb.notes.versions(document.id)[-1].text, pkb.citations.of(document.id)
        report = Report(
            document.title, text, citations, (), "answered", "the agent", document.changed
        )
    return render(report, "md", pkb.documents.snapshot)


def _file_name(title: str) -> str:
    name = " ".join(_UNSAFE.sub(" ", title).split())
    name = name.encode()[:NAME_BYTES].decode(errors="ignore").strip(". ") or "Untitled"
    return f"_{name}" if _RESERVED.match(name) else name
