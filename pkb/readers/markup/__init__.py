"""Formats whose structure is written in a markup language."""
