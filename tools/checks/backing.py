"""The check in code: a figure, address or quoted phrase must be in the evidence for it."""

import re
import unicodedata
from collections.abc import Sequence

from pkb.report import Citation
from tools.checks.arithmetic import workings
from tools.checks.claims import Claim
from tools.checks.figures import Figure, figures, in_units, is_given
from tools.web.urls import canonical, urls_in

_QUOTED = re.compile(
    r'"([^"]+)"|„([^“”"]+)[“”"]|“([^”]+)”|«([^»]+)»|»([^«]+)«|「([^」]+)」|『([^』]+)』'
    r"|(?<!\w)['‘](\w.*?\S)['’](?!\w)"
    r'|(?<!\S)["“«]([^"”»]+)$|^([^“„]+)”'  # the halves of one that runs over a line's end
)
_LITERAL = re.compile(  # a bare address, or a version such as 3.11.7
    r"(?<![\w./@-])(?:www\.[\w.-]+\w|(?:[\w-]+\.)+(?:com|org|net|gov|edu|io)\b"
    r"|(?:[\w-]+\.)+(?!js|ts|py)[a-z]{2,}(?=/\w))(?:/[\w./%-]*\w)?"
    r"|(?<![\d.])\d+\.\d{1,2}(?:\.\d{1,3})+(?!\d)"
)
_NUMBERING = re.compile(r"\(\d\)|\b(?:step|part|option|phase|stage) \d\b(?![.,]\d)", re.IGNORECASE)
# A month in digits may stand for one in words, so it is left to the check for meaning.
_MONTH_NUMBER = re.compile(r"(?<=\d{4})-\d\d(?=-\d\d)|(?<=\d)[./]\d\d?[./](?=\d{4})|\d\d?月")
_MONTHS = "Jan|Feb|Mar|Mär|Apr|May|Mai|Jun|Jul|Aug|Sep|Oct|Okt|Nov|Dec|Dez"
_DAY = re.compile(
    rf"(?i:\b(?:{_MONTHS})[a-z]*\.? \d|\d\S* (?:of )?(?:{_MONTHS}))|{_MONTH_NUMBER.pattern}"
)
_AS_OF = re.compile(r"\b(?:as of|as at|read|retrieved|accessed|checked|copy|stand)\b|截至", re.I)


def unbacked(claim: Claim, question: str) -> list[str]:
    """What the claim states that its evidence, and the question, do not, and any wrong sum."""
    quotations = [citation.text for citation in claim.evidence]
    context = [question, *(each for c in claim.evidence for each in _about(c, claim.words))]
    pages = [citation.source for citation in claim.evidence if citation.kind == "page"]
    known = [*quotations, *context, *pages]
    text, missing = claim.words, []

    addresses = {canonical(url) for source in known for url in urls_in(source)}
    for url in urls_in(text):
        missing += [] if canonical(url) in addresses else [url]
        text = text.replace(url, " ")
    if claim.kind == "code":  # it is labelled as the model's own, and has figures of its own
        return missing
    prose = re.sub(r"`[^`]+`", " ", text)  # quote marks in code quote nobody
    phrases = [next(filter(None, groups)) for groups in _QUOTED.findall(prose)]
    for phrase in [*phrases, *_LITERAL.findall(text)]:
        if not any(_words(phrase) in _words(source) for source in known):
            missing.append(phrase)

    for pattern in (_LITERAL, _NUMBERING, _MONTH_NUMBER):
        text = pattern.sub(", ", text)
    if claimed := figures(text, claim.language):
        quoted = [figure for citation in claim.evidence for figure in _figures_of(citation)]
        stated = quoted + [figure for source in context for figure in figures(source)]
        own = {each.source for each in claim.evidence if each.kind in ("file", "note")}
        stated += figures(str(len(own)) * (len(own) > 1), "en")  # "12 notes", citing twelve
        for working in workings(text, claim.language):
            unknown = [f.written for f in working.given if not _is_operand(f, stated)]
            missing += unknown or [working.written] * (not working.is_right)
            stated += working.stated
        missing += [figure.written for figure in claimed if not is_given(figure, stated, quoted)]
    return list(dict.fromkeys(missing))


def _is_operand(figure: Figure, stated: Sequence[Figure]) -> bool:
    """In working, "$1,577 million" is often written 1,577."""
    return figure.counting or any(figure.values & (each.values | each.bare) for each in stated)


def _figures_of(citation: Citation) -> Sequence[Figure]:
    return in_units(figures(citation.text), citation.locator.caption)


def _about(citation: Citation, claim: str) -> list[str]:
    """What is known of a source. Its dates vouch for a date, and not for any like figure."""
    length = 10 if _DAY.search(claim) else 4
    read = citation.date if _AS_OF.search(claim) else ""
    at = citation.locator
    names = [citation.title, citation.author, *citation.headings, at.caption, at.lead_in]
    return [*names, citation.published[:length], read[:length]]


def _words(text: str) -> str:
    """Singly spaced and padded, so that "safe" is not in "unsafe". Each CJK character is a word."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return (
        "".join(
            f" {word}"
            for word in re.findall(
                r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u9fff]+", folded
            )
        )
        + " "
    )
