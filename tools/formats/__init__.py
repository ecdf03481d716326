"""A report as a file to pass on (Markdown, HTML or JSON), and the way back from that file."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from pkb.errors import UsageError
from pkb.report import Report
from tools.files import write_keeping_old
from tools.formats.attribution import label, link
from tools.formats.escaping import escape_markdown
from tools.formats.sharing import Format, excerpt_of, without_paths

__all__ = [
    "Shared",
    "check_target",
    "escape_markdown",
    "format_of",
    "label",
    "link",
    "parse",
    "render",
    "save",
]

_MODULES = {"md": "as_markdown", "html": "as_html", "json": "as_json"}


class Shared(NamedTuple):
    """What a file holds. Each excerpt, one a citation, claims to be a slice of its snapshot."""

    report: Report
    excerpts: list[str]


def format_of(path: Path) -> str:
    format = path.suffix.lower().removeprefix(".")
    if format not in _MODULES:
        raise UsageError(f"Cannot tell the format of {path.name}: use .md, .html or .json.")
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
    excerpts = [excerpt_of(citation, snapshot) for citation in report.citations]
    return _load(format).write(without_paths(report), excerpts)


def parse(text: str, format: str) -> Shared:
    """The report that a reader sees in the file. An edit comes back in it, or is a QuothError."""
    text = re.sub(r"(?<![ \t])[ \t]*\r?\n", "\n", text.removeprefix("\ufeff").rstrip() + "\n")
    report, excerpts = _load(format).read(text)
    return Shared(report, ["".join(excerpt) for excerpt in excerpts])


def _load(format: str) -> Format:
    if format not in _MODULES:
        raise UsageError(f"There is no format {format!r}: use md, html or json.")
    return import_module(f"{__name__}.{_MODULES[format]}")
