"""Dates as documents state them."""

import re
from datetime import date, datetime

_NUMERIC = re.compile(r"(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)")
_SPELLED = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")


def iso_date(text: str) -> str:
    """YYYY-MM-DD, or "" unless the text names one day beyond doubt (01/02/2024 does not)."""
    if numeric := _NUMERIC.match(text.strip()):
        try:
            return date(int(numeric[1]), int(numeric[3]), int(numeric[4])).isoformat()
        except ValueError:
            return ""
    words = re.sub(r"(?<=\d)(?:st|nd|rd|th)|[,.]", "", text).strip()
    for pattern in _SPELLED if words else ():
        try:
            return datetime.strptime(words, pattern).date().isoformat()
        except ValueError:
            continue
    return ""
