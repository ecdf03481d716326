"""Embedding that nobody waits for."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from pkb.errors import QuothError

if TYPE_CHECKING:
    from pkb.vectors import VectorIndex


class Backfill:
    """Embeds new passages on a thread, while its owner waits on the model or the web."""

    def __init__(self, index: "VectorIndex") -> None:
        self._index = index
        self._wanted = threading.Event()
        self._idle = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def nudge(self, wait: float = 0) -> None:
        """Look for new passages, and wait up to this many seconds for them to be done."""
        self._idle.clear()
        self._wanted.set()
        self._idle.wait(wait)

    def stop(self) -> None:
        self._stopping = True
        self._wanted.set()
        self._thread.join()

    def _work(self) -> None:
        while self._wanted.wait() and not self._stopping:
            self._wanted.clear()
            with suppress(QuothError):  # what cannot be stored now stays pending
                for _ in self._index.fill(self._index.pending()):
                    if self._wanted.is_set():
                        break
            if not self._wanted.is_set():
                self._idle.set()
