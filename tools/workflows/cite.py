"""Choosing the sources that `quoth cite` writes references to."""

from collections.abc import Iterator, Sequence

from pkb import PKB
from pkb.document import QUOTABLE, Document
from pkb.report import Citation
from pkb.search.scope import Scope
from tools.web.urls import canonical


def sources_to_cite(pkb: PKB, names: Sequence[str], scope: Scope) -> list[Citation | Document]:
    """The named sources and those that the named reports and tables quote, within the scope.

    With no names, every paper in the scope.
    """
    ids = scope.ids(pkb.db)
    if not names:
        papers = [id for id in pkb.references.papers() if ids is None or id in ids]
        return list(filter(None, map(pkb.documents.get, papers)))
    found = [source for name in names for source in _sources(pkb, name)]
    return [
        each for each in found if ids is None or (isinstance(each, Document) and each.id in ids)
    ]


def _sources(pkb: PKB, name: str) -> Iterator[Citation | Document]:
    """A source is cited as it is known today, or if it is gone, as it was when it was quoted."""
    document = pkb.documents[pkb.documents.identify(canonical(name))]
    if document.kind in QUOTABLE:
        yield document
    for citation in {each.source: each for each in pkb.citations.of(document.id)}.values():
        yield pkb.documents.at(citation.source) or citation
