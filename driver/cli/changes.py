"""What `add` and `sync` did with every file, in a few lines."""

import os
from collections import defaultdict
from itertools import groupby

from driver.cli.terminal import say
from pkb.folders import Changes
from pkb.papers.reference import RETRACTED
from pkb.paths import short_path
from tools.run.budget import count

NAMED = 3  # files for each reason
WARNINGS = 15


def print_changes(changes: Changes, *, with_passed_over: bool) -> None:
    for reason, paths in _by_reason(changes.skipped).items():
        if len(paths) > NAMED:
            say(
                ("Skipped ", "yellow"), f"{_how_many(paths)}. Of each: {reason}. ", _examples(paths)
            )
        for path in paths if len(paths) <= NAMED else ():
            say(("Skipped ", "yellow"), f"{short_path(path)}: {reason}.")
    warnings = sorted(changes.warnings.items(), key=lambda each: RETRACTED not in each[1])
    for name, warning in warnings[:WARNINGS]:
        say(("Kept ", "yellow"), f"{short_path(name)}: {warning}.")
    if len(changes.warnings) > WARNINGS:
        say(f"{len(changes.warnings) - WARNINGS:,} more have a warning; --json lists them.")
    _print_unread(
        {path: pages for path, pages in changes.unread_pages.items() if path not in changes.skipped}
    )
    for folder in changes.missing:
        say(("Missing ", "yellow"), f"{short_path(folder)}: what was read from it is kept.")
    kinds = ("added", "updated", "renamed", "removed", "unchanged", "skipped", "missing")
    values = {kind: getattr(changes, kind) for kind in kinds}
    numbers = {kind: each if isinstance(each, int) else len(each) for kind, each in values.items()}
    summary = ", ".join(f"{number:,} {kind}" for kind, number in numbers.items() if number)
    say(f"{summary}." if summary else "There are no files to read. `quoth add PATH` adds some.")
    if with_passed_over and changes.passed_over:
        say("Passed over (name one to add it all the same):")
        for reason, paths in _by_reason(changes.passed_over).items():
            say(f"{_how_many(paths)}: {reason} ", _examples(paths), lead="  ")


def _print_unread(unread: dict[str, list[int]]) -> None:
    if not unread:
        return
    from pkb.readers import ocr

    for path, pages in list(unread.items())[: NAMED * 3]:
        say(
            ("No text ", "yellow"),
            f"on {'page' if len(pages) == 1 else 'pages'} {_ranges(pages)} of {short_path(path)}.",
        )
    if len(unread) > NAMED * 3:
        say(f"The same in {count(len(unread) - NAMED * 3, 'more file')}; --json lists them.")
    if not ocr.is_installed():
        say(f"To read those by OCR: {ocr.INSTALL}, then `quoth sync`.")


def _by_reason(reasons: dict[str, str]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for path, reason in reasons.items():
        grouped[reason].append(path)
    return grouped


def _how_many(paths: list[str]) -> str:
    folders = sum(path.endswith(os.sep) for path in paths)
    numbers = {"file": len(paths) - folders, "folder": folders}
    return " and ".join(count(number, kind) for kind, number in numbers.items() if number)


def _examples(paths: list[str]) -> tuple[str, str]:
    names = [os.path.basename(path.rstrip(os.sep)) for path in paths[:NAMED]]  # noqa: PTH119
    return f"({', '.join(names)}{', …' if len(paths) > NAMED else ''})", "dim"


def _ranges(pages: list[int]) -> str:
    runs = (
        [page for _, page in run] for _, run in groupby(enumerate(pages), lambda p: p[1] - p[0])
    )
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
