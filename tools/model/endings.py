"""How a conversation with a model can end, and how to say so to the user."""

import json
import re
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


def logged_reason(line: str) -> tuple[str, str] | None:
    """The status and the provider's own words, if this line of the CLI's log is a failed call."""
    logged = re.search(r"API error \(attempt [\d/]+\): (\d{3}) (?:\1 )?(.*)", line)
    if not logged:
        return None
    try:
        body = json.loads(logged[2])
        error = body.get("error", body)
        if isinstance(error, str):
            return logged[1], error
        upstream = (error.get("metadata") or {}).get("raw", "")  # OpenRouter's, for its providers
        return logged[1], f"{error['message']} {upstream}"
    except (ValueError, LookupError, AttributeError):
        return logged[1], logged[2]


def explain(provider: Provider, model: str, status: int | None, reason: str) -> Ending:
    """A failed call in one line: the provider's reason, and advice only where it is sure."""
    for name, secret in provider.env.items():
        if any(word in name for word in ("KEY", "TOKEN", "SECRET", "HEADERS")) and secret != "none":
            for part in re.findall(r"[^\s:]{8,}|^\S+$", secret):
                reason = reason.replace(part, "[key]")
    reason = one_line(reason).removeprefix("API Error: ")[:300].rstrip(". ")
    where = provider.name[0].upper() + provider.name[1:]
    if status is None:
        if "timed out" in reason.lower():
            return Ending("passing", f"{where} stopped responding, and timed out. Try again soon.")
        failed = "could not be reached" if "connect" in reason.lower() else "failed"
        advice = "`--model extractive` answers without it."
        return Ending("passing", f"{where} {failed} ({reason}). {advice}")
    advice = {
        401: f"Check {provider.credential}.",
        403: f"Check what {provider.credential} gives access to.",
        404: "Check QUOTH_MODEL or --model.",
        429: "That is a limit on your rate or your spending.",
        529: "It is overloaded; try again soon.",
    }.get(status, "")
    text = f"{where} answered {status} for {model}: {reason}. {advice}".strip()
    return Ending("passing" if status == 429 or status >= 500 else "lasting", text)
