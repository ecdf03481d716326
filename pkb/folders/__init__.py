"""Keeping the PKB in step with the user's files, which are only ever read."""

import json
import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pkb.bibliographies import bibliography_at
from pkb.cancelling import checkpoint
from pkb.content import one_line
from pkb.database import Database
from pkb.documents import Documents
from pkb.errors import UsageError
from pkb.folders.changes import FORGOTTEN, Changes
from pkb.folders.files import Files, Reading
from pkb.folders.moves import find_moves
from pkb.folders.roots import Roots
from pkb.folders.walk import Listing, stamp
from pkb.paths import absolute, named_by, within
from pkb.readers import reader_for

__all__ = ["FORGOTTEN", "Changes", "Folders", "Progress"]

HURRIED_BYTES = 400_000  # about half a second of reading
COMMIT_SECONDS = 0.25  # of reading, between one transaction and the next

Progress = Callable[[int, int], object]  # done, total


@dataclass(frozen=True)
class _File:
    stamp: str  # empty if it is to be looked at again, or was forgotten and is now gone
    digest: str
    problem: str | None
    reader_version: int
    unread_pages: str  # JSON


class Folders:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._documents = Documents(db)
        self.files = Files(db)
        self.bibliographies = self.files.bibliographies
        self.roots = Roots(db)
        self._syncing = threading.Lock()

    def add(
        self,
        paths: Iterable[str | Path],
        progress: Progress | None = None,
        *,
        takes_new: bool = True,
    ) -> Changes:
        """Read these files, folders and bibliographies, and follow their edits.

        With `takes_new`, files that are put in a folder later are read too.
        """
        roots = list(map(absolute, paths))
        for root in roots:
            if not (os.path.isdir(root) or os.path.isfile(root)):
                raise UsageError(f"There is no file or folder at {root}.")
            if not _storable(root):
                raise UsageError(f"The name of {one_line(root)} is not UTF-8. Rename it.")
        bibliographies = {root: found for root in roots if (found := bibliography_at(root))}
        with self._db.transaction():
            for root in roots:
                self._clear_problems(bibliographies.get(root, root))
                if root in bibliographies:
                    self.bibliographies.add(bibliographies[root])
                else:
                    self.roots.add(root, takes_new=takes_new)
        return self.sync(progress, only=[bibliographies.get(root, root) for root in roots])

    def sync(
        self, progress: Progress | None = None, *, only: Sequence[str] = (), hurried: bool = False
    ) -> Changes:
        """Follow edits, renames and deletions: everywhere, or within the roots in `only`.

        Files that an older reader read are read again; if `hurried`, only a few small ones.
        """
        with self._syncing:  # two questions at once must not both read a changed file
            self.bibliographies.refresh(only)
            changes = self._sync(progress, only, hurried)
            self.bibliographies.settle(only, changes)
            return changes

    def _sync(self, progress: Progress | None, only: Sequence[str], hurried: bool) -> Changes:
        attached = self.bibliographies.files_of(only)

        def wanted(paths: Iterable[str]) -> list[str]:
            return [p for p in paths if p in attached or within(p, only)] if only else list(paths)

        known, listing = self._survey(only)
        moved = self._follow_moves(known, listing)
        if moved:
            known, listing = self._survey(only)
        changes = Changes(missing=wanted(listing.unreachable))
        changes.passed_over = {
            one_line(p): listing.passed_over[p] for p in wanted(listing.passed_over)
        }
        due, allowance = [], HURRIED_BYTES if hurried else math.inf
        for path in wanted(listing.stamps):
            file = known.get(path)
            if file is None and not _storable(path):
                changes.skipped[one_line(path)] = "its name is not UTF-8"
            elif file is None or file.stamp != listing.stamps[path]:
                due.append(path)
            elif _is_outdated(path, file) and (size := _cost(file)) <= allowance:
                allowance -= size
                due.append(path)
            else:
                changes.outdated += _is_outdated(path, file)
                if file.unread_pages != "[]":
                    changes.unread_pages[path] = json.loads(file.unread_pages)
                if file.problem:
                    changes.skipped[path] = file.problem
                elif moved and within(path, moved):
                    changes.renamed.append(path)
                else:
                    changes.unchanged += 1

        absent = [path for path in known if path not in listing.stamps]
        gone = {path for path in absent if not within(path, listing.unreachable)} - listing.stranded
        self._read_all({path: listing.stamps[path] for path in due}, known, gone, changes, progress)
        self._drop({path: known[path] for path in wanted(sorted(gone))}, changes)
        return changes

    def recognise(self, changes: Changes, progress: Progress | None = None) -> Changes:
        """Read the pages that a sync left unread, if OCR is installed. Stopping loses no page."""
        from pkb.readers import ocr

        if not (changes.unread_pages and ocr.is_installed()):
            return changes
        done, total = 0, sum(map(len, changes.unread_pages.values()))
        for path, pages in list(changes.unread_pages.items()):
            current = stamp(path) or ""
            for page in pages:
                if progress:
                    progress(done, total)
                checkpoint()
                self.files.recognise(path, page)
                done += 1
            read = self.files.read(path, named=True)
            with self._db.transaction():
                problem = self.files.store(path, current, read)
            changes.recognised(path, list(read.unread_pages), problem)
        self.bibliographies.settle((), Changes())  # a scan takes the place of its entry
        return changes

    def is_current(self, path: str) -> bool:
        """Whether the file is as it was when it was read."""
        return bool(self._db.value("SELECT stamp FROM files WHERE path = ?", path) == stamp(path))

    def _survey(self, named: Sequence[str]) -> tuple[dict[str, _File], Listing]:
        rows = self._db.rows(
            "SELECT path, stamp, digest, problem, reader_version, unread_pages FROM files"
        )
        known = {row[0]: _File(*row[1:]) for row in rows}
        held = [path for path, file in known.items() if file.problem != FORGOTTEN]
        return known, self.roots.listing(held, named)

    def _follow_moves(self, known: dict[str, _File], listing: Listing) -> list[str]:
        """Rewrite the paths under each folder that has moved. Returns those folders' new paths."""
        new = [path for path in listing.stamps if path not in known and _storable(path)]
        if not new:
            return []
        unplugged = self.roots.unplugged(listing.unreachable)
        absent = [
            path
            for path, file in known.items()
            if path not in listing.stamps and file.stamp and not within(path, unplugged)
        ]
        moves = find_moves(absent, new)
        with self._db.transaction():
            for old, now in moves.items():
                for table in ("roots", "forgotten_folders"):
                    inside = "WHERE instr(path || ?1, ?2 || ?1) = 1"
                    change = "SET path = ?3 || substr(path, length(?2) + 1)"
                    self._db.rows(f"UPDATE OR IGNORE {table} {change} {inside}", os.sep, old, now)
                    self._db.rows(f"DELETE FROM {table} {inside}", os.sep, old)
                for path in known:
                    if within(path, [old]):
                        self._rename(path, now + path[len(old) :])
        return list(moves.values())

    def _read_all(
        self,
        stamps: dict[str, str],
        known: dict[str, _File],
        gone: set[str],
        changes: Changes,
        progress: Progress | None,
    ) -> None:
        """Read and store these files. One that has a gone file's bytes takes it out of `gone`."""
        if not stamps:
            return
        vanished = {known[path].digest: path for path in gone if not known[path].problem}
        forgotten = {file.digest for file in known.values() if file.problem == FORGOTTEN} - {""}
        named = set(self.roots.paths())
        due, done = list(stamps), 0
        while done < len(due):
            # Files are read outside the transaction, so that other writers never wait on a PDF.
            batch, deadline = [], time.monotonic() + COMMIT_SECONDS
            while done < len(due) and time.monotonic() < deadline:
                checkpoint()
                batch.append((due[done], self.files.read(due[done], named=due[done] in named)))
                done += 1
            with self._db.transaction():
                for path, read in batch:
                    digest = read.digest
                    old = path if path in known else vanished.pop(digest, None)
                    if old and old != path:
                        gone.remove(old)
                        self._rename(old, path)
                    is_copy = not old and digest in forgotten and path not in named
                    if is_copy or (old and known[old].problem == FORGOTTEN):
                        read = Reading(digest, FORGOTTEN)
                    if read.unread_pages:
                        changes.unread_pages[path] = list(read.unread_pages)
                    if problem := self.files.store(path, stamps[path], read):
                        changes.skipped[path] = problem
                    elif old is None or known[old].problem:
                        changes.added.append(path)
                    elif old != path:
                        changes.renamed.append(path)
                    elif digest != known[old].digest or not known[old].stamp:
                        changes.updated.append(path)
                    else:
                        changes.unchanged += 1
            if progress:
                progress(done, len(due))

    def _drop(self, unlisted: dict[str, _File], changes: Changes) -> None:
        """A forgotten file's digest stays, in case the file turns up again elsewhere."""
        dropped = [
            path
            for path, file in unlisted.items()
            if file.problem != FORGOTTEN or (file.stamp and not os.path.exists(path))
        ]
        if not dropped:
            return
        with self._db.transaction():
            for path in dropped:
                if unlisted[path].problem == FORGOTTEN:
                    self._db.rows("UPDATE files SET stamp = '' WHERE path = ?", path)
                else:
                    self._documents.retire(path)
                    self._db.rows("DELETE FROM files WHERE path = ?", path)
                    self.bibliographies.reconsider(path)
            self._db.rows("DELETE FROM ocr_pages WHERE digest NOT IN (SELECT digest FROM files)")
        changes.removed = [path for path in dropped if not unlisted[path].problem]

    def _clear_problems(self, root: str) -> None:
        """Have what was skipped read again. What was forgotten comes back only by its own name:
        the file's, or that of a folder that was forgotten whole.
        """
        problems = dict(
            map(tuple, self._db.rows("SELECT path, problem FROM files WHERE problem > ''"))
        )
        inside = named_by(root, problems)
        if not inside:
            return
        whole = os.path.isfile(root) or within(root, self.roots.forgotten())
        for path in inside:
            if whole or problems[path] != FORGOTTEN:
                self._db.rows("DELETE FROM files WHERE path = ?", path)

    def _rename(self, old: str, new: str) -> None:
        self._db.rows("UPDATE OR IGNORE files SET path = ? WHERE path = ?", new, old)
        self._db.rows("UPDATE OR IGNORE documents SET source = ? WHERE source = ?", new, old)
        # The old rows are still there only if an earlier file holds the new path.
        self._db.rows("DELETE FROM files WHERE path = ?", old)
        self._documents.retire(old)
        self._documents.index_name(new)
        self.bibliographies.reconsider(old)


def _is_outdated(path: str, file: _File) -> bool:
    reader = reader_for(path)
    return reader is not None and file.reader_version < reader.version and file.problem != FORGOTTEN


def _cost(file: _File) -> int:
    """Its size, and something for the storing, which is most of the work for a short note."""
    return int(file.stamp.partition(":")[0] or 0) + 1000


def _storable(path: str) -> bool:
    return path.encode(errors="replace").decode() == path
