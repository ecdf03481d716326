"""Excel workbooks from before 2007."""

import io
import struct
from collections.abc import Iterator

import olefile

from pkb.content import Content
from pkb.errors import Unreadable
from pkb.readers.office import sheets
from pkb.readers.office.render import convert
from pkb.readers.office.sheets import Sheet

# The types of records, as [MS-XLS] names them.
_BOF, _EOF, _BOUND_SHEET, _FILE_PASS, _FONT, _XF = 0x809, 0x0A, 0x85, 0x2F, 0x31, 0xE0
_FORMULA, _MUL_RK = 0x06, 0xBD
_CELLS = {_FORMULA, _MUL_RK, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E}
_HIDDEN_FLAGS = {0x208: (12, 0x20), 0x7D: (8, 0x01)}  # of a row and a column: offset, bit


def read(data: bytes) -> Content:
    file = io.BytesIO(data)
    with olefile.OleFileIO(file, write_mode=True) as compound:
        if not compound.exists("Workbook"):
            raise Unreadable("it is from Excel 95 or earlier (save it as XLSX first)")
        stream = bytearray(compound.openstream("Workbook").read())
        found = _sheets(stream)
        compound.write_stream("Workbook", bytes(stream))
        edited = file.getvalue()
    return sheets.read(convert(edited, "xlsx"), found)


def _sheets(stream: bytearray) -> list[Sheet]:
    """The visible sheets. Their hidden rows and columns are shown, or anydoc would skip them."""
    names: dict[int, str] = {}  # by where the sheet starts
    struck_fonts: list[bool] = []
    struck_styles: list[bool] = []
    cells: dict[str, list[tuple[int, int, int]]] = {}  # row, column, style
    name = None
    for start, kind, record in _records(stream):
        if kind == _FILE_PASS:
            raise Unreadable("it is encrypted")
        if kind == _BOUND_SHEET and not record[4]:
            text = bytes(record[8:]).decode("utf-16-le" if record[7] & 1 else "latin-1", "replace")
            names[int.from_bytes(record[:4], "little")] = text[: record[6]]
        elif kind == _FONT:  # there is no font number 4
            struck_fonts += [bool(record[2] & 0x08)] * (2 if len(struck_fonts) == 4 else 1)
        elif kind == _XF:
            font = int.from_bytes(record[:2], "little")
            struck_styles.append(any(struck_fonts[font : font + 1]))
        elif kind in (_BOF, _EOF):
            name = names.get(start)
        elif kind in _HIDDEN_FLAGS:
            offset, bit = _HIDDEN_FLAGS[kind]
            record[offset] &= ~bit
        elif kind in _CELLS and name is not None:
            cells.setdefault(name, []).extend(_cells(kind, record))
    return [
        Sheet(
            name,
            (min(row for row, _, _ in found), min(column for _, column, _ in found)),
            {
                (row, column)
                for row, column, style in found
                if any(struck_styles[style : style + 1])
            },
        )
        for name, found in cells.items()
    ]


def _cells(kind: int, record: memoryview) -> Iterator[tuple[int, int, int]]:
    row, column = struct.unpack_from("<HH", record)
    if kind == _FORMULA and record[6] == 3 and bytes(record[12:14]) == b"\xff\xff":
        return  # its result is the empty string
    for n, offset in enumerate(range(4, len(record) - 2, 6) if kind == _MUL_RK else [4]):
        yield row, column + n, struct.unpack_from("<H", record, offset)[0]


def _records(stream: bytearray) -> Iterator[tuple[int, int, memoryview]]:
    view, start = memoryview(stream), 0
    while start + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, start)
        yield start, kind, view[start + 4 : start + 4 + length]
        start += 4 + length
