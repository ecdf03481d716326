"""anydoc's document as blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from itertools import groupby

import anydoc

from pkb.cancelling import checkpoint
from pkb.content import Content, one_line
from pkb.errors import Unreadable
from pkb.readers import tree
from pkb.readers.office import marks
from pkb.readers.outline import Outline
from pkb.readers.reflow import is_page_number, list_number

_LIST_STYLES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def convert(data: bytes, format_: anydoc.Format) -> anydoc.Document:
    try:
        return anydoc.to_document(data, format_)
    except anydoc.EncryptedError as error:
        raise Unreadable("it is encrypted") from error
    except anydoc.ResourceLimitError as error:
        raise Unreadable(f"it is too large to read ({error})") from error


@dataclass
class Renderer:
    """Writes anydoc's blocks as HTML. `remark` may give a paragraph's text again, with marks."""

    remark: Callable[[str], str | None] | None = None
    _following: list[str] = field(default_factory=list)  # what is anchored in the current block

    def document(self, document: anydoc.Document, asides: Sequence[str] = ()) -> Content:
        """A text with its notes after it, and then `asides`, such as its headers."""
        outline = Outline()
        links = self._add(document.blocks, outline)
        for kind in ("footnote", "endnote"):
            notes = (note for note in document.notes if note.kind == kind)
            for number, note in enumerate(notes, 1):
                outline.restart(f"{kind} {number}")
                links += self._add(note.blocks, outline)
        outline.restart()
        lines = (self._followed(f"<p>{self._bare(escape(aside))}</p>") for aside in asides)
        tree.add(tree.parse("".join(lines)), outline)
        return Content("", outline.blocks(), links=tuple(links))

    def slides(self, document: anydoc.Document) -> Content:
        """A deck in which each slide opens with a mark. anydoc quotes the speaker's notes."""
        outline = Outline()
        links = []
        for unit, blocks in groupby(_by_slide(document.blocks), key=lambda found: found[0]):
            checkpoint()
            outline.restart(unit)
            for are_notes, part in groupby(
                (b for _, b in blocks), lambda b: b.kind == "block_quote"
            ):
                outline.unit = f"{unit}, notes" if are_notes else unit
                links += self._add(list(part), outline)
        content = Content("", outline.blocks(), links=tuple(links))
        for first in content.blocks[:1]:
            if first.kind == "heading" and first.locator.unit == "slide 1":
                return replace(content, title=first.text)
        return content

    def _add(self, blocks: Sequence[anydoc.Block], outline: Outline) -> list[tuple[str, str]]:
        """Add some blocks, and return their links."""
        root = tree.parse("".join(self._followed(self._block(block)) for block in blocks))
        tree.add(root, outline)
        return list(tree.links(root))

    def _followed(self, markup: str) -> str:
        """A block, followed by the boxes and reviewers' comments that were anchored in it."""
        following, self._following = self._following, []
        return marks.as_html(markup + "".join(following))

    def _blocks(self, blocks: Sequence[anydoc.Block], label: str = "") -> str:
        return "".join(self._block(block, "" if n else label) for n, block in enumerate(blocks))

    def _block(self, block: anydoc.Block, label: str = "") -> str:
        if (content := block.content) is not None:
            tag = f"h{min(block.level, 6)}" if block.level else "p"
            text = self._paragraph(content)
            return f"<{tag}>{label}{text}</{tag}>" if text else ""
        if items := block.list:
            return "".join(
                self._blocks(item.blocks, _label(items, item, n))
                for n, item in enumerate(items.items)
            )
        if table := block.table:
            return self._table(table)
        if listing := block.text:
            return f"<pre>{escape(listing)}</pre>"
        return self._blocks(block.blocks or [])

    def _table(self, table: anydoc.Table) -> str:
        grid = [[cell for slot in row if (cell := slot.cell)] for row in table.grid]
        if table.kind == "layout":
            return "".join(self._blocks(cell.blocks) for row in grid for cell in row)
        # anydoc guesses at a header, and so takes "Tenant, Mara Lind" for one.
        header_rows = table.header_rows if max(map(len, grid), default=0) > 2 else 0
        parts = []
        for number, row in enumerate(grid):
            tag = "th" if number < header_rows else "td"
            parts.append("<tr>")
            parts += (
                f"<{tag} colspan={cell.col_span} rowspan={cell.row_span}>"
                + self._blocks(cell.blocks)
                for cell in row
            )
        return f"<table>{''.join(parts)}</table>"

    def _paragraph(self, content: list[anydoc.Inline]) -> str:
        marked = self.remark(plain(content)) if self.remark else None
        return self._bare(
            _inlines(content) if marked is None else escape(marked).replace("\v", "<br>")
        )

    def _bare(self, markup: str) -> str:
        """A paragraph with its boxes and comments taken out, to follow it."""
        for anchored, role in ((marks.ANNOTATION, "doc-annotation"), (marks.BOX, "")):
            self._following += (
                f'<div role="{role}">{text}</div>' for text in anchored.findall(markup)
            )
            markup = anchored.sub("", markup)
        return marks.UNIT.sub("", markup)


def margins(lines: Iterable[str]) -> list[str]:
    """The lines of headers and footers, which anydoc leaves out, each once."""
    return [line for line in dict.fromkeys(map(one_line, lines)) if not is_page_number(line)]


def plain(content: Sequence[anydoc.Inline]) -> str:
    """The bare text of a paragraph."""
    return "".join(
        " " if inline.kind == "line_break" else inline.text or plain(inline.content or [])
        for inline in content
    )


def _by_slide(blocks: list[anydoc.Block]) -> Iterator[tuple[str, anydoc.Block]]:
    unit = ""
    for block in blocks:
        if mark := marks.UNIT.search(plain(block.content or [])):
            unit = mark[1]
        yield unit, block


def _label(items: anydoc.List, item: anydoc.ListItem, index: int) -> str:
    """An item's number, by which a contract's clauses refer to each other."""
    if items.marker == "bullet":
        return ""
    number = list_number(items.start + index, _LIST_STYLES.get(items.marker, "1"))
    return f"{escape(item.marker_label or f'{number}.')} "


def _inlines(content: Sequence[anydoc.Inline]) -> str:
    parts = []
    for tags, inlines in groupby(content, key=_tags):
        markup = "".join(map(_inline, inlines))
        for tag in tags:
            markup = f"<{tag}>{markup}</{tag}>"
        parts.append(markup)
    return "".join(parts)


def _tags(inline: anydoc.Inline) -> list[str]:
    if not (style := inline.style):
        return []
    return [
        tag
        for tag, is_on in (("b", style.bold), ("code", style.code), ("s", style.strike))
        if is_on
    ]


def _inline(inline: anydoc.Inline) -> str:
    match inline.kind:
        case "text":
            return escape(inline.text or "")
        case "link":
            is_external = inline.target and inline.target.kind == "external"
            address = escape(inline.target.value) if inline.target and is_external else ""
            return f'<a href="{address}">{_inlines(inline.content or [])}</a>'
        case "line_break":
            return "<br>"
        case "math":
            return f"${escape(inline.text or '')}$"
        case "checkbox":
            return "☑ " if inline.checked else "☐ "
        case _:
            return ""
