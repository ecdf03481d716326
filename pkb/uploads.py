"""Files that were handed over with no path, as a browser hands them. The PKB keeps copies."""

import filecmp
import itertools
import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from pkb.content import one_line
from pkb.database import Database
from pkb.errors import QuothError, UsageError
from pkb.paths import within

_NAME_BYTES = 200
_DEPTH = 20

# It was read, or OCR may yet read it; or else it is a bibliography, or a part of one.
_IS_IN_USE = (
    "SELECT coalesce((SELECT problem IS NULL OR unread_pages != '[]' FROM files WHERE path = ?1), "
    "EXISTS (SELECT 1 FROM bibliographies WHERE instr(?1, path) = 1))"
)
_SPENT_BIBLIOGRAPHIES = (
    "SELECT path FROM bibliographies WHERE stamp != '' AND NOT EXISTS (SELECT 1 FROM "
    "bibliography_members JOIN documents USING (source) WHERE bibliography = path)"
)


class Uploads:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.folder = db.path.with_name(f"{db.path.stem}-uploads").resolve()

    def keep(self, name: str, data: BinaryIO) -> Path:
        """`name` may have folders in it. Another file of that name is never replaced."""
        parts = [part for part in map(_safe, re.split(r"[/\\]", name)) if part][-_DEPTH:]
        if not parts:
            raise UsageError("A file needs a name.")
        wanted = self.folder.joinpath(*parts)
        try:
            self.folder.mkdir(mode=0o700, exist_ok=True)
            wanted.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
                new = Path(scratch, "upload")
                with new.open("wb") as file:
                    shutil.copyfileobj(data, file)
                numbered = (wanted.with_stem(f"{wanted.stem} ({n})") for n in itertools.count(2))
                path = next(
                    each
                    for each in itertools.chain([wanted], numbered)
                    if not each.exists() or filecmp.cmp(each, new, shallow=False)
                )
                return path if path.exists() else new.rename(path)
        except OSError as error:
            raise QuothError(f"Cannot keep a copy of {parts[-1]}: {error.strerror}.") from error

    def root_of(self, path: Path) -> Path:
        """What to add: the file itself, or the folder that it came in."""
        return self.folder / path.relative_to(self.folder).parts[0]

    def name_of(self, source: str) -> str | None:
        """What the user knows a copy as. None for any other source."""
        return os.path.relpath(source, self.folder) if within(source, [str(self.folder)]) else None

    def discard(self, sources: Iterable[str]) -> None:
        """Delete the copies among these that were not read, or have been forgotten.

        A bibliography goes with the last of its entries.
        """
        if not (copies := list(filter(self.name_of, sources))):
            return
        for path in filter(self.name_of, self._db.column(_SPENT_BIBLIOGRAPHIES)):
            self._db.rows("DELETE FROM bibliographies WHERE path = ?", path)
            copies.append(path)
        for copy in map(Path, copies):
            if copy.is_file() and not self._db.value(_IS_IN_USE, str(copy)):
                copy.unlink()
                self._drop(copy)
                with suppress(OSError):  # at the first folder that holds something
                    for parent in itertools.takewhile(self.folder.__ne__, copy.parents):
                        parent.rmdir()
                        self._drop(parent)

    def _drop(self, path: Path) -> None:
        for table in ("files", "roots"):
            self._db.rows(f"DELETE FROM {table} WHERE path = ?", str(path))


def _safe(name: str) -> str:
    """One part of a path, as every system can store it. Nothing, for ".." and the like."""
    name = re.sub(r'[<>:"|?*]', "_", one_line(name)).rstrip(". ")
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 - a name may be empty
    if re.fullmatch(r"(?i)con|prn|aux|nul|(?:com|lpt)\d", stem):  # Windows's devices
        stem += "_"
    return stem.encode()[:_NAME_BYTES].decode(errors="ignore") + suffix[:12]
