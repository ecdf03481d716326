"""From a model's text and bullets to numbered quotations. What code can repair, it repairs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pkb.content import printable
from pkb.document import Sentence
from tools.checks.claims import tidy, without_markers
from tools.checks.quotes import IDS, NotBacked, consecutive, ground, numbers_in, sentence_numbered
from tools.evidence.context import in_context
from tools.model.thinking import without_thinking
from tools.run.run import Run

# "[s3]", "【s3】" or "(s3)", but not "(S3)", which may be a name.
_CITED = re.compile(rf" ?(?:[\[【［]\s*((?i:{IDS}))\s*[\]】］]|\(\s*({IDS})\s*\))")
_INTERIM = re.compile(r"\b(?:I['’]ll|I will|I need to|I should|[Ll]et me|[Ll]et['’]s)\b|:\s*$")
_DOCUMENT_ID = re.compile(r" ?\[d\d+\]")


@dataclass
class Draft:
    text: str = ""  # "[2]" points at the second quotation
    quotations: list[list[Sentence]] = field(default_factory=list)

    def add(self, quotation: Sequence[Sentence]) -> list[int]:
        """Add whatever of it is not yet quoted. Returns the numbers of the quotations it is in."""
        quoted = {sentence for earlier in self.quotations for sentence in earlier}
        new = consecutive(s for s in dict.fromkeys(quotation) if s not in quoted)
        self.quotations += map(in_context, new)
        return [n for n, held in enumerate(self.quotations, 1) if set(held) & set(quotation)]


def draft(run: Run, text: str, bullets: Iterable[str] = ()) -> Draft:
    """Raises NotBacked, naming every bullet that is not a source's."""
    made, refusals = Draft(), []
    for number, bullet in enumerate(bullets, 1):
        try:
            for quotation in ground(run, bullet) if bullet.strip() else []:
                made.add(quotation)
        except NotBacked as error:
            refusals.append(f"Bullet {number}: {error.detail}")
    if refusals:
        raise NotBacked("\n".join(refusals))
    made.text = with_markers(run, printable(tidy(without_thinking(text))), made)
    return made


def with_markers(run: Run, text: str, made: Draft) -> str:
    """The text with a quotation's number for each id. The quotations are added to `made`."""

    def markers(cited: re.Match[str]) -> str:
        try:
            ids = numbers_in(cited[1] or cited[2])
            sentences = [sentence for id in ids for sentence in sentence_numbered(run, id)]
        except NotBacked:
            if cited[1]:
                raise
            return cited[0]
        return " " + "".join(f"[{number}]" for number in made.add(sentences))

    # A number that the model put in brackets itself would pass for a citation.
    text = _CITED.sub(markers, without_markers(_DOCUMENT_ID.sub("", text)))
    return re.sub(r"(\[\d+\])(?: ?\1)+", r"\1", re.sub(r"(?<=\d\]) (?=\[\d+\])", "", text))


def cites_ids(text: str) -> bool:
    return any(found[1] for found in _CITED.finditer(text))


def is_an_answer(prose: str) -> bool:
    """Whether a reply is a report in all but name, and not a model thinking aloud."""
    return cites_ids(prose) and not _INTERIM.search(prose)


def without_ids(text: str) -> str:
    return _DOCUMENT_ID.sub("", _CITED.sub("", text))
