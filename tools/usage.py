"""What a job may use, and what it has used."""

import math
from dataclasses import dataclass

from pkb.errors import UsageError

# For one run of a model on the user's own hardware, which may read 30 tokens a second.
LOCAL_SECONDS = 1800


@dataclass(frozen=True)
class Limits:
    steps: int = 10  # model calls in one run
    dollars: float = 0.50  # for the whole job; the call that crosses the line is still paid for
    seconds: float = 300  # for one run, less the time spent waiting for the user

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
        )


@dataclass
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


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "cost unknown"
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"
