"""A job's events, kept as a JSONL file."""

import json
import os
from functools import partial
from pathlib import Path

from pkb.clock import now
from pkb.errors import QuothError
from tools.run.events import Event


def append(path: Path, event: Event) -> None:
    line = json.dumps({"time": now(), "event": event.kind, **event.facts}, ensure_ascii=False)
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        with open(path, "a", encoding="utf-8", opener=partial(os.open, mode=0o600)) as file:
            file.write(line + "\n")
    except OSError as error:
        raise QuothError(f"Cannot write the trace {path}: {error.strerror}.") from error
