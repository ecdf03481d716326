"""Embedding that nobody waits for."""

import atexit
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from pkb.errors import QuothError

if TYPE_CHECKING:
    from pkb.search.vectors import VectorIndex


class Backfill:
    """Embeds new passages on a thread, which ends when there are none left."""

    def __init__(self, index: "VectorIndex") -> None:
        self._index = index
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._wanted = False
        self._stopping = False

    def nudge(self, wait: float = 0) -> None:
        """Look for new passages, and wait up to this many seconds for them to be done."""
        with self._lock:
            self._wanted = True
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, daemon=True)
                self._thread.start()
                atexit.register(self.stop)  # a thread that is inside ONNX Runtime aborts the exit
            thread = self._thread
        thread.join(wait)

    def stop(self) -> None:
        self._stopping = True
        if thread := self._thread:
            thread.join()

    def _work(self) -> None:
        while True:
            with self._lock:
                if self._stopping or not self._wanted:
                    self._thread = None
                    atexit.unregister(self.stop)
                    return
                self._wanted = False
            with suppress(QuothError):  # what cannot be stored now stays pending
                for _ in self._index.fill(self._index.pending()):
                    if self._wanted or self._stopping:  # newer passages come first
                        break
