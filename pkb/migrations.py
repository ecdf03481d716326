"""The steps from an empty file to today's format. Add one, and raise `database.FORMAT`."""

from pathlib import Path

import sqlite_utils

migrations = sqlite_utils.Migrations("quoth")


@migrations()
def format_1(db: sqlite_utils.Database) -> None:
    # `executescript` would commit, and a crash could then leave half a schema.
    for statement in Path(__file__).with_name("schema.sql").read_text("utf-8").split(";\n"):
        db.execute(statement)
