"""Reading scans and images with `rapidocr`, which the extra `quoth[ocr]` installs.

Reading a page takes seconds, so no reader does it. A caller that is told of unread pages gives
each to `recognise`, keeps the results, and reads the file again with them.
"""

import io
import json
import math
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from itertools import repeat
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any

from pkb.content import Content
from pkb.errors import Unreadable

if TYPE_CHECKING:
    from PIL.Image import Image

Quad = list[list[float]]  # four corners, clockwise from the top left

# Not by name: Quoth is on no registry, so that could fetch a stranger's package.
INSTALL = "install the extra quoth[ocr], with pip install '.[ocr]' in Quoth’s folder"

_PIXELS = 2000  # along a page's longer side, which is as many as rapidocr looks at
_PREVIEW_PIXELS = 1000
_SAMPLE_LINES = 4
_FEW_LINES = 10
_NOISE = 3  # characters by which two readings of the same lines may differ
_CELL_GAP = 0.8  # times the height of the line
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP")
_LOCK = threading.Lock()  # the engine keeps each call's options


class UnreadPages(Unreadable):
    """A file with no text but what OCR may find on these physical pages."""

    def __init__(self, pages: Sequence[int]) -> None:
        super().__init__(f"it is a scan, and a scan needs OCR ({INSTALL})")
        self.pages = tuple(pages)


def is_installed() -> bool:
    return all(find_spec(name) for name in ("rapidocr", "onnxruntime"))


def recognise(path: Path, page: int) -> str:
    """What OCR finds on a page of a PDF or an image, for `pdf.read` or `read_image`."""
    if not is_installed():
        raise UnreadPages([page])
    try:
        picture = _picture(path, page)
    except Exception as error:  # decoders fail on damaged input in more ways than they document
        raise Unreadable(f"its page {page} cannot be drawn") from error
    with _LOCK:
        picture = _upright(picture)
        pieces = _read(picture)
        if len(pieces) < _FEW_LINES:  # at full size, lone lines on a wide blank can go unseen
            smaller = picture.reduce(2)
            if _length(others := _read(smaller)) > _length(pieces) + _NOISE:
                picture, pieces = smaller, others
    boxes = _level_boxes([quad for _, quad in pieces])
    lines = [[text, *box] for (text, _), box in zip(pieces, boxes, strict=True)]
    record = {"box": [0, -picture.height, picture.width, 0], "lines": lines}
    return json.dumps(record, ensure_ascii=False)


def read_image(data: bytes, recognised: Mapping[int, str] = {}) -> Content:
    """The content of an image, from what `recognise` made of its pages."""
    from pkb.readers import pdf
    from pkb.readers.pdf import scans

    pages = [
        scans.page_of(recognised[number], number) if number in recognised else scans.unread(number)
        for number in range(1, _page_count(data) + 1)
    ]
    return pdf.content_of(pages)


def _page_count(data: bytes) -> int:
    """Only a TIFF has pages, and without the extra they cannot be counted or read."""
    if not data.startswith((b"II", b"MM")) or not find_spec("PIL"):
        return 1
    from PIL import Image

    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            return getattr(image, "n_frames", 1)
    except Exception as error:
        raise Unreadable("it is not a valid image") from error


def _picture(path: Path, page: int) -> "Image":
    from PIL import Image, ImageOps, UnidentifiedImageError

    from pkb.readers.pdf.document import Document

    try:
        image = Image.open(path, formats=_FORMATS)
    except UnidentifiedImageError:
        with closing(Document(path)) as document:
            rendered: Image.Image = document.picture(page, _PIXELS)
        return rendered.convert("RGB")
    with image:
        image.seek(page - 1)
        frame = ImageOps.exif_transpose(image)
    if frame.mode.startswith("I;16"):  # converting would clip all but the darkest greys to white
        frame = frame.convert("I").point(lambda value: value / 256)
    frame = frame.convert("RGBA")
    frame.thumbnail((_PIXELS, _PIXELS))
    return Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame).convert("RGB")


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library loads
    import rapidocr

    # Given no path, rapidocr downloads a model that is missing or whose checksum differs.
    models = Path(rapidocr.__file__).with_name("models")
    settings = {"Global.log_level": "critical"}
    for step in ("Det", "Rec"):
        model = next(models.glob(f"*_{step.lower()}_*.onnx"), None)
        if model is None:
            raise Unreadable(f"OCR is installed without its models ({INSTALL})")
        settings[f"{step}.model_path"] = str(model)
    return rapidocr.RapidOCR(params=settings)


def _upright(picture: "Image") -> "Image":
    """The picture, turned to the side from which its longest lines read best."""
    preview = picture.copy()
    preview.thumbnail((_PREVIEW_PIXELS, _PREVIEW_PIXELS))
    quads = _engine()(preview, use_det=True, use_cls=False, use_rec=False).boxes
    if quads is None:
        return picture
    quads = (quads * (picture.width / preview.width)).astype(int)
    crops = [picture.crop((*quad.min(0).tolist(), *quad.max(0).tolist())) for quad in quads]
    longest = sorted(crops, key=lambda crop: -max(crop.size))[:_SAMPLE_LINES]
    is_sideways = sum(crop.height - crop.width for crop in crops) > 0

    def legibility(angle: int) -> float:
        turned = (crop.rotate(angle, expand=True) for crop in longest)
        results = (
            _engine()(crop, use_det=False, use_cls=False, use_rec=True, return_word_box=False)
            for crop in turned
        )
        return sum(sum(getattr(result, "scores", None) or ()) for result in results)

    return picture.rotate(max((90, 270) if is_sideways else (0, 180), key=legibility), expand=True)


def _read(picture: "Image") -> list[tuple[str, Quad]]:
    found = _engine()(picture, use_det=True, use_cls=False, use_rec=True, return_word_box=True)
    return list(_pieces(found)) if getattr(found, "txts", None) else []


def _length(pieces: list[tuple[str, Quad]]) -> int:
    return sum(len(text) for text, _ in pieces)


def _pieces(found: Any) -> Iterator[tuple[str, Quad]]:
    """Each line's text and corners. A line that runs across cells is cut between them."""
    placed = found.word_results if len(found.word_results) == len(found.txts) else repeat(())
    for text, quad, words in zip(found.txts, found.boxes.tolist(), placed, strict=False):
        if [word for word, *_ in words] != text.split():
            yield text, quad
            continue
        start, wide = 0, _CELL_GAP * math.dist(quad[0], quad[3])
        for end, (_, _, corners) in enumerate(words, 1):
            if end == len(words) or words[end][2][0][0] - corners[1][0] > wide:
                first = words[start][2] if start else quad
                last = corners if end < len(words) else quad
                piece = " ".join(word for word, *_ in words[start:end])
                yield piece, [first[0], last[1], last[2], first[3]]
                start = end


def _level_boxes(quads: list[Quad]) -> list[list[int]]:
    """Each line's left, bottom, right and top once the scan's skew is undone, with y rising."""
    longest = sorted(quads, key=lambda quad: quad[0][0] - quad[1][0])[: len(quads) // 2 + 1]
    slopes = [math.atan2(y1 - y0, x1 - x0) for (x0, y0), (x1, y1), _, _ in longest]
    skew = median(slopes) if slopes else 0
    boxes = []
    for quad in quads:
        xs = [x * math.cos(skew) + y * math.sin(skew) for x, y in quad]
        ys = sorted(x * math.sin(skew) - y * math.cos(skew) for x, y in quad)
        boxes.append([round(edge) for edge in (min(xs), sum(ys[:2]) / 2, max(xs), sum(ys[2:]) / 2)])
    return boxes
