"""The support check: a second model reads an intro's sentences against their quotations."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from claude_agent_sdk import tool

from pkb.content import section
from tools.desk import Desk
from tools.evidence import inert
from tools.intro import Claim
from tools.model.conversation import Conversation
from tools.roles import prompt
from tools.usage import Limits

# Its own allowance: a report that was paid for should not go unchecked for want of a cent.
LIMITS = Limits(steps=2, dollars=0.25, seconds=45)


async def unsupported(desk: Desk, claims: Sequence[Claim]) -> list[Claim] | None:
    """The claims that their evidence does not bear out, or None if the check could not run."""
    verdicts: list[list[Claim]] = []
    numbers = {"type": "array", "items": {"type": "integer", "minimum": 1, "maximum": len(claims)}}

    @tool(
        "report_unsupported",
        "Give the numbers of the unsupported sentences, or [] if there are none.",
        {"type": "object", "properties": {"sentences": numbers}, "required": ["sentences"]},
    )
    async def report_unsupported(arguments: dict[str, Any]) -> dict[str, Any]:
        verdicts.append([claims[int(number) - 1] for number in arguments["sentences"]])
        return {"content": [{"type": "text", "text": "Recorded."}]}

    def count_call() -> None:
        desk.usage.check_calls += 1

    async def remind(text: str) -> str:
        return "Nobody sees that reply. Call report_unsupported now."

    provider = desk.require_provider()
    await Conversation(
        desk,
        system=prompt("support"),
        tools=[report_unsupported],
        limits=LIMITS.but(seconds=desk.limits.seconds if provider.is_local else None),
        finished=lambda: bool(verdicts),
        model=provider.checker,
        effort="low",
        on_call=count_call,
        on_prose=remind,
    ).hold(_brief(claims))
    return [claim for verdict in verdicts for claim in verdict] if verdicts else None


def _brief(claims: Sequence[Claim]) -> str:
    cited = list(dict.fromkeys(citation for claim in claims for citation in claim.evidence))
    lines = ["Evidence:"]
    for number, citation in enumerate(cited, 1):
        about = [citation.title, section(citation.place), citation.author, citation.published]
        about.append(urlsplit(citation.source).netloc if citation.kind == "page" else "the user's")
        lines.append(f"E{number} ({inert(', '.join(filter(None, about)))}): {inert(citation.text)}")
    lines.append("\nSentences:")
    for number, claim in enumerate(claims, 1):
        labels = ", ".join(f"E{cited.index(citation) + 1}" for citation in claim.evidence)
        lines.append(
            f"{number}. {inert(claim.words)} ({'gap' if claim.is_gap else f'cites {labels}'})"
        )
    return "\n".join(lines)
