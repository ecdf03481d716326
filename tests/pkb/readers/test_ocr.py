import json
import subprocess
import sys
from pathlib import Path

import pytest

from pkb.errors import Unreadable
from pkb.readers import ocr
from pkb.readers.pdf import read
from tests.pkb.readers.test_pdf import PICTURE, grid, lines, pdf, texts

SENTENCE = (
    "The survey covered eleven ponds in the",
    "upper valley, and each of them was then",
    "visited at dusk by two of the observers",
    "who had been trained by the old warden",
    "on recordings that were made in the wet",
    "spring of the year before the flood.",
)


def recognised(items):
    """What OCR would make of a page that is given as for `pdf`, from the top down."""
    ordered = sorted(items, key=lambda item: (-item[1], item[0]))
    found = [[t, x, y - 0.3 * s, x + 0.6 * s * len(t), y + 0.95 * s] for x, y, s, t in ordered]
    return json.dumps({"box": [0, 0, 612, 792], "lines": found})


def test_a_scan_names_its_pages_and_the_install_command():
    with pytest.raises(ocr.UnreadPages, match=r"scan.*pip install '\.\[ocr\]'") as refusal:
        read(pdf([PICTURE], [], [PICTURE]))
    assert refusal.value.pages == (1, 3)
    with pytest.raises(ocr.UnreadPages) as refusal:
        ocr.read_image(b"\x89PNG", {})
    assert refusal.value.pages == (1,)


def test_recognised_pages_take_their_place_and_say_that_they_are_from_ocr():
    data = pdf(lines("Typed."), [PICTURE], [PICTURE], [PICTURE])
    content = read(data, {2: recognised(lines("Scanned.")), 3: recognised([])})
    assert [(block.text, block.locator.place) for block in content.blocks] == [
        ("Typed.", "p. 1"),
        ("Scanned.", "p. 2, read by OCR"),
    ]
    assert content.unread_pages == (4,)


def test_a_picture_in_which_ocr_finds_nothing_is_not_offered_again():
    with pytest.raises(Unreadable, match="it has no text"):
        read(pdf([PICTURE]), {1: recognised([])})


def test_a_scans_columns_are_read_one_after_the_other():
    page = [(200, 740, 18, "Newts in stocked ponds")]
    page += lines(*SENTENCE[:3], x=50) + lines(*SENTENCE[3:], x=320)
    content = ocr.read_image(b"\x89PNG", {1: recognised(page)})
    assert texts(content) == ["Newts in stocked ponds", " ".join(SENTENCE)]


def test_a_scans_table_keeps_its_header_and_its_wrapped_cells():
    page = grid(("Pond", "Treatment", "Newts"), ("Alder", "", "40"), step=24)
    page += lines("Drained and", "refilled", x=250, top=582)
    content = ocr.read_image(b"\x89PNG", {1: recognised(page)})
    assert texts(content) == ["Pond: Alder; Treatment: Drained and refilled; Newts: 40"]


def test_importing_it_loads_no_engine():
    heavy = {"rapidocr", "onnxruntime", "PIL", "pypdfium2"}
    check = f"import sys, pkb.readers.ocr; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True, cwd=Path(__file__).parents[3])


def test_pages_are_read_whichever_way_up_they_are_and_nothing_is_logged(tmp_path, capfd):
    pytest.importorskip("rapidocr")
    from PIL import Image, ImageDraw, ImageFont

    page = Image.new("L", (620, 420), "white")
    text = "The boiler was serviced in March by\nthe usual engineer."
    ImageDraw.Draw(page).text((30, 150), text, font=ImageFont.load_default(32), spacing=10)
    sideways, upside_down = (page.rotate(angle, expand=True) for angle in (90, 180))
    sideways.save(tmp_path / "a.tiff", save_all=True, append_images=[upside_down])
    upside_down.save(tmp_path / "a.pdf")
    found = {number: ocr.recognise(tmp_path / "a.tiff", number) for number in (1, 2)}
    image = ocr.read_image((tmp_path / "a.tiff").read_bytes(), found)
    scan = read((tmp_path / "a.pdf").read_bytes(), {1: ocr.recognise(tmp_path / "a.pdf", 1)})
    assert texts(image) + texts(scan) == [text.replace("\n", " ")] * 3
    assert capfd.readouterr() == ("", "")


def test_a_damaged_image_is_refused(tmp_path):
    pytest.importorskip("rapidocr")
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n cut short")
    with pytest.raises(Unreadable, match="cannot be drawn"):
        ocr.recognise(tmp_path / "a.png", 1)


def test_a_lone_line_on_a_blank_page_is_found():
    pytest.importorskip("rapidocr")
    file = next(Path(__file__).parents[2].rglob("partscan.pdf"))
    content = read(file.read_bytes(), {2: ocr.recognise(file, 2)})
    assert "The notice period is three months." in texts(content)


def test_all_that_a_scanned_page_says_is_not_taken_for_a_running_head():
    found = dict.fromkeys((2, 3, 4), recognised(lines("Notice is three months.", top=760)))
    content = read(pdf(lines("Typed."), [PICTURE], [PICTURE], [PICTURE]), found)
    assert texts(content) == ["Typed.", *["Notice is three months."] * 3]
