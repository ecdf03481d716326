"""What a research run can do, and the checks on what it writes."""

from collections.abc import Iterable

__all__ = ["is_grounded"]


def is_grounded(bullets: Iterable[str], sources: Iterable[str], question: str = "") -> list[bool]:
    """For each bullet, whether it is in a source or the question, in any letter case."""
    texts = [text.casefold() for text in (*sources, question)]
    wanted = [bullet.strip().casefold() for bullet in bullets]
    return [bool(bullet) and any(bullet in text for text in texts) for bullet in wanted]
