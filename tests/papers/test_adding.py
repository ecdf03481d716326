"""Adding a paper by its identifier, and finding out what a loose file is."""

import pytest

from eval.fakes.literature import Answer
from eval.fakes.papers import FakePaper
from pkb.papers.identifiers import identifier
from pkb.papers.names import parse_name
from pkb.readers import read_bytes
from tests.pkb.readers.test_pdf import lines, pdf, read

TEXT = "Sailors were given fruit for many weeks, and the surgeon noted how they did."
STAMP = "arXiv:1706.03762v7 [cs.CL] 2 Aug 2023"


def first_page(*byline, foot="", title="Citrus fruit against scurvy"):
    return [
        (72, 720, 17, title),
        *((72, 690 - 13 * n, 10, text) for n, text in enumerate(byline)),
        (72, 600, 12, "Abstract", "B"),
        *lines(*[TEXT] * 6, top=580),
        *([(72, 40, 8, foot)] if foot else []),
    ]


@pytest.mark.parametrize(
    ("named", "spellings"),
    [
        (
            ("10.1016/s0140-6736(97)11096-0", "", ""),
            [
                "10.1016/S0140-6736(97)11096-0",
                "doi:10.1016/S0140-6736(97)11096-0.",
                " DOI: 10.1016/s0140-6736(97)11096-0",
                "https://doi.org/10.1016%2FS0140-6736%2897%2911096-0?via=x",
                "dx.doi.org/10.1016/S0140-6736(97)11096-0",
            ],
        ),
        (
            ("", "2304.05376", ""),
            [
                "2304.05376",
                "arXiv:2304.05376",
                "arxiv.org/abs/2304.05376",
                "10.48550/arXiv.2304.05376",
            ],
        ),
        (
            ("", "2304.05376", "v2"),
            ["https://arxiv.org/pdf/2304.05376v2.pdf", "arXiv:2304.05376v2 [cs.AI]"],
        ),
        (("", "math/0702079", ""), ["math/0702079", "arXiv:math.AP/0702079"]),
        (
            None,
            ["notes.md", "2024.13001", "10.5/x", "https://example.org/10.1234/a", "see 10.1234/a"],
        ),
    ],
)
def test_an_identifier_is_known_in_its_usual_spellings(named, spellings):
    assert {identifier(each) for each in spellings} == {named}


@pytest.mark.parametrize(
    ("written", "parts"),
    [
        ("Jürgen van der Berg", ("van der Berg", "Jürgen", "")),
        ("King, Jr., Martin Luther", ("King", "Martin Luther", "Jr.")),
        ("Al-Abbadey MJ", ("Al-Abbadey", "M. J.", "")),
        ("World Health Organization", ("World Health Organization", "", "")),
        ("Plato", ("Plato", "", "")),
    ],
)
def test_a_name_is_divided_as_a_reference_needs_it(written, parts):
    assert parse_name(written) == parts


def test_a_doi_or_an_arxiv_id_brings_the_full_text_once(literature, lind, preprint, quoth, cited):
    assert len(quoth("add", f"doi:{lind.doi.upper()}", "2304.05376", "--json").json["added"]) == 2
    assert (
        "11 of 12" in quoth("show", lind.doi).out and "93%" in quoth("show", "arXiv:2304.05376").out
    )
    assert cited().keys() == {"lind2011citrus", "devries2023forecasting"}
    literature.asked.clear()
    again = quoth("add", f"https://doi.org/{lind.doi}", "https://arxiv.org/abs/2304.05376")
    assert "2 unchanged" in again.out
    assert not [a for a in literature.asked if "pdf" in a.path or "XML" in a.path]


def test_a_closed_paper_is_kept_for_citing_and_the_user_is_told(literature, quoth, cited):
    literature.add(FakePaper("Limes", doi="10.1234/shut", retracted_in=("crossref",)))
    outcome = quoth("add", "10.1234/shut", "10.1234/none")
    assert "10.1234/shut: RETRACTED; title only." in outcome.out
    assert "10.1234/none: no service knows this DOI." in outcome.out
    assert cited()["lind2011limes"]["note"] == "RETRACTED"


def test_an_abstract_gives_way_to_the_full_text_once_that_is_open(literature, lind, quoth):
    body, lind.body = lind.body, ""
    assert "abstract only" in quoth("add", lind.doi).out
    lind.body = body
    assert "1 updated" in quoth("add", lind.doi).out
    assert len(quoth("list", "--json").json) == 1 and "11 of 12" in quoth("show", lind.doi).out


def test_an_outage_is_not_taken_for_an_unknown_doi(quoth):
    outcome = quoth("add", "10.1234/a")
    assert outcome.status == 1 and "Crossref is unreachable" in outcome.out
    assert "offline" in quoth("add", "10.1234/a", "--offline").out


def test_a_file_that_is_named_like_an_id_is_a_file(literature, vault, quoth, monkeypatch):
    monkeypatch.chdir(vault("2304.05376", "A plain note.").parent)
    assert quoth("add", "2304.05376").status == 0
    assert quoth("add", "2304.05377.pdf").status == 2 and not literature.asked


@pytest.mark.parametrize(
    ("byline", "families"),
    [
        (
            ["James Lind1,2*, Ana de Vries2,", "and Li Wei3", "1 Naval Hospital"],
            ["Lind", "de Vries", "Wei"],
        ),
        (["James Lind", "Haslar Naval Base", "lind@example.org"], ["Lind"]),
        (["JAMES LIND, Member, IEEE, AND A. K. BYRON"], ["Lind", "Byron"]),
        (["Department of Naval Medicine"], []),
    ],
)
def test_a_loose_pdfs_authors_are_told_from_their_affiliations(byline, families):
    content = read(first_page(*byline, foot="J. Naval Med. 12 (2011) 45-52. doi:10.1234/JNM.45."))
    paper = content.reference
    assert [name.family for name in paper.authors] == families
    assert (content.title, paper.year, paper.doi) == (
        "Citrus fruit against scurvy",
        2011,
        "10.1234/jnm.45",
    )


def test_arxivs_stamp_gives_the_id_and_the_year_of_the_first_version():
    stamp = f"BT /F 18 Tf 0 1 -1 0 30 200 Tm ({STAMP}) Tj ET"
    info = "/Info<</Author(typist)/Title(Conference template, two columns)>>"
    content = read([*first_page("James Lind"), stamp], trailer=info)
    assert (content.title, content.reference.short_name) == (
        "Citrus fruit against scurvy",
        "Lind 2017",
    )
    assert (content.reference.arxiv_id, content.reference.warnings) == ("1706.03762", ["preprint"])


def test_a_doi_that_a_document_merely_cites_is_not_its_own():
    assert read(first_page("James Lind", foot="Data: doi:10.5061/dryad.1")).reference.doi == ""
    memo = [(72, 720, 17, "Reading for the week"), (72, 690, 10, "Jane Doe")]
    assert read([*memo, *lines("Please read doi:10.1234/a by Friday.", top=600)]).reference is None


@pytest.mark.parametrize(
    ("note", "is_own"),
    [
        (["Target article: doi:10.1234/a"], False),
        (["Re: https://doi.org/10.1234/a"], False),
        (["Discusses 10.1234/a"], False),
        (["Source: Lancet 1998;351:637. doi:10.1234/a"], False),
        (["Target article:", "doi:10.1234/a"], False),
        (["Response to Cook, Rum and rigging,", "Lancet 1998;351:637. doi:10.1234/a"], False),
        (["DOI: https://doi.org/10.1234/a"], True),
        (["Digital Object Identifier 10.1234/a"], True),
        (["PLOS ONE | DOI:10.1234/a"], True),
        (["To link to this article: https://doi.org/10.1234/a"], True),
        (["Target article: doi:10.1234/b", "doi:10.1234/a"], True),
    ],
)
def test_a_doi_is_a_papers_own_only_where_a_publisher_would_put_it(note, is_own):
    paper = read([*first_page("James Lind"), *lines(*note, top=100)]).reference
    assert paper.doi == ("10.1234/a" if is_own else "")


@pytest.mark.parametrize(
    ("turn", "words", "is_retracted"),
    [
        (".7 .7 -.7 .7", "RETRACTED", True),
        (".7 .7 -.7 .7", "Retracted Article", True),
        ("1 0 0 1", "RETRACTED", True),
        (".7 .7 -.7 .7", "DRAFT", False),
    ],
)
def test_a_stamp_across_a_paper_may_retract_it(vault, quoth, turn, words, is_retracted):
    stamp = f"BT /F 60 Tf {turn} 100 {520 if turn[0] == '1' else 250} Tm ({words}) Tj ET"
    quoth("add", path := vault("a.pdf", pdf([*first_page("James Lind"), stamp])))
    shown = quoth("show", path, "--json").json
    assert ("retraction" in shown["reference"]) == is_retracted and words not in shown["text"]


def test_a_journals_page_is_known_by_its_metadata():
    stated = {"title": "Limes", "author": "Lind, James", "date": "2011/03", "doi": "10.1234/A"}
    head = "".join(f'<meta name="citation_{k}" content="{v}">' for k, v in stated.items())
    page = f"<html><head>{head}</head><body><article><p>{TEXT}</p></article></body></html>"
    paper = read_bytes(page.encode(), url="https://example.org/a").reference
    assert (paper.short_name, paper.doi, paper.warnings) == (
        "Lind 2011",
        "10.1234/a",
        ["abstract only"],
    )


@pytest.mark.parametrize("foot", ["https://doi.org/10.1234/jnm.2011.45", ""])
def test_services_hear_of_the_users_papers_only_with_lookup(
    literature, lind, vault, quoth, cited, foot
):
    path = vault("a.pdf", pdf(first_page("J. Lind", foot=foot)))
    vault("tax.pdf", pdf(lines("You owe 40 crowns.")))
    quoth("add", vault.path), quoth("sync"), cited()
    assert not literature.asked
    lind.retracted_in = ("crossref",)
    assert "a.pdf: RETRACTED." in quoth("add", vault.path, "--lookup").out
    assert len(literature.asked) == 1
    path.write_bytes(path.read_bytes() + b"\n")  # read again, it keeps what was learnt
    assert cited()["lind2011citrus"]["container-title"] == "Journal of Naval Medicine"
    path.write_bytes(pdf(first_page("Mary Read", title="Quite another paper")))
    assert "note" not in cited()["readquite"]


def test_a_lookup_that_fails_or_finds_another_paper_changes_nothing(
    literature, lind, vault, quoth, cited
):
    path = vault(
        "a.pdf", pdf(first_page("Mary Read", foot=f"doi:{lind.doi}", title="Rum and rigging"))
    )
    literature.faults["crossref"] = [Answer(503, "")]
    assert "not looked up: Crossref answered 503" in quoth("add", path, "--lookup").out
    assert "another paper" in quoth("add", path, "--lookup").out
    assert list(cited()) == ["readrum"]
    assert quoth("add", path, "--lookup", "--offline").status == 2


def test_the_users_own_copy_is_used_in_place_of_a_download(literature, lind, vault, quoth):
    quoth("add", vault("a.pdf", pdf(first_page("James Lind", foot=f"doi:{lind.doi}"))))
    assert (
        quoth("Does citrus fruit cure scurvy?", "--papers", "--json").json["usage"]["web_fetches"]
        == 0
    )
