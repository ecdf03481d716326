"""References as a .bib file that BibTeX, Biber and pandoc all read."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from bibtexparser.entrypoint import write_string
from bibtexparser.library import Library
from bibtexparser.model import Entry, Field
from bibtexparser.writer import BibtexFormat

from pkb.papers.names import OTHERS, Name
from pkb.papers.reference import RETRACTED
from tools.exports.references.works import Work

# Each type's name, and the names of its fields for the venue and for the publisher.
_TYPES = {
    "article": ("article", "journal", "publisher"),
    "conference": ("inproceedings", "booktitle", "publisher"),
    "chapter": ("incollection", "booktitle", "publisher"),
    "book": ("book", "series", "publisher"),
    "thesis": ("phdthesis", "series", "school"),
    "report": ("techreport", "series", "institution"),
}
_OTHER = ("misc", "howpublished", "publisher")
# In each group, any one field stands for the others.
_ESSENTIALS = (
    "author editor",
    "title",
    "journal journaltitle booktitle howpublished",
    "year date pubstate",
    "volume",
    "number issue",
    "pages eid articleno",
    "doi",
)
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        # BibTeX counts even an escaped brace, so each is paired with one that prints nothing.
        "{": r"\{\vphantom{\}}",
        "}": r"\vphantom{\{}\}",
    }
)


def write(works: Sequence[Work]) -> str:
    layout = BibtexFormat()  # type: ignore[no-untyped-call]
    layout.indent, layout.block_separator, layout.trailing_comma = "  ", "\n", True
    library = Library(list(map(_entry, works)))
    return write_string(library, unparse_stack=[], bibtex_format=layout)


def _entry(work: Work) -> Entry:
    kind, fields = _composed(work)
    if own := work.reference.entry:
        kind, fields = own.type, _completed(dict(own.fields), fields)
    return Entry(kind, work.key, [Field(name, value) for name, value in fields.items()])


def _completed(own: dict[str, str], known: dict[str, str]) -> dict[str, str]:
    """The user's fields, with the essentials that they lack and any retraction."""
    for names in map(str.split, _ESSENTIALS):
        if own.keys().isdisjoint(names):
            own |= {name: known[name] for name in names if name in known}
    note = own.get("note", "")
    if "note" in known and RETRACTED not in note:
        own["note"] = f"{{{RETRACTED}. {note[1:]}" if note.startswith("{") else known["note"]
    return own


def _composed(work: Work) -> tuple[str, dict[str, str]]:
    """The type and the fields of an entry, from what is known of the work."""
    paper = work.reference
    is_incomplete = paper.type in ("article", "conference", "chapter") and not paper.venue
    kind, venue, publisher = _OTHER if is_incomplete else _TYPES.get(paper.type, _OTHER)
    fields = {
        "author": " and ".join(map(_name, paper.authors)),
        # BibTeX takes an editor only for a book or a part of one.
        "editor": " and ".join(map(_name, paper.editors)) if kind != "article" else "",
        "title": f"{{{_text(work.title)}}}",  # in braces, so that no style changes its capitals
        venue: _text(paper.venue),
        "year": str(paper.year or ""),
        "volume": _text(paper.volume),
        "number": _text(paper.issue),
        "pages": _text(paper.pages).replace("-", "--"),
        publisher: _text(paper.publisher),
        "doi": paper.doi,
        "eprint": paper.arxiv_id,
        "archiveprefix": "arXiv" if paper.arxiv_id else "",
        "url": quote(work.url, safe="%/:?@!$&'()*+,;=#[]"),
        "urldate": work.accessed,
        "note": work.note,
    }
    return kind, {name: f"{{{value}}}" for name, value in fields.items() if value}


def _name(name: Name) -> str:
    def part(text: str) -> str:
        is_ambiguous = re.search(r"(?i),|(?:^| )and(?: |$)", text)
        return f"{{{_text(text)}}}" if is_ambiguous else _text(text)

    if name == OTHERS:
        return "others"
    if not name.given:
        return f"{{{_text(name.family)}}}"
    return ", ".join(map(part, filter(None, [name.family, name.suffix, name.given])))


def _text(text: str) -> str:
    return text.translate(_ESCAPES)
