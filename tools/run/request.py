"""What the user has asked for."""

from dataclasses import dataclass

from pkb.search.scope import Scope
from tools.run.budget import Limits


@dataclass(frozen=True)
class Request:
    text: str = ""  # in the user's own words: a question or a brief. Empty where they are unseen
    model: str | None = None  # None for the one in the settings
    limits: Limits = Limits()  # noqa: RUF009 - it is frozen
    scope: Scope = Scope()  # noqa: RUF009
    attached: tuple[str, ...] = ()  # paths and URLs
    follows: str | None = None  # the name of a report
    deep: bool = False
    papers: bool = False  # search the literature, whatever the model would choose
    offline: bool = False  # as it is with any scope
    fresh: bool = False
    replay: bool = True
    any_url: bool = False  # for a client that asks its user before each fetch
