"""The check of meaning: a second model reads an intro's sentences against their quotations."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from pkb.report import Citation
from tools.checks.claims import Claim
from tools.evidence.presentation import inert
from tools.model import converse
from tools.model.role import Role
from tools.model.tool import tool
from tools.run.budget import Limits
from tools.run.job import Job
from tools.run.outcome import Judged
from tools.run.run import Run

# Its own allowance: a report that was paid for should not go unchecked for want of a cent.
LIMITS = Limits(steps=2, dollars=0.25, seconds=45)


async def unsupported(job: Job, claims: Sequence[Claim]) -> list[Claim] | None:
    """The claims that their evidence does not bear out, or None if the check could not run."""

    @tool("Checking the answer")
    async def report_unsupported(run: Run, sentences: list[int]) -> Judged:
        """Give the numbers of the unsupported sentences, or [] if there are none."""
        if not all(1 <= number <= len(claims) for number in sentences):
            raise ValueError(f"The sentences are numbered from 1 to {len(claims)}.")
        return Judged(tuple(map(int, sentences)))

    if job.provider is None:
        return None
    role = Role(("support",), (report_unsupported,), report_unsupported, is_check=True)
    limits = LIMITS.but(seconds=job.budget.limits.seconds if job.provider.is_local else None)
    outcome = await converse(Run(job, "", "Check"), role, _brief(claims), limits)
    return [claims[n - 1] for n in outcome.unsupported] if isinstance(outcome, Judged) else None


def _setting(citation: Citation) -> list[str]:
    """An item of a list headed "Never:", or a line under "Myths", says the opposite of itself."""
    at = citation.locator
    path = " > ".join(heading for heading in citation.headings if heading != citation.title)
    return [
        path and f'under "{path}"',
        at.caption and f'in the table "{at.caption}"',
        at.lead_in and f'in a list after "{at.lead_in}"',
        at.role,
    ]


def _brief(claims: Sequence[Claim]) -> str:
    cited = list(dict.fromkeys(citation for claim in claims for citation in claim.evidence))
    lines = ["Evidence:"]
    for number, citation in enumerate(cited, 1):
        about = [citation.title, *_setting(citation), citation.author, citation.published]
        about += citation.warnings
        about.append(urlsplit(citation.source).netloc if citation.kind == "page" else "the user's")
        lines.append(f"E{number} ({inert(', '.join(filter(None, about)))}): {inert(citation.text)}")
    lines.append("\nSentences:")
    column = ""
    for number, claim in enumerate(claims, 1):
        if claim.column != column:  # a "Yes" says nothing alone
            lines.append(f"As answers to: {inert(column := claim.column)}")
        labels = ", ".join(f"E{cited.index(citation) + 1}" for citation in claim.evidence)
        about_it = f"cites {labels}" if claim.kind == "prose" else claim.kind
        lines.append(f"{number}. {inert(claim.words)} ({about_it})")
    return "\n".join(lines)
