"""Reading a task's brief."""

from pathlib import Path

from pkb.content import printable
from pkb.errors import UsageError
from pkb.readers.encoding import decode

MAX_BRIEF_BYTES = 200_000


def read_brief(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BRIEF_BYTES:
            raise UsageError(f"{path} is over {MAX_BRIEF_BYTES // 1000} KB, too long for a brief.")
        text = decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    if "\0" in text or not printable(text).strip():
        raise UsageError(f"{path} is empty or not text. A brief is plain text or Markdown.")
    return printable(text).strip()
