"""The folder that a task works in, and the user's say over what is done there."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePath


class Refused(ValueError):
    """The user, or a rule that protects them, does not allow this."""


@dataclass
class Action:
    """A write or a command. It is on record before it is done, so that it is never done twice."""

    step: int
    tool: str
    subject: str  # the path or the command
    digest: str  # of what was written
    result: str = "It was started, and then the task was interrupted. Its outcome is unknown."
    failed: bool = True
    note: str = "interrupted"  # for the status report


@dataclass
class Workspace:
    root: Path
    replace_files: bool  # without asking
    allow_commands: bool  # without asking
    actions: list[Action] = field(default_factory=list)
    step: int = 0
    # Those of this step's actions that an earlier attempt at it did.
    done_before: list[Action] = field(default_factory=list)
    on_change: Callable[[], None] = lambda: None

    def begin_attempt(self, step: int) -> None:
        self.step = step
        self.done_before = [action for action in self.actions if action.step == step]

    def resolve(self, path: str) -> Path:
        """Where the path really leads, if a task may go there."""
        try:
            real = (self.root / path).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise Refused(f"{path!r} is not a usable path.") from error
        if not real.is_relative_to(self.root):
            raise Refused(f"{path} is outside the workspace.")
        written = self.root / path
        named = written.relative_to(self.root) if written.is_relative_to(self.root) else PurePath()
        parts = [*real.relative_to(self.root).parts, *named.parts]
        if any(part.startswith(".") and part != ".." for part in parts):
            raise Refused(f"{path} is hidden, and a task never touches hidden files.")
        return real

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def record(self, action: Action) -> None:
        """Put an action on record, or save what has come of one that is."""
        if not any(action is known for known in self.actions):
            self.actions.append(action)
        self.on_change()

    def already_done(self, tool: str, subject: str, digest: str = "") -> Action | None:
        for action in self.done_before:
            if (action.tool, action.subject, action.digest) == (tool, subject, digest):
                self.done_before.remove(action)
                return action
        return None

    def owns(self, path: Path) -> bool:
        """Whether the file holds just what the task last wrote to it."""
        writes = [
            d for d in self.actions if d.tool == "write_file" and d.subject == self.name(path)
        ]
        with path.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
        return bool(writes) and writes[-1].digest == found
