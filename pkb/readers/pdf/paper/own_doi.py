"""Telling a paper's own DOI from those of the works that it names.

A wrong DOI brings another paper's key and retraction with it, so a doubtful one is not taken.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pkb.papers.identifiers import doi_in

PUBLISHERS_NOTE = re.compile(
    r"(?i)cite (?:this|as)|citation:|to cite|link to this|©|copyright|published|received|accepted"
)
_LABEL = re.compile(
    r"(?:(?:^\W*(?:article|paper|chapter) )?(?:\bdoi\b(?!\.org)|digital object identifier)\W*)?"
    r"(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/)?$"
)
_JOURNALS_LINE = re.compile(r"\d.*\d|[|•·]|www\.|\b(?:journal|proceedings|transactions)\b")
_HEADED = re.compile(r"[^\d:|]+:(?!//)")  # "Target article: …"
_ANOTHER_PAPER = re.compile(
    r"\b(?:(?:target|original|linked|companion|related|reviewed|retracted) (?:article|paper|study)"
    r"s? ?:|(?:comment\w*|reply|response|correction|errat\w+|corrigendum|addendum|retraction"
    r"|review|replication|refers) (?:on|to|of|for)\b)"
)
_ANOTHER_WORK = re.compile(
    r"\b(?:see|cf|data(?:set)?s?|code|software|supplement\w*|errat\w+|correction|comment\w*|target"
    r"|reply|related|read|cit(?:ed|es)|according|described|reported)\b|" + _ANOTHER_PAPER.pattern
)


def stated_doi(metadata: Iterable[str]) -> str:
    """The DOI in a file's metadata, whose subject may be "Comment on" another paper."""
    own = (text for text in metadata if not _ANOTHER_PAPER.search(text.lower()))
    return next(filter(None, map(doi_in, own)), "")


def printed_doi(notes: Sequence[str]) -> str:
    """The DOI that stands by itself or among the publisher's notes, if only one does."""
    sure, likely = set[str](), set[str]()
    for above, text in pairwise(["", *map(str.lower, notes)]):
        if not (doi := doi_in(text)):
            continue
        before = _LABEL.sub("", text.partition(doi[:7])[0], count=1).strip(" ([")
        if _ANOTHER_WORK.search(before):
            continue
        if PUBLISHERS_NOTE.search(before):
            sure.add(doi)
        elif _leads_to_another(above):
            continue
        elif not before:
            sure.add(doi)
        elif _JOURNALS_LINE.search(before) and not _HEADED.match(before):
            likely.add(doi)
    best = sure or likely
    return best.pop() if len(best) == 1 else ""


def _leads_to_another(line: str) -> bool:
    """Whether the line begins to name a work whose DOI is on the next."""
    is_open = line.endswith(":") and not PUBLISHERS_NOTE.search(line) and "doi" not in line
    return not doi_in(line) and bool(is_open or _ANOTHER_PAPER.search(line))
