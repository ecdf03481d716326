"""A report as JSON, for other programs."""

import json
from dataclasses import replace

from pkb.report import Citation, Report
from tools.exports import record
from tools.exports.attribution import LIMITS_NOTICE
from tools.exports.escaping import escape_json
from tools.exports.record import Fields
from tools.exports.sharing import Excerpt, Shared


def write(shared: Shared) -> str:
    return escape_json(json.dumps(_document(*shared), ensure_ascii=False, indent=2)) + "\n"


def _document(report: Report, excerpts: list[Excerpt]) -> Fields:
    return {
        "quoth": record.version_for(report.citations),
        "question": report.question,
        "status": report.status,
        "model": report.model,
        "created": report.created,
        "intro": report.intro,
        "bullets": report.bullets,
        "sources": report.sources,
        "citations": [
            {name: value for name, value in c.as_dict().items() if name != "text"}
            | excerpt._asdict()
            for c, excerpt in zip(report.citations, excerpts, strict=True)
        ],
        "gaps": list(report.gaps),
        "notice": LIMITS_NOTICE,
    }


def read(text: str) -> Shared:
    try:
        found = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise record.foreign(f"it is not JSON ({error})") from error
    if not isinstance(found, dict) or "quoth" not in found:
        raise record.foreign('it has no "quoth" key')
    version = record.check_version(found["quoth"])
    for key, kind in (("bullets", str), ("citations", dict), ("gaps", str)):
        items = found.get(key)
        if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
            raise record.damaged(f'"{key}" is missing or invalid')
    record.check_count(len(found["bullets"]), len(found["citations"]))

    unlocated: Fields = {"locator": {}} if version == 1 else {}
    pairs = zip(found["bullets"], found["citations"], strict=True)
    citations = tuple(
        record.build(Citation, unlocated | details, text=bullet) for bullet, details in pairs
    )
    report = record.build(Report, found, citations=citations)
    excerpts = [record.excerpt_in(details) for details in found["citations"]]

    expected: Fields = _document(report, excerpts) | {"quoth": version}
    if version == 1:
        for citation in expected["citations"]:
            del citation["locator"]
    # "sources" repeats the bullets. Where only a bullet was edited, let that bullet fail.
    unedited = tuple(replace(c, text=e.quoted) for c, e in zip(citations, excerpts, strict=True))
    if found.get("sources") == replace(report, citations=unedited).sources:
        expected["sources"] = found["sources"]
    for key in expected | found:
        if found.get(key) != expected.get(key) or key not in expected:
            raise record.damaged(f"{key[:60]!r} does not agree with the rest of the file")
    return Shared(report, excerpts)


def _without_repeats(pairs: list[tuple[str, object]]) -> Fields:
    """A person reads the first of two equal keys, and a parser keeps the last."""
    values = dict(pairs)
    if len(values) < len(pairs):
        raise record.damaged("a key appears twice")
    return values
