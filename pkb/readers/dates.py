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
