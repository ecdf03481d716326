"""Calling a model through the Claude Agent SDK, which is imported only then."""

from collections.abc import Awaitable, Callable
from importlib import import_module

from pkb.threads import in_thread
from tools.model.failures import limit_reached
from tools.model.role import Role
from tools.run.budget import Limits
from tools.run.events import Retrying
from tools.run.outcome import Failed, Outcome
from tools.run.run import Run

ATTEMPTS = 2


async def converse(
    run: Run, role: Role, prompt: str | Awaitable[str], limits: Limits | None = None
) -> Outcome:
    """The bounded loop: the model decides each step from what it has just seen.

    The prompt may still be in the making, since the SDK and its process start meanwhile.
    """
    await in_thread(import_module, "tools.model.conversation")  # it takes about a second
    from tools.model.conversation import Conversation

    return await Conversation(run, role, limits or run.job.budget.limits).hold(prompt)


async def attempt(run: Run, role: Role, prompt: Callable[[], str], share: float = 1) -> Outcome:
    """Converse on this share of what is left of the budget, and again after a transient failure.

    `prompt` is called for each attempt, so that it can tell of what has been done already.
    """
    budget = run.job.budget
    for number in range(1, ATTEMPTS + 1):
        text = await in_thread(prompt)
        # Three characters a token errs on the safe side, and a fifth is left for the step itself.
        if len(text.encode()) / 3 > budget.context_tokens * 0.8:
            return Failed("context", "The history so far would outgrow the model's context.")
        if budget.dollars_left <= 0:
            return limit_reached("cost", budget.limits)
        outcome = await converse(
            run, role, text, budget.limits.but(dollars=budget.dollars_left * share)
        )
        if not (isinstance(outcome, Failed) and outcome.cause == "transient") or number == ATTEMPTS:
            break
        run.emit(Retrying(None))
    return outcome
