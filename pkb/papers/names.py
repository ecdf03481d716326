"""Authors' names, divided as a reference needs them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pkb.content import one_line

PARTICLES = frozenset(
    "al bin da das de del della den der di do dos du el la le ten ter van von zu".split()  # noqa: SIM905
)
_SUFFIX = re.compile(r"(?:Jr|Sr)\.?|II|III|IV")
_INITIALS = re.compile(r"(?:[A-Z]\.?-?){1,3}")
_ORGANISATION = re.compile(
    r"\b(?:academy|agency|association|cent(?:er|re)|collaborat\w+|commission|committee|consortium"
    r"|council|department|foundation|group|inc|initiative|institut\w*|investigators|ltd|ministry"
    r"|network|office|organi[sz]ation|project|society|team|universit\w+)\b",
    re.IGNORECASE,
)


class Name(NamedTuple):
    family: str  # or the whole name of an organisation
    given: str = ""
    suffix: str = ""  # "Jr."

    def __str__(self) -> str:
        return " ".join(filter(None, [self.given, self.family, self.suffix]))


OTHERS = Name("others")  # ends a list that was cut short, as in BibTeX


def parse_name(written: str) -> Name:
    """From "Ana de Vries", "de Vries, Ana", "de Vries AB" or the name of an organisation."""
    text = one_line(written).strip(", ")
    if _ORGANISATION.search(text):
        return Name(text)
    parts = [part.strip() for part in text.split(",") if part.strip()]
    suffix = next((part for part in parts[1:] if _SUFFIX.fullmatch(part)), "")
    parts = [part for part in parts if part != suffix]
    if len(parts) > 1:
        return Name(parts[0], " ".join(parts[1:]), suffix)
    words = "".join(parts).split()
    if len(words) > 2 and _SUFFIX.fullmatch(words[-1]):
        suffix = words.pop()
    if len(words) > 1 and _INITIALS.fullmatch(words[-1]) and not words[0].isupper():
        initials = re.sub(r"([A-Z])\.?", r"\1. ", words[-1]).replace(" -", "-")
        return Name(" ".join(words[:-1]), initials.strip(), suffix)
    particles = (n for n, word in enumerate(words[1:-1], 1) if word.lower() in PARTICLES)
    start = next(particles, len(words) - 1)
    return Name(" ".join(words[start:]), " ".join(words[:start]), suffix)


def tidied(names: Iterable[Name]) -> tuple[Name, ...]:
    """Each on one line, without those that are blank. A lone given name is the whole name."""
    lines = (Name(*map(one_line, name)) for name in names)
    return tuple(name if name.family else Name(name.given) for name in lines if any(name[:2]))
