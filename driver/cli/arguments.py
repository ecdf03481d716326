"""Every command's arguments. It imports nothing of Quoth's, so that `--help` is instant."""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

KINDS = ("file", "page", "note", "agent-note", "report", "table")


class Command(NamedTuple):
    handler: str  # "module:function", in this package
    summary: str
    example: str = ""  # its arguments


GROUPS = {
    "to research": {
        "serve": Command("serve:serve", "open the app in your browser"),
        "table": Command(
            "table:table",
            "ask the same questions of every document",
            '"Sample size" "Result" --with papers/ --out t.csv',
        ),
        "task": Command("task:task", "carry out a written brief, step by step", "brief.md"),
    },
    "to build your knowledge base": {
        "add": Command(
            "library:add", "read files, folders, URLs and papers", "notes/ 10.1000/xyz123 refs.bib"
        ),
        "note": Command("library:note", "write a note", 'Wifi "The router is in the hall."'),
        "sync": Command("library:sync", "follow edits, renames and deletions, and finish indexing"),
        "forget": Command("library:forget", "remove a document and its quotations for good", "d12"),
    },
    "to find what you have": {
        "search": Command("search:search", "search the knowledge base", '"sleep and light"'),
        "list": Command("browse:list_documents", "list what is stored", "--kind table"),
        "show": Command("browse:show", "show a document, report or table", "last --out last.html"),
    },
    "to check and share": {
        "verify": Command(
            "verify:verify", "re-check the quotations of a report or table", "last --live"
        ),
        "cite": Command("cite:cite", "write references to papers", "last > refs.bib"),
        "export": Command(
            "library:export", "write notes, reports and tables as a Markdown folder", "vault/"
        ),
    },
    "to set up": {
        "doctor": Command("doctor:doctor", "check the set-up, and say how to mend it"),
        "stats": Command("stats:stats", "show what is stored, spent and reused"),
        "mcp": Command("mcp:serve", "serve the research tools to an MCP client"),
    },
}
COMMANDS = {name: command for group in GROUPS.values() for name, command in group.items()}


def _overview() -> str:
    lines = ["Answer a question from your own files, papers and the web, in real quotations:"]
    lines += ['  quoth "Does evening light delay sleep?" --out report.html']
    for purpose, group in GROUPS.items():
        lines += ["", f"commands {purpose}:"]
        for name, command in group.items():
            lines += [f"  {name:<8}{command.summary}", f"{'':<12}{_example(name)}"]
    return "\n".join(lines)


def _example(name: str) -> str:
    return f"quoth {name} {COMMANDS[name].example}".rstrip()


def parser_for(name: str | None) -> argparse.ArgumentParser:
    """The parser of a command, or with None, of a question."""
    parser = argparse.ArgumentParser(
        f"quoth {name}" if name else "quoth",
        usage=None if name else 'quoth "question" [options]\n       quoth COMMAND [--help]',
        description=f"{COMMANDS[name].summary}:\n  {_example(name)}" if name else _overview(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument

    def flag(option: str, help: str) -> None:
        add(option, action="store_true", help=help)

    def with_(help: str) -> None:
        help += "; may be repeated"
        add("--with", dest="with_", action="append", default=[], metavar="PATH|URL", help=help)

    match name:
        case None:
            add("question", nargs="*", help="what you want to know")
            with_("add this, and look in it first")
            flag("--fresh", "use no stored report or page")
            flag("--deep", "split a broad question up, and research each part")
            flag("--papers", "search the scholarly literature")
            add(
                "--follow-up",
                nargs="?",
                const=True,
                default=False,
                metavar="REPORT",
                help="go on from the last report, or the one named",
            )
            flag("--confirm", "show the draft, and ask before keeping it")
            add("--version", action=_Version, nargs=0, help="show the version")
        case "add":
            add("names", nargs="+", metavar="PATH|URL|DOI")
            flag("--lookup", "ask Crossref and arXiv about your own papers, which reveals them")
        case "table":
            add("columns", nargs="+", metavar="COLUMN", help="a label, or a whole question")
            with_("add this, and give it a row")
            add("--out", type=Path, metavar="FILE", help="write it as .csv, .md, .html or .json")
        case "cite":
            add("ids", nargs="*", metavar="ID", help="papers, or reports and tables that cite them")
            add("--as", dest="as_", choices=("bibtex", "ris", "csl"), default="bibtex")
        case "serve":
            add("--port", type=_positive, metavar="N", help="if it is busy, another is used")
            flag("--no-browser", "only print the address")
        case "note":
            add("title")
            add("text", nargs="?", help="Markdown; read from standard input if left out")
        case "search":
            add("query", nargs="+")
        case "show":
            add("id", help='an id such as d12, a path, a URL, a note\'s title or "last"')
            flag("--versions", "show every version of a note")
        case "forget":
            add("id", help="an id such as d12, a path, a URL, a note's title or a folder")
            flag("--yes", "do not ask, even if reports, tables or notes quote it")
        case "export":
            add("folder", type=Path, metavar="DIR")
        case "verify":
            add("report", nargs="?", help="an id or an exported file; by default, every report")
            flag("--live", "also fetch the sources again, and show what has changed")
        case "task":
            add("spec", type=Path, metavar="SPEC.md", help="the brief, as text or Markdown")
            add("--workspace", type=Path, default=Path(), metavar="DIR", help="by default, here")
            flag("--yes", "replace files (keeping a copy) and write the status without asking")
            flag("--allow-commands", "run the model's commands without asking")
            flag("--resume", "go on from where this brief stopped")
            add("--out", type=Path, metavar="FILE", help="where to write the status report")
    if name in ("search", "list"):
        add("--kind", choices=KINDS, action="append", default=[], help="only this kind")
        add("--limit", type=_positive, default=10 if name == "search" else None, metavar="N")
    if name in (None, "search", "list", "table", "cite"):
        add(
            "--in",
            dest="in_",
            action="append",
            metavar="PATH|ID",
            help="only in this folder or document; may be repeated",
        )
        add("--tag", help="only with this tag")
        add("--since", metavar="DATE", help="only dated from 2024, 2024-10 or 2024-10-31")
        add("--until", metavar="DATE", help="only dated up to the end of this")
        add(
            "--where",
            action="append",
            metavar="KEY=VALUE",
            help="only with this property; may be repeated",
        )
    if name in (None, "show"):
        add("--out", type=Path, metavar="FILE", help="write it as .md, .html, .json, .bib or .ris")
    if name in (None, "table", "task", "doctor", "serve"):
        add("--model", metavar="M", help='the model, or "extractive" for none')
    if name in (None, "table", "task"):
        add("--max-cost", type=float, metavar="USD", help="stop once this much is spent")
    if name in (None, "task"):
        add("--max-steps", type=int, metavar="N", help="model calls in one run")
        add("--max-seconds", type=float, metavar="S", help="time for one run")
    if name in (None, "add", "sync", "note", "search", "table", "task", "mcp", "doctor", "serve"):
        flag("--offline", "search, fetch and download nothing")
    if name not in ("mcp", "serve", "cite"):
        flag("--json", "print JSON")
    add("--db", metavar="FILE", help="the knowledge base to use")
    flag("--debug", "show tracebacks")
    return parser


def scope_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("in_", "tag", "since", "until", "where")}


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text) < 10**9):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"quoth {version('quoth')}")
        parser.exit()
