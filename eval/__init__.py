"""Scoring, and stand-ins for the model and the web."""
