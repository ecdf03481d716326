"""Finding the files under a folder."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field

from pkb.cancelling import checkpoint
from pkb.folders.exclusions import Exclusions
from pkb.paths import within

FORGOTTEN_FOLDER = "forgotten"


@dataclass
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)  # by path
    unreachable: list[str] = field(default_factory=list)  # folders whose files are unknown
    stranded: set[str] = field(default_factory=set)  # named by a bibliography that is out of reach
    passed_over: dict[str, str] = field(default_factory=dict)  # the reason; a folder ends in "/"


def stamp(path: str) -> str | None:
    """What changes whenever the file does, or None if it is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    # The change time catches a tool that puts the modification time back.
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def walk(root: str, listing: Listing, forgotten: Collection[str]) -> None:
    """Add the files under `root`. Links are followed once. `forgotten` holds real paths."""
    forgotten = [folder for folder in forgotten if not within(root, [folder])]
    seen = set()
    folders, links = [(root, Exclusions.above(root))], list[tuple[str, Exclusions]]()
    while folders or links:
        checkpoint()
        folder, rules = (folders or links).pop()  # a folder's own path comes before a link to it
        try:
            real = os.path.realpath(folder)
            # A link to a folder above the root would pull in everything beside it.
            if real in seen or root.startswith(real.rstrip(os.sep) + os.sep):
                continue
            if within(real, forgotten):
                listing.passed_over[folder + os.sep] = FORGOTTEN_FOLDER
                continue
            seen.add(real)
            with os.scandir(folder) as scan:
                entries = {entry.name: entry for entry in scan}
        except OSError:
            listing.unreachable.append(folder)
            continue
        rules = rules.entering(folder, entries)
        for _, entry in sorted(entries.items()):
            try:
                if entry.is_dir():
                    if reason := rules.of_folder(entry):
                        listing.passed_over[entry.path + os.sep] = reason
                    else:
                        (links if entry.is_symlink() else folders).append((entry.path, rules))
                elif reason := rules.of_file(entry):
                    listing.passed_over[entry.path] = reason
                elif entry.is_symlink() and within(os.path.realpath(entry.path), forgotten):
                    listing.passed_over[entry.path] = FORGOTTEN_FOLDER
                elif entry.is_file():
                    listing.stamps[entry.path] = stamp(entry.path) or ""
            except OSError:  # a link that leads back to itself
                continue
