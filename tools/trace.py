"""What happens in a run, as events. The trace file, the terminal and tests each listen."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pkb.clock import now
from pkb.errors import QuothError


@dataclass(frozen=True)
class Event:
    kind: str
    facts: dict[str, object]  # ids and sizes: what the trace keeps
    label: str  # a line for someone watching; it may hold a source's words, so it is not kept


Listener = Callable[[Event], None]


class Trace:
    """Appends each event to a JSONL file as it happens, and passes it on."""

    def __init__(self, path: Path | None, listener: Listener | None = None) -> None:
        self.path = path
        self._listener = listener

    def emit(self, kind: str, label: str = "", **facts: object) -> None:
        if self.path:
            _append(self.path, {"time": now(), "event": kind, **facts})
        if self._listener:
            self._listener(Event(kind, facts, label))


def _append(path: Path, record: dict[str, object]) -> None:
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with open(path, "a", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(json.dumps(record, ensure_ascii=False) + "\n")
    except OSError as error:
        raise QuothError(f"Cannot write the trace {path}: {error.strerror}.") from error
