"""The SQLite file: opening it, migrating it, and writing to it without losing anything."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pkb.errors import QuothError, UsageError

APPLICATION_ID = int.from_bytes(b"Quot")
FORMAT = 3
WAIT_SECONDS = 60  # for another process's write


class Database:
    """One PKB file. Any thread may use it, and borrows a connection for as long as it does."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.traces = path.with_name(f"{path.stem}-traces")
        self._local = threading.local()  # the connection that this thread has borrowed
        self._idle: list[sqlite3.Connection] = []
        self._closed = False
        if sqlite3.sqlite_version_info < (3, 35):  # the first with RETURNING
            raise UsageError(
                f"Quoth needs SQLite 3.35 or newer, and this Python has {sqlite3.sqlite_version}. "
                "Use a newer Python, such as one that `uv` installs."
            )
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                path.touch(mode=0o600)
        except OSError as error:
            raise QuothError(f"Cannot create the PKB at {path}: {error.strerror}.") from error
        try:
            with self._connection() as connection:
                if self._format() < FORMAT:
                    self._migrate(connection)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Hold the file open no longer. Work that is still under way closes its own connection."""
        self._closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._connection() as connection:
            return connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def insert(self, table: str, *, key: Sequence[str] = (), **row: object) -> int:
        """Insert a row, or update the one with the same `key` columns. Returns its rowid."""
        sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        if key:
            changes = ", ".join(f"{name} = excluded.{name}" for name in row)
            sql += f" ON CONFLICT ({', '.join(key)}) DO UPDATE SET {changes}"
        return int(self.value(f"{sql} RETURNING rowid", *row.values()))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes or none. An inner block is part of the outer one."""
        with self._connection() as connection:
            if connection.in_transaction:
                yield
                return
            # A deferred transaction that reads and then writes fails at once if another process
            # wrote in between; an immediate one waits its turn.
            with connection:
                connection.execute("BEGIN IMMEDIATE")
                yield

    def scrub(self) -> None:
        """Leave no trace of deleted text in the index, in free pages or in the log."""
        for index in ("passage_terms", "document_names"):
            self.rows(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
        self.rows("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise QuothError(
                f"The text is forgotten, but stays in {self.path}-wal until the other program "
                "that is reading the PKB closes it."
            )

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            if borrowed := getattr(self._local, "connection", None):
                yield borrowed
                return
            self._local.connection = connection = self._borrow()
            try:
                yield connection
            finally:
                self._local.connection = None
                self._idle.append(connection)
                if self._closed:
                    self.close()
        except sqlite3.DatabaseError as error:
            raise QuothError(f"Cannot use the PKB at {self.path}: {error}.") from error

    def _borrow(self) -> sqlite3.Connection:
        with suppress(IndexError):
            return self._idle.pop()
        connection = sqlite3.connect(
            self.path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.row_factory = sqlite3.Row
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "cache_size = -64000"):
            connection.execute(f"PRAGMA {pragma}")
        return connection

    def _format(self) -> int:
        application, found, tables = self.rows(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        )[0]
        if tables and application != APPLICATION_ID:
            raise QuothError(f"{self.path} is another program's database. Name a different file.")
        if found > FORMAT:
            raise QuothError(
                f"{self.path} was written by a newer Quoth (format {found}; this one reads "
                f"{FORMAT}). Upgrade Quoth to open it."
            )
        return int(found)

    def _migrate(self, connection: sqlite3.Connection) -> None:
        # Only here: sqlite-utils takes longer to import than most commands take to run.
        import sqlite_utils

        from pkb.schema import migrations

        db = sqlite_utils.Database(connection, execute_plugins=False)
        if os.name == "posix" and not self.path.stat().st_size:
            self.path.chmod(0o600)  # an empty file may have been made for us, with looser rights
        deadline = time.monotonic() + WAIT_SECONDS
        while True:
            try:
                db.enable_wal()
                break
            except sqlite3.OperationalError as error:
                # SQLite does not wait for the lock that this switch needs.
                if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        with self.transaction():
            migrations.apply(db)
            self.rows(f"PRAGMA application_id = {APPLICATION_ID}")
            self.rows(f"PRAGMA user_version = {FORMAT}")


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
