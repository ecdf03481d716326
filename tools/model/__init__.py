"""Calling a model through the Claude Agent SDK."""
