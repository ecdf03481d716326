"""Reading one file into the PKB, with what OCR has found in it."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pkb.content import Content
from pkb.database import Database, compact_json
from pkb.documents import Documents
from pkb.errors import Unreadable
from pkb.folders.bibliographies import Bibliographies
from pkb.readers import read_file, reader_for
from pkb.readers.limits import MAX_BYTES

WRITTEN_BY_A_TASK = "a task wrote it, so it is a model’s words and not evidence"


@dataclass(frozen=True)
class Reading:
    digest: str  # of the file's bytes; empty if they could not be had
    content: Content | str  # or why there is none
    unread_pages: tuple[int, ...] = ()


class Files:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._documents = Documents(db)
        self.bibliographies = Bibliographies(db)

    def read(self, path: str, *, named: bool) -> Reading:
        """`named` is true of a file that the user added by its own name."""
        digest = _digest(path)
        # What a task wrote is the user's own only once they have changed it, and say so.
        if self._db.rows(
            "SELECT 1 FROM task_files WHERE digest = ? OR (path = ? AND NOT ?)", digest, path, named
        ):
            return Reading("", WRITTEN_BY_A_TASK)
        recognised = self._db.rows("SELECT page, found FROM ocr_pages WHERE digest = ?", digest)
        try:
            content = read_file(Path(path), recognised=dict(map(tuple, recognised)))
        except Unreadable as error:
            return Reading(digest, str(error), getattr(error, "pages", ()))
        return Reading(digest, self.bibliographies.described(path, content), content.unread_pages)

    def recognise(self, path: str, page: int) -> None:
        from pkb.readers import ocr

        digest = self._db.value("SELECT digest FROM files WHERE path = ?", path)
        done = self._db.rows("SELECT 1 FROM ocr_pages WHERE digest = ? AND page = ?", digest, page)
        if digest and not done:
            with suppress(Unreadable):  # the page stays among the unread
                found = ocr.recognise(Path(path), page)
                self._db.rows(
                    "INSERT OR REPLACE INTO ocr_pages VALUES (?, ?, ?)", digest, page, found
                )

    def store(self, path: str, stamp: str, read: Reading) -> str | None:
        """Returns why the file has no document, if it has none."""
        problem = read.content if isinstance(read.content, str) else None
        if isinstance(read.content, Content):
            try:
                self._documents.put("file", path, read.content, modified=_modified(stamp))
            except Unreadable as error:
                problem = str(error)
        if problem:
            self._documents.retire(path)
            if problem.startswith("it cannot be opened"):
                stamp = ""  # a lock or a flaky drive passes, so the next sync tries again
        if problem or not self._db.rows(
            "SELECT 1 FROM files WHERE path = ? AND problem IS NULL", path
        ):
            self.bibliographies.reconsider(path)
        reader = reader_for(path)
        self._db.insert(
            "files",
            key=["path"],
            path=path,
            stamp=stamp,
            digest=read.digest,
            problem=problem,
            reader_version=reader.version if reader else 0,
            unread_pages=compact_json(read.unread_pages),
        )
        return problem

    def mark_as_a_tasks(self, path: str, digest: str) -> None:
        self._db.rows("INSERT OR IGNORE INTO task_files VALUES (?, ?)", path, digest)


def _digest(path: str) -> str:
    try:
        if not Path(path).is_file() or Path(path).stat().st_size > MAX_BYTES:
            return ""
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _modified(stamp: str) -> str:
    try:
        return date.fromtimestamp(int(stamp.split(":")[1]) / 1e9).isoformat()
    except (IndexError, ValueError, OSError, OverflowError):
        return ""
