"""DOIs and arXiv ids, in the spellings that people and services give them."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

_DOI = r"10\.\d{4,9}(?:\.\d+)*/[^\s\"“”\\{}]+"
_DOI_PREFIX = r"(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|(?:info:|urn:)?doi[:/ ] ?)"
_ARXIV = r"(\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]{2,16}(?:\.[a-z]{2})?/\d{7})(v\d{1,3})?"
_ARXIV_PREFIX = (
    r"(?:(?:https?://)?(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/|arxiv[: ] ?"
    rf"|{_DOI_PREFIX}*10\.48550/arxiv\.)"
)
_BRACKETS = {")": "(", "]": "[", ">": "<"}


class Identifier(NamedTuple):
    doi: str = ""
    arxiv_id: str = ""
    version: str = ""  # arXiv's, as "v2", where one was named


def identifier(text: str) -> Identifier | None:
    """What the text names, if it is one DOI or arXiv id and nothing else."""
    text = text.strip().removeprefix("<").rstrip(">.,;")
    ending = r"(?:\.pdf)?/?(?:[?#]\S*)?(?: ?\[[\w.-]+\])?"
    if found := re.fullmatch(f"{_ARXIV_PREFIX}?{_ARXIV}{ending}", text, re.IGNORECASE):
        return Identifier(arxiv_id=_plain_arxiv_id(found[1]), version=(found[2] or "").lower())
    if re.fullmatch(f"{_DOI_PREFIX}*{_DOI}", _unescaped(text), re.IGNORECASE):
        return Identifier(doi=doi_in(text))
    return None


def doi_in(text: str) -> str:
    """The first DOI in the text, in lower case, without the punctuation around it."""
    if not (found := re.search(rf"(?<![\d.]){_DOI}", _unescaped(text))):
        return ""
    doi = found[0].lower()
    while doi[-1] in ".,;:?!'’" or (
        doi[-1] in _BRACKETS and doi.count(doi[-1]) > doi.count(_BRACKETS[doi[-1]])
    ):
        doi = doi[:-1]
    return "" if doi.endswith("/") else doi


def arxiv_id_in(text: str) -> str:
    """The first id that the text says is arXiv's, without its version."""
    found = re.search(rf"{_ARXIV_PREFIX}{_ARXIV}(?!\d)", text, re.IGNORECASE)
    return _plain_arxiv_id(found[1]) if found else ""


def identifier_in(text: str) -> Identifier | None:
    """The paper that the text names, by itself or among other words."""
    named = identifier(text) or identifier(doi_in(text))
    return named or identifier(arxiv_id_in(text))


def is_arxivs(doi: str) -> bool:
    return doi.startswith("10.48550/")


def doi_address(doi: str) -> str:
    return f"https://doi.org/{quote(doi, safe='/:;()')}"


def _unescaped(text: str) -> str:
    """A DOI in an address is escaped, and what follows a "?" or "#" there is no part of it."""
    in_address = re.compile(r"(doi\.org/[^\s?#]+)\S*", re.IGNORECASE)
    return in_address.sub(lambda found: unquote(found[1]), text)


def _plain_arxiv_id(written: str) -> str:
    """The subject class in "math.AP/0702079" is no part of the id."""
    return re.sub(r"\.[a-z]{2}/", "/", written.lower())
