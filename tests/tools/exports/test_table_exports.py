import csv
import io
import json
import random
import shutil
import subprocess

import pytest

from agent import agent
from eval.fakes.model import call
from eval.fakes.scripts import librarian, row
from pkb.table import Cell, Row, Table, cells_in, is_table
from tests.pkb.readers.test_pdf import lines, pdf
from tools.exports import table as table_exports

COLUMNS = ["Sample size", "Funding | [1] `who`?"]
PIECES = [*"=+-@;,|\"'`\\<>[]#*_$\t\n ", "[1]", "SUM(A1)", "é渡", "<script>", "-->", "3-5", "x"]


def reader(request):
    if "write_row" not in request.tools:
        return librarian(request)
    [id] = request.ids("sample size was")
    stated = {"column": COLUMNS[0], "answer": request.evidence[id].split()[4], "bullets": [id]}
    return call("write_row", cells=[stated, {"column": COLUMNS[1], "answer": None}])


@pytest.fixture
def made(model, vault):
    vault("a.md", "# Trial 2019\n\nThe sample size was 120 adults [12]. My diary is private.")
    vault("b.pdf", pdf(lines("It rained."), lines("The sample size was 48 children.")))
    server = model(reader)
    return server, agent.table(COLUMNS, with_=vault.path).id


def as_csv(*texts):
    rows = [Row("d1", text, "a.md", "", (Cell(texts[0], text, "answered"),)) for text in texts]
    table = Table(texts[:1], tuple(rows), (), "answered", "m", "2027-01-01")
    return table, table_exports.render(table, "csv", lambda _: None)


def test_the_csv_has_the_quotation_and_the_page_beside_each_answer(made, quoth, tmp_path):
    assert quoth("show", made[1], "--out", tmp_path / "t.csv").status == 0
    data = (tmp_path / "t.csv").read_bytes()
    header, _, second = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert data.startswith(b"\xef\xbb\xbf") and header[3] == "Sample size (quotation)"
    assert second[1:6] == ["b.pdf", "48", "The sample size was 48 children.", "p. 2", "not stated"]
    assert "cannot be verified" in quoth("verify", tmp_path / "t.csv").err


def test_no_text_can_run_as_a_formula_or_break_the_table():
    generator = random.Random(1)
    for _ in range(300):
        texts = ["".join(generator.choices(PIECES, k=generator.randint(1, 6))) + "z" for _ in "ab"]
        table, written = as_csv(" ".join(texts[0].split()), texts[1])
        for delimiter in ",;":
            read = list(csv.reader(io.StringIO(written[1:]), delimiter=delimiter))
            assert not any(c.lstrip().startswith(tuple("=+-@")) for line in read for c in line)
        assert is_table(table.as_report()) and len(list(cells_in(table.as_report()))) == 2


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_neither_runs_nor_changes_a_cell(tmp_path):
    texts = [
        "Größe",
        "=1+1",
        "+1+1",
        "-0.5",
        "3-5",
        "007",
        "1.10",
        "1E3",
        '渡 "a", b',
        "12345678901234567",
    ]
    (tmp_path / "t.csv").write_bytes(as_csv(*texts)[1].encode())
    convert = ["--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "--outdir", "out"]
    options = ["--headless", "--infilter=CSV:44,34,76,1,,0,false,true", *convert]
    subprocess.run(["soffice", *options, "t.csv"], cwd=tmp_path, check=True, capture_output=True)
    read = list(csv.reader(io.StringIO((tmp_path / "out/t.csv").read_text("utf-8-sig"))))
    assert [line[2].removeprefix("'") for line in read[1:]] == texts


@pytest.mark.parametrize("format", ["md", "html", "json"])
def test_an_export_verifies_anywhere_and_not_once_it_is_edited(made, quoth, tmp_path, format):
    path, elsewhere = tmp_path / f"t.{format}", ("--db", tmp_path / "other.db")
    quoth("show", "last", "--out", path)
    text = path.read_text()
    assert str(tmp_path) not in text and "diary" not in text
    assert "Verified." in quoth("verify", path).out
    assert "Self-consistent only" in quoth("verify", path, *elsewhere).out
    # The figure is in the table's other row, and so must not pass for backed.
    for old, new in (("| 120 ", "| 48 "), (">120<", ">48<"), ('"answer": "120"', '"answer": "48"')):
        text = text.replace(old, new)
    path.write_text(text)
    assert quoth("verify", path).status == quoth("verify", path, *elsewhere).status == 1


@pytest.mark.parametrize(
    "damage", [{"rows": [3]}, {"rows": [{}]}, {"columns": []}, {"columns": "a"}, {"extra": 1}]
)
def test_a_damaged_json_table_is_refused_by_name(made, quoth, tmp_path, damage):
    path = tmp_path / "t.json"
    quoth("show", "last", "--out", path)
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    assert "edited or damaged" in quoth("verify", path).err


def test_a_table_with_no_model_verifies(vault, quoth, tmp_path):
    vault("a.md", 'The sample size [3] was "about 120" | `n`.')
    assert (
        quoth("table", "Sample size", "--with", vault.path, "--out", tmp_path / "t.md").status == 0
    )
    assert "Verified." in quoth("verify", tmp_path / "t.md").out


def test_a_table_saved_among_its_documents_is_never_evidence(made, vault, quoth):
    quoth("add", vault.path)
    for format in table_exports.FORMATS:
        quoth("show", made[1], "--out", vault.path / f"t.{format}")
    resaved = (vault.path / "t.csv").read_text("utf-8-sig").replace(",", ";")
    vault("resaved.csv", resaved)
    table = quoth("table", *COLUMNS, "--in", vault.path, "--json").json
    assert len(table["rows"]) == 2 and table["gaps"] == []


def test_export_writes_tables_into_the_vault(made, quoth, tmp_path):
    quoth("export", tmp_path / "out")
    [path] = (tmp_path / "out/Tables").iterdir()
    assert "| 120 [^1] | not stated |" in path.read_text() and quoth("verify", path).status == 0


def test_a_follow_up_has_the_table_and_its_quotations_as_evidence(made, quoth):
    server, id = made
    answer = quoth("--follow-up", id, "Which sample size was larger?", "--json").json
    request = server.requests[-2]
    assert {"The sample size was 48 children."} < set(request.evidence.values())
    assert "| 48 [s" in request.prompt and answer["status"] == "answered"


def test_a_follow_up_on_a_large_table_stays_small_and_finds_the_row(model, vault, quoth):
    for n in range(150):
        vault(f"t{n}.md", f"The sample size was {n + 1000} {'adults, ' * 40}in town number {n}.")
    vault("z.md", "The sample size was 12 zebras.")
    agent.table("Sample size", with_=vault.path, model="extractive")
    server = model(lambda request: row(request) if request.columns else librarian(request))
    quoth("--follow-up", "Did any use zebras?", "--offline")
    assert server.requests[0].ids("zebras") and server.requests[0].tokens < 12_000
