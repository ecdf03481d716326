"""BibTeX and BibLaTeX files."""

import logging
import plistlib
import re
from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import (
    parse_single_name_into_parts,
    split_multiple_persons_names,
)
from bibtexparser.model import Field

from pkb.bibliographies.attachments import files_named, is_supplement
from pkb.bibliographies.bibtex_entry import Abbreviation, entry_of
from pkb.bibliographies.items import Bibliography, Item, id_for
from pkb.bibliographies.latex import text_of
from pkb.cancelling import checkpoint
from pkb.content import one_line
from pkb.papers.description import Description
from pkb.papers.identifiers import arxiv_id_in, identifier
from pkb.papers.names import Name
from pkb.papers.reference import Reference, Type
from pkb.papers.text import line_in, paragraphs_in, partial_date, retraction_in, year_of

logging.getLogger("bibtexparser").addHandler(logging.NullHandler())  # we report what it skips

Fields = dict[str, str]

_TYPES: dict[str, Type] = {
    "article": "article",
    **dict.fromkeys(["inproceedings", "conference"], "conference"),
    **dict.fromkeys(["incollection", "inbook"], "chapter"),
    **dict.fromkeys(["book", "collection", "proceedings", "mvbook"], "book"),
    **dict.fromkeys(["phdthesis", "mastersthesis", "thesis"], "thesis"),
    **dict.fromkeys(["techreport", "report"], "report"),
}
_START = re.compile(r"^[ \t]*@[ \t]*(\w+)\s*[{(]\s*([^\s,={}]*(?=\s*[,\n]))?", re.MULTILINE)
_FIELD = re.compile(
    r"""(?:^|(?<=[,}"\d]))[ \t]*\b([a-zA-Z][\w-]*)\s*=\s*(?=[{"\w])""", re.MULTILINE
)
_PIECE = re.compile(r'\\.|[{}"#=]', re.DOTALL)


def read(text: str, folder: Path) -> Bibliography:
    found, strings = Bibliography(), Fields()
    entries: list[tuple[str, str, Fields, str]] = []
    for line, source in _blocks(text):
        checkpoint()
        parsed = parse_string(source, parse_stack=[])
        for string in parsed.strings:
            strings[string.key.lower()] = _value(string.value, strings)
        sound = [e for e in parsed.entries if not any(map(_runs_on, e.fields))]
        for entry in sound:
            written = {field.key.lower(): field.value for field in entry.fields}
            fields = {name: _value(value, strings) for name, value in written.items()}
            entries.append((entry.entry_type.lower(), entry.key, fields, ""))
        start = None if sound else _START.match(source)
        if start and start[1].lower() not in ("comment", "preamble", "string"):
            fault = f"the entry on line {line} is broken (a comma or a brace may be missing)"
            fields = {}
            for name, value in _salvaged(source):
                fields.setdefault(name, _value(value, strings))
            entries.append((start[1].lower(), start[2] or "", fields, fault))
    by_key = {key.lower(): fields for _, key, fields, _ in entries}
    for number, (kind, key, fields, fault) in enumerate(entries, 1):
        if parent := by_key.get(fields.get("crossref", "?").lower()):
            own = ("abstract", "doi", "file", "subtitle", "title", "url")
            shared = {name: value for name, value in parent.items() if name not in own}
            fields = {"booktitle": parent.get("title", "")} | shared | fields
        description = _description(kind, key, fields)
        tags = re.split(
            r"[,;]", text_of(f"{fields.get('keywords', '')},{fields.get('groups', '')}")
        )
        abstract = re.split(r"\n\s*\n", fields.get("abstract", ""))
        files = sorted(_files(fields), key=lambda file: is_supplement(file[0], description.title))
        item = Item(
            id_for(description) or f"entry {number}",
            description,
            tuple(paragraphs_in("\n\n".join(map(text_of, abstract)))),
            files_named((path for _, path in files), folder),
            tuple(filter(None, map(str.strip, tags))),
        )
        found.add(item, fault)
    return found


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """Each entry with its line number. Parsed apart, a broken one cannot swallow the next."""
    starts = [0, *(start.start() for start in _START.finditer(text)), len(text)]
    line = 1
    for start, end in pairwise(starts):
        yield line, _without_comments(text[start:end])
        line += text.count("\n", start, end)


def _without_comments(source: str) -> str:
    """Inside a value, a line that begins with "%" goes on from the figure before it."""
    kept = ""
    for line in source.split("\n") if "%" in source else [source]:
        if not line.lstrip().startswith("%") or _is_in_value(kept):
            kept += f"{line}\n"
    return kept


def _is_in_value(start: str) -> bool:
    """Whether the start of an entry breaks off inside the braces or quotes of a field."""
    depths = [depth for _, depth in _pieces(start.partition(",")[2])]
    return bool(depths) and min(depths) >= 0 and depths[-1] > 0


def _runs_on(field: Field) -> bool:
    """Whether it has silently swallowed its neighbour, as it does where a comma is missing."""
    value: str = field.value
    if len(field.key.split()) > 1:
        return True
    return "=" in value and any(not depth and piece[0] == "=" for piece, depth in _pieces(value))


def _pieces(value: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each character of syntax, with the number of braces and quotes that are open after it."""
    braces, is_quoted = 0, False
    for piece in _PIECE.finditer(value):
        braces += {"{": 1, "}": -1}.get(piece[0], 0)
        is_quoted ^= piece[0] == '"' and not braces
        yield piece, braces + is_quoted


def _salvaged(source: str) -> Iterator[tuple[str, str]]:
    """The fields of an entry that does not parse: each runs up to where the next begins."""
    pieces = _FIELD.split(source)
    for name, value in zip(pieces[1::2], pieces[2::2], strict=True):
        depth = 0
        for piece, depth in _pieces(value):
            if depth < 0 or (not depth and piece[0] in '}"'):
                value = value[: piece.end() - (depth < 0)]
                break
        yield (
            name.lower(),
            value.strip().rstrip(",") + ("}" * depth if value.startswith("{") else ""),
        )


def _value(written: str, strings: Mapping[str, str]) -> str:
    """Without its enclosure, and with the abbreviations that "#" joins spelled out."""
    if re.fullmatch(r"[a-zA-Z][\w.-]*", written) and written.lower() not in strings:
        return Abbreviation(written)
    parts, start = [], 0
    for piece, depth in _pieces(written) if "#" in written else ():
        if piece[0] == "#" and not depth:
            parts.append(written[start : piece.start()])
            start = piece.end()
    return "".join(
        part[1:-1]
        if part[:1] + part[-1:] in ("{}", '""')
        else strings.get(part.lower(), part.strip('"'))
        for part in map(str.strip, [*parts, written[start:]])
    )


def _description(kind: str, key: str, fields: Fields) -> Description:
    def first(*names: str) -> str:
        return next(filter(None, (line_in(text_of(fields.get(name, ""))) for name in names)), "")

    def verbatim(name: str) -> str:
        return re.sub(r"\\(?=[_%&#~$])|\\url|[{}]", "", fields.get(name, "")).strip()

    title = ": ".join(filter(None, [first("title"), first("subtitle")]))
    published = partial_date(first("date") or f"{first('year')}-{first('month')}")
    venue, linked = first("journaltitle", "journal", "booktitle"), identifier(verbatim("url"))
    archive = first("archiveprefix", "eprinttype").lower() or "arxiv"
    arxiv_id = arxiv_id_in(f"{archive}:{verbatim('eprint')} {venue} {verbatim('url')}")
    is_preprint = re.match(r"(?i)(?:ar|bior|medr)xiv|corr$", venue) or (
        arxiv_id and kind in ("misc", "online", "unpublished", "article") and not venue
    )
    reference = Reference(
        authors=_names(fields.get("author", "")),
        year=year_of(published),
        venue="" if arxiv_id and is_preprint else venue,
        doi=verbatim("doi") or (linked.doi if linked else ""),
        arxiv_id=arxiv_id,
        retraction=retraction_in(title) or retraction_in(first("note")),
        citation_key=key,
        type="preprint" if is_preprint else _TYPES.get(kind, ""),
        editors=_names(fields.get("editor", "")),
        volume=first("volume"),
        issue=first("number", "issue"),
        pages=first("pages"),
        publisher=first("publisher", "school", "institution", "organization"),
        url=verbatim("url") or verbatim("howpublished"),
        entry=entry_of(kind, fields),
    )
    return Description(title, reference, published)


def _names(written: str) -> tuple[Name, ...]:
    """They are split before they are decoded, since braces mark the name of an organisation."""
    names = []
    for each in split_multiple_persons_names(one_line(written)):
        parts = parse_single_name_into_parts(each, strict=False)
        pieces = (parts.von + parts.last, parts.first, parts.jr)
        names.append(Name(*(text_of(" ".join(piece)) for piece in pieces)))
    return tuple(names)


def _files(fields: Fields) -> Iterator[tuple[str, str]]:
    """Each file's label and path. Zotero, JabRef and Mendeley write "label:path:type;…"."""
    for name, value in fields.items():
        if name.startswith("bdsk-file"):  # BibDesk's
            with suppress(ValueError, LookupError, TypeError):
                link = plistlib.loads(b64decode(value), fmt=plistlib.FMT_BINARY)
                yield "", str(link["relativePath"])
        elif name in ("file", "pdf", "local-url"):
            value = re.sub(r"\s*\n\s*", " ", value).replace(r"$\backslash$", "\\")
            value = re.sub(r"\{\\[^a-zA-Z]\{?\w?\}?\}", lambda accent: text_of(accent[0]), value)
            for each in re.split(r"(?<!\\);", value):
                parts = re.split(
                    r"(?<!\\):(?![\\/])|(?<![\\])(?<!\b[A-Za-z])(?<!file):(?!//)", each
                )
                path = ":".join(parts[1:-1]) if len(parts) > 2 else each.strip(":")
                yield parts[0] if len(parts) > 2 else "", re.sub(r"\\([\\:;_&%#$])", r"\1", path)
