"""An HTML tree as blocks. Web pages come through here, and so do most other formats."""

from collections.abc import Mapping
from types import MappingProxyType

from pkb.content import Block
from pkb.readers.outline import Outline
from pkb.readers.tree.elements import Element, links, parse, text_of
from pkb.readers.tree.notation import spell_out
from pkb.readers.tree.walk import Walk

__all__ = ["Element", "add", "blocks", "links", "opening_title", "parse", "spell_out", "text_of"]


def add(
    root: Element, outline: Outline, units: Mapping[Element, str] = MappingProxyType({})
) -> None:
    """Add the text under `root`. `units` is for elements that are cited by a unit of their own."""
    spell_out(root)
    Walk(outline, units).through(root)


def blocks(root: Element) -> tuple[Block, ...]:
    """The text under `root`, in order."""
    outline = Outline()
    add(root, outline)
    return outline.blocks()


def opening_title(root: Element) -> str:
    """The text of the top-level heading that a document opens with, if it opens with one."""
    heading = next(root.iter("h1"), None)
    if heading is None:
        return ""
    first, own = (next(filter(str.strip, part.itertext()), "") for part in (root, heading))
    return text_of(heading) if first == own else ""
