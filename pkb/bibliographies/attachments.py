"""Finding the files that a bibliography's entries name."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from pkb.content import one_line

# A stranger's bibliography must not be able to pull in the user's notes or keys.
PAPERS = (".pdf", ".epub")
_SUPPLEMENT = re.compile(
    r"supp(?:l\w*|orting|s|mat|info)?|appendi\w+|s?app|annex|si|(?:mo)?esm|mmc"
)


def files_named(written: Iterable[str], folder: Path) -> tuple[str, ...]:
    """The papers among these paths and file: addresses. One that is not found is as it is given."""
    found = []
    for name in map(str.strip, written):
        if re.match(r"(?i)(?:file|internal-pdf):", name):
            name = unquote(
                re.sub(r"(?i)^file:(?://(?:localhost)?(?=/)|//)?|^internal-pdf://", "", name)
            )
        if name.lower().endswith(PAPERS) and name.isprintable() and "://" not in name:
            path = located(name, folder)
            found += [path] if path.lower().endswith(PAPERS) else []  # it may be a link
    return tuple(dict.fromkeys(found))


def main_first(files: Iterable[str], title: str) -> tuple[str, ...]:
    """An entry's files, beginning with the one that is most likely the work itself."""

    def doubts(file: str) -> tuple[bool, ...]:
        path = Path(file)
        is_missing = not os.path.isfile(file)  # noqa: PTH113
        return is_supplement(path.stem, title), is_missing, path.suffix.lower() not in PAPERS

    return tuple(sorted(files, key=doubts))


def is_supplement(name: str, title: str) -> bool:
    """Whether a file's name or label says so, in a word that is not from the work's title."""
    words = re.findall(r"[^\W\d_]+", name.lower())
    in_title = set(re.findall(r"[^\W\d_]+", title.lower()))
    return any(_SUPPLEMENT.fullmatch(word) and word not in in_title for word in words)


def located(name: str, folder: Path) -> str:
    """The real path of the file, even if its library was made on another machine."""
    places = list(_places(name.replace("\\", "/"), folder))
    for place in places:
        for form in (place, *(unicodedata.normalize(each, place) for each in ("NFC", "NFD"))):
            with suppress(OSError, ValueError):
                if Path(form).is_file():
                    return os.path.realpath(form)
    return os.path.normpath(one_line(places[0]))


def _places(name: str, folder: Path) -> Iterator[str]:
    name = re.sub(r"^/+(?=[A-Za-z]:/)|^/(?=/)", "", name)  # and never a host, as in "//host/a.pdf"
    yield str(folder / (Path.home() / name[2:] if name.startswith("~/") else name))
    yield f"/{name.lstrip('/')}"  # Mendeley leaves the first slash out
    parts = [part for part in name.split("/") if part]
    for start in range(len(parts)):
        yield str(folder.joinpath(*parts[start:]))
    for library in folder.glob("*.Data"):  # EndNote's
        yield str(library.joinpath("PDF", *parts))
