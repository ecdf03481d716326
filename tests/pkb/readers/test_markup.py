import json
import random

import pytest

from pkb.readers import read_bytes
from tests.pkb.readers.building import cited, read, texts

PAPERS = {
    "a.tex": r"""\documentclass{article}\title{Ponds}\author{Ada Lind}\date{1 March 2024}
\begin{document}\maketitle
\section{Methods}\label{m} % a remark
\subsection{Counts}
We saw 10\textsuperscript{6} \emph{larvae} in Z\"urich.
\begin{enumerate}\item Drain it\item Count\end{enumerate}
\begin{table}[h]\caption{Fees}\begin{tabular}{lrr}\toprule
Permit & 2023 & 2024 \\ \midrule Rod & & 14 \\ Boat & 40 & 55 \\ \bottomrule
\end{tabular}\end{table}\end{document}""",
    "a.rst": """=====\nPonds\n=====\n\nMethods\n=======\n\nCounts\n------\n
We saw 10\\ :sup:`6` *larvae* in Zürich.\n\n.. a remark\n\n1. Drain it\n2. Count\n
.. csv-table:: Fees\n   :header: Permit,2023,2024\n\n   Rod,,14\n   Boat,40,55\n""",
    "a.org": """#+TITLE: Ponds\n* Methods :tag:\n:PROPERTIES:\n:ID: 1\n:END:\n** Counts\n# a remark
We saw 10⁶ /larvae/\nin [[https://example.org][Zürich]].\n1. Drain it\n2. Count\n#+CAPTION: Fees
| Permit | 2023 | 2024 |\n|--+--+--|\n| Rod | | 14 |\n| Boat | 40 | 55 |\n""",
    "a.nxml": """<!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "none.dtd">
<article><front><article-meta>
<title-group><article-title>Ponds</article-title></title-group></article-meta></front><body>
<sec><title>Methods</title><sec><title>Counts</title>
<p>We saw 10<sup>6</sup> <italic>larvae</italic> in Z&uuml;rich.</p><list list-type="order">
<list-item><p>Drain it</p></list-item><list-item><p>Count</p></list-item></list>
<table-wrap><caption><p>Fees</p></caption><table><tr><th>Permit</th><th>2023</th><th>2024</th></tr>
<tr><td>Rod</td><td/><td>14</td></tr><tr><td>Boat</td><td>40</td><td>55</td></tr></table>
</table-wrap></sec></sec></body></article>""",
}


@pytest.mark.parametrize("name", PAPERS)
def test_a_paper_means_the_same_in_every_markup(name):
    content = read(name, PAPERS[name])
    assert texts(content)[-8:] == [
        "Methods",
        "Counts",
        "We saw 10⁶ larvae in Zürich.",
        "1. Drain it",
        "2. Count",
        "Fees",
        "Permit: Rod; 2024: 14",
        "Permit: Boat; 2023: 40; 2024: 55",
    ]
    last = content.blocks[-1].locator
    assert (content.title, last.headings[-2:]) == ("Ponds", ("Methods", "Counts"))
    assert (last.table, last.row, last.caption) == (1, 2, "Fees")


@pytest.mark.parametrize(
    ("name", "typed", "right"),
    [
        ("a.tex", r"It is 5\% of $10^{6}$~m---or \$3.", ["It is 5% of $10^{6}$ m—or $3."]),
        ("a.tex", r"See \url{a.org/b%20c} and \verb|%x|.", ["See a.org/b%20c and `%x`."]),
        (
            "a.tex",
            r"\newcommand{\dose}{5 mg}Give \dose{} by \mine{mouth}.",
            [r"Give 5 mg by \mine{mouth}."],
        ),
        ("a.tex", r"\newcommand{\be}{\begin{equation}}Still here.", ["Still here."]),
        (
            "a.tex",
            r"Pay \sout{9} 8\footnote{Net.} \cite[p.~2]{lind}.",
            ["Pay [struck out: 9] 8 [lind p. 2].", "Net."],
        ),
        (
            "a.rst",
            ".. function:: ceil(x)\n   :noindex:\n\n   See :func:`floor`.",
            ["function: ceil(x)", "See floor."],
        ),
        (
            "a.rst",
            "Give |dose| [1]_.\n\n.. |dose| replace:: 5 mg\n.. [1] Daily.",
            ["Give 5 mg.", "Daily."],
        ),
        ("a.rst", ".. code-block:: c\n\n   if (a)\n      b();", ["if (a)\n   b();"]),
        (
            "a.org",
            "Pay +9+ 8 for 3*4*5 in /usr/bin/ by =a_b=.",
            ["Pay [struck out: 9] 8 for 3*4*5 in /usr/bin/ by `a_b`."],
        ),
        ("a.org", "- [X] done\n#+begin_src c\n* x;\n#+end_src", ["☑ done", "* x;"]),
    ],
)
def test_markup_is_resolved_or_kept_but_never_lost(name, typed, right):
    assert texts(read(name, typed)) == right


def test_a_jats_article_from_the_web_has_its_metadata_abstract_and_references():
    source = """<?xml version="1.0"?><article><front><article-meta><contrib-group>
<contrib contrib-type="author"><name><surname>Lind</surname><given-names>Ada</given-names></name>
</contrib></contrib-group><pub-date><day>1</day><month>3</month><year>2024</year></pub-date>
<abstract><p>Newts fell.</p></abstract></article-meta></front>
<body><p>Of 80<xref ref-type="bibr">4</xref> newts.</p></body>
<back><ref-list><ref><element-citation>
<name><surname>Vik</surname><given-names>S</given-names></name><year>2019</year><volume>12</volume>
</element-citation></ref></ref-list></back></article>"""
    content = read_bytes(source.encode(), url="https://example.org/1", content_type="text/xml")
    assert (content.author, content.published) == ("Ada Lind", "2024-03-01")
    assert [
        (block.text, block.locator.role) for block in content.blocks if block.kind == "prose"
    ] == [
        ("Newts fell.", "abstract"),
        ("Of 80[4] newts.", ""),
        ("Vik S 2019 12", "references"),
    ]


def test_a_notebook_is_cited_by_cell_with_what_it_printed():
    frame = "<table><tr><th></th><th>Newts</th></tr><tr><th>Mill</th><td>12</td></tr></table>"
    outputs = [
        {"output_type": "stream", "text": ["\x1b[32mdone\x1b[0m\n"]},
        {"data": {"text/plain": "<Figure size 640x480>", "image/png": "AAAA"}},
        {"data": {"text/plain": "Mill 12", "text/html": frame}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Ponds\n", "Newts *fell*."]},
        {"cell_type": "code", "source": "count()", "outputs": outputs},
    ]
    assert cited(read("a.ipynb", json.dumps({"cells": cells}))) == [
        ("Ponds", "cell 1"),
        ("Newts fell.", "cell 1"),
        ("count()", "cell 2"),
        ("done", "cell 2, output"),
        ("Mill; Newts: 12", "cell 2, output"),
    ]


@pytest.mark.parametrize("name", ["a.tex", "a.org", "a.rst", "a.txt"])
@pytest.mark.parametrize("seed", range(5))
def test_no_stray_syntax_costs_the_text_around_it(name, seed):
    rng = random.Random(seed)
    pieces = [*"{}[]$&|*/_=+`<>\\\n\t :", "\n\n", "\\begin{tabular}", "\\end{x}", "\\item", "--"]
    for _ in range(10):
        stored = " ".join(
            texts(read(name, f"First.\n\nx{''.join(rng.choices(pieces, k=30))}\n\nLast."))
        )
        assert stored.startswith("First.") and "Last." in stored
