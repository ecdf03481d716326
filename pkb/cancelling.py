"""Stopping blocking work that nobody is waiting for any more."""

import threading
from contextvars import ContextVar

# Whoever starts work on a thread puts an event here, and sets it to stop that work.
stop_requested: ContextVar[threading.Event | None] = ContextVar("stop_requested", default=None)


class Cancelled(BaseException):
    """Not an `Exception`, so that no reader takes it for a damaged file."""


def checkpoint() -> None:
    """Raise `Cancelled` if this thread's work is no longer wanted. Long loops call it."""
    if (event := stop_requested.get()) and event.is_set():
        raise Cancelled
