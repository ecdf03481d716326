"""What stands on a page. Positions are in points, with the text upright and y rising."""

from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from pkb.readers.pdf.spelling import unmarked


class Extent(Protocol):
    @property
    def left(self) -> float: ...
    @property
    def right(self) -> float: ...


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def turned(self, quarters: int) -> "Box":
        """The box once the page is turned clockwise about its origin."""
        box = self
        for _ in range(quarters):
            box = Box(box.bottom, -box.right, box.top, -box.left)
        return box


class Rule(NamedTuple):
    """A thin horizontal line: a border, a fraction's bar or a stroke through text."""

    y: float
    left: float
    right: float


class Divider(NamedTuple):
    """A place where one cell ends and the next begins."""

    x: float
    bottom: float
    top: float
    is_tab: bool = False  # not drawn, and known only by the text that starts there


@dataclass(slots=True, eq=False)
class Span:
    """Text on one baseline with no wide gap in it: a word, a line of prose or a cell."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    spaced: bool = True  # a space stands before it


@dataclass(slots=True, eq=False)
class Line:
    spans: list[Span]
    page: int
    baseline: float
    size: float
    has_leader: bool = False  # dots lead to its last span
    ocr: bool = False
    text: str = field(init=False)  # without the marks of struck text
    left: float = field(init=False)
    right: float = field(init=False)
    bold: bool = field(init=False)

    def __post_init__(self) -> None:
        self.text = unmarked(self.marked_text)
        self.left, self.right = self.spans[0].left, self.spans[-1].right
        self.bold = all(span.bold for span in self.spans)

    @property
    def marked_text(self) -> str:
        return " ".join([span.text for span in self.spans])


@dataclass
class Page:
    number: int  # physical, from 1
    box: Box
    lines: list[Line]  # in the order in which they were written
    label: str = ""
    rules: list[Rule] = field(default_factory=list)  # sorted
    asides: list[str] = field(default_factory=list)  # text that runs at an angle to the rest
    annotations: list[str] = field(default_factory=list)
    picture: float = 0  # the share that pictures cover; measured only where there is little text
    watermarks: list[str] = field(default_factory=list)  # large and diagonal, and never quoted


class Bookmark(NamedTuple):
    """An entry of the document's outline."""

    title: str
    depth: int
    page: int


def overlap(one: Extent, other: Extent) -> float:
    """The width that both cover. It is negative by the width of the gap between them."""
    return min(one.right, other.right) - max(one.left, other.left)


def centre(extent: Extent) -> float:
    return (extent.left + extent.right) / 2


def same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) < 0.07 * one.size
