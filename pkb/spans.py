"""A document's spans as they are stored: two JSON columns, in which no heading is repeated."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from pkb.content import Locator, one_line
from pkb.database import compact_json
from pkb.document import Span

NAME_CHARS = 300  # of a heading or a caption; the block itself keeps all of it
_NAMED = ("caption", "lead_in")


def pack(spans: Sequence[Span]) -> tuple[str, str]:
    """The values of `documents.blocks` and `documents.locators`."""
    names: dict[str, int] = {}

    @cache
    def name(text: str) -> int:
        return names.setdefault(one_line(text[: NAME_CHARS * 2])[:NAME_CHARS], len(names))

    def fields(locator: Locator) -> dict[str, object]:
        named = {"label": one_line(locator.label), "unit": one_line(locator.unit)}
        found = {key: value for key, value in (vars(locator) | named).items() if value}
        if locator.headings:
            found["headings"] = list(map(name, locator.headings))
        found |= {key: name(str(found[key])) for key in _NAMED if key in found}
        return found

    locators: dict[Locator, int] = {}
    blocks = [(*span[:3], locators.setdefault(span.locator, len(locators))) for span in spans]
    packed = list(map(fields, locators))
    return compact_json(blocks), compact_json({"names": list(names), "locators": packed})


def unpack(blocks: str, locators: str) -> list[Span]:
    stored = json.loads(locators)
    names = stored["names"]

    def locator(fields: dict[str, Any]) -> Locator:
        fields["headings"] = tuple(names[index] for index in fields.get("headings", ()))
        fields |= {key: names[fields[key]] for key in _NAMED if key in fields}
        return Locator(**fields)

    found = list(map(locator, stored["locators"]))
    return [Span(start, end, kind, found[index]) for start, end, kind, index in json.loads(blocks)]
