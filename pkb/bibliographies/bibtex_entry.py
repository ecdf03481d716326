"""What is kept of a BibTeX entry, so that it can be written out again as its owner wrote it."""

import re
from collections.abc import Mapping
from itertools import accumulate

from pkb.bibliographies.latex import with_signs_escaped
from pkb.content import one_line
from pkb.papers.reference import Entry
from pkb.readers.tree.elements import tags

# Only what a style may print. Any other field may hold a path, or the user's own remarks.
_VERBATIM = tags("doi eprint url")
_PRINTED = _VERBATIM | tags(
    "addendum address afterword annotator archiveprefix articleno assignee author bookauthor "
    "bookpagination booksubtitle booktitle booktitleaddon chapter collaboration commentator date "
    "day edition editor editora editoratype editorb editorbtype editortype eid entrysubtype "
    "eprintclass eprinttype eventdate eventtitle foreword holder howpublished institution "
    "introduction isan isbn ismn isrn issn issue issuesubtitle issuetitle journal journalsubtitle "
    "journaltitle key label langid language lastaccessed location mainsubtitle maintitle month "
    "nameaddon note number numpages options organization origdate origlanguage origlocation "
    "origpublisher origtitle pages pagetotal pagination part pmcid pmid primaryclass publisher "
    "pubstate school series shortauthor shorteditor shorthand shortjournal shorttitle sortkey "
    "sortname sorttitle sortyear subtitle title titleaddon translator type urldate venue version "
    "volume volumes year"
)
_LOCAL = re.compile(r"(?:\\url\{)?(?:file:|~?/|[A-Za-z]:[\\/])")
_OPEN, _CLOSE = r"(?:<|\{\\textless\}|\\textless\{\})", r"(?:>|\{\\textgreater\}|\\textgreater\{\})"
_COMMANDS = {
    **dict.fromkeys(["i", "em", "italic"], "textit"),
    **dict.fromkeys(["b", "strong", "bold"], "textbf"),
    **dict.fromkeys(["sc", "scp"], "textsc"),
    "sub": "textsubscript",
    "sup": "textsuperscript",
}
_TAGGED = re.compile(rf"{_OPEN}({'|'.join(_COMMANDS)}){_CLOSE}(.*?){_OPEN}/\1{_CLOSE}")


class Abbreviation(str):
    """A bare name, such as "mar", that the style or another file defines."""


def entry_of(kind: str, fields: Mapping[str, str]) -> Entry:
    kept = (
        (name, _written(name, value))
        for name, value in fields.items()
        if name in _PRINTED and value.strip() and _is_balanced(value) and not _LOCAL.match(value)
    )
    return Entry(kind, tuple(kept))


def _written(name: str, value: str) -> str:
    if isinstance(value, Abbreviation):
        return str(value)
    value = one_line(value)
    is_address = name in _VERBATIM or re.fullmatch(r"https?://\S+", value)
    return f"{{{value if is_address else with_signs_escaped(_without_tags(value))}}}"


def _without_tags(value: str) -> str:
    """Mendeley leaves a publisher's HTML in a title."""
    return _TAGGED.sub(lambda tag: f"\\{_COMMANDS[tag[1]]}{{{_without_tags(tag[2])}}}", value)


def _is_balanced(value: str) -> bool:
    """BibTeX counts even an escaped brace."""
    depths = [0, *accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", value))]
    return min(depths) == depths[-1] == 0
