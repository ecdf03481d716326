"""List prices, for estimates. What was really spent comes from the SDK."""

from collections.abc import Mapping
from typing import Any, NamedTuple

CACHE_WRITE, CACHE_READ = 1.25, 0.05  # times the price of input, for the five-minute cache


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6

    def of_call(self, used: Mapping[str, Any]) -> float:
        """From the `usage` of a reply."""
        weights = {"": 1, "cache_creation_": CACHE_WRITE, "cache_read_": CACHE_READ}
        read = sum((used.get(f"{kind}input_tokens") or 0) * by for kind, by in weights.items())
        return self.of(read, used.get("output_tokens") or 0)


OPUS, SONNET, HAIKU = Price(4, 20), Price(2, 10), Price(0.10, 0.50)
UNKNOWN = Price(4, 20)  # what the SDK counts against the cost limit for any other model

PRICES = {
    "opus": OPUS,
    "sonnet": SONNET,
    "haiku": HAIKU,
    "claude-opus-5-6": OPUS,
    "claude-sonnet-5-6": SONNET,
    "claude-haiku-5-5": HAIKU,
}
