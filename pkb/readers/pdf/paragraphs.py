"""Lines as paragraphs, judged by where they stand."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from pkb.content import Role
from pkb.readers.pdf.page import Line, Page, same_size
from pkb.readers.pdf.spelling import Joiner, spelled_out
from pkb.readers.pdf.tables import cells
from pkb.readers.reflow import BULLET, NUMBERED, are_fields, ends_sentence

_FOOTNOTE = re.compile(r"⁽?[⁰¹²³⁴⁵⁶⁷⁸⁹]+⁾? ?\w{2}")


@dataclass(eq=False)
class Paragraph:
    lines: list[Line]
    joiner: Joiner
    runs_on: bool = False  # its last line reaches the margin
    is_heading: bool = False
    depth: int | None = None  # of its entry in the document's outline
    role: Role = ""
    headings: tuple[str, ...] = ()

    @cached_property
    def text(self) -> str:
        return spelled_out(self.joiner.join([line.marked_text for line in self.lines]))

    def extend(self, rest: "Paragraph") -> None:
        self.lines += rest.lines
        self.runs_on = rest.runs_on
        vars(self).pop("text", None)

    @property
    def page(self) -> int:
        return self.lines[0].page


@dataclass(frozen=True)
class Body:
    """The type in which most of a document is set."""

    size: float
    bold: bool
    leading: float  # the usual step between the lines of a paragraph, in ems


def body_of(pages: Sequence[Page]) -> Body:
    styles: Counter[tuple[float, bool]] = Counter()
    for page in pages:
        for line in page.lines:
            # Tables are often in smaller type, and may outweigh the prose.
            styles[line.size, line.bold] += len(line.text) if len(line.spans) == 1 else 1
    size, bold = max(styles, key=styles.__getitem__, default=(1.0, False))
    steps = Counter(
        round((above.baseline - below.baseline) / size, 1)
        for page in pages
        for above, below in pairwise(page.lines)
        if above.size == below.size == size and not ends_sentence(above.text)
    )
    leading = next((step for step, _ in steps.most_common() if 0.9 < step < 2.6), 1.2)
    return Body(size, bold, leading)


def right_margins(lines: list[Line]) -> dict[Line, float]:
    """For each line of a page, how far the lines around it reach."""
    return {
        line: _right_margin(line, lines[max(index - 4, 0) : index + 5])
        for index, line in enumerate(lines)
    }


def paragraphs_of(
    lines: list[Line], margins: dict[Line, float], body: Body, joiner: Joiner
) -> Iterator[Paragraph]:
    """Consecutive lines of one page as paragraphs."""
    start = 0
    for index, line in enumerate(lines):
        margin = margins[line]
        following = lines[index + 1] if index + 1 < len(lines) else None
        if following and _continues(line, following, margin, body):
            continue
        runs_on = len(line.text) > 25 and line.right > margin - 5 * line.size
        yield Paragraph(lines[start : index + 1], joiner, runs_on)
        start = index + 1


def was_cut(earlier: Paragraph, later: Paragraph) -> bool:
    """Whether the end of a column or page cut one paragraph into these two, in mid-sentence."""
    last, first = earlier.lines[-1], later.lines[0]
    if earlier.is_heading or later.is_heading or "contents" in (earlier.role, later.role):
        return False
    if _starts_item(first.text) or ends_sentence(last.text):
        return False
    has_turned = first.page > last.page or first.baseline > last.baseline + 2 * last.size
    if first.text[0].islower():
        return has_turned or earlier.runs_on
    if cells.is_caption(first.text) or first.bold or max(len(last.spans), len(first.spans)) > 1:
        return False
    # A capital may begin a new paragraph, so both sides must look like running text.
    is_wide = last.right - last.left > 0.7 * (first.right - first.left)
    is_open = earlier.runs_on and is_wide and not last.text.endswith((":", ";"))
    is_indented = len(later.lines) > 1 and first.left > later.lines[1].left + first.size / 2
    is_prose = len(later.lines) > 1 or later.runs_on or ends_sentence(first.text)
    return has_turned and is_open and is_prose and not is_indented


def _starts_item(text: str) -> bool:
    return bool(BULLET.match(text) or NUMBERED.match(text))


def _right_margin(line: Line, neighbours: list[Line]) -> float:
    reach = 4 * line.size
    column = [other for other in neighbours if abs(other.left - line.left) < reach]
    return max([other.right for other in column if line.bold or same_size(line, other)])


def _continues(line: Line, following: Line, margin: float, body: Body) -> bool:
    step = (line.baseline - following.baseline) / line.size
    if not same_size(line, following) or not 0 < step < max(body.leading, 1.2) * 1.25:
        return False
    if are_fields(line.text, following.text) or _FOOTNOTE.match(following.text):
        return False
    if len(following.spans) > 1 and following.spans[0].text.isdecimal():
        return False
    if BULLET.match(following.text) and following.text[0] != "–":
        return False
    if following.text[0].islower() and not NUMBERED.match(following.text):
        return len(line.text) > 20 or line.text.endswith("-") or line.size > 1.15 * body.size
    next_word = len(following.text.split()[0]) / len(following.text)
    room = min(next_word * (following.right - following.left), 10 * line.size) + 2 * line.size
    is_full = line.right + room > margin and line.right - line.left > 12 * line.size
    if line.bold != following.bold and (ends_sentence(line.text) or line.right < margin - room / 2):
        return False
    if ends_sentence(line.text) or line.text.endswith((":", ";")):
        is_indented = following.left > line.left + 0.8 * line.size
        if NUMBERED.match(following.text) or (is_indented and not _starts_item(line.text)):
            return False
    return is_full and not (NUMBERED.match(line.text) and NUMBERED.match(following.text))
