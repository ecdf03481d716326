"""The results of a search on the terminal."""

from collections.abc import Sequence

from driver.cli.terminal import NUMBER, remark, say
from pkb import Hit
from pkb.browsing.snippets import snippet
from pkb.content import one_line
from pkb.paths import short_path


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
        parts = snippet(one_line(hit.text), query).parts
        say(
            *((text, "bold yellow" if matches else "") for text, matches in parts),
            lead=" " * margin,
        )
        say()
    if not hits:
        remark("Nothing in the knowledge base matches.")
