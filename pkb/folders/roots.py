"""The files and folders that are followed, and the folders that were forgotten."""

import os
from collections.abc import Collection
from pathlib import Path

from pkb.database import Database
from pkb.folders.bibliographies import is_out_of_reach
from pkb.folders.walk import Listing, stamp, walk
from pkb.paths import within


class Roots:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, path: str, *, takes_new: bool) -> None:
        """Follow a file or a folder. With `takes_new` false, only the files that are read now."""
        takes_new = takes_new or bool(
            self._db.value("SELECT takes_new FROM roots WHERE path = ?", path)
        )
        self._db.insert(
            "roots",
            key=["path"],
            path=path,
            is_folder=os.path.isdir(path),
            device=str(os.stat(path).st_dev),
            takes_new=takes_new,
        )
        self._db.rows("DELETE FROM forgotten_folders WHERE path = ?", path)

    def paths(self) -> list[str]:
        return self._db.column("SELECT path FROM roots")

    def forgotten(self) -> list[str]:
        return self._db.column("SELECT path FROM forgotten_folders")

    def forget(self, folder: str) -> None:
        """Stop following a folder, and keep out whatever is put in it later."""
        self._db.insert("forgotten_folders", key=["path"], path=folder)
        for table in ("roots", "bibliographies"):
            for path in self._db.column(f"SELECT path FROM {table}"):
                if within(path, [folder]):
                    self._db.rows(f"DELETE FROM {table} WHERE path = ?", path)

    def listing(self, held: Collection[str], named: Collection[str]) -> Listing:
        """The files that are followed now. `named` are the roots that the user has just given.

        A file that the PKB already holds is followed for as long as it exists, whatever the rules.
        """
        listing, forgotten = Listing(), self.forgotten()
        for root, is_folder, device, takes_new in self._db.rows("SELECT * FROM roots"):
            if _is_missing(Path(root) if is_folder else Path(root).parent, device):
                listing.unreachable.append(root)
            elif is_folder and (takes_new or root in named):
                walk(root, listing, forgotten)
            elif not is_folder and (current := stamp(root)):
                listing.stamps[root] = current
        for path in self._with_bibliographies(held, listing):
            if path not in listing.stamps and (current := stamp(path)):
                listing.stamps[path] = current
        for path in [*listing.stamps, *(root + os.sep for root in self.paths())]:
            listing.passed_over.pop(path, None)
        return listing

    def _with_bibliographies(self, held: Collection[str], listing: Listing) -> Collection[str]:
        """The held files, with those that bibliographies name and without those that they named.

        Of Zotero's storage only what it names counts, or a folder above would bring its bin in.
        """
        if not (followed := self._db.column("SELECT path FROM bibliographies")):
            return held
        away = list(filter(is_out_of_reach, followed))
        listing.unreachable += away
        sql = "SELECT bibliography, source, digest FROM bibliography_members WHERE is_file"
        members = self._db.rows(sql)
        listing.stranded.update(file for path, file, _ in members if path in away)
        named = {file for _, file, said in members if said}
        released = {file for _, file, said in members if not said}
        storage = tuple(os.path.join(path, "storage", "") for path in followed)
        for path in {each for each in listing.stamps if each.startswith(storage)} - {*self.paths()}:
            del listing.stamps[path]
        kept = (path for path in held if path not in released and not path.startswith(storage))
        return [*kept, *sorted(named)]

    def unplugged(self, missing: Collection[str]) -> list[str]:
        """Those of the missing roots whose whole drive is away, so that they cannot have moved."""
        found = []
        for root, device in self._db.rows("SELECT path, device FROM roots"):
            if root in missing:
                nearest = next(filter(os.path.exists, (root, *Path(root).parents)), None)
                if nearest is None or str(os.stat(nearest).st_dev) != device:
                    found.append(root)
        return found


def _is_missing(folder: Path, device: str) -> bool:
    """A drive that is unplugged takes its folder along, or leaves an empty mount point."""
    try:
        return str(folder.stat().st_dev) != device and not any(folder.iterdir())
    except OSError:
        return True
