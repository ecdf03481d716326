"""The first message of a run. Code has searched the PKB before the model says a word."""

from collections.abc import Sequence

from pkb.document import Document
from pkb.reports import StoredReport
from tools.evidence.ledger import Ledger
from tools.evidence.presentation import inert, joined, listing, show
from tools.evidence.reading import in_order
from tools.evidence.recall import present, rank_stored, recall, show_writing
from tools.evidence.selection import ANSWERS, BUDGET_CHARS, in_reading_order

# For vectors that an earlier run left unmade. The SDK takes as long to start.
CATCH_UP_SECONDS = 0.7
LISTED = 30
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
    ledger.pkb.embed_in_background(wait=CATCH_UP_SECONDS)
    parts = [f"<question>\n{question}\n</question>"]
    if earlier:
        parts += [f"This follows up the question: {inert(earlier.thread)}"]
        parts += [_earlier(ledger, earlier)]
    if given:
        parts += ["The user attached this.", _given(ledger, question, given)]
    chars = BUDGET_CHARS // 2 if given else BUDGET_CHARS
    if stored := recall(ledger, in_context(question, earlier), chars, fresh=fresh):
        parts += ["From the knowledge base:", stored]
    elif not given:
        parts += ["The knowledge base was searched, and has nothing on this."]
    if offline:
        parts += ["This run is offline: there is no web."]
    return joined(*parts)


def in_context(question: str, earlier: StoredReport | None) -> str:
    """What to search for. "And who built it?" finds nothing without the question before it."""
    return f"{question} {earlier.thread}" if earlier else question


def _earlier(ledger: Ledger, earlier: StoredReport) -> str:
    pkb = ledger.pkb
    if whole := show_writing(ledger, pkb.documents[earlier.id], INTRO_CHARS):
        return whole
    standing = pkb.citations.standing(earlier.id)
    return show(ledger, in_reading_order(s for quotation in standing for s in quotation))


def _given(ledger: Ledger, question: str, given: Sequence[Document]) -> str:
    for document in given:
        ledger.admit(document)
    if sum(len(document.text) for document in given) <= BUDGET_CHARS * 1.5:
        return show(ledger, [sentence for document in given for sentence in document.sentences()])
    ranked = rank_stored(ledger.pkb, question, kinds=(), also=given)
    if ranked and ranked[0].score >= ANSWERS:
        text = present(ledger, ranked, BUDGET_CHARS, from_pkb=True)
    else:  # "summarise this" matches no sentence
        text = in_order(ledger, given[0])
    names = [(document.ref, document.title) for document in given[:LISTED]]
    return "\n\n".join([text, listing(f"All {len(given)} attached, for pkb_fetch:", names)])
