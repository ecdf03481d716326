"""Times as they are stored: ISO 8601 in UTC, which sorts as text."""

from datetime import UTC, datetime, timedelta


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def hours_since(time: str) -> float:
    return (datetime.now(UTC) - datetime.fromisoformat(time)) / timedelta(hours=1)


def day(time: str) -> str:
    """The user's own calendar day, as YYYY-MM-DD."""
    return datetime.fromisoformat(time).astimezone().date().isoformat()


def ago(time: str) -> str:
    minutes = int(hours_since(time) * 60)
    for unit, length in (("day", 1440), ("hour", 60), ("minute", 1)):
        if number := max(minutes, 0) // length:
            return f"{number} {unit}{'s' if number > 1 else ''} ago"
    return "less than a minute ago"
