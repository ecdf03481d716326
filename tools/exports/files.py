"""Writing a file for the user without losing one of theirs."""

import itertools
import shutil
import uuid
from pathlib import Path

from pkb.errors import QuothError, UsageError


def check_folder(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}: name a file in a folder that exists.")


def write_for_user(path: Path, text: str) -> str:
    """Returns what the user should be told, if a file of theirs was in the way."""
    kept = write_keeping_old(path, text)
    return f"What was in {path.name} is kept as {kept.name}." if kept else ""


def write_keeping_old(path: Path, text: str, *, keep: bool = True) -> Path | None:
    """Write all of the text or none of it. Returns where any different, earlier content is kept."""
    data, kept = text.encode(errors="replace"), None
    # Put in place by renaming, which also leaves alone whatever the old file was linked to.
    new = path.with_name(f".quoth-{uuid.uuid4().hex}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.read_bytes() == data:
            return None
        try:
            new.write_bytes(data)
            if path.exists():
                shutil.copymode(path, new)
                if keep:
                    names = (path.with_name(f"{path.name}.~{n}~") for n in itertools.count(1))
                    kept = next(name for name in names if not (name.exists() or name.is_symlink()))
                    shutil.copy2(path, kept)
            new.replace(path)
        finally:
            new.unlink(missing_ok=True)
    except OSError as error:
        raise QuothError(f"Cannot write {path}: {error.strerror}.") from error
    return kept
