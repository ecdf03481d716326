"""Taking turns at a service, among all the runs and processes of one user.

Each service has a small SQLite file in the cache folder. Its write lock is the turn, so a process
that is killed gives the turn up.
"""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import astuple, dataclass

import platformdirs

from pkb.document import digest
from tools.web.errors import ServiceFailed

QUEUE_SECONDS = 45.0  # behind our own requests
PATIENCE_SECONDS = 10.0  # a service that asks for a longer pause is not waited for
MAX_REST_SECONDS = 24 * 3600.0
POLL_SECONDS = 0.02

_KEPT_OPEN: dict[str, sqlite3.Connection] = {}  # a database in memory lasts while one is open


@dataclass
class Turn:
    """What the last request left for the next. Times are seconds since the epoch."""

    ended: float = 0
    spacing: float = 0  # that the service itself has asked for
    rest_until: float = 0
    reason: str = ""

    def rest(self, seconds: float, reason: str) -> None:
        self.rest_until, self.reason = time.time() + min(seconds, MAX_REST_SECONDS), reason


@asynccontextmanager
async def turn_at(name: str, identity: str, spacing: float) -> AsyncIterator[Turn]:
    """Wait until one request may be sent, `spacing` seconds after the last one ended."""
    with closing(_connect(digest(identity)[:16])) as db:
        deadline = time.monotonic() + QUEUE_SECONDS
        while not _locked(db):
            if time.monotonic() > deadline:
                raise ServiceFailed(f"{name} is busy with your other searches")
            await asyncio.sleep(POLL_SECONDS)
        db.execute("CREATE TABLE IF NOT EXISTS turn (ended, spacing, rest_until, reason)")
        turn = Turn(*db.execute("SELECT * FROM turn").fetchone() or ())
        rest, spacing = turn.rest_until - time.time(), max(spacing, turn.spacing)
        if rest > PATIENCE_SECONDS:
            raise ServiceFailed(f"{name} {turn.reason}; it is left alone for {_duration(rest)}")
        # No more than `spacing`, even if the clock has been put back.
        await asyncio.sleep(max(rest, min(turn.ended + spacing - time.time(), spacing)))
        try:
            yield turn
        finally:
            turn.ended = time.time()
            with suppress(sqlite3.Error):  # a full disk must not lose the answer
                db.execute("DELETE FROM turn")
                db.execute("INSERT INTO turn VALUES (?, ?, ?, ?)", astuple(turn))
                db.execute("PRAGMA busy_timeout = 1000")  # for those who are polling to let go
                db.execute("COMMIT")


def _connect(name: str) -> sqlite3.Connection:
    """With no usable cache folder, only the runs of this process take turns."""
    try:
        folder = platformdirs.user_cache_path("quoth") / "turns"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / name, timeout=0, isolation_level=None)) as trial:
            if _locked(trial):
                trial.execute("PRAGMA user_version = 1")  # which shows that it can be written to
        return sqlite3.connect(folder / name, timeout=0, isolation_level=None)
    except (OSError, sqlite3.Error):
        address = f"file:quoth-{name}?mode=memory&cache=shared"
        if name not in _KEPT_OPEN:
            _KEPT_OPEN[name] = sqlite3.connect(address, uri=True, check_same_thread=False)
        return sqlite3.connect(address, uri=True, timeout=0, isolation_level=None)


def _locked(db: sqlite3.Connection) -> bool:
    """Take the write lock, unless another has it."""
    try:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return False
        raise
    return True


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
