"""Reading bibliographies: one file for each format, imported when that format is first read."""

from importlib import import_module
from pathlib import Path

from pkb.bibliographies.items import Bibliography
from pkb.errors import Unreadable
from pkb.readers.limits import MAX_BYTES, check_size

ZOTERO_DATABASE = "zotero.sqlite"

_MODULES = {".bib": "bibtex", ".bibtex": "bibtex", ".ris": "ris", ".json": "csl"}
SUFFIXES = frozenset(_MODULES)
_HEAD_BYTES = 20_000


def bibliography_at(path: str) -> str | None:
    """The bibliography that a path stands for, if it stands for one."""
    named = Path(path)
    folder = named.parent if named.name == ZOTERO_DATABASE else named
    try:
        if (folder / ZOTERO_DATABASE).is_file():
            return str(folder)
        if named.suffix.lower() not in _MODULES or not named.is_file():
            return None
        if named.suffix.lower() != ".json":
            return path
        from pkb.bibliographies.csl import is_csl

        with named.open("rb") as file:
            head = file.read(_HEAD_BYTES).replace(b"\0", b"").decode("latin-1")
    except OSError:
        return None
    return path if is_csl(head) else None


def read(path: str) -> Bibliography:
    """Raises Unreadable if nothing can be made of it."""
    named = Path(path)
    if named.is_dir():
        from pkb.bibliographies import zotero

        return zotero.read(named)
    from pkb.readers.encoding import decode

    try:
        check_size(named.stat().st_size, MAX_BYTES)
        text = decode(named.read_bytes())
    except OSError as error:
        raise Unreadable(f"it cannot be opened ({error.strerror})") from error
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
    module = import_module(f"{__name__}.{_MODULES.get(named.suffix.lower(), 'bibtex')}")
    try:
        found: Bibliography = module.read(text, named.parent)
    except RecursionError as error:
        raise Unreadable("it is nested too deeply") from error
    if not (found.items or found.skipped) and len(text.strip()) > len("[]"):
        raise Unreadable("it has no entries")
    return found
