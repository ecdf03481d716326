"""Which documents a question, a search or a listing is confined to."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, InvalidOperation
from pathlib import Path, PurePath

from pkb.content import one_line
from pkb.database import Database
from pkb.documents import Documents, matching
from pkb.errors import UsageError

Several = str | Path | Iterable[str | Path] | None


@dataclass(frozen=True)
class Scope:
    """A document is in it if it meets every part that is given."""

    in_: tuple[str, ...] = ()  # any of these folders, files, ids, URLs or notes' titles
    tag: str | None = None
    since: str | None = None  # YYYY, YYYY-MM or YYYY-MM-DD, by the document's own date
    until: str | None = None  # likewise, and inclusive
    where: tuple[tuple[str, str], ...] = ()  # properties, each with a value that it must have

    @classmethod
    def of(
        cls,
        in_: Several = None,
        tag: str | None = None,
        since: object = None,
        until: object = None,
        where: Mapping[str, object] | str | Iterable[str] | None = None,
    ) -> "Scope":
        """From the forms that people give: one value or several, dates or text, "KEY=VALUE"."""
        if isinstance(where, Mapping):
            lists = {
                key: value if isinstance(value, list) else [value] for key, value in where.items()
            }
            pairs = [
                (key, str(value)) for key in lists for value in lists[key] if value is not None
            ]
        else:
            pairs = list(map(_pair, _several(where)))
        return cls(_several(in_), tag or None, _date(since), _date(until), tuple(pairs))

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __str__(self) -> str:
        """For a model, which is not told where folders are."""
        parts = [f"in {PurePath(name).name or name}" for name in self.in_]
        parts += [
            f"{name} {value}"
            for name in ("tag", "since", "until")
            if (value := getattr(self, name))
        ]
        return ", ".join(parts + [f"{key}={value}" for key, value in self.where])

    def ids(self, db: Database) -> frozenset[int] | None:
        """The documents in it, or None if it confines nothing."""
        if not self:
            return None
        condition, values = matching(tag=self.tag)
        rows = db.rows(
            "SELECT id, properties FROM documents WHERE snapshot IS NOT NULL AND date >= ? "
            f"AND substr(date, 1, length(?)) <= ? AND {condition}",
            self.since or "",
            *[self.until or "9999"] * 2,
            *values,
        )
        found = {
            id
            for id, properties in rows
            if not self.where or _has(json.loads(properties), self.where)
        }
        if self.in_:
            found &= {id for name in self.in_ for id in _named(db, name)}
        return frozenset(found)


def _several(values: Several) -> tuple[str, ...]:
    return tuple(map(str, [values] if isinstance(values, str | Path) else values or ()))


def _pair(text: str) -> tuple[str, str]:
    key, sign, value = text.partition("=")
    if not (sign and key.strip()):
        raise UsageError(f"--where takes KEY=VALUE, and {text!r} is not that.")
    return key, value


def _date(value: object) -> str | None:
    if value is None or value == "":
        return None
    text = str(value).strip()[: 10 if isinstance(value, date) else None]
    if re.fullmatch(r"\d{4}(?:-\d\d){0,2}", text):
        with suppress(ValueError):
            date.fromisoformat(f"{text}-01-01"[:10])
            return text
    raise UsageError(f"{text!r} is not a date. Write it as 2024, 2024-10 or 2024-10-31.")


def _named(db: Database, name: str) -> list[int]:
    """A path, else an id, a URL or a title, else a folder's name wherever it is in the library."""
    documents = Documents(db)
    # Looking for a path goes through every file, and a selection may name thousands of ids.
    is_id = re.fullmatch(r"d[0-9]+", name) and not Path(name).exists()
    with suppress(UsageError):
        if name.strip() and not is_id and (files := documents.files_named(name)):
            return list(files.values())
    with suppress(UsageError):
        return [documents.identify(name)]
    folder = f"/{name.replace(chr(92), '/').strip('/').casefold()}/"
    rows = db.rows("SELECT id, source FROM documents WHERE kind = 'file'")
    if ids := [id for id, path in rows if folder in f"{PurePath(path).as_posix().casefold()}/"]:
        return ids
    raise UsageError(f"Nothing in the PKB is in {name}. `quoth add` it first, or use --with.")


def _has(properties: Mapping[str, list[str]], wanted: Iterable[tuple[str, str]]) -> bool:
    held = {
        (_plain(key), form)
        for key, values in properties.items()
        for value in values
        for form in _forms(value)
    }
    return all((_plain(key), _plain(value)) in held for key, value in wanted)


def _forms(value: str) -> set[object]:
    """A value stands for each item of it, and a wikilink for the note at the end of its path."""
    return set(
        map(
            _plain,
            [value, *value.split(","), value.rpartition("/")[2] if value[:1].isalpha() else value],
        )
    )


def _plain(text: str) -> object:
    """The same for "7" and "7.0", and for "[[Sci-Fi]]" and "sci-fi"."""
    text = one_line(text).strip("\"'[]# ").partition("|")[0].casefold()
    try:
        number = Decimal(text)
    except InvalidOperation:
        return {"yes": "true", "no": "false"}.get(text, text)
    return number if number.is_finite() else text
