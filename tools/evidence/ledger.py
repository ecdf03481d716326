"""The ids of the sentences that a model has been shown."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from pkb.document import Document, Sentence
from tools.evidence.library import Library


@dataclass(frozen=True)
class Shown:
    number: int
    document_id: int
    text: str
    snapshot: str
    start: int
    headings: str = ""  # one a line


class Reuse:
    """The stored documents that gave a job evidence, less those that it has just fetched."""

    def __init__(self, started: str) -> None:
        self._started = started
        self._by_search: dict[int, bool] = {}

    def count(self, document: Document, *, by_search: bool) -> None:
        if document.kind != "page" or document.checked < self._started:
            self._by_search.setdefault(document.id, by_search)

    @property
    def found_by_search(self) -> int:
        return sum(self._by_search.values())

    @property
    def in_place_of_fetch(self) -> int:
        return len(self._by_search) - self.found_by_search


class Ledger:
    """An id names a place in a snapshot. After an edit, it follows its sentence."""

    def __init__(
        self, library: Library, reuse: Reuse, earlier: Iterable[Shown] = (), *, resend: bool = False
    ) -> None:
        """With `resend`, a sentence is sent each time that it is relevant, not just once."""
        self.library = library
        self.pkb = library.pkb
        self.reuse = reuse
        self.lock = threading.RLock()  # held while choosing what to show, as tools run side by side
        self._resend = resend
        self._shown = list(earlier)
        self._numbers = {(s.document_id, s.snapshot, s.start): s.number for s in self._shown}
        self._read = dict.fromkeys(shown.document_id for shown in self._shown)
        self._seen: int | None = None

    def number(self, sentence: Sentence) -> int:
        """The sentence's number, which it is given now if it has none."""
        document = sentence.document
        with self.lock:
            place = document.id, document.snapshot, sentence.start
            if place not in self._numbers:
                self._numbers[place] = number = len(self._shown) + 1
                headings = "\n".join(sentence.locator.headings)
                self._shown.append(Shown(number, document.id, sentence.text, *place[1:], headings))
            return self._numbers[place]

    def number_of(self, sentence: Sentence) -> int | None:
        return self._numbers.get((sentence.document.id, sentence.document.snapshot, sentence.start))

    def was_sent(self, sentence: Sentence) -> bool:
        return not self._resend and self.number_of(sentence) is not None

    def get(self, number: int) -> Shown | None:
        return self._shown[number - 1] if 0 < number <= len(self._shown) else None

    def latest(self, limit: int | None = 2000) -> list[Shown]:
        return self._shown[-limit:] if limit else list(self._shown)

    def current(self, shown: Shown) -> list[Sentence]:
        """The sentence as its document has it now: nothing, if it no longer says so."""
        document = self.pkb.documents.get(shown.document_id)
        if document and document.snapshot == shown.snapshot:
            return document.sentences(shown.start, shown.start + len(shown.text))
        return document.locate(shown.text, shown.headings.splitlines()) if document else []

    def mark_seen(self) -> None:
        """The model is being called with all that has been numbered so far."""
        self._seen = len(self._shown)

    def is_unseen(self, number: int) -> bool:
        return self._seen is not None and number > self._seen

    def admit(self, document: Document) -> None:
        """Let all of this document be quoted, whether or not it is shown."""
        self._read.pop(document.id, None)
        self._read[document.id] = None

    @property
    def document_ids(self) -> list[int]:
        return list(self._read)

    def documents(self, limit: int = 200) -> Iterator[Document]:
        """What was admitted, the latest first, as it stands now."""
        return filter(None, map(self.pkb.documents.get, islice(self.document_ids[::-1], limit)))
