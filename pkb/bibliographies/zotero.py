"""A Zotero data folder: its items with their files, collections, notes and highlights."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pkb.bibliographies import zotero_files
from pkb.bibliographies.attachments import is_supplement
from pkb.bibliographies.items import Bibliography, Item, Note
from pkb.bibliographies.zotero_files import Copy
from pkb.content import Block, Content, Locator, Reader
from pkb.papers.description import Description
from pkb.papers.identifiers import arxiv_id_in, doi_in, identifier
from pkb.papers.names import Name
from pkb.papers.reference import UNDATED_RETRACTION, Reference, Type
from pkb.papers.text import line_in, paragraphs_in, partial_date, retraction_in, year_of
from pkb.readers import tree

READER = Reader("Zotero", 1)

_TYPES: dict[str, Type] = {
    "journalArticle": "article",
    "conferencePaper": "conference",
    "bookSection": "chapter",
    "book": "book",
    "thesis": "thesis",
    "report": "report",
    "preprint": "preprint",
}
_VENUES = "publicationTitle proceedingsTitle bookTitle conferenceName websiteTitle blogTitle"
_NOT_AUTHORS = (
    "editor",
    "seriesEditor",
    "translator",
    "contributor",
    "reviewedAuthor",
    "bookAuthor",
)


def read(folder: Path) -> Bibliography:
    with zotero_files.copied(folder / "zotero.sqlite") as copy:
        return _Library(copy, folder).read()


class _Library:
    def __init__(self, copy: Copy, folder: Path) -> None:
        self._copy = copy
        self._folder = folder
        left_out = {id for table in ("deletedItems", "feedItems") for id in copy.ids(table)}
        self._items = {
            id: (key if library == 1 else f"{library}-{key}", kind)
            for id, key, library, kind in copy.rows(
                "SELECT itemID, key, libraryID, typeName FROM items "
                "JOIN itemTypesCombined USING (itemTypeID) ORDER BY itemID"
            )
            if id not in left_out
        }
        self._fields = copy.grouped(
            "SELECT itemID, fieldName, value FROM itemData JOIN itemDataValues USING (valueID) "
            "JOIN fieldsCombined USING (fieldID)"
        )
        self._creators = copy.grouped(
            "SELECT itemID, creatorType, lastName, firstName FROM itemCreators JOIN creators "
            "USING (creatorID) JOIN creatorTypes USING (creatorTypeID) ORDER BY orderIndex"
        )
        self._tags = self._tags_by_item()
        self._retracted = set(copy.ids("retractedItems"))
        self._keys = zotero_files.better_bibtex_keys(folder)

    def read(self) -> Bibliography:
        found, attachments = Bibliography(), dict(self._attachments())
        files, labels = defaultdict(list), {}
        for id, (parent, path) in attachments.items():
            files[parent or id].append(path)
            labels[path] = str(dict(self._fields[id]).get("title", ""))
        items: dict[int, Item] = {}
        for id, (key, kind) in self._items.items():
            if kind == "attachment" and id in files:
                items[id] = Item(key, None, (), tuple(files[id]), tuple(self._tags[id]))
            elif kind not in ("attachment", "note", "annotation"):
                fields = {name: str(value) for name, value in self._fields[id]}
                description = self._description(id, kind, fields)
                # The saved copy of a journal's page holds little more than the abstract.
                paths = [p for p in files[id] if not p.lower().endswith((".html", ".htm"))]
                paths = paths or ([] if description.reference.type else files[id])
                paths.sort(key=lambda path: is_supplement(labels[path], description.title))
                abstract = paragraphs_in(fields.get("abstractNote", "").replace("\n", "\n\n"))
                items[id] = Item(
                    key, description, tuple(abstract), tuple(paths), tuple(self._tags[id])
                )
        for item in items.values():
            found.add(item)
        found.notes += self._notes(items)
        marks = self._copy.grouped(
            "SELECT parentItemID, itemID, text, comment, pageLabel, position FROM itemAnnotations "
            "ORDER BY sortIndex",
            optional=True,
        )
        for id, (parent, path) in attachments.items():
            kept = [mark[1:] for mark in marks[id] if mark[0] in self._items]
            if kept and (owner := items.get(parent or id)):
                found.notes.append(Note(self._items[id][0], _highlights(owner, path, kept), path))
        return found

    def _description(self, id: int, kind: str, fields: Mapping[str, str]) -> Description:
        def first(names: str) -> str:
            return next(filter(None, map(fields.get, names.split())), "")

        def extra(name: str) -> str:
            found = re.search(rf"(?im)^{name}: *(\S+)", first("extra"))
            return found[1] if found else ""

        def people(is_author: bool) -> tuple[Name, ...]:
            return tuple(
                Name(family or "", given or "")
                for role, family, given in self._creators[id]
                if (role not in _NOT_AUTHORS if is_author else role == "editor")
            )

        title = line_in(first("title caseName nameOfAct subject"))
        published, linked = partial_date(first("date")[:10]), identifier(first("url"))
        venue = first(_VENUES)
        arxiv_id = arxiv_id_in(
            f"{first('archiveID')} {first('url')} arXiv:{extra('arxiv')} {venue}"
        )
        is_preprint = arxiv_id and venue.lower().startswith("arxiv")
        reference = Reference(
            authors=people(is_author=True),
            year=year_of(published),
            venue="" if is_preprint else venue,
            doi=first("DOI") or doi_in(extra("doi")) or (linked.doi if linked else ""),
            arxiv_id=arxiv_id,
            retraction=UNDATED_RETRACTION if id in self._retracted else retraction_in(title),
            citation_key=first("citationKey") or extra("citation key") or self._keys.get(id, ""),
            type="preprint" if is_preprint else _TYPES.get(kind, ""),
            editors=people(is_author=False),
            volume=first("volume"),
            issue=first("issue reportNumber"),
            pages=first("pages"),
            publisher=first("publisher university institution repository"),
            url=first("url"),
        )
        return Description(title, reference, published)

    def _attachments(self) -> Iterator[tuple[int, tuple[int | None, str]]]:
        """Each file that Quoth can read, with its parent. What is under a binned item is binned."""
        keys = dict(self._copy.rows("SELECT itemID, key FROM items"))
        for id, parent, written in self._copy.rows(
            "SELECT itemID, parentItemID, path FROM itemAttachments WHERE linkMode < 3 ORDER BY 1"
        ):
            is_kept = id in self._items and (parent is None or parent in self._items)
            if (
                is_kept
                and written
                and (path := zotero_files.attachment(self._folder, keys[id], written))
            ):
                yield id, (parent, path)

    def _tags_by_item(self) -> defaultdict[int, list[str]]:
        """A collection is a tag by its own name, and by its whole path."""
        tags = defaultdict[int, list[str]](list)
        binned = self._copy.ids("deletedCollections", "collectionID")
        sql = "SELECT collectionID, collectionName, parentCollectionID FROM collections"
        collections = {id: rest for id, *rest in self._copy.rows(sql) if id not in binned}
        for item, id in self._copy.rows("SELECT itemID, collectionID FROM collectionItems"):
            path: list[str] = []
            while id in collections and len(path) < len(collections):
                name, id = collections[id]
                path.insert(0, name)
            if id is None:
                tags[item] += dict.fromkeys(["/".join(path), *reversed(path[1:])])
        sql = "SELECT itemID, name FROM itemTags JOIN tags USING (tagID) ORDER BY name"
        for item, name in self._copy.rows(sql, optional=True):
            tags[item].append(str(name))
        return tags

    def _notes(self, items: Mapping[int, Item]) -> Iterator[Note]:
        for id, parent, markup in self._copy.rows(
            "SELECT itemID, parentItemID, note FROM itemNotes"
        ):
            key, kind = self._items.get(id, ("", ""))
            is_kept = kind == "note" and (parent is None or parent in items)
            if is_kept and markup and (blocks := tree.blocks(tree.parse(markup))):
                about = items[parent].description if parent else None
                title = f"Note on {_name_of(about)}" if about else blocks[0].text[:100]
                tags = (*self._tags[id], *(items[parent].tags if parent else ()))
                yield Note(key, Content(title, blocks, tags=tags, reader=READER))


def _highlights(item: Item, path: str, marks: Sequence[Sequence[Any]]) -> Content:
    """Each says whether it is the paper's words or the user's, and has the paper's retraction."""
    blocks = []
    for text, comment, label, position in marks:
        with suppress(ValueError, LookupError, TypeError):
            label = label or json.loads(position)["pageIndex"] + 1
        place = f" on p. {label}" if label else ""
        for words, what in ((text, "the paper’s words, highlighted"), (comment, "a comment")):
            unit = Locator(unit=what + place)
            blocks += [Block(each, "prose", unit) for each in paragraphs_in(words or "")]
    about, paper = item.description, None
    if about and about.reference.identifier:
        paper = Reference(doi=about.reference.doi, arxiv_id=about.reference.arxiv_id)
    title = f"Highlights in {_name_of(about) if about else Path(path).stem}"
    return Content(title, tuple(blocks), tags=item.tags, reader=READER, reference=paper)


def _name_of(paper: Description) -> str:
    return ", ".join(filter(None, [paper.reference.short_name, paper.title]))
