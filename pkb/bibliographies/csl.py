"""CSL-JSON, which Zotero and pandoc write, and in which Crossref answers."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pkb.bibliographies.attachments import files_named
from pkb.bibliographies.items import Bibliography, Item, id_for
from pkb.papers.description import Description
from pkb.papers.identifiers import arxiv_id_in, doi_in, identifier
from pkb.papers.names import Name, parse_name
from pkb.papers.reference import Reference, Type
from pkb.papers.text import line_in, paragraphs_in, partial_date, retraction_in, year_of

_TYPES: dict[str, Type] = {
    **dict.fromkeys(["article-journal", "journal-article"], "article"),
    **dict.fromkeys(["paper-conference", "proceedings-article"], "conference"),
    **dict.fromkeys(["chapter", "book-chapter"], "chapter"),
    **dict.fromkeys(["book", "monograph", "edited-book"], "book"),
    **dict.fromkeys(["thesis", "dissertation"], "thesis"),
    "report": "report",
    "posted-content": "preprint",
}
_OWN_KEYS = re.compile(r'"(?:issued|container-title|DOI|citation-key|family|date-parts)"\s*:')
_OWN_TYPES = re.compile(rf'"type"\s*:\s*"(?:{"|".join(_TYPES)}|article|webpage)"')


def is_csl(head: str) -> bool:
    """Whether the start of a JSON file looks like a bibliography."""
    return bool(_OWN_KEYS.search(head) or (_OWN_TYPES.search(head) and '"title"' in head))


def read(text: str, folder: Path) -> Bibliography:
    found = Bibliography()
    for name, record in _records(text):
        if not isinstance(record, dict):
            found.skipped[name] = record if isinstance(record, Broken) else "it is not an entry"
            continue
        description = description_of(record)
        files = record.get("file") or []
        files = re.split(r";", files) if isinstance(files, str) else _listed(files)
        item = Item(
            id_for(description) or name,
            description,
            tuple(paragraphs_in(_text(record.get("abstract")))),
            files_named(map(_text, files), folder),
            tuple(filter(None, map(str.strip, re.split("[,;]", _text(record.get("keyword")))))),
        )
        found.add(item)
    return found


class Broken(str):
    """Why an entry is not JSON."""


def _records(text: str) -> Iterator[tuple[str, object]]:
    """Each entry with a name for it. Where the file is broken, those that still parse."""
    try:
        whole = json.loads(text, strict=False)
    except ValueError:
        yield from _salvaged(text)
        return
    if isinstance(whole, dict):
        whole = whole.get("items") or whole.get("references") or whole
    yield from ((f"entry {n}", record) for n, record in enumerate(_listed(whole), 1))


def _salvaged(text: str) -> Iterator[tuple[str, object]]:
    decoder, end = json.JSONDecoder(strict=False), 0
    for start in re.finditer(r'\{\s*"(?!family|given|literal|date-parts|raw|items|non-dr)', text):
        if start.start() >= end:
            name = f"line {text.count(chr(10), 0, start.start()) + 1}"
            try:
                record, end = decoder.raw_decode(text, start.start())
            except json.JSONDecodeError as error:
                record = Broken(f"it is not valid JSON ({error.msg.lower()}, line {error.lineno})")
            yield name, record


def description_of(record: Mapping[str, Any]) -> Description:
    def first(*names: str) -> str:
        return next(filter(None, (_text(record.get(name)) for name in names)), "")

    title, subtitle = line_in(first("title")), line_in(first("subtitle"))
    if subtitle and subtitle.lower() not in title.lower():
        title = f"{title}: {subtitle}"
    dates = (date_of(record.get(name)) for name in ("issued", "published", "posted"))
    published, venue = next(filter(None, dates), ""), line_in(first("container-title"))
    linked, note = identifier(first("URL")), first("note")
    arxiv_id = arxiv_id_in(f"{first('URL')} {first('number')} {note} {venue}")
    is_preprint = (arxiv_id and not venue) or first("genre").lower() == "preprint"
    pinned = re.search(r"(?im)^citation key: *(\S+)", note)
    own_id = first("id") if re.fullmatch(r"(?!https?:)[^\W\d]\S*", first("id")) else ""
    reference = Reference(
        authors=tuple(map(_name, _listed(record.get("author")))),
        year=year_of(published),
        venue=venue,
        doi=first("DOI", "doi") or (linked and linked.doi) or doi_in(note.partition("DOI:")[2]),
        arxiv_id=arxiv_id,
        retraction=retraction_in(title) or retraction_in(note),
        citation_key=first("citation-key") or (pinned[1] if pinned else own_id),
        type="preprint" if is_preprint else _TYPES.get(first("type"), ""),
        editors=tuple(map(_name, _listed(record.get("editor")))),
        volume=first("volume"),
        issue=first("issue"),
        pages=first("page", "article-number"),
        publisher=line_in(first("publisher")),
        url=first("URL"),
    )
    return Description(title, reference, published)


def date_of(date: Any) -> str:
    if not isinstance(date, dict):
        return partial_date(_text(date))
    parts = _listed(next(iter(_listed(date.get("date-parts"))), None))
    written = "-".join(map(_text, parts)) or _text(date.get("raw") or date.get("literal"))
    return partial_date(written)


def _name(person: Any) -> Name:
    if not isinstance(person, dict):
        return parse_name(_text(person))

    def words(*keys: str) -> str:
        return " ".join(line_in(_text(person.get(key))) for key in keys).strip()

    family = words("dropping-particle", "non-dropping-particle", "family")
    return Name(family or words("literal", "name"), words("given"), words("suffix"))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _text(value: Any) -> str:
    """Crossref gives a list where CSL has one value."""
    value = next(iter(_listed(value)), None)
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    return str(value) if isinstance(value, str | int) else ""
