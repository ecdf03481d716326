"""The properties at the top of a note.

Each is parsed by itself, so one slip (`title: Dune: a review`) costs nothing, and values stay
as they were typed: `1.10` is not 1.1, and `no` is not False.
"""

import re

import yaml

Properties = dict[str, list[str]]

_FENCED = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.M)
_KEY = re.compile(r"""^["']?(\w[\w .()/?-]{0,60}?)["']? ?(?::(?!//)|=)""", re.MULTILINE)
_PLAIN = re.compile(r"(?:\w[\w ./-]*)?")
_TEMPLATE_BLANK = re.compile(r"""["']?(?:\{\{.*\}\}|<%.*%>)["']?""")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MAX_DEPTH = 8


def split(source: str) -> tuple[Properties, str]:
    """A note's properties, and the rest of it."""
    fenced = _FENCED.match(source)
    if not fenced:
        return {}, source
    before, *entries = _KEY.split(fenced[2])
    comments = before.strip().splitlines()
    if comments and not (entries and all(line[:1] in "#" for line in comments)):
        return {}, source  # prose between two horizontal rules
    properties: Properties = {}
    for key, value in zip(entries[::2], entries[1::2], strict=True):
        properties.setdefault(key, []).extend(filter(None, _values(key, value)))
    return properties, source[fenced.end() :]


def _values(key: str, typed: str) -> list[str]:
    line = typed.strip()
    if _PLAIN.fullmatch(line):  # most values, for which the YAML parser is slow
        return [] if line == "null" else [line]
    if _TEMPLATE_BLANK.fullmatch(line):
        return []
    if line.startswith("#") and key.lower() not in ("tag", "tags") and "\n" not in line:
        return [] if line[1:2] in ("", " ") else [line]
    # YAML would take "#3" for a comment, a bare wikilink for a list, and "{{date}}" for a map.
    if re.search(r"(?<!\S)#\w|\[\[|\{\{", line) and not re.search(r"""(?:^|[-\[] *)["']""", line):
        return _as_typed(typed)
    try:
        return _scalars(f"key: {typed}")
    except (yaml.YAMLError, ValueError):
        return _as_typed(typed)


def _as_typed(typed: str) -> list[str]:
    lines = (line.strip().removeprefix("- ") for line in typed.splitlines())
    return [line[1:-1] if re.fullmatch(r'".*"', line) else line for line in lines if line != "-"]


def _scalars(entry: str) -> list[str]:
    """The values of an entry, flattened. Events, unlike a tree, cannot be blown up by aliases."""
    values = []
    label = ""
    wants_key: list[bool | None] = []  # for each open collection; None for a list
    for event in yaml.parse(entry, _LOADER):
        if isinstance(event, yaml.CollectionEndEvent):
            wants_key.pop()
        if not isinstance(event, yaml.NodeEvent):
            continue
        is_key = wants_key[-1] if wants_key else None
        if is_key is not None:
            wants_key[-1] = not is_key
        if isinstance(event, yaml.CollectionStartEvent):
            wants_key.append(True if isinstance(event, yaml.MappingStartEvent) else None)
            if len(wants_key) > _MAX_DEPTH:
                raise ValueError("nested too deeply")
        elif isinstance(event, yaml.ScalarEvent):
            if is_key:
                label = event.value if len(wants_key) > 1 else ""
            elif event.value not in ("", "~", "null"):
                values.append(event.value if label in ("", "name") else f"{label} {event.value}")
    return values
