"""Embedding that nobody waits for: on a thread, or in a process that outlives the command."""

import atexit
import os
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pkb.errors import QuothError

if TYPE_CHECKING:
    from pkb.search.vectors import VectorIndex

QUIET_SECONDS = 1.0  # since the last query, so that no question shares the processor with this


class Backfill:
    """Embeds new passages on a thread, which ends when there are none left."""

    def __init__(self, index: "VectorIndex") -> None:
        self._index = index
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._wanted = False
        self._first: Collection[int] = ()
        self._stopping = threading.Event()

    def nudge(self, first: Collection[int] = ()) -> None:
        """Look for new passages, beginning with those of these documents."""
        with self._lock:
            self._wanted, self._first = True, first or self._first
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, daemon=True)
                self._thread.start()
                atexit.register(self.stop)  # a thread that is inside ONNX Runtime aborts the exit

    def stop(self) -> None:
        self._stopping.set()
        if thread := self._thread:
            thread.join()

    def _work(self) -> None:
        while True:
            with self._lock:
                if self._stopping.is_set() or not self._wanted:
                    self._thread = None
                    atexit.unregister(self.stop)
                    return
                self._wanted = False
            with suppress(QuothError):  # what cannot be stored now stays pending
                batches = self._index.fill(self._index.pending(self._first))
                while self._is_time() and next(batches, None):
                    pass

    def _is_time(self) -> bool:
        """Wait for quiet. False if there is newer work by then, or it is time to stop."""
        while (wait := self._index.embedder.last_query + QUIET_SECONDS - time.monotonic()) > 0:
            if self._stopping.wait(wait):
                break
        return not (self._wanted or self._stopping.is_set())


def start_indexer(path: Path) -> None:
    """Start `pkb.search.indexer` on this PKB, apart from the terminal."""
    subprocess.Popen(
        [sys.executable, "-m", "pkb.search.indexer", os.fspath(path)],
        cwd=Path(__file__).parents[2],  # so that no module of the user's hides ours
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
