"""The parts of a document that are not its body: abstract, references and table of contents."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from pkb.readers.pdf.page import Line, Page, same_size
from pkb.readers.pdf.paragraphs import Paragraph
from pkb.readers.pdf.tables import cells

_NUMBER = r"(?:(?:\d{1,2}|[IVX]{1,4}|[A-Z])\.? )?"
_ABSTRACT_NAMES = "abstract|a b s t r a c t|kurzfassung|résumé|resumen|resumo|аннотация|摘 ?要"
_ABSTRACT = re.compile(rf"(?:{_ABSTRACT_NAMES})[.:]?", re.IGNORECASE)
_RUN_IN_ABSTRACT = re.compile(rf"(?i:{_ABSTRACT_NAMES})(?: ?[.:：—–]| [A-Z])")
_KEYWORDS = re.compile(r"(?:key ?words|index terms|ccs concepts|(?:1|I)\.? +introduction)\b", re.I)
_REFERENCES = re.compile(
    rf"{_NUMBER}(?:references(?: and notes| cited)?|reference list|bibliography|works cited"
    r"|literature cited|literatur(?:verzeichnis)?|quellenverzeichnis|références|bibliographie"
    r"|referencias|bibliograf[íi]a|referências|список литературы|参考文献):?",
    re.IGNORECASE,
)
_CONTENTS = re.compile(
    r"(?:table of )?contents|list of (?:figures|tables)|index|inhalt(?:sverzeichnis)?|sommaire"
    r"|table des matières|[íi]ndice|содержание|目 ?[录次]",
    re.IGNORECASE,
)
_PAGE = re.compile(r"(?:[A-Z]-)?(\d{1,4})|[ivx]{1,6}")
_MAX_ABSTRACT = 3500  # characters
_MAX_UNNUMBERED = 4  # lines in a row, in a table of contents


def is_abstract(heading: str) -> bool:
    return _ABSTRACT.fullmatch(heading) is not None


def is_named_section(text: str) -> bool:
    """Whether a paragraph is only "Abstract" or "References", and so a heading in any type."""
    return not text[0].islower() and (is_abstract(text) or bool(_REFERENCES.fullmatch(text)))


def contents_lines(pages: Sequence[Page]) -> set[Line]:
    """The lines of tables of contents: titles with page numbers that rise."""
    lines = [line for page in pages for line in page.lines]
    found: set[Line] = set()
    for run in _entry_runs(lines):
        entries = [lines[index] for index in run]
        numbers = [
            int(n[1]) for line in entries if (n := _PAGE.fullmatch(line.spans[-1].text)) and n[1]
        ]
        before = lines[max(run[0] - _MAX_UNNUMBERED, 0) : run[0]]
        is_titled = any(_CONTENTS.fullmatch(line.text) for line in before)
        has_leaders = sum(line.has_leader for line in entries) > len(entries) / 2
        rises = sum(a <= b for a, b in pairwise(numbers)) >= 0.8 * (len(numbers) - 1)
        is_plausible = is_titled or (has_leaders and max(numbers, default=0) <= len(pages))
        if len(entries) > 1 and rises and is_plausible:
            found.update(lines[run[0] : run[-1] + 1])
    return found


def _entry_runs(lines: list[Line]) -> Iterator[list[int]]:
    run: list[int] = []
    for index, line in enumerate(lines):
        if len(line.spans) < 2 or not _PAGE.fullmatch(line.spans[-1].text):
            continue
        if cells.is_figure(line.spans[-2].text):
            continue
        between = lines[run[-1] + 1 : index] if run else []
        is_over = len(between) > _MAX_UNNUMBERED or any(
            _CONTENTS.fullmatch(b.text) for b in between
        )
        if run and is_over:
            yield run
            run = []
        run.append(index)
    if run:
        yield run


def mark(paragraphs: Sequence[Paragraph]) -> None:
    """Give their roles to the abstract and the lists of references."""
    _mark_abstract(paragraphs)
    for is_inside, group in groupby(paragraphs, _is_under_references):
        section = list(group)
        entries = [paragraph for paragraph in section if not paragraph.is_heading]
        dated = [paragraph for paragraph in entries if cells.HAS_YEAR.search(paragraph.text)]
        # A manual may have a chapter on references, and an appendix may have no heading.
        if is_inside and dated and len(dated) >= len(entries) / 4:
            for paragraph in section[: section.index(dated[-1]) + 1]:
                if not cells.is_caption(paragraph.text):
                    paragraph.role = "references"
    for heading, following in pairwise(paragraphs):
        if following.role == "contents" and _CONTENTS.fullmatch(heading.text):
            heading.role = "contents"


def _is_under_references(paragraph: Paragraph) -> bool:
    return bool(paragraph.headings and _REFERENCES.fullmatch(paragraph.headings[-1]))


def _mark_abstract(paragraphs: Sequence[Paragraph]) -> None:
    for index, first in enumerate(paragraphs):
        if first.role or not (is_abstract(first.text) or _RUN_IN_ABSTRACT.match(first.text)):
            continue
        # "Abstract Classes are…" is no abstract: a label without a stop opens only a paper.
        if not first.is_heading and first.page > 2:
            continue
        first.role = "abstract"
        members = [] if first.is_heading else [first]
        for paragraph in paragraphs[index + 1 : index + 10]:
            if paragraph.is_heading or paragraph.role or _KEYWORDS.match(paragraph.text):
                break
            if members and not _is_set_alike(members[-1], paragraph):
                break
            if sum(len(member.text) for member in members) + len(paragraph.text) > _MAX_ABSTRACT:
                del members[1:]  # with no end in sight, only its first paragraph is sure
                break
            members.append(paragraph)
        else:
            del members[1:]
        for member in members:
            member.role = "abstract"
        return


def _is_set_alike(above: Paragraph, below: Paragraph) -> bool:
    last, first = above.lines[-1], below.lines[0]
    is_close = 0 < last.baseline - first.baseline < 2.6 * first.size
    return is_close and same_size(last, first) and last.bold == first.bold
