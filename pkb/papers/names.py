"""Authors' names, divided as a reference needs them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pkb.content import one_line

PARTICLES = frozenset(
    "al bin da das de del della den der di do dos du el la le ten ter van von zu".split()  # noqa: SIM905
)
_SUFFIX = re.compile(r"(?:Jr|Sr)\.?|II|III|IV")
_INITIALS = re.compile(r"(?:[A-Z]\.?-?){1,3}")
# Family names that look like initials where they are put in capitals, as in "Wei LI".
_SHORT_FAMILY = re.compile(
    r"BAI|CA[IO]|CH[OU]|CUI|DAI|DU|FAN|FU|GAO|GUO?|HAN|HOU?|HU|ITO|JI[AN]|KIM|LA[IMU]|LEE|LI[MNU]?"
    r"|LUO?|NG|OH|PAN|QI[NU]?|RAO|REN|ROY|SHI|SUN?|TAN|WEI|WU|XI[AE]|XUE?|YA[NO]|YE|YIN|YU|ZHU"
)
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


def parse_names(written: Sequence[str]) -> tuple[Name, ...]:
    """A list is in one style, so beside "Smith JA", "Jones LI" ends in initials too."""
    initials_last = any("," not in name and _ends_in_initials(name.split()) for name in written)
    return tuple(parse_name(name, initials_last=initials_last) for name in written)


def parse_name(written: str, *, initials_last: bool = False) -> Name:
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
    if _ends_in_initials(words, initials_last):
        initials = re.sub(r"([A-Z])\.?", r"\1. ", words[-1]).replace(" -", "-")
        return Name(" ".join(words[:-1]), initials.strip(), suffix)
    particles = (n for n, word in enumerate(words[1:-1], 1) if word.lower() in PARTICLES)
    start = next(particles, len(words) - 1)
    return Name(" ".join(words[start:]), " ".join(words[:start]), suffix)


def _ends_in_initials(words: Sequence[str], is_expected: bool = False) -> bool:
    if len(words) < 2 or words[0].isupper() or not _INITIALS.fullmatch(words[-1]):
        return False
    return is_expected or not _SHORT_FAMILY.fullmatch(words[-1])


def tidied(names: Iterable[Name]) -> tuple[Name, ...]:
    """Each on one line, without those that are blank. A lone given name is the whole name."""
    lines = (Name(*map(one_line, name)) for name in names)
    return tuple(name if name.family else Name(name.given) for name in lines if any(name[:2]))
