"""The process that indexes a PKB by meaning after `add` has returned. It ends when it is done."""

import os
import sys
from pathlib import Path

from filelock import FileLock

from pkb import PKB


def index(path: Path) -> None:
    """Raises if another is at work already, or once the file has been removed."""
    inode = path.stat().st_ino
    with FileLock(f"{path}-indexing", timeout=1), PKB(path, offline=True) as pkb:
        while (vectors := pkb.vectors) and (pending := vectors.pending()):
            for _ in vectors.fill(pending):
                if path.stat().st_ino != inode:
                    return
            if vectors.pending() == pending:
                return


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(19)
    index(Path(sys.argv[1]))
