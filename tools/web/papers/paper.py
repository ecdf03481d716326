"""A paper as a service describes it, and merging what several services say."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar

from pkb.papers.description import Description
from pkb.papers.reference import Reference

Field = Literal["", "biomedical", "exact", "other"]  # exact: physics, mathematics and computing
Format = Literal["jats", "pdf", "page"]

_FORMATS: tuple[Format, ...] = ("jats", "pdf", "page")  # the most faithful first

T = TypeVar("T")


class Copy(NamedTuple):
    """An address at which the full text is said to be open."""

    url: str
    format: Format
    preprint: bool = False


@dataclass(frozen=True)
class Paper:
    description: Description
    abstract: tuple[str, ...] = ()  # its paragraphs
    copies: tuple[Copy, ...] = ()
    pmid: str = ""
    pmcid: str = ""
    field: Field = ""
    is_rebuilt: bool = False  # its abstract was put together from an index of its words

    @classmethod
    def from_dict(cls, found: Mapping[str, Any]) -> "Paper":
        values: dict[str, Any] = {
            "description": Description.from_dict(found["description"]),
            "abstract": tuple(found["abstract"]),
            "copies": tuple(Copy(*copy) for copy in found["copies"]),
        }
        return cls(**{**found, **values})

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"description": self.description.as_dict()}

    @property
    def title(self) -> str:
        return self.description.title

    @property
    def reference(self) -> Reference:
        return self.description.reference

    @property
    def ids(self) -> set[str]:
        reference = self.reference
        return {reference.doi, reference.arxiv_id, reference.address, self.pmid, self.pmcid} - {""}

    @property
    def best_copies(self) -> list[Copy]:
        """The published text before a preprint, and JATS before PDF. A page may be a mere stub."""
        return sorted(
            {copy.url: copy for copy in self.copies}.values(),
            key=lambda copy: (copy.format == "page", copy.preprint, _FORMATS.index(copy.format)),
        )

    def filled_from(self, other: "Paper") -> "Paper":
        """One record of both. The journal's outranks the preprint's."""
        first, second = sorted([self, other], key=lambda paper: paper.reference.type == "preprint")
        description = first.description.filled_from(second.description)
        best = min(
            first, second, key=lambda p: (not p.abstract, p.reference.preprint, p.is_rebuilt)
        )
        if first.reference.type != "preprint" and second.reference.preprint:
            kind = first.reference.type or "article"
            description = description.but(type=kind, preprint=best.reference.preprint)
        return Paper(
            description,
            best.abstract,
            first.copies + second.copies,
            first.pmid or second.pmid,
            first.pmcid or second.pmcid,
            first.field or second.field,
            best.is_rebuilt,
        )


def merged(rankings: Sequence[Sequence[Paper]]) -> list[Paper]:
    """One list with each paper once, those first that stand high in most lists."""
    found: list[tuple[Paper, float]] = []
    for ranking in rankings:
        for rank, paper in enumerate(ranking):
            same = [entry for entry in found if entry[0].ids & paper.ids]
            found = [entry for entry in found if entry not in same]
            for earlier, _ in reversed(same):
                paper = earlier.filled_from(paper)
            found.append((paper, 1 / (rank + 3) + sum(score for _, score in same)))
    return [paper for paper, _ in sorted(found, key=lambda entry: -entry[1])]


def each_sound(records: Iterable[T], parse: Callable[[T], Paper]) -> list[Paper]:
    """The records that can be parsed, and have a title. It is an error if none can be."""
    records, papers = list(records), []
    for record in records:
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            papers.append(parse(record))
    if records and not papers:
        raise ValueError("no record can be read")
    return [paper for paper in papers if paper.title and paper.reference.address]


def at(record: Any, *path: str) -> Any:
    """What is nested under these keys, or None. Services give null for any part of a record."""
    for key in path:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def text_at(record: Any, *path: str) -> str:
    value = at(record, *path)
    return str(value) if isinstance(value, str | int) else ""


def count_at(record: Any, *path: str) -> int | None:
    return int(text) if (text := text_at(record, *path)).isdecimal() else None
