"""Scoring, and stand-ins for the model and the web."""

from eval.metrics import evaluate_report

__all__ = ["evaluate_report"]
