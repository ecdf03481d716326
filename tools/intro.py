"""The model's own words: what each sentence claims, and what code can check of it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pkb.content import section
from pkb.document import sentence_ends
from pkb.report import MARKER, Citation
from pkb.words import language
from tools.figures import figures, is_given
from tools.grounding import skeleton
from tools.web.urls import canonical, urls_in

_LINE = re.compile(r"^(?:#+ |[-*] |\d{1,2}[.)] )?(.+)$", re.MULTILINE)
_CODE_OR_MARKER = re.compile(rf"(`[^`\n]+`)| ?{MARKER.pattern}")
_MARKERS = re.compile(r"(?:\s*\[\d+\])*\.?")
_QUOTED = re.compile(
    r'"([^"]+)"|„([^“”"]+)[“”"]|“([^”]+)”|«([^»]+)»|»([^«]+)«|「([^」]+)」|『([^』]+)』'
    r"|(?<!\w)['‘](\w.*?\S)['’](?!\w)"
)
_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_MONTH = re.compile(rf"\b(?:{_MONTHS})[a-z]*\.? \d|\d\S* (?:of )?(?:{_MONTHS})")
_BARE_ADDRESS = re.compile(
    r"(?<![\w./@-])(?:www\.[\w.-]+\w|(?:[\w-]+\.)+(?:com|org|net|gov|edu|io)\b"
    r"|(?:[\w-]+\.)+[a-z]{2,}(?=/\w))(?:/[\w./%-]*\w)?"
)


@dataclass(frozen=True)
class Claim:
    """One sentence of an intro."""

    start: int
    end: int
    words: str  # without its markers
    evidence: tuple[Citation, ...]  # what it cites, or every quotation if it cites none
    language: str


def markers(text: str) -> list[int]:
    """The numbers of the quotations that the text points at, each once."""
    return list(dict.fromkeys(int(number) for _, number in _CODE_OR_MARKER.findall(text) if number))


def without_markers(text: str) -> str:
    return _CODE_OR_MARKER.sub(lambda found: found[1] or "", text)


def claims(intro: str, citations: Sequence[Citation]) -> list[Claim]:
    code = language(intro)
    found = []
    for line in _LINE.finditer(intro):
        start = line.start(1)
        for end in [*sentence_ends(line[1], code), len(line[1])]:
            # A marker after the full stop still belongs to the sentence before it.
            trailing = _MARKERS.match(intro, line.start(1) + end, line.end())
            end = trailing.end() if trailing else line.start(1) + end
            text = intro[start:end]
            if words := " ".join(without_markers(text).split()):
                cited = [citations[n - 1] for n in markers(text) if 1 <= n <= len(citations)]
                found.append(Claim(start, end, words, tuple(cited or citations), code))
            start = max(start, end)
    return found


def invented(claim: Claim, question: str) -> list[str]:
    """The figures, addresses and quoted phrases of a claim that its evidence does not give."""
    quotations = [citation.text for citation in claim.evidence]
    context = [question]
    for citation in claim.evidence:
        context += [citation.title, citation.author, section(citation.place)]
        for date in filter(None, (citation.published, citation.date)):
            # The day and the month vouch only for a date, not for any small figure.
            is_dated = date[:4] in claim.words or _MONTH.search(claim.words)
            context.append(date if is_dated else "")
    pages = [citation.source for citation in claim.evidence if citation.kind == "page"]
    known = [*quotations, *context, *pages]
    text, missing = claim.words, []

    addresses = {canonical(url) for source in known for url in urls_in(source)}
    for url in urls_in(text):
        missing += [] if canonical(url) in addresses else [url]
        text = text.replace(url, " ")
    skeletons = [skeleton(source) for source in known]
    phrases = [next(filter(None, groups)) for groups in _QUOTED.findall(text)]
    for phrase in [*phrases, *_BARE_ADDRESS.findall(text)]:
        pieces = [
            skeleton(piece).strip(".,;:!?") for piece in re.split(r"\[?(?:…|\.\.\.)\]?", phrase)
        ]
        if not any(all(piece in source for piece in pieces) for source in skeletons):
            missing.append(phrase)

    if claimed := figures(_BARE_ADDRESS.sub(" ", text), claim.language):
        quoted = [figure for quotation in quotations for figure in figures(quotation)]
        stated = quoted + [figure for source in context for figure in figures(source)]
        missing += [figure.written for figure in claimed if not is_given(figure, stated, quoted)]
    return list(dict.fromkeys(missing))


def without(intro: str, dropped: Iterable[Claim]) -> str:
    for claim in sorted(dropped, key=lambda claim: -claim.start):
        intro = intro[: claim.start] + intro[claim.end :]
    return tidy(re.sub(r"(?m)^(?:#+|[-*]|\d{1,2}[.)])\s*$", "", intro))


def tidy(intro: str) -> str:
    """Singly spaced, with each heading as a paragraph "## Title", and no heading left empty."""
    text = "\n".join(" ".join(line.split()) for line in intro.splitlines())
    text = re.sub(r"(?m)^#+ (.+)$", r"\n\n## \1\n\n", text)
    text = re.sub(r"\*\*(\S(?:.*?\S)?)\*\*", r"\1", re.sub(r"(?m)^[*•] ", "- ", text))
    text = re.sub(r"\n{3,}", "\n\n", text).strip()
    return re.sub(r"(?m)^## .+(?:\n\n(?=## )|\Z)", "", text).strip()
