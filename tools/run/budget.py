"""What a job may use, and what it has used."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pkb.errors import UsageError


@dataclass(frozen=True)
class Limits:
    steps: int = 10  # model calls in one run
    dollars: float = 0.50  # for the whole job; the call that crosses the line is still paid for
    seconds: float = 300  # for one run, less the time spent waiting for the user
    local_seconds: float = 1800  # the same for a local model, which may read 30 tokens a second

    def __post_init__(self) -> None:
        for name, value in (("step", self.steps), ("cost", self.dollars), ("time", self.seconds)):
            if not (value > 0 and math.isfinite(value)):
                raise UsageError(f"The {name} limit must be more than zero, and {value} is not.")

    def but(
        self, steps: int | None = None, dollars: float | None = None, seconds: float | None = None
    ) -> "Limits":
        """These limits, with those that are given in their place."""
        return Limits(
            self.steps if steps is None else steps,
            self.dollars if dollars is None else dollars,
            self.seconds if seconds is None else seconds,
            self.local_seconds if seconds is None else seconds,
        )


@dataclass(frozen=True)
class Usage:
    total_cost_usd: float | None = 0.0  # None where a model's price is unknown
    input_tokens: int = 0  # cached or not
    cached_input_tokens: int = 0
    output_tokens: int = 0
    model_calls: int = 0  # the support check's included
    check_calls: int = 0
    web_searches: int = 0
    web_fetches: int = 0
    pkb_hits: int = 0  # stored documents that gave evidence
    pages_reused: int = 0  # stored pages that stood in for a fetch

    def __str__(self) -> str:
        return " · ".join(
            [
                f"{count(self.pkb_hits + self.pages_reused, 'stored source')} reused",
                count(self.web_searches, "search", "searches"),
                count(self.web_fetches, "fetch", "fetches"),
                count(self.model_calls, "model call"),
                dollars(self.total_cost_usd),
            ]
        )


class Budget:
    """What a job has spent on the model, against its limits."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.usage = Usage()
        self.metered = 0.0  # dollars as the SDK counts them, a guess for an unknown model
        self.unbilled: dict[object, float] = {}  # at list prices, by conversation under way
        self.context_tokens = 128_000  # unless the SDK knows the model

    @property
    def dollars_left(self) -> float:
        return self.limits.dollars - self.metered

    @property
    def cost_so_far(self) -> float | None:
        billed = self.usage.total_cost_usd
        return None if billed is None else round(billed + sum(self.unbilled.values()), 8)

    def carry_over(self, metered: float) -> None:
        """Count what an earlier sitting of the same task spent."""
        self.metered += metered

    def count_call(self, *, is_check: bool) -> None:
        calls, checks = self.usage.model_calls + 1, self.usage.check_calls + is_check
        self.usage = replace(self.usage, model_calls=calls, check_calls=checks)

    def charge(self, used: Mapping[str, Any], *, is_check: bool) -> None:
        """Add the SDK's account of one model's part in a conversation."""
        usage, cached = self.usage, used["cacheReadInputTokens"]
        # For a model that it does not know, the SDK makes up a price and a context size.
        known = used.get("costBasis") != "unknown"
        cost = usage.total_cost_usd if known else None
        self.metered += used["costUSD"]
        self.usage = replace(
            usage,
            total_cost_usd=None if cost is None else round(cost + used["costUSD"], 8),
            input_tokens=usage.input_tokens
            + used["inputTokens"]
            + used["cacheCreationInputTokens"]
            + cached,
            cached_input_tokens=usage.cached_input_tokens + cached,
            output_tokens=usage.output_tokens + used["outputTokens"],
        )
        if known and not is_check:
            self.context_tokens = used["contextWindow"]


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "cost unknown"
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"
