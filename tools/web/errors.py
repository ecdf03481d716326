"""How the web fails. Each message is a short lower-case reason, to follow a colon."""

from pkb.errors import QuothError


class FetchFailed(QuothError):
    """A page could not be read. `gone` is true if its site says that there is no such page."""

    def __init__(self, reason: str, gone: bool = False, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.gone = gone
        self.retry_after = retry_after  # seconds


class SearchUnavailable(QuothError):
    """Search was throttled, blocked or unreachable, which is not the same as finding nothing."""


class ServiceFailed(SearchUnavailable):
    """A service was down, throttled or malformed. The message begins with its name."""
