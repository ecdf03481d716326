"""Finding the files under a folder."""

import os
from dataclasses import dataclass, field

from pkb.readers import SUFFIXES


@dataclass
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)  # by path
    unreachable: list[str] = field(default_factory=list)  # folders whose files are unknown


def stamp(path: str) -> str | None:
    """What changes whenever the file does, or None if it is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116 - pathlib would double the time of a sync
    except OSError:
        return None
    # The change time catches a tool that puts the modification time back.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def walk(root: str, listing: Listing) -> None:
    """Add the readable files under `root`. Hidden names are skipped; links are followed once."""
    suffixes = tuple(SUFFIXES)
    seen = set()
    folders, links = [root], list[str]()
    while folders or links:
        folder = (folders or links).pop()  # a folder's own path comes before a link to it
        try:
            real = os.path.realpath(folder)
            # A link to a folder above the root would pull in everything beside it.
            if real in seen or root.startswith(real.rstrip(os.sep) + os.sep):
                continue
            seen.add(real)
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError:
            listing.unreachable.append(folder)
            continue
        for entry in entries:
            if entry.name.startswith((".", "~$")):  # "~$" marks Word's lock files
                continue
            try:
                if entry.is_dir():
                    (links if entry.is_symlink() else folders).append(entry.path)
                elif entry.name.lower().endswith(suffixes) and entry.is_file():
                    listing.stamps[entry.path] = stamp(entry.path) or ""
            except OSError:  # a link that leads back to itself
                continue


def absolute(name: str | os.PathLike[str]) -> str:
    """The one form of a path that is stored. Unlike pathlib's, it takes "~draft" as a name."""
    return os.path.realpath(os.path.expanduser(name))  # noqa: PTH111
