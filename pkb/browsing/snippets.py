"""The stretch of a passage that shows why a search found it."""

from typing import NamedTuple

from pkb.search.terms import matches

SNIPPET_CHARS = 220
_LEAD = 40  # characters before the first match


class Snippet(NamedTuple):
    parts: list[tuple[str, bool]]  # each with whether it matches the query
    first_match: int  # its offset in the passage


def snippet(text: str, query: str) -> Snippet:
    """The stretch with most different matches, with "…" wherever it is cut."""
    spans = list(matches(text, query))

    def variety(start: int) -> int:
        end = start + SNIPPET_CHARS - _LEAD
        return len({text[a:b].lower() for a, b in spans if start <= a < end})

    first = max((a for a, _ in spans), key=variety, default=0)
    start = max(first - _LEAD, 0)
    start = text.rfind(" ", max(start - 20, 0), start) + 1 or start
    end = start + SNIPPET_CHARS
    end = max(text.find(" ", end, end + 20), end)
    parts, done = [("…" if start else "", False)], start
    for left, right in spans:
        if start <= left and right <= end:
            left = max(left, done)  # pairs of Chinese characters overlap
            parts += [(text[done:left], False), (text[left:right], True)]
            done = right
    parts += [(text[done:end], False), ("…" if end < len(text) else "", False)]
    return Snippet([part for part in parts if part[0]], first)
