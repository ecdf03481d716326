"""What a caller may choose, and the request that it comes to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TypedDict

from pkb.content import printable
from pkb.errors import UsageError
from pkb.report import Report
from pkb.search.scope import Scope, Several
from pkb.table import title_of
from tools.run.budget import Limits
from tools.run.events import Listener
from tools.run.job import Ask
from tools.run.request import Request

MAX_QUESTION_CHARS = 20_000
LARGER_LIMITS = Limits(dollars=2.00)  # for deep research and tables

Confirm = Callable[[Report], bool]


class Options(TypedDict, total=False):
    """The command line's options, as keywords. docs/python.md describes each."""

    db: str | Path | None
    with_: str | Path | Sequence[str | Path]
    in_: Several
    tag: str | None
    since: str | date | None
    until: str | date | None
    where: Mapping[str, object] | str | Sequence[str] | None
    offline: bool
    fresh: bool
    deep: bool
    papers: bool
    follow_up: bool | str
    confirm: bool | Confirm
    model: str | None
    max_cost: float | None
    max_steps: int | None
    max_seconds: float | None
    out: str | Path | None
    replay: bool
    ask: Ask | None
    listener: Listener | None


def question_request(question: str, options: Options) -> Request:
    question = printable(question).strip()
    if not 0 < len(question) <= MAX_QUESTION_CHARS:
        raise UsageError(
            f"A question must have 1 to {MAX_QUESTION_CHARS:,} characters, and this has "
            f"{len(question):,}. Attach a long text with --with."
        )
    return _request(question, options, LARGER_LIMITS if options.get("deep") else Limits())


def table_request(columns: Sequence[str], options: Options) -> Request:
    """Nothing is searched for, so a scope need not keep an attached URL from being fetched."""
    request = _request(title_of(columns), options, LARGER_LIMITS)
    return replace(request, papers=False, offline=options.get("offline", False))


def _request(question: str, options: Options, limits: Limits) -> Request:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    attached, follows = options.get("with_", ()), options.get("follow_up")
    scope = Scope.of(
        options.get("in_"),
        options.get("tag"),
        options.get("since"),
        options.get("until"),
        options.get("where"),
    )
    return Request(
        question,
        options.get("model"),
        limits.but(options.get("max_steps"), options.get("max_cost"), options.get("max_seconds")),
        scope=scope,
        attached=tuple(map(str, [attached] if isinstance(attached, str | Path) else attached)),
        follows="last" if follows is True else follows or None,
        deep=options.get("deep", False),
        papers=options.get("papers", False),
        offline=options.get("offline", False) or bool(scope),
        fresh=options.get("fresh", False),
        replay=options.get("replay", True),
    )
