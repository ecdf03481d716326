"""Scoring a report, whichever framework wrote it."""

from collections.abc import Mapping
from typing import Any, TypedDict

INTRO_CHARS = 20


class Score(TypedDict):
    has_intro: bool
    bullet_count: int
    source_count: int
    cost_per_bullet_usd: float | None


def evaluate_report(report: Mapping[str, Any] | None, cost_usd: float | None) -> Score:
    """`report` has `intro`, `bullets` and `sources`. Whatever is missing counts as empty."""
    report = report or {}
    bullets = len(report.get("bullets") or ())
    return {
        "has_intro": len((report.get("intro") or "").strip()) >= INTRO_CHARS,
        "bullet_count": bullets,
        "source_count": len(report.get("sources") or ()),
        "cost_per_bullet_usd": cost_usd / bullets if bullets and cost_usd is not None else None,
    }
