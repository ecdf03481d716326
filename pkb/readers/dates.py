"""Dates as documents state them."""

import re
from datetime import date, datetime

_NUMERIC = re.compile(
    r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)|((?:19|20)\d\d)(\d\d)(\d\d)(?!\d)"
)
_SPELLED = re.compile(r"(?:\w+ )??([A-Za-z]{3,9} \d\d? \d{4}|\d\d? [A-Za-z]{3,9} \d{4})\b")
_SPELLINGS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")


def iso_date(text: str) -> str:
    """YYYY-MM-DD, or "" unless the text names one day beyond doubt (01/02/2024 does not)."""
    if numeric := _NUMERIC.match(text.strip()):
        try:
            return date(*(int(part) for part in numeric.groups() if part)).isoformat()
        except ValueError:
            return ""
    spelled = _SPELLED.match(re.sub(r"(?<=\d)(?:st|nd|rd|th)|[,.]", "", text).strip())
    if not spelled:
        return ""
    for spelling in _SPELLINGS:
        try:
            return datetime.strptime(spelled[1], spelling).date().isoformat()
        except ValueError:
            continue
    return ""


def date_in(name: str) -> str:
    """The day that a title or a file's name has anywhere in it, as in "Standup 2024_10_03"."""
    name = re.sub(r"(?<=\d)[_ ](?=\d\d(?!\d))", "-", name[:200]).replace("_", " ")
    starts = (found.start() for found in re.finditer(r"(?<![^\W\d_])[A-Z]|(?<!\d)\d", name))
    return (
        next(filter(None, (iso_date(name[start:]) for start in starts)), "")
        if re.search(r"\d{4}", name)
        else ""
    )
