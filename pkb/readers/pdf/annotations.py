"""What people add to a finished PDF: form values, comments and strike-outs."""

import ctypes
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from pkb.content import one_line
from pkb.readers.pdf.page import Box, Rule, Span, overlap

_NO_COMMENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED, _UNTICKED = "☑", "☐"
_BLANK = re.compile(r"[_.…]{3,}")


class Field(NamedTuple):
    name: str
    value: str
    box: Box


@dataclass
class Annotations:
    comments: list[str] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    strike_outs: list[Rule] = field(default_factory=list)


def read(page: pdfium.PdfPage, quarters: int) -> Annotations:
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            kind = raw.FPDFAnnot_GetSubtype(annotation)
            if kind in _NO_COMMENT or raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                continue
            if kind == raw.FPDF_ANNOT_WIDGET:
                if value := _value(page.formenv, annotation):
                    name = _name(page.formenv, annotation)
                    found.fields.append(Field(name, value, _box(annotation).turned(quarters)))
                continue
            if kind == raw.FPDF_ANNOT_STRIKEOUT:
                for box in (box.turned(quarters) for box in _marked_boxes(annotation)):
                    found.strike_outs.append(Rule((box.bottom + box.top) / 2, box.left, box.right))
            if comment := _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"):
                found.comments.append(comment)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return found


def filled_in(words: list[Span], fields: list[Field]) -> list[Span]:
    """The words, with each field's value beside its label."""
    before: dict[Span, list[Span]] = {}
    after: dict[Span, list[Span]] = {}
    blanks: set[Span] = set()
    unlabelled = []
    for name, value, box in sorted(fields, key=lambda entry: entry.box.left):
        level = [word for word in words if box.bottom - 3 < word.baseline < box.top - 2]
        blanks.update(w for w in level if _BLANK.fullmatch(w.text) and overlap(w, box) > 0)
        level = [word for word in level if word not in blanks]
        on_left = [word for word in level if word.left < box.left]
        on_right = [word for word in level if 0 <= word.left - box.right + 2 < 2 * word.size]
        left = max(on_left, key=lambda word: (word.baseline // 3, word.left), default=None)
        if value in (_TICKED, _UNTICKED) and on_right:
            label = on_right[0]
            before[label] = [replace(label, text=value, left=box.left, right=label.left)]
            label.spaced = True
        elif left:
            placed = replace(left, text=value, left=box.left, right=box.right, spaced=True)
            after.setdefault(left, []).append(placed)
        elif above := _label_above(words, box):
            text = f" {value}" if above.text.endswith(":") or above in after else f": {value}"
            placed = replace(above, text=text, left=above.right, spaced=False)
            after.setdefault(above, []).append(placed)
        else:
            text = f"{name}: {value}" if name else value
            unlabelled.append(Span(text, box.left, box.right, box.bottom, 10))
    filled: list[Span] = []
    for word in words:
        if word not in blanks:
            filled += *before.get(word, ()), word
        filled += after.get(word, ())
    return filled + sorted(unlabelled, key=lambda span: -span.baseline)


def _label_above(words: list[Span], box: Box) -> Span | None:
    """The last word of the text directly above a field."""
    above = [w for w in words if -2 <= w.baseline - box.top < 1.2 * w.size and overlap(w, box) > 0]
    return max(above, key=lambda word: word.right, default=None)


def _value(form: object, widget: object) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return _TICKED if raw.FPDFAnnot_IsChecked(form, widget) else _UNTICKED
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        chosen = ", ".join(
            _string(raw.FPDFAnnot_GetOptionLabel, form, widget, index)
            for index in range(raw.FPDFAnnot_GetOptionCount(form, widget))
            if raw.FPDFAnnot_IsOptionSelected(form, widget, index)
        )
        return chosen or _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    if kind == raw.FPDF_FORMFIELD_TEXTFIELD:
        is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
        return "" if is_secret else _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    # A tool that merges files may keep a field, but not the form that listed it.
    is_text = kind < 0 and _string(raw.FPDFAnnot_GetStringValue, widget, b"FT") == "Tx"
    return _string(raw.FPDFAnnot_GetStringValue, widget, b"V") if is_text else ""


def _name(form: object, widget: object) -> str:
    tooltip = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    return tooltip or _string(raw.FPDFAnnot_GetStringValue, widget, b"T")


def _box(annotation: object) -> Box:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    return _around([rect.left, rect.right], [rect.bottom, rect.top])


def _marked_boxes(annotation: object) -> list[Box]:
    boxes, quad = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = [quad.x1, quad.x2, quad.x3, quad.x4], [quad.y1, quad.y2, quad.y3, quad.y4]
        boxes.append(_around(xs, ys))
    return boxes or [_box(annotation)]


def _around(xs: list[float], ys: list[float]) -> Box:
    return Box(min(xs), min(ys), max(xs), max(ys))


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """The result of a pdfium function that fills a buffer with UTF-16."""
    length = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (length // 2))()
    getter(*arguments, buffer, length)
    return one_line(bytes(buffer).decode("utf-16-le", "ignore"))
