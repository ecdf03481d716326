"""What a paper's first page says of it: its title, authors, year and identifier."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby, takewhile
from statistics import median

from pkb.content import Content
from pkb.papers.description import Description, letters
from pkb.papers.identifiers import arxiv_id_in
from pkb.papers.names import Name
from pkb.papers.reference import UNDATED_RETRACTION, Reference
from pkb.papers.text import partial_date, retraction_in, year_of
from pkb.readers.pdf.page import Line, Page
from pkb.readers.pdf.paper.byline import names_in, names_under
from pkb.readers.pdf.paper.own_doi import PUBLISHERS_NOTE, printed_doi, stated_doi

DOI_KEYS = ("doi", "DOI", "WPS-ARTICLEDOI", "Subject")  # where publishers put it in the file

_YEAR = r"\b(?:19|20)\d\d\b(?!\.\d|[-–]\d{3})"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_STAMP = re.compile(r"arXiv: ?\S+?\d(v\d+)?(?: +\[[\w.-]+\])?(?: +(\d\d?) (\w{3}) (\d{4}))?")
_BODY_BEGINS = re.compile(
    r"(?:a ?b ?s ?t ?r ?a ?c ?t|summary|background|key ?words|(?:(?:1|I)\.? +)?introduction"
    r"|zusammenfassung|résumé|resumen)(?:$|[.:—–]| (?-i:[A-Z]))",
    re.IGNORECASE,
)
_BANNER = re.compile(
    r"\b(?:journal|transactions|proceedings|annals|letters|bulletin|vol\b|volume|issn|www|https?"
    r"|arxiv|elsevier|springer|sciencedirect)|^(?:(?:original|research|review|regular|open) \w+"
    r"|article|review|letter|research|report)$",
    re.IGNORECASE,
)
_RETRACTED = re.compile(  # among a stamp's letters
    r"(?:(?:this)?(?:article|paper)(?:hasbeen|is|was)?)?retracted(?:retracted|article|paper|on|\d)*"
)
_YEARS = [  # the surest sign first
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\d,? \(({_YEAR})\),? [\de]|({_YEAR})[;,] ?\d+ ?[:(]",
        rf"\bvol(?:ume|\.)? ?\d.{{0,40}}?({_YEAR})",
        rf"(?:published|publication date|available online)\b.{{0,30}}?({_YEAR})",
        rf"(?:©|\(c\)|copyright).{{0,40}}?({_YEAR})",
        rf"(?:conference|proceedings|workshop|symposium|journal)\b.{{0,90}}?({_YEAR})",
        rf"accepted\b.{{0,25}}?({_YEAR})",
        rf"^\(?(?:dated?:? |preprint\.? |this version:? )?"
        rf"(?:\d\d? )?{_MONTH} (?:\d\d?,? )?({_YEAR})",
        rf"^({_YEAR})(?:-\d\d-\d\d)?$",
    )
]
_NOTE_CHARS = 300  # a longer paragraph is the paper's own text, which cites others


def description_of(
    pages: Sequence[Page], content: Content, metadata: Mapping[str, str]
) -> Description | None:
    """None unless the document is a paper. A report that merely cites a DOI is not one."""
    page = pages[0]
    is_retracted = any(map(_is_stamped_retracted, pages[:2]))  # the first may be a cover sheet
    texts = [*page.asides, *(line.text for line in page.lines)]
    stamp = next(filter(None, map(_STAMP.fullmatch, texts)), None)
    head = list(takewhile(lambda line: not _BODY_BEGINS.match(line.text), page.lines))[:60]
    notes = _notes(texts, content)
    stated = stated_doi(metadata[key] for key in DOI_KEYS)
    doi = stated or printed_doi(notes)
    roles = {block.locator.role for block in content.blocks}
    has_abstract = any(b.locator.role == "abstract" and b.locator.page <= 2 for b in content.blocks)
    title, under = _title(head, content.title)
    authors = _authors(names_under(under), metadata["Author"], letters(" ".join(texts)))
    is_paper = has_abstract or ("references" in roles and len(head) < len(page.lines))
    signs = [doi, authors, is_paper, has_abstract and "references" in roles, stated]
    if not (stamp or is_retracted) and sum(map(bool, signs)) < 2:
        return None
    arxiv_id = arxiv_id_in(stamp[0]) if stamp else ""
    published = _submitted(arxiv_id, stamp) if stamp and arxiv_id else _year(notes)
    is_retracted = is_retracted or any(map(retraction_in, [title, *texts[:5], *page.asides]))
    reference = Reference(
        authors=authors,
        year=year_of(published),
        doi=doi,
        arxiv_id=arxiv_id,
        retraction=UNDATED_RETRACTION if is_retracted else "",
        type="preprint" if arxiv_id else "",
    )
    return Description(title, reference, published)


def _title(head: list[Line], stated: str) -> tuple[str, list[Line]]:
    """The title, and the lines under it. The file's own counts only if the page bears it out."""
    runs = [list(run) for _, run in groupby(head[:25], lambda line: (round(line.size), line.bold))]
    wanted = letters(stated)
    for start in range(len(head)) if len(wanted) > 15 and not _BANNER.search(stated) else ():
        for end in range(start + 1, min(start + 5, len(head)) + 1):
            if letters("".join(line.text for line in head[start:end])) == wanted:
                return _without_marks(stated), head[end:]

    def weight(run: list[Line]) -> tuple[bool, int, bool]:
        text = " ".join(line.text for line in run)
        is_banner = len(text.split()) < 8 and _BANNER.search(text)
        return not is_banner and 10 < len(text) < 300, round(run[0].size), run[0].bold

    if not runs or not weight(best := max(runs, key=weight))[0]:
        return stated, []
    title = re.sub(r"(?<=\w-)\n", "", "\n".join(line.text for line in best)).replace("\n", " ")
    return _without_marks(title), head[head.index(best[-1]) + 1 :]


def _without_marks(title: str) -> str:
    return re.sub(r"\^?\(?[*∗†‡⋆☆]+\)?$", "", title).strip()


def _authors(printed: tuple[Name, ...], stated: str, page: str) -> tuple[Name, ...]:
    """The file's "Author" is often whoever typed it, or only the first author."""
    named = names_in(stated)
    is_borne_out = all(letters(name.family) in page for name in named)
    return named if is_borne_out and len(named) >= max(len(printed), 1) else printed


def _notes(texts: list[str], content: Content) -> list[str]:
    """The first page's lines that are about the paper: not its running text or its references."""
    body = "".join(
        letters(block.text)
        for block in content.blocks
        if block.locator.page == 1
        and (block.locator.role == "references" or len(block.text) > _NOTE_CHARS)
    )
    return [
        text
        for text in texts
        if PUBLISHERS_NOTE.match(text)
        or re.match("(?i)doi:? ", text)
        or letters(text)[:60] not in body
    ]


def _is_stamped_retracted(page: Page) -> bool:
    """Whether the word is printed across the page, at an angle or in large capitals."""
    large = 1.5 * median(line.size for line in page.lines) if page.lines else 0
    level = [line.text for line in page.lines if line.size > large]
    capitals = filter(str.isupper, [*level, *page.asides])
    return any(letters(text).startswith("retracted") for text in page.watermarks) or any(
        _RETRACTED.fullmatch(letters(text)) for text in [*page.watermarks, *capitals]
    )


def _submitted(arxiv_id: str, stamp: re.Match[str]) -> str:
    """The stamp dates this version, and the id the first, by which a preprint is cited."""
    digits = arxiv_id.rpartition("/")[2]
    first = f"{19 if digits[0] == '9' else 20}{digits[:2]}-{digits[2:4]}"
    is_first = stamp[1] == "v1" and partial_date(f"{stamp[3]} {stamp[4]}") == first
    return partial_date(f"{first}-{stamp[2]}" if is_first else first)


def _year(notes: list[str]) -> str:
    for pattern in _YEARS:
        for text in notes:
            if found := pattern.search(re.sub(r"\S*10\.\d{4,}/\S+", "", text)):
                return next(filter(None, found.groups()))
    return ""
