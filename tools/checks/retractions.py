"""Asking about the papers that reports cite: are they retracted, and do their abstracts stand?"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pkb.document import Document, unstored
from pkb.papers.description import Description
from pkb.papers.identifiers import is_arxivs
from pkb.report import Citation
from pkb.threads import in_thread
from tools.run.job import Job
from tools.run.searching import literature_for
from tools.web.errors import FetchFailed, ServiceFailed

OWN_PAPER = "it is your own file; `quoth add --lookup` on it allows that"


@dataclass
class Records:
    """What Crossref says today, by DOI."""

    found: dict[str, Description] = field(default_factory=dict)
    unasked: dict[str, str] = field(default_factory=dict)  # why it has not said


async def check_retractions(job: Job, citations: Sequence[Citation]) -> Records:
    """Ask Crossref about each cited DOI, and mark the stored copies of what is retracted.

    The DOI of a file of the user's is sent only if they have had that file looked up.
    """
    records, references = Records(), job.pkb.references
    cited = [(c, c.reference) for c in citations if c.reference and c.reference.doi]
    cited = [(citation, paper) for citation, paper in cited if not is_arxivs(paper.doi)]
    allowed = {
        paper.doi: paper
        for citation, paper in cited
        if citation.kind == "page" or not references.is_private(paper)
    }
    records.unasked = {paper.doi: OWN_PAPER for _, paper in cited if paper.doi not in allowed}
    for doi, paper in allowed.items():
        try:
            for record in await (await literature_for(job)).services.crossref.look_up(paper):
                records.found[doi] = record.description
                retracted = record.description.but(doi=doi).reference
                await in_thread(references.note_retraction, retracted)
        except ServiceFailed as error:
            records.unasked[doi] = str(error)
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
    best = max(copies, key=lambda copy: sum(bool(copy.find(c)) for c in citations), default=None)
    if best is None or (answers.outages and not all(map(best.find, citations))):
        raise FetchFailed("; ".join(answers.outages) or "no service knows it", not answers.outages)
    return best
