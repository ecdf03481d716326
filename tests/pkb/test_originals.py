"""The PDFs that are fetched and the files that are uploaded, of which the PKB keeps copies."""

import io
import random

from pkb import originals
from pkb.browsing.copies import pdf_of
from pkb.uploads import Uploads
from tests.pkb.readers.test_pdf import pdf


def paper(name):
    return pdf(
        [(72, 700, 11, f"The {name} canal was dug by hand.")], trailer=f"/Mark({name}-bytes)"
    )


def test_a_fetched_pdf_is_kept_until_it_is_replaced_or_forgotten(quoth, web, pkb, tmp_path):
    def stored():
        return b"".join(path.read_bytes() for path in tmp_path.glob("pkb.db*"))

    for name in ("north", "south"):
        url = web.serve("a.pdf", paper(name))
        quoth("add", url)
        assert pdf_of(pkb, 1) == paper(name)
    assert pkb.db.value("SELECT count(*) FROM originals") == 1 and b"south-bytes" in stored()
    assert quoth("forget", url).status == 0
    assert b"-bytes" not in stored()


def test_past_the_limit_the_oldest_pdf_goes_and_its_text_stays(quoth, web, pkb, monkeypatch):
    monkeypatch.setattr(originals, "TOTAL_BYTES", 2.5 * len(paper("north")))
    for name in ("north", "south", "upper"):
        quoth("add", web.serve(f"{name}.pdf", paper(name)))
    assert [pdf_of(pkb, id) for id in (1, 2, 3)] == [None, paper("south"), paper("upper")]
    assert "north canal" in pkb.documents[1].text


def test_an_upload_stays_in_its_folder_and_replaces_nothing_whatever_its_name(pkb, tmp_path):
    uploads, chance = Uploads(pkb.db), random.Random(3)
    pieces = ["..", "../", "/", "\\", "C:", "a", ".md", " ", "\0", "\u202e", "é" * 150, "nul", "~"]
    names = ["".join(chance.choices(pieces, k=6)) + "x.md" for _ in range(200)] + ["b.md"] * 3
    kept = [uploads.keep(name, io.BytesIO(b"%d" % number)) for number, name in enumerate(names)]
    assert all(path.resolve().is_relative_to(tmp_path / "pkb-uploads") for path in kept)
    assert [int(path.read_bytes()) for path in kept] == list(range(len(names)))
    assert uploads.keep("b.md", io.BytesIO(b"201")) == kept[-2] == uploads.folder / "b (2).md"


def test_only_quoths_own_copies_are_ever_deleted(pkb, vault):
    mine = vault("mine.md", "My own file.")
    Uploads(pkb.db).discard([str(mine)])
    assert mine.exists()
