"""What requests cost at list prices, with prompt caching as Anthropic documents it."""

import json
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from eval.fakes.model import ModelRequest
from tools.run.prices import CACHE_READ, CACHE_WRITE, HAIKU, SONNET

LOOK_BACK = 20  # blocks, the breakpoint included
MINIMUM = 512  # tokens in a prefix, for Sonnet 5.5 and Haiku 5.5
OLDER_MINIMUM = 1024  # for Sonnet 5


def uncached(requests: Iterable[ModelRequest]) -> float:
    return sum(request.tokens * _price(request) for request in requests)


def cached(requests: Iterable[ModelRequest], minimum: int = MINIMUM) -> float:
    """The cost of requests that start on a cold cache, and come within five minutes of each other.

    A prefix is written only at one of the request's own breakpoints. It is read by a later request
    that has the same prefix, at or shortly before a breakpoint.
    """
    dollars, written = 0.0, set[str]()
    for request in requests:
        blocks = list(_blocks(request.body))
        marks = [n for n, block in enumerate(blocks) if block.get("cache_control")]
        marks += [len(blocks) - 1] * bool(request.body.get("cache_control"))
        if any((block.get("cache_control") or {}).get("ttl", "5m") != "5m" for block in blocks):
            raise ValueError("Only the five-minute cache is modelled.")
        texts = [json.dumps(block | {"cache_control": None}, sort_keys=True) for block in blocks]
        prefixes = list(accumulate(texts, initial=request.body["model"]))[1:]
        # Shares of the request's own count, so that cached and uncached tokens are counted alike.
        sizes = list(accumulate(map(_size, blocks)))
        tokens = [request.tokens * size / sizes[-1] for size in sizes]
        marks = [mark for mark in marks if tokens[mark] >= minimum]
        near = {n for mark in marks for n in range(max(mark - LOOK_BACK + 1, 0), mark + 1)}
        read = max((tokens[n] for n in near if prefixes[n] in written), default=0)
        stored = max((tokens[mark] for mark in marks), default=0)
        written.update(prefixes[mark] for mark in marks)
        billed = read * CACHE_READ + (stored - read) * CACHE_WRITE + request.tokens - stored
        dollars += billed * _price(request)
    return dollars


def _price(request: ModelRequest) -> float:
    """Any other maker's model is priced as Sonnet."""
    return (HAIKU if "haiku" in request.body["model"] else SONNET).of(1, 0)


def _blocks(body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """In the order of the cache's prefix: tools, system, messages."""
    yield from body.get("tools", [])
    for message in [{"role": "system", "content": body.get("system", [])}, *body["messages"]]:
        content = message["content"]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            yield block | {"role": message["role"]}


def _size(block: dict[str, Any]) -> int:
    return len(json.dumps(block, ensure_ascii=False, separators=(",", ":")))
