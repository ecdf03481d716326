"""A made-up paper, and its record in the form that each scholarly service gives."""

from dataclasses import dataclass
from html import escape
from typing import Any

Json = dict[str, Any]


@dataclass
class FakePaper:
    title: str
    authors: tuple[str, ...] = ("James Lind", "Ada Byron", "Mary Somerville")
    year: int = 2011
    abstract: str = ""
    body: str = ""  # a paragraph for each line. With `pmcid`, Europe PMC serves it as JATS
    pdf: bytes = b""  # arXiv serves it if there is an `arxiv_id`, and else its publisher does
    doi: str = ""
    arxiv_id: str = ""
    pmcid: str = ""
    venue: str = "Journal of Naval Medicine"
    field: str = "Medicine"
    cited_by: int = 72
    retracted_in: tuple[str, ...] = ()  # the services that know of its retraction
    services: tuple[str, ...] = ("openalex", "crossref", "europepmc", "arxiv")  # that hold it

    @property
    def names(self) -> list[tuple[str, str]]:
        return [(given, family) for given, _, family in (a.rpartition(" ") for a in self.authors)]

    def as_openalex(self, root: str, number: int) -> Json:
        index: dict[str, list[int]] = {}
        for position, word in enumerate(self.abstract.split()):
            index.setdefault(word, []).append(position)
        pdf = (
            f"https://arxiv.org/pdf/{self.arxiv_id}"
            if self.arxiv_id
            else f"{root}/openalex/pdf/{number}"
        )
        place = {
            "is_oa": bool(self.pdf or self.body),
            "pdf_url": pdf if self.pdf else None,
            "version": "submittedVersion" if self.arxiv_id else "publishedVersion",
            "source": {"display_name": self.venue, "type": "journal"} if self.doi else None,
        }
        return {
            "id": f"https://openalex.org/W{number}",
            "doi": f"https://doi.org/{self.doi or f'10.48550/arxiv.{self.arxiv_id}'}",
            "title": self.title,
            "publication_date": f"{self.year}-03-01",
            "type": "article" if self.doi else "preprint",
            "authorships": [{"author": {"display_name": name}} for name in self.authors],
            "primary_location": place,
            "best_oa_location": place if place["is_oa"] else None,
            "biblio": {"volume": "12", "issue": None, "first_page": "45", "last_page": "52"},
            "cited_by_count": self.cited_by,
            "is_retracted": "openalex" in self.retracted_in,
            "abstract_inverted_index": index or None,
            "primary_topic": {
                "field": {"display_name": self.field},
                "domain": {
                    "display_name": "Health Sciences" if self.field == "Medicine" else "Other"
                },
            },
        }

    def as_crossref(self) -> Json:
        notice = {"type": "retraction", "DOI": f"{self.doi}.notice", "source": "retraction-watch"}
        return {
            "DOI": self.doi,
            "type": "journal-article",
            "title": [self.title],
            "author": [{"given": given, "family": family} for given, family in self.names],
            "container-title": [self.venue],
            "issued": {"date-parts": [[self.year, 3]]},
            "volume": "12",
            "page": "45-52",
            "updated-by": [notice] if "crossref" in self.retracted_in else [],
        }

    def as_europepmc(self, number: int) -> Json:
        is_retracted = "europepmc" in self.retracted_in
        return {
            "id": str(number),
            "source": "MED",
            "pmcid": self.pmcid or None,
            "doi": self.doi.upper(),
            "title": f"{self.title}.",
            "authorList": {"author": [{"firstName": g, "lastName": f} for g, f in self.names]},
            "journalInfo": {"volume": "12", "journal": {"title": self.venue}},
            "pubYear": str(self.year),
            "abstractText": self.abstract and f"<h4>Findings</h4>{self.abstract}",
            "isOpenAccess": "Y" if self.pmcid and self.body else "N",
            "pubTypeList": {
                "pubType": ["Retracted Publication" if is_retracted else "Journal Article"]
            },
        }

    def as_arxiv(self) -> str:
        authors = "".join(f"<author><name>{escape(a)}</name></author>" for a in self.authors)
        return (
            f"<entry><id>http://arxiv.org/abs/{self.arxiv_id}v1</id>"
            f"<title>{escape(self.title)}</title><summary>{escape(self.abstract)}</summary>"
            f"<published>{self.year}-01-02T00:00:00Z</published>{authors}"
            f'<link title="pdf" href="https://arxiv.org/pdf/{self.arxiv_id}v1"/>'
            f"<arxiv:doi>{escape(self.doi)}</arxiv:doi></entry>"
        )

    def as_jats(self) -> str:
        body = "".join(f"<p>{escape(line)}</p>" for line in self.body.splitlines())
        return (
            "<article><front><article-meta><title-group><article-title>"
            f"{escape(self.title)}</article-title></title-group>"
            f"<abstract><p>{escape(self.abstract)}</p></abstract></article-meta></front>"
            f"<body><sec><title>Results</title>{body}</sec></body></article>"
        )
