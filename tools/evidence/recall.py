"""Finding what the PKB already holds on a question, and putting it before a model."""

from collections.abc import Iterable, Sequence

from pkb import PKB
from pkb.document import QUOTABLE, Document, Kind, Sentence
from pkb.report import MARKER
from pkb.search.ranking import find_passages
from tools.evidence.ledger import Ledger
from tools.evidence.presentation import heading, inert, show
from tools.evidence.ranking import Ranked, rank
from tools.evidence.selection import ANSWERS, BUDGET_CHARS, in_reading_order, select

PASSAGES = 12
NOTES = 2
NOTE_CHARS = 600
LESSON = "agent-note:lesson-"  # how the address of a note on a past task begins


def rank_stored(
    pkb: PKB,
    query: str,
    kinds: Sequence[Kind] = QUOTABLE,
    *,
    since: str | None = None,
    also: Iterable[Document] = (),
) -> list[Ranked]:
    """The sentences of the best stored passages, and all those of `also`, ranked."""
    whole = {document.id: document for document in also}
    sentences = [sentence for document in whole.values() for sentence in document.sentences()]
    passages = find_passages(pkb.db, pkb.vectors, query, kinds=kinds, since=since) if kinds else []
    best = [passage for passage in passages[:PASSAGES] if passage.document_id not in whole]
    documents = {id: pkb.documents.get(id) for id in {passage.document_id for passage in best}}
    stored = [
        sentence
        for passage in best
        if (document := documents[passage.document_id])
        for sentence in document.sentences(passage.start, passage.end)
    ]
    return rank_sentences(pkb, query, sentences + in_reading_order(stored))


def rank_sentences(pkb: PKB, query: str, sentences: Sequence[Sentence]) -> list[Ranked]:
    vectors = pkb.vectors if sentences else None
    return rank(query, sentences, vectors.embedder if vectors else None)


def quotable_kinds(*, fresh: bool) -> Sequence[Kind]:
    return ("file", "note") if fresh else QUOTABLE


def recall(ledger: Ledger, query: str, chars: int = BUDGET_CHARS, *, fresh: bool = False) -> str:
    """The PKB's evidence and the agent's notes on the query. Empty if it has nothing relevant."""
    pkb = ledger.pkb
    notes = []
    if not fresh:
        for note in related_notes(pkb, query):
            if not note.source.startswith(LESSON) and (
                shown := show_writing(ledger, note, NOTE_CHARS)
            ):
                notes.append(shown)
    left = max(chars - sum(map(len, notes)), chars // 2)
    found = present(
        ledger, rank_stored(pkb, query, quotable_kinds(fresh=fresh)), left, from_pkb=True
    )
    return "\n\n".join(filter(None, [*notes, found]))


def related_notes(pkb: PKB, query: str) -> list[Document]:
    ranked = rank_stored(pkb, query, ["agent-note"])
    related = dict.fromkeys(item.sentence.document for item in ranked if item.score >= ANSWERS)
    return list(related)[:NOTES]


def present(ledger: Ledger, ranked: Sequence[Ranked], chars: int, *, from_pkb: bool) -> str:
    """The best of these sentences as the model is to see them. Empty if none is relevant."""
    with ledger.lock:
        selection = select(ranked, chars=chars, was_sent=ledger.was_sent)
        parts = [show(ledger, selection.sentences, from_pkb=from_pkb)]
    if selection.already_sent:
        ids = ", ".join(f"s{ledger.number_of(s)}" for s in selection.already_sent)
        parts.append(f"(Best matches that you already have: {ids}.)")
    if selection.more:
        parts.append(f"({selection.more} weaker matches left out: pkb_search with more=true.)")
    return "\n\n".join(filter(None, parts))


def show_writing(ledger: Ledger, writing: Document, chars: int) -> str:
    """An agent's note or a report's intro, with the source sentences that it cites.

    Empty if a source no longer says what was cited: the writing could restate the old text.
    """
    pkb = ledger.pkb
    cited = zip(pkb.citations.of(writing.id), pkb.citations.standing(writing.id), strict=True)
    quotations = {
        number: sentences
        for number, (citation, sentences) in enumerate(cited, 1)
        if citation.kind != "question"
    }
    if not all(quotations.values()):
        return ""
    sources = show(ledger, in_reading_order(s for found in quotations.values() for s in found))

    def ids(number: int) -> str:
        return "".join(f"[s{ledger.number_of(s)}]" for s in quotations.get(number, ()))

    text = inert(writing.text[:chars]) + ("…" if len(writing.text) > chars else "")
    text = MARKER.sub(lambda marker: ids(int(marker[1])), text)
    return "\n\n".join(filter(None, [f"{heading(writing)}\n> {text}", sources]))
