"""Keeping the PKB in step with the user's files, which are only ever read."""

import hashlib
import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pkb.content import Content, one_line
from pkb.database import Database
from pkb.documents import Documents
from pkb.errors import Unreadable, UsageError
from pkb.readers import read_file
from pkb.walk import Listing, absolute, stamp, walk

FORGOTTEN = "it was forgotten; add the file by name to bring it back"
COMMIT_SECONDS = 0.25  # of reading, between one transaction and the next

Progress = Callable[[int, int], None]  # done, total


@dataclass
class Changes:
    """What a sync did, by path."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    renamed: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0
    skipped: dict[str, str] = field(default_factory=dict)  # each with its reason
    missing: list[str] = field(default_factory=list)  # folders out of reach; nothing is dropped


@dataclass(frozen=True)
class _File:
    stamp: str
    digest: str
    problem: str | None


class Folders:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._documents = Documents(db)

    def add(self, paths: Iterable[str | Path], progress: Progress | None = None) -> Changes:
        """Read these files and folders, and follow them from now on."""
        roots = [Path(absolute(path)) for path in paths]
        for root in roots:
            if not (root.is_dir() or root.is_file()):
                raise UsageError(f"There is no file or folder at {root}.")
            if not _storable(str(root)):
                raise UsageError(f"The name of {one_line(str(root))} is not UTF-8. Rename it.")
        with self._db.transaction():
            for root in roots:
                self._clear_problems(str(root))
                self._db.insert(
                    "roots",
                    key=["path"],
                    path=str(root),
                    is_folder=root.is_dir(),
                    device=str(root.stat().st_dev),
                )
        return self.sync(progress, only=[str(root) for root in roots])

    def sync(self, progress: Progress | None = None, *, only: Sequence[str] = ()) -> Changes:
        """Follow edits, renames and deletions."""
        listing = self._list(only)
        known = {row[0]: _File(*row[1:]) for row in self._db.rows("SELECT * FROM files")}
        changes = Changes(missing=listing.unreachable)
        gone = [
            path
            for path in known
            if path not in listing.stamps
            and (not only or within(path, only))
            and not within(path, listing.unreachable)
        ]
        due = []
        for path, current in listing.stamps.items():
            file = known.get(path)
            if file is None and not _storable(path):
                changes.skipped[one_line(path)] = "its name is not UTF-8"
            elif file is None or (file.problem != FORGOTTEN and file.stamp != current):
                due.append(path)
            elif file.problem:
                changes.skipped[path] = file.problem
            else:
                changes.unchanged += 1

        vanished = {known[path].digest: path for path in gone if known[path].digest}
        done = 0
        while done < len(due):
            # Files are read outside the transaction, so that other writers never wait on a PDF.
            batch, deadline = [], time.monotonic() + COMMIT_SECONDS
            while done < len(due) and time.monotonic() < deadline:
                batch.append((due[done], *_read(due[done])))
                done += 1
            with self._db.transaction():
                for path, digest, read in batch:
                    old = path if path in known else vanished.pop(digest, None)
                    if old and old != path:
                        gone.remove(old)
                        self._rename(old, path)
                    if old and known[old].problem == FORGOTTEN:
                        read = FORGOTTEN
                    if problem := self._store(path, listing.stamps[path], digest, read):
                        changes.skipped[path] = problem
                    elif old is None or known[old].problem:
                        changes.added.append(path)
                    elif old != path:
                        changes.renamed.append(path)
                    elif digest != known[old].digest:
                        changes.updated.append(path)
                    else:
                        changes.unchanged += 1
            if progress:
                progress(done, len(due))
        if gone := [path for path in gone if known[path].problem != FORGOTTEN]:
            with self._db.transaction():
                for path in gone:
                    self._documents.retire(path)
                    self._db.rows("DELETE FROM files WHERE path = ?", path)
            changes.removed = [path for path in gone if not known[path].problem]
        return changes

    def is_current(self, path: str) -> bool:
        """Whether the file is as it was when it was read."""
        return bool(self._db.value("SELECT stamp FROM files WHERE path = ?", path) == stamp(path))

    def _clear_problems(self, root: str) -> None:
        """Have what was skipped read again. What was forgotten comes back only by its own name:
        the file's, or that of a folder that was forgotten whole.
        """
        rows = self._db.rows("SELECT path, problem FROM files WHERE instr(path, ?) = 1", root)
        problems = {path: problem for path, problem in rows if within(path, [root])}
        followed = self._db.rows("SELECT 1 FROM roots WHERE path = ? AND is_folder", root)
        named = not followed and all(problems.values())
        for path, problem in problems.items():
            if problem and (named or problem != FORGOTTEN):
                self._db.rows("DELETE FROM files WHERE path = ?", path)

    def _list(self, only: Sequence[str]) -> Listing:
        listing = Listing()
        for root, is_folder, device in self._db.rows("SELECT * FROM roots"):
            if only and not within(root, only):
                continue
            folder = Path(root) if is_folder else Path(root).parent
            if _unplugged(folder, device):
                listing.unreachable.append(root)
            elif is_folder:
                walk(root, listing)
            elif current := stamp(root):
                listing.stamps[root] = current
        return listing

    def _rename(self, old: str, new: str) -> None:
        self._db.rows("DELETE FROM files WHERE path = ?", old)
        self._db.rows("UPDATE OR IGNORE documents SET source = ? WHERE source = ?", new, old)
        self._documents.retire(old)  # still there only if an earlier document holds the new path

    def _store(self, path: str, current: str, digest: str, read: Content | str) -> str | None:
        problem = read if isinstance(read, str) else None
        if isinstance(read, Content):
            try:
                self._documents.put("file", path, read)
            except Unreadable as error:
                problem = str(error)
        if problem:
            self._documents.retire(path)
            if problem.startswith("it cannot be opened"):
                current = ""  # a lock or a flaky drive passes, so the next sync tries again
        self._db.insert(
            "files", key=["path"], path=path, stamp=current, digest=digest, problem=problem
        )
        return problem


def within(path: str, roots: Sequence[str]) -> bool:
    return any(path == root or path.startswith(root.rstrip(os.sep) + os.sep) for root in roots)


def _read(path: str) -> tuple[str, Content | str]:
    """The digest of a file's bytes and its content, or no digest and why it cannot be read."""
    try:
        content = read_file(Path(path))
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest(), content
    except (Unreadable, OSError) as error:
        return "", str(error)


def _unplugged(folder: Path, device: str) -> bool:
    """A drive that is unplugged takes its folder along, or leaves an empty mount point."""
    try:
        return str(folder.stat().st_dev) != device and not any(folder.iterdir())
    except OSError:
        return True


def _storable(path: str) -> bool:
    return path.encode(errors="replace").decode() == path
