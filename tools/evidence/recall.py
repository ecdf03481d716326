"""Finding what the PKB already holds on a question, and putting it before a model."""

from collections.abc import Sequence
from dataclasses import replace

from pkb.document import QUOTABLE, Document, Kind
from pkb.report import MARKER
from tools.evidence.ledger import Ledger
from tools.evidence.library import Library
from tools.evidence.presentation import heading, inert, joined, show
from tools.evidence.ranking import Ranked
from tools.evidence.selection import (
    ANSWERS,
    PLAIN_CHARS,
    allowance,
    best_match,
    each_source_first,
    is_related,
    select,
)
from tools.evidence.windows import Window, in_reading_order

MORE = 3  # times the usual evidence
PAPERS_SHARE = 0.5  # of the best paper's match, for another to be shown
NOTES = 2
NOTE_CHARS = 600
LESSON = "agent-note:lesson-"  # how the address of a note on a past task begins


def quotable_kinds(*, fresh: bool) -> Sequence[Kind]:
    return ("file", "note") if fresh else QUOTABLE


def recall(
    ledger: Ledger,
    query: str,
    *,
    fresh: bool = False,
    more: bool = False,
    chars: int = 0,
    but: Sequence[Document] = (),
) -> str:
    """The PKB's evidence and the agent's notes on the query. Empty if it has nothing relevant.

    With no `chars`, it is as long as the question needs.
    """
    library = ledger.library
    notes = [
        show_writing(ledger, note, NOTE_CHARS)
        for note in ([] if fresh else related_notes(library, query))
        if not note.source.startswith(LESSON)
    ]
    ranked = library.rank(query, quotable_kinds(fresh=fresh), but=but)
    chars = chars or allowance(ranked, library.is_long)
    chars = max(chars + PLAIN_CHARS * (MORE - 1) * more - sum(map(len, notes)), chars // 2)
    return joined(*notes, present(ledger, ranked, chars) if is_related(ranked) else "")


def related_notes(library: Library, query: str) -> list[Document]:
    ranked = library.rank(query, ["agent-note"])
    related = dict.fromkeys(item.window.document for item in ranked if item.match >= ANSWERS)
    return list(related)[:NOTES]


def present(
    ledger: Ledger,
    ranked: Sequence[Ranked],
    chars: int,
    *,
    first: Sequence[Window] = (),
    from_pkb: bool = True,
) -> str:
    """The best of these passages as the model is to see them. Those in `first` always fit."""
    ranked = [
        *ranked[:1],
        *(replace(best, window=w) for best in ranked[:1] for w in first),
        *ranked[1:],
    ]
    with ledger.lock:
        selection = select(ranked, ledger.library.fitted(chars), ledger.was_sent)
        parts = [show(ledger, selection.sentences, from_pkb=from_pkb)]
    if selection.already_sent:
        ids = ", ".join(dict.fromkeys(f"s{ledger.number_of(s)}" for s in selection.already_sent))
        parts.append(f"(Best matches that you already have: {ids}.)")
    if selection.more:
        parts.append("(Weaker matches are left out: pkb_search with more=true.)")
    return joined(*parts)


def present_papers(ledger: Ledger, query: str, papers: Sequence[Document], chars: int) -> str:
    """The best passage of each paper that bears on the query, then the next best of any.

    A finding is weighed against others, so this has more room than a plain question does.
    """
    ranked = ledger.library.rank(query, (), also=papers)
    ledger.pkb.embed_in_background()
    text = ""
    if is_related(ranked):
        floor = best_match(ranked) * PAPERS_SHARE
        related = {item.window.document for item in ranked if item.match >= floor}
        ranked = each_source_first([item for item in ranked if item.window.document in related])
        text = present(ledger, ranked, chars * 2, from_pkb=False)
    unshown = [heading(paper).removeprefix("## ") for paper in papers if heading(paper) not in text]
    return joined(text, "\n- ".join(["Also read:", *unshown]) if unshown else "")


def show_writing(ledger: Ledger, writing: Document, chars: int) -> str:
    """An agent's note or a report's intro, with the source sentences that it cites.

    Empty if a source no longer says what was cited, or is out of scope: the writing could
    restate its text.
    """
    pkb = ledger.pkb
    cited = zip(pkb.citations.of(writing.id), pkb.citations.standing(writing.id), strict=True)
    quotations = {
        number: sentences
        for number, (citation, sentences) in enumerate(cited, 1)
        if citation.kind != "question"
    }
    if not all(found and found[0].document in ledger.library for found in quotations.values()):
        return ""
    sources = show(ledger, in_reading_order(s for found in quotations.values() for s in found))

    def ids(number: int) -> str:
        return "".join(f"[s{ledger.number_of(s)}]" for s in quotations.get(number, ()))

    text = inert(writing.text[:chars]) + ("…" if len(writing.text) > chars else "")
    text = MARKER.sub(lambda marker: ids(int(marker[1])), text)
    return joined(f"{heading(writing)}\n> {text}", sources)
