import json

import pytest

from eval.fakes.papers import FakePaper
from tests.pkb.readers.test_pdf import lines, pdf
from tools.web.papers.arxiv import Arxiv
from tools.web.papers.crossref import Crossref


@pytest.fixture
def literature(web, monkeypatch):
    """The scholarly services, with their limits and Quoth's pace both shortened."""
    web.literature.spacing = {"arxiv": 0.05, "crossref": 0.02}
    monkeypatch.setattr(Arxiv, "spacing", 0.05)
    monkeypatch.setattr(Crossref, "spacing", 0.02)
    return web.literature


@pytest.fixture
def lind(literature):
    """An open paper, which Europe PMC has as JATS."""
    return literature.add(
        FakePaper(
            "Citrus fruit against scurvy",
            doi="10.1234/jnm.2011.45",
            pmcid="PMC101",
            abstract="We gave citrus fruit to sailors with scurvy.",
            body="Citrus fruit cured scurvy in 11 of 12 sailors within six days.\n"
            "Vinegar had no effect on the gums.",
        )
    )


@pytest.fixture
def preprint(literature):
    """A preprint, which arXiv has as a PDF."""
    return literature.add(
        FakePaper(
            "Forecasting scurvy from citrus rations",
            ("Ana de Vries", "Li Wei"),
            2023,
            arxiv_id="2304.05376",
            field="Computer Science",
            abstract="We model how citrus fruit rations cure scurvy.",
            pdf=pdf(
                lines("The fleet kept its logs in ink."),
                lines("Our model predicts scurvy from citrus fruit rations in 93% of voyages."),
            ),
        )
    )


@pytest.fixture
def cited(quoth):
    """What `quoth cite` gives for these arguments, as CSL by key."""

    def cite(*arguments):
        outcome = quoth("cite", *arguments, "--as", "csl")
        assert outcome.status == 0, outcome.err
        return {item["id"]: item for item in json.loads(outcome.out)}

    return cite
