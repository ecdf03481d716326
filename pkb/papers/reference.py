"""What is known of a paper, for citing it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple, get_args

from pkb.content import one_line
from pkb.papers.identifiers import arxiv_id_in, doi_address, doi_in, is_arxivs
from pkb.papers.names import OTHERS, Name, tidied

Type = Literal["", "article", "conference", "chapter", "book", "thesis", "report", "preprint"]
Extent = Literal["full", "abstract", "title"]

RETRACTED = "RETRACTED"
UNDATED_RETRACTION = "yes"


class Entry(NamedTuple):
    """A BibTeX entry of the user's. Each value is LaTeX, in its braces."""

    type: str
    fields: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Reference:
    """The paper's title is its document's. Each value is tidied, whoever gave it."""

    authors: tuple[Name, ...] = ()
    year: int | None = None
    venue: str = ""
    doi: str = ""
    arxiv_id: str = ""
    retraction: str = ""  # the notice's DOI or date, or `UNDATED_RETRACTION`
    citation_key: str = ""  # the user's own, from their bibliography
    type: Type = ""
    editors: tuple[Name, ...] = ()
    volume: str = ""
    issue: str = ""
    pages: str = ""
    publisher: str = ""
    url: str = ""
    cited_by: int | None = None
    preprint: bool = False  # of the copy that is stored, even if a journal has since published it
    extent: Extent = "full"  # how much of it is stored
    attachment: bool = False  # what is stored is a supplement, or some file but the main one
    entry: Entry | None = field(default=None, compare=False)  # never in `as_dict`

    def __post_init__(self) -> None:
        tidy: dict[str, object] = {
            name: one_line(value) for name, value in vars(self).items() if isinstance(value, str)
        }
        doi = doi_in(one_line(self.doi))
        first, *last = dict.fromkeys(re.split(r" ?[-–—]+ ?", one_line(self.pages)))
        tidy |= {
            "authors": tidied(self.authors),
            "editors": tidied(self.editors),
            "year": self.year if self.year and 0 < self.year < 3000 else None,
            "doi": doi,
            "arxiv_id": arxiv_id_in(f"arXiv:{one_line(self.arxiv_id)} {doi}"),
            "pages": "-".join(filter(None, [first, *last])),
            "url": url if re.fullmatch(r"https?://\S+", url := one_line(self.url)) else "",
            "preprint": bool(self.preprint) or self.type == "preprint",
            "attachment": bool(self.attachment),
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)

    @classmethod
    def from_dict(cls, found: Mapping[str, Any]) -> "Reference":
        """The way back from `as_dict`. Raises TypeError for anything else."""
        values = dict(found)
        for role in values.keys() & {"authors", "editors"}:
            values[role] = tuple(Name(**name) for name in values[role])
        if not all(_is_valid(name, value) for name, value in values.items()):
            raise TypeError("not a reference")
        return cls(**values)

    def as_dict(self) -> dict[str, Any]:
        """The fields that are set, as JSON has them."""
        values = self._stated()
        values.pop("entry", None)
        for role in values.keys() & {"authors", "editors"}:
            values[role] = [{k: v for k, v in name._asdict().items() if v} for name in values[role]]
        return values

    def filled_from(self, other: "Reference | None") -> "Reference":
        """This, with the other's value wherever it has none. A journal's DOI outranks arXiv's."""
        if other is None:
            return self
        filled = replace(other, **self._stated())
        return replace(filled, doi=other.doi) if other.doi and is_arxivs(self.doi) else filled

    @property
    def short_name(self) -> str:
        """As "Lind et al. 2011", or nothing if no author is known."""
        names = self.authors or self.editors
        if not names:
            return ""
        is_many = len(names) > 2 or OTHERS in names
        who = f"{names[0].family} et al." if is_many else " and ".join(n.family for n in names)
        return f"{who} {self.year or 'n.d.'}"

    @property
    def warnings(self) -> list[str]:
        """What a reader must know before relying on a quotation from it."""
        return [
            *([RETRACTED] if self.retraction else []),
            *(["preprint"] if self.preprint else []),
            *([] if self.extent == "full" else [f"{self.extent} only"]),
        ]

    @property
    def identifier(self) -> str:
        """As "doi:10.1000/182" or "arXiv:2304.05376", or nothing."""
        if self.doi and not is_arxivs(self.doi):
            return f"doi:{self.doi}"
        return self.arxiv_id and f"arXiv:{self.arxiv_id}"

    @property
    def address(self) -> str:
        """Where a person would look the paper up, or nothing."""
        if self.doi and not is_arxivs(self.doi):
            return doi_address(self.doi)
        return f"https://arxiv.org/abs/{self.arxiv_id}" if self.arxiv_id else self.url

    def _stated(self) -> dict[str, Any]:
        values = ((each, getattr(self, each.name)) for each in fields(self))
        return {each.name: value for each, value in values if value != each.default}


def _is_valid(name: str, value: Any) -> bool:
    match name:
        case "authors" | "editors":
            return all(isinstance(part, str) for each in value for part in each)
        case "year" | "cited_by":
            return value is None or type(value) is int
        case "entry":
            return False
        case "preprint" | "attachment":
            return value in (True, False)
        case "type" | "extent":
            return value in get_args(Type if name == "type" else Extent)
    return isinstance(value, str)
