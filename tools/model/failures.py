"""Why a conversation with a model failed, in words for the user."""

import json
import re
from typing import Literal

from pkb.content import one_line
from tools.run.budget import Limits, count
from tools.run.outcome import Failed
from tools.run.providers import Provider


def limit_reached(kind: Literal["step", "cost", "time"], limits: Limits) -> Failed:
    limit = {
        "step": f"step limit of {count(limits.steps, 'model call')} (--max-steps)",
        "cost": f"cost limit of ${limits.dollars:g} (--max-cost)",
        "time": f"time limit of {limits.seconds:g} seconds (--max-seconds)",
    }[kind]
    return Failed(kind, f"Stopped at the {limit}.")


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


def explain(provider: Provider, model: str, status: int | None, reason: str) -> Failed:
    """A failed call in one line: the provider's reason, and advice only where it is sure."""
    for name, secret in provider.env.items():
        if any(word in name for word in ("KEY", "TOKEN", "SECRET", "HEADERS")) and secret != "none":
            for part in re.findall(r"[^\s:]{8,}|^\S+$", secret):
                reason = reason.replace(part, "[key]")
    reason = one_line(reason).removeprefix("API Error: ")[:300].rstrip(". ")
    where = provider.name[0].upper() + provider.name[1:]
    if status is None:
        if "timed out" in reason.lower():
            text = f"{where} stopped responding, and timed out. Try again soon."
            return Failed("transient", text, is_general=True)
        failed = "could not be reached" if "connect" in reason.lower() else "failed"
        advice = "`--model extractive` answers without it."
        return Failed("transient", f"{where} {failed} ({reason}). {advice}", is_general=True)
    advice = {
        401: f"Check {provider.credential}.",
        403: f"Check what {provider.credential} gives access to.",
        404: "Check QUOTH_MODEL or --model.",
        429: "That is a limit on your rate or your spending.",
        529: "It is overloaded; try again soon.",
    }.get(status, "")
    text = f"{where} answered {status} for {model}: {reason}. {advice}".strip()
    is_general = status not in (400, 413)  # these two are about the request
    return Failed("transient" if status == 429 or status >= 500 else "permanent", text, is_general)
