"""Word documents from before 2007.

Their text cannot be edited in place. So the paragraphs whose formatting matters are read a second
time here, and take the place of anydoc's. Offsets and property numbers are those of [MS-DOC].
"""

import io
import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

import olefile

from pkb.content import Content
from pkb.readers.office import marks
from pkb.readers.office.render import Renderer, convert, margins

_PAGE = 512
# The parts of the text, in order. The header gives the length of each but the last.
_STORIES = ("body", "notes", "margins", "macros", "comments", "notes", "text boxes", "margins")
_LENGTHS = 0x4C
_FORMATTING, _FONTS, _PIECES = 0xFA, 0x112, 0x1A2  # where the header points into the table stream
_DELETED, _STRUCK, _DOUBLY_STRUCK, _HIDDEN = 0x0800, 0x0837, 0x2A53, 0x083C
_SCRIPT, _FONT, _SYMBOL = 0x2A48, 0x4A4F, 0x6A09
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a property's top three bits; 0 if it says itself
_SCRIPTS: dict[bytes, marks.Script] = {b"\1": "sup", b"\2": "sub"}
_MAX_NESTING = 20  # of fields
_ON = (b"\x01", b"\x81")
_CONTROL = re.compile("([\r\x07\x0c\x13-\x15])")  # the ends of paragraphs and the parts of fields
_UNPRINTED = re.compile("[\x00-\x08\x1f]")


def read(data: bytes) -> Content:
    document = convert(data, "doc")
    with olefile.OleFileIO(io.BytesIO(data)) as compound:
        main = compound.openstream("WordDocument").read()
        table = compound.openstream("1Table" if main[11] & 2 else "0Table").read()
    readings: dict[str, list[str | None]] = {}
    left_out: dict[str, list[str]] = {"text boxes": [], "comments": [], "margins": []}
    for story, plain, marked in _paragraphs(main, table):
        if story in left_out:
            left_out[story].append(marked)
        else:
            readings.setdefault(_key(plain), []).append(None if marked == plain else marked)
    remaining = {key: iter(found) for key, found in readings.items()}
    renderer = Renderer(lambda text: next(remaining.get(_key(text), iter(())), None))
    comments = map(marks.annotation, left_out["comments"])
    asides = [*left_out["text boxes"], *comments, *margins(left_out["margins"])]
    return renderer.document(document, asides)


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _paragraphs(main: bytes, table: bytes) -> Iterator[tuple[str, str, str]]:
    """Each paragraph's story, its text as anydoc has it, and its text with marks."""
    story_ends = list(accumulate(struct.unpack_from(f"<{len(_STORIES) - 1}I", main, _LENGTHS)))
    position = 0
    fonts = _font_names(_part(main, table, _FONTS))
    plain: list[str] = []
    marked: list[str] = []
    in_instruction: list[bool] = []  # for each open field
    for text, properties in _runs(main, table):
        for piece in _CONTROL.split(text.replace("\x1e", "-")):
            position += len(piece.encode("utf-16-le")) // 2
            if piece in ("\r", "\x07", "\x0c"):
                yield (
                    _STORIES[bisect_right(story_ends, position - 1)],
                    "".join(plain),
                    "".join(marked),
                )
                plain, marked = [], []
            elif piece == "\x13":
                in_instruction.append(True)
            elif piece in ("\x14", "\x15"):
                in_instruction[-1:] = [False] if piece == "\x14" else []
            elif not any(in_instruction[-_MAX_NESTING:]):
                plain.append(_UNPRINTED.sub("", piece))
                marked.append(_marked(plain[-1], properties, fonts))


def _marked(text: str, properties: dict[int, bytes], fonts: dict[bytes, str]) -> str:
    look = marks.Look(
        _SCRIPTS.get(properties.get(_SCRIPT, b""), ""),
        properties.get(_STRUCK) in _ON or properties.get(_DOUBLY_STRUCK) in _ON,
        properties.get(_HIDDEN) in _ON or properties.get(_DELETED) in _ON,
        fonts.get(properties.get(_FONT, b""), ""),
    )
    if symbol := properties.get(_SYMBOL):
        look = replace(look, font=fonts.get(symbol[:2], ""))
        text = symbol[2:].decode("utf-16-le", "replace") * len(text)
    return look.marked(text)


def _part(main: bytes, table: bytes, pointer: int) -> bytes:
    start, length = struct.unpack_from("<II", main, pointer)
    return table[start : start + length]


def _font_names(part: bytes) -> dict[bytes, str]:
    """By their number as a property gives it."""
    names: dict[bytes, str] = {}
    at = 4
    while at < len(part) and len(names) < 1 << 16:
        name = part[at + 40 : at + 1 + part[at]].decode("utf-16-le", "replace").partition("\0")[0]
        names[len(names).to_bytes(2, "little")] = name
        at += 1 + part[at]
    return names


def _runs(main: bytes, table: bytes) -> Iterator[tuple[str, dict[int, bytes]]]:
    """The text in reading order, cut wherever its properties change."""
    formatting = dict(_formatting(main, _part(main, table, _FORMATTING)))
    changes = sorted(formatting)
    allowance = len(main)  # pieces that overlap could repeat the text without limit
    for start, end, encoding in _pieces(_part(main, table, _PIECES)):
        if (allowance := allowance - max(end - start, 0)) < 0:
            raise ValueError("there is more text than the file holds")
        first, last = bisect_right(changes, start), bisect_right(changes, end - 1)
        edges = pairwise([start, *changes[first:last], end])
        for n, (left, right) in enumerate(edges, first - 1):
            properties = formatting[changes[n]] if n >= 0 else {}
            yield main[left:right].decode(encoding, "replace"), properties


def _pieces(part: bytes) -> Iterator[tuple[int, int, str]]:
    """Where each stretch of text lies in the main stream, and its encoding."""
    at = 0
    while part[at] == 1:
        at += 3 + struct.unpack_from("<H", part, at + 1)[0]
    count = (struct.unpack_from("<I", part, at + 1)[0] - 4) // 12
    positions = struct.unpack_from(f"<{count + 1}I", part, at + 5)
    for n, (first, last) in enumerate(pairwise(positions)):
        [start] = struct.unpack_from("<I", part, at + 5 + 4 * (count + 1) + 8 * n + 2)
        if start & 1 << 30:
            start = (start - (1 << 30)) // 2
            yield start, start + last - first, "cp1252"
        else:
            yield start, start + 2 * (last - first), "utf-16-le"


def _formatting(main: bytes, index: bytes) -> Iterator[tuple[int, dict[int, bytes]]]:
    """Each offset in the main stream at which a run starts, with the run's properties."""
    count = max(len(index) - 4, 0) // 8
    for number in set(struct.unpack_from(f"<{count}I", index, 4 * count + 4) if count else ()):
        page = main[number * _PAGE : (number + 1) * _PAGE]
        runs = page[-1]
        for n, start in enumerate(struct.unpack_from(f"<{runs}I", page)):
            at = 2 * page[4 * (runs + 1) + n]
            yield start, dict(_properties(page[at + 1 : at + 1 + page[at]] if at else b""))


def _properties(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + 2 < len(data):
        [number] = struct.unpack_from("<H", data, at)
        size = _OPERAND_SIZES[number >> 13] or 1 + data[at + 2]
        yield number, data[at + 2 : at + 2 + size]
        at += 2 + size
