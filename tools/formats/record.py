"""The part of a file that is for `quoth verify`, and the check that nothing else is in the file.

A reader picks out the visible words, writes the report again and compares the two files. So no
addition, hidden element or changed style goes unnoticed, and no reader has to foresee them. The
price: whatever changes what a format writes makes a new VERSION.
"""

import json
import re
from dataclasses import asdict, fields
from itertools import zip_longest
from typing import Any, TypeVar

from pkb.content import Locator, one_line
from pkb.errors import QuothError
from pkb.report import EXPORT_MARK, Citation, Report
from tools.formats.attribution import STATUS_NOTICES, TEXT_FRAGMENT
from tools.formats.escaping import escape_json
from tools.formats.sharing import Excerpt

VERSION = 1

Record = dict[str, Any]
T = TypeVar("T", Citation, Report)

_VISIBLE = ("text", "title", "source", "locator")


def damaged(cause: str) -> QuothError:
    return QuothError(f"The report was edited or damaged: {cause}. Export it again.")


def foreign(cause: str) -> QuothError:
    return QuothError(f"This is not a whole Quoth report: {cause}. Use a file written by --out.")


def check_version(version: object) -> None:
    if str(version) != str(VERSION):
        raise QuothError("Another version of Quoth wrote this report. Upgrade, or export it again.")


def about(report: Report) -> Record:
    return {"status": report.status, "model": report.model, "created": report.created}


def details(citation: Citation) -> Record:
    return {name: value for name, value in asdict(citation).items() if name not in _VISIBLE}


def comment(records: list[Record]) -> str:
    """One record a line, without the characters that end a comment or that Obsidian acts on."""
    lines = (escape_json(json.dumps(r, ensure_ascii=False), also="<>[]%#$`") for r in records)
    return "\n".join([f"{EXPORT_MARK}{VERSION}", *lines, "-->"])


def records_in(text: str) -> list[Record]:
    """The records of the last such comment: quoted code may hold an earlier one."""
    _, opened, rest = text.rpartition(f"\n{EXPORT_MARK}")
    body, closed, _ = rest.partition("\n-->")
    if not opened or not closed:
        raise foreign("its closing record is missing")
    version, *lines = body.split("\n")
    check_version(version)
    try:
        records = [json.loads(line) for line in lines]
    except (ValueError, RecursionError):
        records = []
    if not records or not all(isinstance(record, dict) for record in records):
        raise damaged("its closing record is unreadable")
    return records


def build(cls: type[T], record: Record, **visible: Any) -> T:
    """A report or a citation from values that anyone may have written."""
    values: Record = {"locator": Locator()} | record | visible
    for field in fields(cls):
        value = values.get(field.name)
        if field.name == "status":
            valid = isinstance(value, str) and value in STATUS_NOTICES
        elif field.type is int:
            valid = type(value) is int and value >= 0
        else:
            valid = field.type is not str or isinstance(value, str)
        if not valid:
            raise damaged(f'"{field.name}" is missing or invalid')
    return cls(**{field.name: values[field.name] for field in fields(cls)})


def excerpt_in(record: Record) -> Excerpt:
    parts = [record.get(name) for name in Excerpt._fields]
    if not all(isinstance(part, str) for part in parts):
        raise damaged("an excerpt is missing")
    return Excerpt._make(parts)


def check_count(quotations: int, *others: int) -> None:
    for other in others:
        if other != quotations:
            raise damaged(f"quotations and sources do not pair up ({quotations} and {other})")


def check_same(found: str, expected: str) -> None:
    pairs = zip_longest(found.split("\n"), expected.split("\n"), fillvalue="\0")
    for number, (line, wanted) in enumerate(pairs, 1):
        if _aimless(line) != _aimless(wanted):
            words = one_line(re.sub(r"<[^<>]*>", " ", line)) or one_line(line)
            shown = f" ({words[:60]!r})" if words else ""
            raise damaged(f"line {number}{shown} does not agree with the rest of the file")


def _aimless(line: str) -> str:
    """An edited quotation no longer matches its link's words. It is the quotation that fails."""
    return TEXT_FRAGMENT.sub(":~:", line)
