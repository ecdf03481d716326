"""The first message of a run. Code has searched the PKB before the model says a word."""

from collections.abc import Sequence

from pkb.document import Document
from pkb.reports import StoredReport
from tools.evidence import inert
from tools.reading import in_order, listing
from tools.recall import present, rank_stored, recall, show, show_writing
from tools.run import Run
from tools.selection import ANSWERS, BUDGET_CHARS, in_reading_order

# For vectors that an earlier run left unmade. The SDK takes as long to start.
CATCH_UP_SECONDS = 0.7
LISTED = 30
INTRO_CHARS = 4000


def opening(run: Run, given: Sequence[Document] = (), earlier: StoredReport | None = None) -> str:
    """`given` is what the user attached, and `earlier` the report that they are following up."""
    run.desk.embed_in_background(wait=CATCH_UP_SECONDS)
    parts = [f"<question>\n{run.goal}\n</question>"]
    if earlier:
        parts += [f"This follows up the question: {inert(earlier.thread)}"]
        parts += [_earlier(run, earlier)]
    if given:
        parts += ["The user attached this.", _given(run, given)]
    chars = BUDGET_CHARS // 2 if given else BUDGET_CHARS
    stored = recall(run, in_context(run.goal, earlier), chars)
    run.emit("recall", pkb_hits=run.desk.usage.pkb_hits, chars=len(stored))
    if stored:
        parts += ["From the knowledge base:", stored]
    elif not given:
        parts += ["The knowledge base was searched, and has nothing on this."]
    if run.desk.web.offline:
        parts += ["This run is offline: there is no web."]
    return "\n\n".join(filter(None, parts))


def in_context(question: str, earlier: StoredReport | None) -> str:
    """What to search for. "And who built it?" finds nothing without the question before it."""
    return f"{question} {earlier.thread}" if earlier else question


def _earlier(run: Run, earlier: StoredReport) -> str:
    pkb = run.desk.pkb
    if whole := show_writing(run, pkb.documents[earlier.id], INTRO_CHARS):
        return whole
    standing = pkb.citations.standing(earlier.id)
    return show(run, in_reading_order(s for quotation in standing for s in quotation))


def _given(run: Run, given: Sequence[Document]) -> str:
    for document in given:
        run.evidence.read(document)
    if sum(len(document.text) for document in given) <= BUDGET_CHARS * 1.5:
        return show(run, [sentence for document in given for sentence in document.sentences()])
    ranked = rank_stored(run.desk.pkb, run.goal, kinds=(), also=given)
    if ranked and ranked[0].score >= ANSWERS:
        text = present(run, ranked, BUDGET_CHARS, from_pkb=True)
    else:  # "summarise this" matches no sentence
        text = in_order(run, given[0])
    names = [(document.ref, document.title) for document in given[:LISTED]]
    return "\n\n".join([text, listing(f"All {len(given)} attached, for pkb_fetch:", names)])
