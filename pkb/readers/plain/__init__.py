"""Formats that are text with a few conventions."""
