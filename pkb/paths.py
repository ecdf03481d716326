"""Paths as they are stored: absolute strings, since pathlib would double the time of a sync."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from pkb.errors import UsageError


def absolute(name: str | os.PathLike[str], *, resolve: bool = True) -> str:
    """The stored form of a path that the user gave. Unlike pathlib's, "~draft" is a name."""
    try:
        return (os.path.realpath if resolve else os.path.abspath)(os.path.expanduser(name))
    except FileNotFoundError as error:
        raise UsageError(
            f"The current folder has been deleted, so {name} cannot be found. Change to another."
        ) from error


def within(path: str, folders: Iterable[str]) -> bool:
    return any(path == each or path.startswith(each.rstrip(os.sep) + os.sep) for each in folders)


def named_by(name: str, paths: Iterable[str]) -> list[str]:
    """Those of the stored paths that are this file or lie in this folder, by any symbolic link."""
    targets = {absolute(name), absolute(name, resolve=False)}
    real_folder = cache(os.path.realpath)

    def real(path: str) -> str:
        folder, file = os.path.split(path)
        return (
            os.path.realpath(path) if os.path.islink(path) else real_folder(folder) + os.sep + file
        )

    return [path for path in paths if within(path, targets) or within(real(path), targets)]


def short_path(source: str) -> str:
    """A path from the current or the home folder, where it lies in one."""
    path = Path(source)
    if path.is_absolute():
        bases = [(Path.home(), "~")]
        with suppress(OSError):  # the current folder may have been deleted
            bases.insert(0, (Path.cwd(), ""))
        for base, prefix in bases:
            if path.is_relative_to(base) and base.parent != base:
                return str(prefix / path.relative_to(base))
    return source
