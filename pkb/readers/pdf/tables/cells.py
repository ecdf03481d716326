"""Telling what a piece of text in or around a table is."""

import re

from pkb.readers.pdf.spelling import unmarked

CURRENCY = "$€£¥₹"
_NOTE = r"(?: ?(?:[*†‡]++|[⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾,]++|\([a-z1-9]\)|\^[a-z]))*"
_NUMBER = r"[.,]?[0-9][0-9.,' ]{0,24}"
_CODE = "(?:USD|EUR|GBP|CHF)"
# Ordinals and lengths of time more often head a column than fill one.
_UNIT = rf"(?!(?:st|nd|rd|th)$|year|month|week|day)(?:[a-zµ°][a-zL/²³]{{0,7}}|[KMB]|°C|{_CODE})"
_FIGURE = re.compile(
    rf"(?!(?:19|20)\d\d ?[a-z])(?:{_CODE} ?)?[(+−–<>~≈±{CURRENCY} -]{{0,5}}{_NUMBER}(?:{_UNIT})?"
    rf"[)%×{CURRENCY} ]{{0,4}}(?:± ?{_NUMBER}|\([\d.,;%–− to-]+\))?{_NOTE}"
)
_NIL = re.compile(rf"[{CURRENCY} ]*(?:[—–−-]{{1,3}}|N/?[AM]|n/?[am]|n\.[am]\.|\*{{1,2}})[ %]*")
_YEAR = re.compile(rf"((?:19|20)\d\d){_NOTE}")
HAS_YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?!\d)")
MONEY = re.compile(rf"[{CURRENCY}] ?\d|(?<![\d.,/])\d+(?:(?:,\d{{3}})+|[.,]\d\d)(?![\d/]|\.\d)")
UNITS = re.compile(
    r"(?:\bin |^\W{0,3}|\b(?:dollars|USD|EUR|GBP) )(?:thousands|millions|billions)\b"
    rf"|[{CURRENCY}] ?(?:['’]?000s?|m|bn)\b|^\((?:unaudited|in [^()]+)\)$|\bin (?:Mio|Tsd)\b",
    re.IGNORECASE,
)
PERIOD = re.compile(
    r"\b(?:(?:years?|months|weeks|quarters?|periods?) end(?:ed|ing)|as (?:of|at)|fiscal"
    r"|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?)\b",
    re.IGNORECASE,
)
INTRODUCES = re.compile(r"\b(?:the following|as follows|table below)\b", re.IGNORECASE)
FIGURE_CAPTION = re.compile(r"(?:Figure|FIGURE|Fig\.|Abbildung|Abb\.|Figura|图|図) ?[A-Z]?\d")
CAPTION = re.compile(r"(?:Table|TABLE|Tab\.|Tabelle|Tableau|Tabla|Tabella|表) ?[A-Z]?[\dIVX]+\b")


def is_figure(text: str) -> bool:
    """Whether it is a number, with any sign, currency, unit or mark, or stands in for one."""
    text = unmarked(text)
    return bool(_FIGURE.fullmatch(text) or _NIL.fullmatch(text))


def year(text: str) -> int:
    """The year that is the whole text, or 0."""
    match = _YEAR.fullmatch(text)
    return int(match[1]) if match else 0


def is_amount(text: str) -> bool:
    """Whether it is a figure that could not head a column."""
    return is_figure(text) and not year(text)


def is_caption(text: str) -> bool:
    """Whether it opens as "Table 2: Fees" or "Figure 1." does, and "Table 2 shows" does not."""
    number = CAPTION.match(text) or FIGURE_CAPTION.match(text)
    return number is not None and not text[number.end() :].lstrip("0123456789. ")[:1].islower()


def is_date(text: str) -> bool:
    """Whether it is no more than a year, a date or a period."""
    is_period = PERIOD.match(text) and HAS_YEAR.search(text[-6:]) and len(text) < 50
    return bool(is_period or year(text.rstrip(":")))
