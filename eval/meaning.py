"""Measuring the support check on claims whose truth is known."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pkb.report import Citation
from pkb.search.terms import language
from tools.checks.claims import Claim
from tools.checks.meaning import unsupported
from tools.run.job import Job


@dataclass(frozen=True)
class Case:
    claim: str
    evidence: str
    supported: bool

    def as_claim(self) -> Claim:
        citation = Citation(self.evidence, "", "", "file", "", "", "", 0, len(self.evidence))
        return Claim(0, len(self.claim), self.claim, (citation,), language(self.claim))


@dataclass
class Tally:
    """Whether each claim was refused, by whether it was in truth supported."""

    refused: dict[bool, list[bool]] = field(default_factory=lambda: {True: [], False: []})
    unchecked: int = 0

    def share(self, *, supported: bool) -> str:
        verdicts = self.refused[supported]
        return f"{sum(verdicts) / len(verdicts):.1%} of {len(verdicts)}" if verdicts else "none run"


# Invented, and model-labelled: evidence, a fair claim, and a claim that goes wrong.
_SAMPLE = (
    (
        "Ferry traffic on the strait fell 12% after the bridge opened.",
        "Fewer ferries crossed once the bridge was open, by 12%.",
        "Ferry traffic rose 12% after the bridge opened.",
    ),
    (
        "The Harbour Board designed the lock, and the Canal Company paid for it.",
        "The lock was funded by the Canal Company.",
        "The Canal Company designed the lock.",
    ),
    (
        "In one small trial, the coating slowed rust on some of the samples.",
        "A small trial suggests that the coating may slow rust.",
        "The coating prevents rust.",
    ),
    (
        "Towns with more libraries tended to have higher incomes.",
        "Libraries and income were correlated across towns.",
        "Building libraries raises a town's income.",
    ),
    (
        "The inquiry found no evidence that the valve had failed.",
        "Investigators did not find that the valve failed.",
        "The inquiry found evidence that the valve had failed.",
    ),
)
SAMPLE = [
    Case(claim, evidence, claim == fair) for evidence, fair, bad in _SAMPLE for claim in (fair, bad)
]


async def measure_meaning(job: Job, cases: Sequence[Case]) -> Tally:
    """One model call a case, for as long as the job's budget lasts."""
    tally = Tally()
    for case in cases:
        flagged = await unsupported(job, [case.as_claim()]) if job.budget.dollars_left > 0 else None
        if flagged is None:
            tally.unchecked += 1
        else:
            tally.refused[case.supported].append(bool(flagged))
    return tally
