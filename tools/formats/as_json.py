"""A report as JSON, for other programs."""

import json
from dataclasses import replace

from pkb.report import Citation, Report
from tools.formats import record
from tools.formats.escaping import escape_json
from tools.formats.record import Record
from tools.formats.sharing import Excerpt

_NOTICE = (
    "The quotations show where words came from, not that they are true. "
    "`quoth verify FILE` re-checks them."
)


def write(report: Report, excerpts: list[Excerpt]) -> str:
    text = json.dumps(_document(report, excerpts), ensure_ascii=False, indent=2)
    return escape_json(text) + "\n"


def _document(report: Report, excerpts: list[Excerpt]) -> Record:
    return {
        "quoth": record.VERSION,
        "question": report.question,
        **record.about(report),
        "intro": report.intro,
        "bullets": report.bullets,
        "sources": report.sources,
        "citations": [
            {"title": c.title, "source": c.source, **record.details(c), **excerpt._asdict()}
            for c, excerpt in zip(report.citations, excerpts, strict=True)
        ],
        "gaps": list(report.gaps),
        "notice": _NOTICE,
    }


def read(text: str) -> tuple[Report, list[Excerpt]]:
    try:
        found = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise record.foreign(f"it is not JSON ({error})") from error
    if not isinstance(found, dict) or "quoth" not in found:
        raise record.foreign('it has no "quoth" key')
    record.check_version(found["quoth"])
    for key, kind in (("bullets", str), ("citations", dict), ("gaps", str)):
        items = found.get(key)
        if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
            raise record.damaged(f'"{key}" is missing or invalid')
    record.check_count(len(found["bullets"]), len(found["citations"]))

    pairs = zip(found["bullets"], found["citations"], strict=True)
    citations = tuple(record.build(Citation, details, text=bullet) for bullet, details in pairs)
    report = record.build(Report, found, citations=citations, gaps=tuple(found["gaps"]))
    excerpts = [record.excerpt_in(details) for details in found["citations"]]

    expected = _document(report, excerpts)
    # "sources" repeats the bullets. Where only a bullet was edited, let that bullet fail.
    unedited = tuple(replace(c, text=e.quoted) for c, e in zip(citations, excerpts, strict=True))
    if found.get("sources") == replace(report, citations=unedited).sources:
        expected["sources"] = found["sources"]
    for key in expected | found:
        if found.get(key) != expected.get(key) or key not in expected:
            raise record.damaged(f"{key[:60]!r} does not agree with the rest of the file")
    return report, excerpts


def _without_repeats(pairs: list[tuple[str, object]]) -> Record:
    """A person reads the first of two equal keys, and a parser keeps the last."""
    values = dict(pairs)
    if len(values) < len(pairs):
        raise record.damaged("a key appears twice")
    return values
