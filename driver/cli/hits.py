"""The results of a search on the terminal."""

from collections.abc import Sequence

from rich.text import Text

from driver.cli.terminal import NUMBER, remark, say, styled
from pkb import Hit
from pkb.content import one_line
from pkb.paths import short_path
from pkb.search.terms import matches

SNIPPET_CHARS = 220


def print_hits(hits: Sequence[Hit], query: str) -> None:
    margin = max((len(hit.id) + 2 for hit in hits), default=0)
    for hit in hits:
        say(
            (hit.title, "bold"),
            (f" · {hit.kind}", "dim"),
            ("".join(f" · {each}" for each in hit.warnings), "red"),
            lead=(hit.id.ljust(margin), NUMBER),
        )
        if hit.kind in ("file", "page"):
            say((short_path(hit.source), "dim"), lead=" " * margin, wrap=False)
        say(_snippet(one_line(hit.text), query), lead=" " * margin)
        say()
    if not hits:
        remark("Nothing in the knowledge base matches.")


def _snippet(text: str, query: str) -> Text:
    """The stretch of the text with most matches, highlighted."""
    spans = list(matches(text, query))

    def variety(start: int) -> int:
        return len({text[a:b].lower() for a, b in spans if start <= a < start + SNIPPET_CHARS - 40})

    start = max(max((a for a, _ in spans), key=variety, default=0) - 40, 0)
    start = text.rfind(" ", max(start - 20, 0), start) + 1 or start
    end = start + SNIPPET_CHARS
    end = max(text.find(" ", end, end + 20), end)
    snippet = Text(text)
    for left, right in spans:
        snippet.stylize("bold yellow", left, right)
    return styled("…" if start else "", snippet[start:end], "…" if end < len(text) else "")
