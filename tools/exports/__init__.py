"""A report as a file to pass on (Markdown, HTML, JSON or its references), and the way back."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from pkb.content import printable
from pkb.errors import UsageError
from pkb.intro import intro_parts
from pkb.report import Report
from tools.exports import record, references
from tools.exports.files import write_keeping_old
from tools.exports.sharing import Shared, excerpt_of, without_paths

# Each is imported when it is used.
_MODULES = {"md": "markdown", "html": "html", "json": "json"}


def format_of(path: Path) -> str:
    format = path.suffix.lower().removeprefix(".")
    if format not in _MODULES | references.BY_SUFFIX:
        raise UsageError(
            f"Cannot tell the format of {path.name}: use .md, .html or .json, "
            "or for references, .bib or .ris."
        )
    return format


def check_target(path: Path) -> None:
    """Refuse, before anything is paid for, a path that a report could not be saved to."""
    format_of(path)
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}: name a file in a folder that exists.")


def save(report: Report, path: Path, snapshot: Callable[[str], str | None]) -> str:
    """Returns what the user should be told, if a file of theirs was in the way."""
    kept = write_keeping_old(path, render(report, format_of(path), snapshot))
    return f"What was in {path.name} is kept as {kept.name}." if kept else ""


def render(report: Report, format: str, snapshot: Callable[[str], str | None]) -> str:
    """The report as a file. `snapshot` gives the stored text that a hash names, if there is one."""
    if format in references.BY_SUFFIX:
        return references.write(without_paths(report).citations, references.BY_SUFFIX[format])
    excerpts = [excerpt_of(citation, snapshot) for citation in report.citations]
    module = import_module(f"{__name__}.{_MODULES[format]}")
    text: str = module.write(Shared(without_paths(report), excerpts))
    return text


def parse(text: str, format: str) -> Shared:
    """The report in a file. Raises QuothError unless it is just what a reader of the file sees."""
    text = re.sub(r"(?<![ \t])[ \t]*\r?\n", "\n", text.removeprefix("\ufeff").rstrip() + "\n")
    if format == "json":
        from tools.exports.json import read

        return read(text)
    version, objects = record.objects_in(text)
    if version == 1:
        from tools.exports.reading import format_1

        shared = (format_1.read_html if format == "html" else format_1.read_markdown)(text, objects)
        intro = format_1.intro_of(shared.report)
    else:
        shared = record.shared_in(objects)
        intro = intro_parts(printable(shared.report.intro))
    import_module(f"{__name__}.reading.{_MODULES[format]}").check(text, shared, intro, version)
    return shared
