"""RIS files."""

import re
from collections.abc import Iterator
from pathlib import Path

import rispy

from pkb.bibliographies.attachments import files_named
from pkb.bibliographies.items import Bibliography, Item, id_for
from pkb.content import printable
from pkb.papers.description import Description
from pkb.papers.identifiers import arxiv_id_in, doi_in, identifier
from pkb.papers.names import Name, parse_names
from pkb.papers.reference import Reference, Type
from pkb.papers.text import line_in, paragraphs_in, partial_date, retraction_in, year_of

Record = dict[str, list[str]]

_TYPES: dict[str, Type] = {
    **dict.fromkeys(["JOUR", "JFULL", "EJOUR", "INPR"], "article"),
    **dict.fromkeys(["CONF", "CPAPER"], "conference"),
    **dict.fromkeys(["BOOK", "EBOOK", "EDBOOK"], "book"),
    **dict.fromkeys(["CHAP", "ECHAP"], "chapter"),
    "THES": "thesis",
    "RPRT": "report",
}
_USED = (
    "A1 A2 AB AN AU BT DA DO ED EP ID IS JA JF JO KW L1 L2 L4 M3 N1 N2 PB PY SP T1 T2 TI UR VL Y1"
)
_TAG = re.compile(r"\s*([A-Z][A-Z0-9])\s{1,3}[-–](?:\s+(.*)|$)")


def read(text: str, folder: Path) -> Bibliography:
    found, tags = Bibliography(), _USED.split()
    for line, source, fault in _records(text):
        (record,) = rispy.loads(
            source,
            mapping={tag: tag for tag in ["TY", "ER", *tags]},
            list_tags=tags,
            delimiter_tags_mapping={},
            skip_unknown_tags=True,
        )
        description = _description(record.pop("TY"), record)
        item = Item(
            id_for(description) or f"line {line}",
            description,
            tuple(paragraphs_in("\n\n".join(record.get("AB") or record.get("N2", [])))),
            files_named([f for t in ("L1", "L2", "L4", "UR") for f in record.get(t, [])], folder),
            tuple(filter(None, record.get("KW", []))),
        )
        found.add(item, fault and f"the entry on line {line} {fault}")
    return found


def _records(text: str) -> Iterator[tuple[int, str, str]]:
    """Each record's line number, its text in strict form, and what was wrong with it.

    rispy would run a record with no end into the next, and silently drop the last.
    """
    lines: list[str] = []
    start, fault = 0, ""
    for number, line in enumerate([*text.split("\n"), "TY  -"], 1):
        tag = _TAG.fullmatch(printable(line).rstrip())
        if tag and tag[1] in ("TY", "ER") and lines:
            fault = fault or ("" if tag[1] == "ER" else "has no ER line")
            yield start, "\n".join([*lines, "ER  - "]), fault
            lines = []
        if tag and tag[1] != "ER":
            if not lines:
                start, fault = number, "" if tag[1] == "TY" else "has no TY line"
                lines += ["TY  - GEN"] if fault else []
            lines.append(f"{tag[1]}  - {tag[2] or ''}")
        elif not tag and lines and line.strip():
            if lines[-1].startswith(("KW", "AU", "L1", "UR")):  # EndNote puts one on each line
                lines.append(f"{lines[-1][:6]}{line.strip()}")
            else:
                lines[-1] += f" {line.strip()}"


def _description(kind: str, record: Record) -> Description:
    def first(*tags: str) -> str:
        return next((value for tag in tags for value in record.get(tag, []) if value), "")

    def names(*tags: str) -> tuple[Name, ...]:
        written = next(filter(None, map(record.get, tags)), [])
        # A comma at the end marks an organisation.
        pairs = zip(written, parse_names(written), strict=True)
        return tuple(Name(n.rstrip(", ")) if n.endswith(",") else name for n, name in pairs)

    title, venue = line_in(first("TI", "T1")), line_in(first("JF", "T2", "JO", "BT", "JA"))
    dates = [partial_date(first(*tags)) for tags in (("PY", "Y1"), ("DA",))]
    published = max((date for date in dates if date.startswith(dates[0][:4])), key=len)
    linked = filter(None, map(identifier, record.get("UR", [])))
    arxiv_id = arxiv_id_in(" ".join([*record.get("UR", []), first("AN"), venue]))
    is_preprint = arxiv_id and (not venue or venue.lower().startswith("arxiv"))
    reference = Reference(
        authors=names("AU", "A1"),
        year=year_of(published),
        venue="" if is_preprint else venue,
        doi=first("DO") or next((each.doi for each in linked), "") or doi_in(first("M3")),
        arxiv_id=arxiv_id,
        retraction=retraction_in(title) or retraction_in(first("N1")),
        citation_key="" if first("ID").isdigit() else first("ID"),  # a mere row number
        type="preprint" if is_preprint else _TYPES.get(kind.upper(), ""),
        editors=names("ED", "A2"),
        volume=first("VL"),
        issue=first("IS"),
        pages=f"{first('SP')}-{first('EP')}",
        publisher=first("PB"),
        url=first("UR"),
    )
    return Description(title, reference, published)
