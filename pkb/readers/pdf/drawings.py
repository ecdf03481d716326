"""What is drawn on a page beside its text: straight lines, and pictures."""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from itertools import pairwise

import numpy as np
import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from pkb.readers.pdf.page import Box, Divider, Rule

_MAX_THICKNESS = 4.0  # pdfium counts a stroke's width twice
_MAX_SEGMENTS = 100  # a path with more is a drawing, or letters in outline
_MAX_DEPTH = 8
_IDENTITY = pdfium.PdfMatrix()


def lines(page: pdfium.PdfPage, quarters: int) -> tuple[list[Rule], list[Divider]]:
    """The page's visible horizontal and vertical lines, each sorted."""
    rules, dividers = [], []
    for path, matrix in _objects(page.raw, raw.FPDF_PAGEOBJ_PATH):
        box = _bounds(path, matrix).turned(quarters)
        is_thin = min(box.top - box.bottom, box.right - box.left) <= _MAX_THICKNESS
        for left, bottom, right, top in [box] if is_thin else _strokes(path, matrix, quarters):
            if right - left > 2 * (top - bottom) and _has_colour(path):
                rules.append(Rule(round((bottom + top) / 2, 1), left, right))
            elif top - bottom > 2 * (right - left):
                dividers.append(Divider((left + right) / 2, bottom, top))
    return _joined(rules), sorted(dividers)


def _joined(rules: list[Rule]) -> list[Rule]:
    """The rules, with pieces that touch as one."""
    joined: list[Rule] = []
    for rule in sorted(rules):
        if joined and joined[-1].y == rule.y and rule.left < joined[-1].right + 1:
            joined[-1] = Rule(rule.y, joined[-1].left, max(rule.right, joined[-1].right))
        else:
            joined.append(rule)
    return joined


class Rendering:
    """The page as it looks, drawn only if it is asked about."""

    def __init__(self, page: pdfium.PdfPage, quarters: int) -> None:
        self._page, self._quarters = page, quarters

    def shows(self, rule: Rule) -> bool:
        """Whether a rule can be seen along its length, and is not clipped or painted over."""
        pixels, places = self._drawn
        ends = Box(rule.left, rule.y, rule.right, rule.y).turned(-self._quarters % 4)
        (x0, y0), (x1, y1) = places.to_bitmap(*ends[:2]), places.to_bitmap(*ends[2:])
        if abs(y1 - y0) > abs(x1 - x0):
            pixels, x0, x1, y0 = pixels.T, y0, y1, x0
        length = pixels[:, max(min(x0, x1) + 2, 0) : max(max(x0, x1) - 1, 0)]
        line, around = (length[max(y0 - reach, 0) : y0 + reach + 1] for reach in (1, 16))
        if not line.size:
            return False
        contrast = np.abs(line - np.median(around)).max(axis=0)
        return bool((contrast > 30).mean() > 0.95)

    @cached_property
    def _drawn(self) -> tuple[np.ndarray, pdfium.PdfPosConv]:
        scale = min(2, 2000 / max(self._page.get_size()))
        with closing(self._page.render(scale=scale, grayscale=True, draw_annots=False)) as bitmap:
            pixels = bitmap.to_numpy().reshape(bitmap.height, bitmap.width).copy()
            return pixels, bitmap.get_posconv(self._page)


def picture_share(page: pdfium.PdfPage) -> float:
    """The share of the page that images and intricate drawings cover."""
    pictures = list(_objects(page.raw, raw.FPDF_PAGEOBJ_IMAGE))
    paths = [
        (path, matrix)
        for path, matrix in _objects(page.raw, raw.FPDF_PAGEOBJ_PATH)
        if raw.FPDFPath_CountSegments(path) > 5  # more than a rectangle
    ]
    if sum(raw.FPDFPath_CountSegments(path) for path, _ in paths) > _MAX_SEGMENTS:
        pictures += paths
    boxes = [_bounds(*picture) for picture in pictures]
    area = sum((box.right - box.left) * (box.top - box.bottom) for box in boxes)
    return float(area / max(page.get_width() * page.get_height(), 1))


def _objects(
    parent: object, kind: int, matrix: pdfium.PdfMatrix = _IDENTITY, depth: int = 0
) -> Iterator[tuple[object, pdfium.PdfMatrix]]:
    """Each object of a kind, with the matrix that takes it to the page.

    `PdfPage.get_objects` wraps every object, which is slow where each letter is one.
    """
    count = raw.FPDFFormObj_CountObjects if depth else raw.FPDFPage_CountObjects
    get = raw.FPDFFormObj_GetObject if depth else raw.FPDFPage_GetObject
    get_type, form = raw.FPDFPageObj_GetType, raw.FPDF_PAGEOBJ_FORM
    for index in range(count(parent)):
        child = get(parent, index)
        if (found := get_type(child)) == kind:
            yield child, matrix
        elif found == form and depth < _MAX_DEPTH:
            yield from _objects(child, kind, _matrix(child).multiply(matrix), depth + 1)


def _matrix(drawing: object) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(drawing, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _bounds(drawing: object, matrix: pdfium.PdfMatrix) -> Box:
    left, bottom, right, top = (ctypes.c_float() for _ in range(4))
    raw.FPDFPageObj_GetBounds(drawing, left, bottom, right, top)
    box = Box(left.value, bottom.value, right.value, top.value)
    return box if matrix is _IDENTITY else Box(*matrix.on_rect(*box))


def _strokes(path: object, matrix: pdfium.PdfMatrix, quarters: int) -> Iterator[Box]:
    """The level and upright strokes of a path that has several."""
    count = raw.FPDFPath_CountSegments(path)
    if count > _MAX_SEGMENTS or not _is_stroked(path):
        return
    matrix = _matrix(path).multiply(matrix)
    x, y = ctypes.c_float(), ctypes.c_float()
    points = []
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((raw.FPDFPathSegment_GetType(segment), *matrix.on_point(x.value, y.value)))
    for (_, x0, y0), (kind, x1, y1) in pairwise(points):
        box = Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)).turned(quarters)
        if kind == raw.FPDF_SEGMENT_LINETO and min(abs(x1 - x0), abs(y1 - y0)) < 1:
            yield box


def _is_stroked(path: object) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, stroke)
    return bool(stroke.value)


def _has_colour(path: object) -> bool:
    """Whether it is neither white nor transparent."""
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    colour = raw.FPDFPageObj_GetStrokeColor if _is_stroked(path) else raw.FPDFPageObj_GetFillColor
    colour(path, red, green, blue, alpha)
    return alpha.value > 0 and min(red.value, green.value, blue.value) < 240
