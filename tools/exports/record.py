"""The part of an exported file that is for `quoth verify`: the whole report, as JSON."""

import json
from collections.abc import Iterable
from dataclasses import Field, fields
from typing import Any, TypeVar

from pkb.content import Locator
from pkb.errors import QuothError
from pkb.papers.reference import Reference
from pkb.report import EXPORT_MARK, Citation, Report
from tools.exports.attribution import STATUS_NOTICES
from tools.exports.escaping import escape_json
from tools.exports.sharing import Excerpt, Shared

VERSION = 3

Fields = dict[str, Any]
T = TypeVar("T", Citation, Report)


def damaged(cause: str) -> QuothError:
    return QuothError(f"The report was edited or damaged: {cause}. Export it again.")


def foreign(cause: str) -> QuothError:
    return QuothError(f"This is not a whole Quoth report: {cause}. Use a file written by --out.")


def check_version(version: object) -> int:
    if str(version) not in map(str, range(1, VERSION + 1)):
        raise QuothError("Another version of Quoth wrote this report. Upgrade, or export it again.")
    return int(str(version))


def version_for(citations: Iterable[Citation]) -> int:
    """Format 3 adds only what is said of papers, so a file with none stays in format 2."""
    return VERSION if any(citation.reference for citation in citations) else 2


def comment(shared: Shared) -> str:
    """One object a line, without the characters that end a comment or that Obsidian acts on."""
    report = shared.report
    objects = [{name: value for name, value in vars(report).items() if name != "citations"}]
    for citation, excerpt in zip(report.citations, shared.excerpts, strict=True):
        objects.append(citation.as_dict() | {"before": excerpt.before, "after": excerpt.after})
    lines = (escape_json(json.dumps(each, ensure_ascii=False), also="<>[]%#$`") for each in objects)
    return "\n".join([f"{EXPORT_MARK}{version_for(report.citations)}", *lines, "-->"])


def objects_in(text: str) -> tuple[int, list[Fields]]:
    """The format's number and the objects of the last such comment: code may hold another."""
    _, opened, rest = text.rpartition(EXPORT_MARK)
    body, closed, _ = rest.partition("\n-->")
    if not opened or not closed:
        raise foreign("its closing record is missing")
    number, *lines = body.split("\n")
    version = check_version(number)
    try:
        objects = [json.loads(line) for line in lines]
    except (ValueError, RecursionError):
        objects = []
    if not objects or not all(isinstance(each, dict) for each in objects):
        raise damaged("its closing record is unreadable")
    return version, objects


def shared_in(objects: list[Fields]) -> Shared:
    about, *cited = objects
    report = build(Report, about, citations=tuple(build(Citation, each) for each in cited))
    return Shared(report, [excerpt_in(each | {"quoted": each["text"]}) for each in cited])


def build(cls: type[T], found: Fields, **more: Any) -> T:
    """A report or a citation from values that anyone may have written."""
    values = found | more
    for field in fields(cls):
        value: Any = values.get(field.name)
        if not _is_valid(field, value):
            raise damaged(f'"{field.name}" is missing or invalid')
        if field.name == "gaps":
            values["gaps"] = tuple(value)
        elif field.name == "locator":
            values["locator"] = Locator.from_dict(value)
        elif field.name == "reference":
            values["reference"] = _reference(value)
    return cls(**{field.name: values[field.name] for field in fields(cls)})


def _reference(value: Any) -> Reference | None:
    try:
        return None if value is None else Reference.from_dict(value)
    except (TypeError, ValueError) as error:
        raise damaged('"reference" is invalid') from error


def _is_valid(field: Field[Any], value: Any) -> bool:
    match field.name:
        case "citations" | "reference":
            return True
        case "status":
            return isinstance(value, str) and value in STATUS_NOTICES
        case "gaps" | "headings":
            return isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)
        case "locator":
            known = {each.name: each for each in fields(Locator)}
            return isinstance(value, dict) and all(
                name in known and _is_valid(known[name], each) for name, each in value.items()
            )
    if field.type in (int, bool):
        return type(value) is field.type and value >= 0
    return isinstance(value, str)


def excerpt_in(found: Fields) -> Excerpt:
    parts = [found.get(name) for name in Excerpt._fields]
    if not all(isinstance(part, str) for part in parts):
        raise damaged("an excerpt is missing")
    return Excerpt._make(parts)


def check_count(quotations: int, *others: int) -> None:
    for other in others:
        if other != quotations:
            raise damaged(f"quotations and sources do not pair up ({quotations} and {other})")
