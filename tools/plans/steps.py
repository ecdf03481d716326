"""The mechanism that tasks and deep research share: plan, then attempt each step."""

from collections.abc import Awaitable, Callable

from tools.model.endings import Ending, limit_reached
from tools.roles import Role
from tools.run import Run
from tools.usage import Limits

# The agent's loop, which is handed down because imports point the other way.
Perform = Callable[[Run, Role, str, Limits], Awaitable[Ending]]

ATTEMPTS = 2


async def attempt(
    perform: Perform, run: Run, role: Role, prompt: Callable[[], str], share: float = 1
) -> Ending:
    """Run a step on this share of what is left of the budget, again if it fails in passing.

    `prompt` is asked afresh for each attempt, so that it can tell of what has been done already.
    """
    desk = run.desk
    for number in range(1, ATTEMPTS + 1):
        if desk.dollars_left <= 0:
            return limit_reached("cost", desk.limits)
        run.steps, run.last_call = 0, None
        run.evidence.settle()
        text = prompt()
        # Three characters a token errs on the safe side, and a fifth is left for the step itself.
        if len(text.encode()) / 3 > desk.context_tokens * 0.8:
            return Ending("context", "The history so far would outgrow the model's context.")
        ending = await perform(run, role, text, desk.limits.but(dollars=desk.dollars_left * share))
        if ending.kind != "passing" or number == ATTEMPTS:
            break
        run.emit("retry", "Trying again", attempt=number + 1)
    return ending


def transcript(run: Run) -> str:
    """Every tool call of the run so far, with its whole result."""
    return "\n\n".join(map(str, run.observations))
