"""Asking about the papers that reports cite: are they retracted, and do their abstracts stand?"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pkb.document import Document, unstored
from pkb.papers.description import Description
from pkb.report import Citation
from pkb.threads import in_thread
from tools.run.job import Job
from tools.run.searching import literature_for
from tools.web.errors import FetchFailed, ServiceFailed

OWN_PAPER = "it is your own file; `quoth add --lookup` on it allows that"


@dataclass
class Records:
    """What Crossref and arXiv say today, by each paper's `identifier`."""

    found: dict[str, Description] = field(default_factory=dict)
    unasked: dict[str, str] = field(default_factory=dict)  # why nothing was said


async def check_retractions(job: Job, sources: Sequence[Citation | Document]) -> Records:
    """Ask about each cited paper, and mark the stored copies of what is retracted or withdrawn.

    A file of the user's is asked about only if they have had it looked up.
    """
    references = job.pkb.references
    cited = [(c.kind, c.reference) for c in sources if c.reference and c.reference.identifier]
    allowed = {
        p.identifier: p for kind, p in cited if kind == "page" or not references.is_private(p)
    }
    records = Records(
        unasked={p.identifier: OWN_PAPER for _, p in cited if p.identifier not in allowed}
    )
    if not allowed:
        return records
    for name, answer in (
        await (await literature_for(job)).services.records(allowed.values())
    ).items():
        if isinstance(answer, ServiceFailed):
            records.unasked[name] = str(answer)
        elif name in allowed:
            records.found[name] = answer.description
            as_it_is = replace(allowed[name], retraction=answer.reference.retraction)
            await in_thread(references.note_retraction, as_it_is)
    return records


async def abstract_today(job: Job, citations: Sequence[Citation]) -> Document:
    """A paper's abstract, from the service whose text has most of these quotations.

    Raises FetchFailed if that cannot be told.
    """
    first = citations[0]
    assert first.reference
    answers = await (await literature_for(job)).services.look_up(first.reference)
    copies = [
        unstored("page", first.source, paper.description.without_full_text(abstract))
        for ranking in answers.rankings
        for paper in ranking
        for abstract in [paper.abstract if first.reference.extent == "abstract" else ()]
    ]
    best = max(
        copies,
        key=lambda copy: (sum(bool(copy.find(c)) for c in citations), len(copy.text)),
        default=None,
    )
    if best is None or (answers.outages and not all(map(best.find, citations))):
        raise FetchFailed("; ".join(answers.outages) or "no service knows it", not answers.outages)
    return best
