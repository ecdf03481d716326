"""The commands that look at what is stored: list and show."""

from argparse import Namespace

from rich.console import Console

from driver.cli import DONE
from driver.cli.arguments import scope_options
from driver.cli.rendering import NUMBER, print_report, warning_part
from driver.cli.table_rendering import print_evidence_table
from driver.cli.terminal import print_json, remark, say
from pkb import PKB
from pkb.clock import day
from pkb.document import Document, ref_of
from pkb.errors import UsageError
from pkb.paths import short_path
from pkb.reports import StoredReport
from pkb.search.scope import Scope
from pkb.table import Table
from tools import exports
from tools.exports import table as table_exports
from tools.exports.attribution import byline
from tools.web.urls import canonical


def list_documents(arguments: Namespace) -> int:
    pkb = PKB(arguments.db)
    ids = Scope.of(**scope_options(arguments)).ids(pkb.db)
    entries = pkb.documents.entries(arguments.kind, ids, arguments.limit)
    if arguments.json:
        print_json([vars(entry) for entry in entries])
    elif entries:
        console = Console()
        width = console.width if console.is_terminal else None
        margin = max(len(entry.id) for entry in entries)
        rows = (f"{e.id:<{margin}}  {e.kind:<10}  {e.date}  {e.title}" for e in entries)
        print("\n".join(row[:width] for row in rows))
    else:
        remark("Nothing is stored that matches. `quoth add PATH` adds files.")
    return DONE


def show(arguments: Namespace) -> int:
    pkb = PKB(arguments.db)
    id = pkb.documents.identify(canonical(arguments.id))
    if table := pkb.tables.get(id):
        _show_table(pkb, ref_of(id), table, arguments)
    elif stored := pkb.reports.get(id):
        _show_report(pkb, stored, arguments)
    elif arguments.out:
        raise UsageError("--out writes reports and tables only. `quoth export DIR` writes notes.")
    else:
        document = pkb.documents[id]
        if document.kind == "file" and not pkb.folders.is_current(document.source):
            pkb.folders.sync(hurried=True)
            document = pkb.documents[pkb.documents.identify(document.ref)]
        _show_document(pkb, document, arguments)
    return DONE


def _show_report(pkb: PKB, stored: StoredReport, arguments: Namespace) -> None:
    report = stored.report
    if arguments.out:
        exports.check_target(arguments.out)
        kept = exports.save(report, arguments.out, pkb.documents.snapshot)
        remark(f"Wrote {arguments.out}. {kept}")
    if arguments.json:
        about = {"id": stored.ref, "question": report.question, "status": report.status}
        about |= {"model": report.model, "created": report.created}
        print_json(about | {"outdated": stored.outdated} | report.as_output())
    elif not arguments.out:
        print_report(report)
        say()
        if stored.outdated:
            notice = f"A source has changed since; `quoth verify {stored.ref} --live` shows how."
            say((notice, "yellow"))
        say((f"{stored.ref} · {byline(report)}", "dim"))


def _show_table(pkb: PKB, id: str, table: Table, arguments: Namespace) -> None:
    if arguments.out:
        table_exports.check_target(arguments.out)
        kept = table_exports.save(table, arguments.out, pkb.documents.snapshot)
        remark(f"Wrote {arguments.out}. {kept}")
    if arguments.json:
        about = {"id": id, "status": table.status, "model": table.model, "created": table.created}
        print_json(about | table.as_output())
    elif not arguments.out:
        print_evidence_table(table)
        say((f"{id} · {byline(table.as_report())}", "dim"), wrap=True)


def _show_document(pkb: PKB, document: Document, arguments: Namespace) -> None:
    versions = pkb.notes.versions(document.id)
    citations = pkb.citations.of(document.id)
    text = versions[-1].text if versions else document.text
    if arguments.json:
        fields = {name: value for name, value in vars(document).items() if name != "blocks"}
        reference = document.reference and document.reference.as_dict()
        fields |= {"id": document.ref, "text": text, "reference": reference}
        print_json(
            fields
            | {"versions": [*map(vars, versions)], "citations": [c.as_dict() for c in citations]}
        )
        return
    say((document.title, "bold"), warning_part(document))
    if paper := document.reference:
        say(
            " · ".join(
                filter(
                    None, [document.author, str(paper.year or ""), paper.venue, paper.identifier]
                )
            )
        )
    about = [document.ref, document.kind, short_path(document.source), day(document.changed)]
    say((" · ".join([*about, *(f"#{tag}" for tag in document.tags)]), "dim"), wrap=False)
    for version in versions[:-1] if arguments.versions else ():
        say((f"\nEarlier, from {day(version.written)}:\n", "dim"), version.text)
    if arguments.versions and len(versions) > 1:
        say(("\nNow:", "dim"))
    print(f"\n{text}")  # stored text is already free of control characters, and may be a book
    for number, citation in enumerate(citations, 1):
        say()
        say(
            f"“{citation.text}” ",
            (f"— {citation.title}", "dim"),
            warning_part(citation),
            lead=(f"[{number}] ", NUMBER),
        )
