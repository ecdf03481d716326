"""What a bibliography or a service says of a paper, and how that is laid over its text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pkb.content import Block, Content, Locator, one_line
from pkb.papers.names import OTHERS
from pkb.papers.reference import Reference

HEADING_CHARS = 50


@dataclass(frozen=True)
class Description:
    title: str
    reference: Reference
    published: str = ""  # YYYY, YYYY-MM or YYYY-MM-DD

    @classmethod
    def from_dict(cls, found: Mapping[str, Any]) -> "Description":
        return cls(found["title"], Reference.from_dict(found["reference"]), found["published"])

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"reference": self.reference.as_dict()}

    def but(self, **changes: Any) -> "Description":
        """This, with some fields of its reference changed."""
        return replace(self, reference=replace(self.reference, **changes))

    def filled_from(self, other: "Description") -> "Description":
        """This, with the other's value wherever it has none."""
        reference = self.reference.filled_from(other.reference)
        year = str(reference.year or "")
        dates = [date for date in (self.published, other.published, year) if date.startswith(year)]
        return Description(self.title or other.title, reference, max(dates, key=len))

    def over(self, content: Content) -> Content:
        """The content, with this in place of what it says of itself."""
        own = Description(content.title, content.reference or Reference(), content.published)
        whole = self.filled_from(own)
        reference = whole.reference
        names = [name for name in reference.authors if name != OTHERS]
        properties = {
            "author": [form for name in names for form in dict.fromkeys([str(name), name.family])],
            "year": [str(reference.year)] if reference.year else [],
            "venue": [reference.venue] if reference.venue else [],
        }
        return replace(
            content,
            title=whole.title,
            author=", ".join(map(str, names)) or content.author,
            published=whole.published,
            reference=reference,
            properties={**content.properties, **{k: v for k, v in properties.items() if v}},
        )

    def without_full_text(self, abstract: Iterable[str] = ()) -> Content:
        """The paper as a document of its abstract's paragraphs, or failing those, of its title."""
        title = one_line(self.title) or self.reference.identifier or self.reference.citation_key
        blocks = tuple(_abstract_blocks(abstract))
        reference = replace(self.reference, extent="abstract" if blocks else "title")
        blocks = blocks or (Block(title, "heading", Locator(headings=(title,))),)
        return replace(self, reference=reference).over(Content(title, blocks))


def _abstract_blocks(paragraphs: Iterable[str]) -> Iterator[Block]:
    """In a structured abstract, a few words with no stop head the paragraph after them."""
    place, texts = Locator(headings=("Abstract",), role="abstract"), [*filter(one_line, paragraphs)]
    for index, text in enumerate(texts, 1):
        if index < len(texts) and len(text) < HEADING_CHARS and text[-1] not in ".?!。":
            place = replace(place, headings=("Abstract", text.rstrip(":")))
            yield Block(text, "heading", place)
        else:
            yield Block(text, "prose", place)


def attachment_title(name: str, title: str) -> str:
    """The title of a file that comes with a paper. The mark is first, where no list cuts it off."""
    return f"[Attachment: {name.replace(']', ')')}] {papers_title(title)}"


def papers_title(title: str) -> str:
    """The way back from `attachment_title`."""
    return re.sub(r"^\[Attachment: [^\]]*\] ", "", title)


def subject_of(title: str, reference: Reference | None) -> str:
    """What a look-up of a document asks about."""
    return (reference and reference.identifier) or letters(title)[:200]


def is_title(heading: str, title: str, reference: Reference | None) -> bool:
    """A paper's record may have its title without the subtitle, or with "RETRACTED" before it."""
    shorter, longer = sorted([letters(heading), letters(title)], key=len) if reference else ("", "")
    is_part = len(shorter) * 2 > len(longer) and shorter in longer
    return heading == title or is_part


def letters(text: str) -> str:
    """A title without its case, spaces and punctuation, in which two copies of it differ."""
    return "".join(filter(str.isalnum, text.casefold()))
