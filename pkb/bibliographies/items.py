"""What a bibliography holds, whichever format it is in."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from pkb.bibliographies.attachments import main_first
from pkb.content import Content
from pkb.papers.description import Description, attachment_title


@dataclass(frozen=True)
class Item:
    id: str  # unique in its bibliography, and the same each time that it is read
    description: Description | None  # None for a file that Zotero holds with no record
    abstract: tuple[str, ...] = ()  # its paragraphs
    files: tuple[str, ...] = ()  # absolute paths, the main one first; there may be no file at one
    tags: tuple[str, ...] = ()

    def over(self, source: str, content: Content) -> Content:
        """The content of one of its files, with this in place of what the file says of itself."""
        if self.description:
            content = self.description.over(content)
            is_attachment = source in self.files[1:]
            reference = content.reference and replace(content.reference, attachment=is_attachment)
            content = replace(content, reference=reference)
            if is_attachment:
                content = replace(content, title=attachment_title(Path(source).name, content.title))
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
        if about and len(item.files) > 1:
            item = replace(item, files=main_first(item.files, about.title))
        id, number = item.id, 1
        while id in self.items:
            if replace(self.items[id], id=item.id) == item:
                return
            id, number = f"{item.id}~{number + 1}", number + 1
            warning = "another entry has the same key"
        self.items[id] = replace(item, id=id)
        if warning:
            self.warnings[id] = warning

    def by_file(self) -> dict[str, Item]:
        """The item that describes each file: the first whose main file it is, or else names it."""
        items = list(reversed(self.items.values()))
        named = {file: item for item in items for file in item.files}
        return named | {item.files[0]: item for item in items if item.files}


def id_for(description: Description) -> str:
    """For an entry that has no key."""
    reference = description.reference
    return reference.citation_key or reference.identifier or description.title[:80]
