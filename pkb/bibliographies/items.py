"""What a bibliography holds, whichever format it is in."""

from dataclasses import dataclass, field, replace

from pkb.content import Content
from pkb.papers.description import Description


@dataclass(frozen=True)
class Item:
    id: str  # unique in its bibliography, and the same each time that it is read
    description: Description | None  # None for a file that Zotero holds with no record
    abstract: tuple[str, ...] = ()  # its paragraphs
    files: tuple[str, ...] = ()  # absolute paths, at which there may be no file
    tags: tuple[str, ...] = ()

    def over(self, content: Content) -> Content:
        """The content of one of its files, with this in place of what the file says of itself."""
        content = self.description.over(content) if self.description else content
        return replace(content, tags=(*content.tags, *self.tags))


@dataclass(frozen=True)
class Note:
    id: str
    content: Content
    file: str = ""  # that it holds highlights from


@dataclass
class Bibliography:
    items: dict[str, Item] = field(default_factory=dict)  # by id
    notes: list[Note] = field(default_factory=list)
    warnings: dict[str, str] = field(default_factory=dict)  # by the id of an item that was kept
    skipped: dict[str, str] = field(default_factory=dict)  # by the name of what was not

    def add(self, item: Item, warning: str = "") -> None:
        """Two items with one id are both kept, unless they say the same."""
        about = item.description
        if about and not (about.title or about.reference.identifier or item.files):
            self.skipped[item.id] = warning or "it has no title, identifier or file"
            return
        id, number = item.id, 1
        while id in self.items:
            if replace(self.items[id], id=item.id) == item:
                return
            id, number = f"{item.id}~{number + 1}", number + 1
            warning = "another entry has the same key"
        self.items[id] = replace(item, id=id)
        if warning:
            self.warnings[id] = warning


def id_for(description: Description) -> str:
    """For an entry that has no key."""
    reference = description.reference
    return reference.citation_key or reference.identifier or description.title[:80]
