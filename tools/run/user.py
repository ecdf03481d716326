"""Putting a question to the user, where the caller has not said how. It goes to standard error."""

import sys
from collections.abc import Callable

from pkb.content import printable
from pkb.report import Report

KEEP = "Keep this report? [y/N]"


def is_present() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def ask(question: str) -> str:
    """The user's answer: empty if there is no input."""
    sys.stderr.write(f"{printable(question)} ")
    sys.stderr.flush()
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (answer and is_present()):
        sys.stderr.write("\n")  # no terminal has echoed one
    return answer.strip()


def is_yes(answer: str) -> bool:
    return answer.strip().lower() in ("y", "yes")


def approve_draft(report: Report, ask: Callable[[str], str] = ask) -> bool:
    return is_yes(ask(f"{report}\n\n{KEEP}"))
