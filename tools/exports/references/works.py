"""The works that a list of references names, each once and with a key of its own."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

from pkb.clock import day
from pkb.content import one_line
from pkb.document import Document
from pkb.papers.description import letters, papers_title
from pkb.papers.names import parse_name
from pkb.papers.reference import Reference
from pkb.papers.text import partial_date, year_of
from pkb.report import Citation
from pkb.search.terms import function_words

_UNFIT = re.compile(r"""[\s,{}()"#%~\\=]""")  # in a key


@dataclass(frozen=True)
class Work:
    title: str
    reference: Reference
    accessed: str = ""  # YYYY-MM-DD, for a web page
    key: str = ""

    @property
    def note(self) -> str:
        return "RETRACTED" if self.reference.retraction else ""

    @property
    def url(self) -> str:
        """Its address, unless its DOI says as much."""
        return self.reference.url or ("" if self.reference.doi else self.reference.address)

    def is_same_as(self, other: "Work") -> bool:
        mine, theirs = self.reference, other.reference
        if _differ(mine.citation_key, theirs.citation_key):
            return False
        has_same_title = letters(self.title) == letters(other.title)
        is_another_part = _differ(mine.volume, theirs.volume) or not has_same_title
        if is_another_part and self._is_beside(other):
            return False
        if mine.arxiv_id and mine.arxiv_id == theirs.arxiv_id:
            return True
        if mine.identifier and theirs.identifier:
            return mine.identifier == theirs.identifier
        is_alike = (mine.short_name, mine.url) == (theirs.short_name, theirs.url)
        return is_alike and not is_another_part

    def _is_beside(self, other: "Work") -> bool:
        """Whether they may be parts of one book, which all have its DOI."""
        mine, theirs = self.reference, other.reference
        is_book = {mine.type, theirs.type} <= {"book", "chapter"}
        return is_book and (
            mine.type != theirs.type
            or _differ(mine.volume, theirs.volume)
            or _differ(mine.pages, theirs.pages)
            or _differ(mine.short_name, theirs.short_name)
        )


def _differ(one: str, other: str) -> bool:
    return bool(one and other and one != other)


def works_of(sources: Iterable[Citation | Document]) -> list[Work]:
    works: list[Work] = []
    places: dict[str, list[int]] = {}  # in `works`, by each name that one goes by
    for work in (_work(source) for source in sources if source.kind in ("page", "file")):
        names = {work.reference.identifier, work.reference.arxiv_id, letters(work.title)} - {""}
        alike = (place for name in names for place in places.get(name, ()))
        place = next((n for n in alike if works[n].is_same_as(work)), len(works))
        if place < len(works):
            first, second = sorted([works[place], work], key=_rank)
            work = replace(first, reference=first.reference.filled_from(second.reference))
        works[place : place + 1] = [work]
        for name in names:
            places.setdefault(name, []).append(place)
    return _with_keys(works)


def _rank(work: Work) -> tuple[bool, bool]:
    """The user's own entry outranks a service's record, and a paper its attachment."""
    return not work.reference.citation_key, work.reference.attachment


def _work(source: Citation | Document) -> Work:
    url = source.source if source.kind == "page" else ""
    reference = source.reference or Reference()
    title = papers_title(source.title) if reference.attachment else source.title
    if source.reference and (reference.authors or reference.type):
        return Work(title, reference if reference.address else replace(reference, url=url))
    names = source.author.split(";" if ";" in source.author else ", ")
    names = names if all(" " in name.strip() for name in names) else [source.author]
    stated = Reference(
        authors=tuple(map(parse_name, names)), year=year_of(partial_date(source.published)), url=url
    )
    read = source.date if isinstance(source, Citation) else day(source.checked)
    return Work(one_line(title), reference.filled_from(stated), read if url else "")


def _with_keys(works: list[Work]) -> list[Work]:
    """The user's own keys are given out first, so that none of ours takes the place of one."""
    keys: dict[int, str] = {}
    taken: set[str] = set()
    for index in sorted(range(len(works)), key=lambda n: not works[n].reference.citation_key):
        wanted = _UNFIT.sub("_", works[index].reference.citation_key) or _new_key(works[index])
        choices = (f"{wanted}-{n}" if n > 1 else wanted for n in count(1))
        keys[index] = next(key for key in choices if key.lower() not in taken)
        taken.add(keys[index].lower())  # BibTeX ignores a key's case
    return [replace(work, key=keys[index]) for index, work in enumerate(works)]


def _new_key(work: Work) -> str:
    """As "lind2011scurvy"."""

    def plain(text: str) -> list[str]:
        bare = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
        return re.findall(r"[a-z0-9]+", bare)

    people = work.reference.authors or work.reference.editors
    name = "".join(plain(people[0].family))[:20] if people else ""
    words = [w for w in plain(work.title) if w not in function_words("en") and w != "retracted"]
    key = f"{name}{work.reference.year or ''}{''.join(words[: 1 if name else 2])[:30]}"
    return key if key[:1].isalpha() else f"ref{key}"
