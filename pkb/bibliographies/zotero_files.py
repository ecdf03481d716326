"""Reading Zotero's files while it runs. It locks its database, so a copy is read."""

import json
import re
import shutil
import sqlite3
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from pkb.bibliographies.attachments import located
from pkb.errors import Unreadable
from pkb.folders.walk import stamp
from pkb.readers.formats import IMAGE, named_by

ATTEMPTS = 5  # at a copy during which Zotero does not write

_LOGS = ("-wal", "-journal")  # without them, a copy silently lacks the latest changes
_PROFILES = (
    ".zotero/zotero",
    "Library/Application Support/Zotero/Profiles",
    "AppData/Roaming/Zotero/Zotero/Profiles",
)


class Copy:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.text_factory = lambda data: data.decode(errors="replace")

    def rows(self, sql: str, *, optional: bool = False) -> list[Any]:
        """With `optional`, a table that this version of Zotero lacks has no rows."""
        try:
            return self._db.execute(sql).fetchall()
        except sqlite3.OperationalError as error:
            if optional and "no such table" in str(error):
                return []
            raise

    def ids(self, table: str, column: str = "itemID") -> list[int]:
        return [id for (id,) in self.rows(f"SELECT {column} FROM {table}", optional=True)]

    def grouped(self, sql: str, *, optional: bool = False) -> defaultdict[int, list[Any]]:
        """The rest of each row, by its first column."""
        groups = defaultdict(list)
        for id, *rest in self.rows(sql, optional=optional):
            groups[id].append(rest)
        return groups


def stamp_of(database: Path) -> str:
    """What changes whenever the database does."""
    return " ".join(stamp(f"{database}{ending}") or "" for ending in ("", *_LOGS))


@contextmanager
def copied(database: Path) -> Iterator[Copy]:
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            copy = _steady_copy(database, Path(scratch))
            with closing(sqlite3.connect(copy)) as db:
                yield Copy(db)
    except OSError as error:
        raise Unreadable(f"{database.name} cannot be copied ({error.strerror})") from error
    except sqlite3.Error as error:
        raise Unreadable(f"{database.name} is damaged, or is not Zotero’s ({error})") from error


def _steady_copy(database: Path, scratch: Path) -> Path:
    for attempt in range(ATTEMPTS):
        before, copy = stamp_of(database), scratch / f"{attempt}.sqlite"
        shutil.copyfile(database, copy)
        for ending in _LOGS:
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{database}{ending}", f"{copy}{ending}")
        if stamp_of(database) == before:
            return copy
        copy.unlink()
        time.sleep(0.1)
    raise Unreadable("Zotero is busy writing to it; the next sync tries again")


def better_bibtex_keys(folder: Path) -> dict[int, str]:
    """The citation keys that the Better BibTeX plug-in keeps, by item."""
    database = folder / "better-bibtex.sqlite"
    if database.is_file():
        with suppress(Unreadable), copied(database) as copy:
            return dict(copy.rows("SELECT itemID, citationKey FROM citationkey", optional=True))
    return {}


def attachment(folder: Path, key: str, written: str) -> str:
    """The path of a stored or a linked file, or nothing if Quoth does not read its kind."""
    if named_by(written) in (None, IMAGE) or not written.isprintable():
        return ""
    if written.startswith("storage:"):
        return located(Path(written.removeprefix("storage:")).name, folder / "storage" / key)
    if written.startswith("attachments:"):
        return located(written.removeprefix("attachments:"), _linked_files_folder() or folder)
    return located(written, folder)


def _linked_files_folder() -> Path | None:
    """Zotero keeps this setting in its profile, which is not in the data folder."""
    setting = re.compile(r'"extensions\.zotero\.baseAttachmentPath", *(".*")\);')
    for profiles in _PROFILES:
        for preferences in (Path.home() / profiles).glob("*/prefs.js"):
            with suppress(OSError, ValueError):
                if found := setting.search(preferences.read_text("utf-8")):
                    return Path(json.loads(found[1]))
    return None
