"""The first message of a run. Code has searched the PKB before the model says a word."""

from collections.abc import Sequence

from pkb.document import Document
from pkb.reports import StoredReport
from tools.evidence import catalogue
from tools.evidence.ledger import Ledger
from tools.evidence.overview import OUTLINE_LINES, asks_about_the_whole, gist, outline
from tools.evidence.periods import without_period
from tools.evidence.presentation import inert, joined, listing, show
from tools.evidence.recall import present, present_papers, recall, show_writing
from tools.evidence.selection import (
    LONG_CHARS,
    PLAIN_CHARS,
    allowance,
    cost_of,
    each_source_first,
    is_related,
)
from tools.evidence.windows import WINDOW_CHARS, in_reading_order, windows

# For vectors that an earlier run left unmade. The SDK takes as long to start.
CATCH_UP_SECONDS = 0.7
LISTED = 30
COMPARED = 12  # attached documents, each of which is sure of a place
INTRO_CHARS = 4000


def first_message(
    ledger: Ledger,
    question: str,
    given: Sequence[Document] = (),
    earlier: StoredReport | None = None,
    *,
    offline: bool = False,
    fresh: bool = False,
) -> str:
    """`given` is what the user attached, and `earlier` the report that they are following up."""
    library, query = ledger.library, with_thread(question, earlier)
    ledger.pkb.embed_in_background(wait=CATCH_UP_SECONDS)
    parts = [f"<question>\n{question}\n</question>"]
    found = [paper for paper in ledger.documents() if paper.reference and paper not in given]
    if earlier:
        parts += [f"This follows up the question: {inert(earlier.thread)}"]
        parts += [_earlier(ledger, earlier)]
    if found:  # the user asked for papers, so code has searched for them
        papers = present_papers(ledger, query, found[::-1], PLAIN_CHARS)
        parts += ["From a search of scholarly papers:", papers]
    if given:
        parts += ["The user attached this.", _given(ledger, query, given)]
        stored = recall(ledger, query, fresh=fresh, chars=PLAIN_CHARS // 2, but=given)
    else:
        parts += [catalogue.describe(library)]
        whole = library.asked_about(question) if not earlier else []
        if whole and asks_about_the_whole(question, whole):
            stored = _at_a_glance(ledger, whole)
        else:
            dated = _dated(ledger, question)
            chars = PLAIN_CHARS if dated or found else 0
            stored = joined(dated, recall(ledger, query, fresh=fresh, chars=chars, but=found))
    if stored:
        parts += ["From the knowledge base:", stored]
    elif not (given or found):
        parts += ["The knowledge base was searched, and has nothing on this."]
    if library.scope:
        parts += ["The user has confined this question to some documents: there is no web."]
    elif offline:
        parts += ["This run is offline: there is no web."]
    return joined(*parts)


def with_thread(question: str, earlier: StoredReport | None) -> str:
    """What to search for. "And who built it?" finds nothing without the question before it."""
    return f"{question} {earlier.thread}" if earlier else question


def _earlier(ledger: Ledger, earlier: StoredReport) -> str:
    pkb = ledger.pkb
    if whole := show_writing(ledger, pkb.documents[earlier.id], INTRO_CHARS):
        return whole
    standing = pkb.citations.standing(earlier.id)
    return show(ledger, in_reading_order(s for quotation in standing for s in quotation))


def _given(ledger: Ledger, query: str, given: Sequence[Document]) -> str:
    library = ledger.library
    for document in given:
        ledger.admit(document)
    room = library.fitted(LONG_CHARS)
    if sum(len(document.text) for document in given) <= room:
        every = [document.sentences() for document in given]
        if sum(map(cost_of, every)) <= room:
            return show(ledger, [sentence for sentences in every for sentence in sentences])
    ranked = [] if asks_about_the_whole(query, given) else library.rank(query, (), also=given)
    if is_related(ranked):
        if len(given) <= COMPARED:
            ranked = each_source_first(ranked)
        # A document's opening says what it is, whose it is and of when.
        opening = windows(given[0], 0, WINDOW_CHARS)[:3] if len(given) == 1 else []
        text = present(ledger, ranked, allowance(ranked, lambda _: True), first=opening)
    else:
        text = _at_a_glance(ledger, given[:COMPARED])
    names = [(document.ref, document.title) for document in given[:LISTED]]
    return joined(text, listing(f"All {len(given)} attached:", names if len(given) > 1 else []))


def _at_a_glance(ledger: Ledger, documents: Sequence[Document]) -> str:
    room, parts = ledger.library.fitted(LONG_CHARS) // len(documents), []
    for document in documents:
        contents = outline(document, max(OUTLINE_LINES // len(documents), 3))
        parts += [contents, show(ledger, gist(document, room - len(contents)))]
    return joined(*parts)


def _dated(ledger: Ledger, question: str) -> str:
    """The user's documents of the month that the question names: all, or those that match best."""
    library = ledger.library
    period, ids = library.dated(question)
    if not period:
        return ""
    title = f"{len(ids):,} of the user's documents are dated {period.since}"
    if library.chars_of(ids) + 100 * len(ids) <= library.fitted(LONG_CHARS * 2 // 3):
        documents = filter(None, map(ledger.pkb.documents.get, ids))
        text = show(ledger, [s for document in documents for s in document.sentences()])
        return joined(f"{title}. Here they all are.", text)
    ranked = library.rank(without_period(question), among=ids)
    if not is_related(ranked):
        return joined(f"{title}.", catalogue.rows(ledger, ids))
    warning = f"{title}. These match best; for a count or a total, go through them with pkb_list."
    return joined(warning, present(ledger, ranked, LONG_CHARS * 2 // 3))
