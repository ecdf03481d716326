"""Failures that a user can act on. Each message is one line: what happened, and what to do."""


class QuothError(Exception):
    """The base of every failure that is shown without a traceback."""


class UsageError(QuothError):
    """The request itself is wrong: a bad option, setting or id."""


class Unreadable(QuothError):
    """Bytes that yield no text. The message is the reason, such as "it is encrypted"."""
