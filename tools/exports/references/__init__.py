"""References as BibTeX, RIS or CSL-JSON, from stored metadata. No model has a hand in them."""

from collections.abc import Iterable
from importlib import import_module

from pkb.document import Document
from pkb.report import Citation
from tools.exports.references.works import works_of

FORMATS = ("bibtex", "ris", "csl")
BY_SUFFIX = {"bib": "bibtex", "ris": "ris"}


def write(sources: Iterable[Citation | Document], format: str) -> str:
    """One reference for each paper, page or file. Notes and the asker's own words have none."""
    text: str = import_module(f"{__name__}.{format}").write(works_of(sources))
    return text
