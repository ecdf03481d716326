"""How a conversation with a model can end, and how to say so to the user."""

from dataclasses import dataclass
from typing import Literal

from pkb.content import one_line
from tools.model.providers import Provider
from tools.usage import Limits, count


@dataclass(frozen=True)
class Ending:
    """`done`: by its closing tool. `prose`: the model just stopped, and `text` is what it said.

    Otherwise `text` says what went wrong: a limit (`step`, `cost`, `time`, `context`), a fault that
    may pass (`passing`), or one that will not (`lasting`).
    """

    kind: Literal["done", "prose", "step", "cost", "time", "context", "passing", "lasting"]
    text: str = ""
    billed: bool = False


def limit_reached(kind: Literal["step", "cost", "time"], limits: Limits) -> Ending:
    limit = {
        "step": f"step limit of {count(limits.steps, 'model call')} (--max-steps)",
        "cost": f"cost limit of ${limits.dollars:g} (--max-cost)",
        "time": f"time limit of {limits.seconds:g} seconds (--max-seconds)",
    }[kind]
    return Ending(kind, f"Stopped at the {limit}.")


def explain(provider: Provider, status: int | None, detail: str) -> Ending:
    """A failed call, in one line that says what to do."""
    for name, secret in provider.env.items():
        if any(word in name for word in ("KEY", "TOKEN", "HEADERS")) and secret != "none":
            detail = detail.replace(secret, "[key]")
    detail = one_line(detail)[:200]
    where = provider.name[0].upper() + provider.name[1:]
    match status:
        case 401 | 403:
            return Ending(
                "lasting", f"{where} refused the key ({status}). Check {provider.credential}."
            )
        case 404:
            advice = "Check QUOTH_MODEL or --model."
            return Ending("lasting", f"{where} has no model {provider.model} (404). {advice}")
        case 429:
            return Ending("passing", f"{where} is limiting your rate (429). Try again in a minute.")
        case int() if status >= 500:
            return Ending("passing", f"{where} is overloaded or down ({status}). Try again soon.")
        case int():
            return Ending("lasting", f"{where} refused the request ({status}): {detail}")
    if "timed out" in detail.lower():
        return Ending("passing", f"{where} stopped responding, and timed out. Try again soon.")
    advice = "`--model extractive` answers without it."
    return Ending("passing", f"{where} could not be reached ({detail.rstrip('.')}). {advice}")
