"""What is remembered of the web from one job to the next. None of it is tied to an event loop."""

import os
import ssl
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from protego import Protego


@dataclass(frozen=True)
class Rest:
    """A search engine that failed is left alone for a while."""

    reason: str
    seconds: float
    until: float


@dataclass
class WebMemory:
    robots: dict[str, tuple["Protego", float]] = field(
        default_factory=dict
    )  # with when it was read
    rests: dict[str, Rest] = field(default_factory=dict)  # by engine
    next_search: float = 0.0
    _certificates: dict[str, ssl.SSLContext] = field(default_factory=dict)

    def certificates(self) -> ssl.SSLContext:
        """The trusted certificates, which take as long to load as a page does."""
        import httpx2

        source = f"{os.environ.get('SSL_CERT_FILE')} {os.environ.get('SSL_CERT_DIR')}"
        if source not in self._certificates:
            self._certificates[source] = httpx2.create_ssl_context()
        return self._certificates[source]

    def book_search(self, now: float, spacing: float) -> float:
        """Take the next free moment to ask an engine, and return how long it is until then."""
        wait = max(self.next_search - now, 0)
        self.next_search = now + wait + spacing
        return wait
