"""The user's own entries: quoted as they read, and cited as they were written."""

import re
import shutil
import subprocess

import pytest

from tests.pkb.readers.test_pdf import lines, pdf


@pytest.fixture
def add(vault, quoth):
    return lambda text, name="refs.bib": quoth("add", vault(name, text))


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (r"10\textsuperscript{6} cells in H\textsubscript{2}O", "10⁶ cells in H₂O"),
        (r"5 x 10{\^{}}6 cells in {\~{}}40 mice", "5 x 10^6 cells in ~40 mice"),
        (r"It is $\frac{a+b}{2}$ or $\sqrt[3]{8}$", r"It is $\frac{a+b}{2}$ or $\sqrt[3]{8}$"),
        (r"$5\times10^{-3}$ of CO$_2$ at 4$^\circ$C", "5×10⁻³ of CO₂ at 4°C"),
        (r"$2^{n+1}$ and 10^{6} and $10^23$", "2^(n+1) and 10⁶ and $10^23$"),
        (r"$\sim$40 at 5 $\mu$g, p$<$0.05, 3$\pm$1", "∼40 at 5 μg, p<0.05, 3±1"),
        (r"$a \not= b$ and $\bar{x}$", r"$a \not= b$ and $\bar{x}$"),
        ("It took ~5 mg, ~ 40 days and 5~10 doses", "It took ~5 mg, ~ 40 days and 5~10 doses"),
        (r"See Fig.~2: n~=~40 in 3--4\%", "See Fig. 2: n = 40 in 3–4%"),
        (r"$5 to $10, or $5-$9, for $\alpha$", "$5 to $10, or $5-$9, for α"),
        ("From 5$ to 10$, or $ 5 and $ 9", "From 5$ to 10$, or $ 5 and $ 9"),
        (r"30{\%} (p {\textless} 0.05) & 5% of a_b", "30% (p < 0.05) & 5% of a_b"),
        ("It fell by 30\n  % in a year,\n  or less", "It fell by 30 % in a year, or less"),
        (r"10{\textless}sup{\textgreater}6{\textless}/sup{\textgreater} cells", "10⁶ cells"),
        (r"\method{} is \textcolor{red}{not} \SI{5}{mg}", r"\method{} is not 5 mg"),
        (r"\ensuremath{\pm}1, \(x^2\) and $1 - \alpha $", "±1, x² and 1 - α"),
        (r"\textminus{}5 \textbeta{} at \pounds{}3 for \unit[5]{mg}", "−5 β at £3 for 5 mg"),
        (r"\url{http://a.org/~1%20b} has 5", "http://a.org/~1%20b has 5"),
        (r"Nguy{\~{\^e}}n, Mart{\'\i}n and Stra\ss e", "Nguyễn, Martín and Straße"),
    ],
)
def test_an_abstracts_figures_keep_their_meaning(add, quoth, written, text):
    add(f"@misc{{a, title={{A}},\n% year={{1999,\n abstract={{{written}}}}}")
    assert quoth("show", "a", "--json").json["text"].strip() == text


@pytest.mark.parametrize(
    ("title", "is_retracted"),
    [
        ("Limes [RETRACTED]", True),
        ("Limes (Retracted article. See vol. 375, pg. 445, 2010)", True),
        ("Limes (Retracted)", True),
        ("Limes - RETRACTED", True),
        ("RETRACTED ARTICLE: Limes", True),
        ("Limes (Retraction of vol 351, pg 637, 1998)", False),
        ("Citing bad science (retracted or not)", False),
        ("RETRACTED SCIENCE AND THE RETRACTION INDEX", False),
    ],
)
def test_a_title_may_say_that_its_paper_is_retracted(add, cited, title, is_retracted):
    add(f"@article{{a, title={{{title}}}}}")
    assert ("note" in cited()["a"]) == is_retracted


def test_entries_with_different_keys_are_never_merged(add, vault, cited):
    vault("book.pdf", pdf(lines("Sample with care.")))
    add("""@incollection{one, title={Sampling}, doi={10.1234/book}, file={book.pdf}}
        @incollection{two, title={Bias}, doi={10.1234/book}, file={book.pdf}}
        @book{second, author={Knuth, D.}, title={The Art}, volume=2}
        @book{third, author={Knuth, D.}, title={The Art}, volume=3}
        @article{early, title={Attention}, journal={arXiv preprint arXiv:1706.03762}}
        @inproceedings{late, title={Attention}, booktitle={NeurIPS}, eprint={1706.03762}}""")
    assert cited().keys() == {"one", "two", "second", "third", "early", "late"}
    assert [item["title"] for item in cited("one", "two").values()] == ["Sampling", "Bias"]


def test_two_bibliographies_may_give_one_file_two_keys(add, vault, quoth, cited):
    vault("a.pdf", pdf(lines("Limes cured scurvy.")))
    for key in ("old", "new"):
        add(f"@article{{{key}, title={{Limes}}, file={{a.pdf}}}}", f"{key}.bib")
    assert cited().keys() == {"old", "new"}
    assert quoth("sync").out == "2 unchanged.\n"


def test_chapters_with_no_keys_are_not_merged_by_their_books_doi(add, cited):
    record = "TY  - CHAP\nTI  - {}\nSP  - {}\nDO  - 10.1234/book\nER  -\n"
    add(record.format("Sampling", 1) + record.format("Bias", 21), "refs.ris")
    assert [item["title"] for item in cited().values()] == ["Sampling", "Bias"]


def test_a_retraction_goes_with_the_entry_that_claimed_it_but_a_services_stays(
    add, lind, vault, quoth, cited
):
    def retracted_after(note, doi=lind.doi):
        vault("refs.bib", f"@article{{a, title={{Limes}}, doi={{{doi}}}, note={{{note}}}}}")
        quoth("sync")
        return ["RETRACTED" in quoth("show", name).out for name in ("a", lind.doi)]

    add("")
    quoth("Does citrus fruit cure scurvy?", "--papers")
    assert retracted_after("RETRACTED") == [True, True]
    assert retracted_after("") == [False, False]
    lind.retracted_in = ("crossref",)
    quoth("verify", "--live")
    assert retracted_after("RETRACTED") == retracted_after("") == [True, True]
    assert retracted_after("", doi="10.1234/mended") == [False, True]


THESIS = r"""@string{snu = {Seoul National University}}
@mastersthesis{kim,
  author = {K{\"u}m, Soo}, school = snu, year = {in press}, month = mar,
  title = {$\bar\partial$ on $L^2$ in {\textless}i{\textgreater}E. coli{\textless}/i{\textgreater}},
  edition = {2nd}, address = {Seoul & Busan}, isbn = {0201896850}, urldate = {2024-01-02},
  abstract = {Shift workers sleep badly.},
  file = {/home/ada/secret.pdf}, annote = {secret}, mynote = {secret}, url = {file:///secret},
}"""
CITED = r"""@mastersthesis{kim,
  author = {K{\"u}m, Soo},
  school = {Seoul National University},
  year = {in press},
  month = mar,
  title = {$\bar\partial$ on $L^2$ in \textit{E. coli}},
  edition = {2nd},
  address = {Seoul \& Busan},
  isbn = {0201896850},
  urldate = {2024-01-02},
}
"""


def test_an_entry_goes_back_out_as_it_came_less_what_is_private(add, quoth, cited, tmp_path):
    add(THESIS)
    assert quoth("cite").out == CITED and cited()["kim"]["title"].endswith("L² in E. coli")
    quoth("Do shift workers sleep badly?", "--offline", "--out", path := tmp_path / "r.bib")
    assert path.read_text() == CITED
    quoth("show", "last", "--out", path := tmp_path / "r.json")
    assert "Busan" not in path.read_text() and quoth("verify", path).status == 0


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_pdflatex_takes_what_is_cited(add, vault, quoth):
    add(THESIS)
    vault("out.bib", quoth("cite").out)
    body = r"\nocite{*}\bibliographystyle{plain}\bibliography{out}"
    vault("t.tex", rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    latex = ["pdflatex", "-halt-on-error", "t"]
    for command in (latex, ["bibtex", "t"], latex):
        subprocess.run(command, cwd=vault.path, capture_output=True, check=True)
    assert "Master's thesis" in (vault.path / "t.bbl").read_text()


def test_a_lookup_completes_an_entry_and_adds_its_retraction(lind, vault, quoth):
    lind.retracted_in = ("crossref",)
    entry = (
        f"@article{{a, title={{{lind.title}}}, doi={{{lind.doi}}}, date=2011, note={{Reprint}}}}"
    )
    quoth("add", vault("refs.bib", entry), "--lookup")
    fields = dict(re.findall(r"(\w+) = \{(.*)\}", quoth("cite").out))
    assert (fields["note"], fields["journal"]) == (
        "RETRACTED. Reprint",
        "Journal of Naval Medicine",
    )
    assert "year" not in fields


@pytest.mark.parametrize(
    ("files", "other"),
    [
        ("main.pdf;a.pdf", "a.pdf"),
        ("a_supp.pdf;main.pdf", "a_supp.pdf"),
        ("Supplement:a.pdf:PDF;Full Text:main.pdf:PDF", "a.pdf"),
    ],
)
@pytest.mark.parametrize("doi", ["", "10.1234/a"])
def test_a_key_names_the_main_file(add, vault, quoth, cited, files, other, doi):
    vault(other, pdf(lines("Table S1 lists the ships.")))
    vault("main.pdf", pdf(lines("Limes cured scurvy.")))
    add(f"@article{{a, title={{Limes}}, doi={{{doi}}}, file={{{files}}}}}")
    assert all("cured scurvy" in quoth("show", name).out for name in ("a", doi or "a"))
    titles = {entry["title"] for entry in quoth("list", "--json").json}
    assert titles == {"Limes", f"[Attachment: {other}] Limes"}
    for found in (cited(), cited(vault.path / other)):
        assert {key: item["title"] for key, item in found.items()} == {"a": "Limes"}


@pytest.mark.parametrize(
    ("written", "names"),
    [
        (["Wei LI", "LI, Na", "Jun WANG"], [("LI", "Wei"), ("LI", "Na"), ("WANG", "Jun")]),
        (["Smith JA", "Jones LI"], [("Smith", "J. A."), ("Jones", "L. I.")]),
    ],
)
def test_a_family_name_in_capitals_is_not_initials(add, cited, written, names):
    authors = "".join(f"AU  - {name}\n" for name in written)
    add(f"TY  - JOUR\nID  - a\n{authors}TI  - Limes\nER  -\n", "refs.ris")
    assert [(name["family"], name["given"]) for name in cited()["a"]["author"]] == names
