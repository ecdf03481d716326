"""The record of a task: all that `--resume` needs, and all that the status report may say."""

import re
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

from tools.evidence.ledger import Shown
from tools.run.run import Observation
from tools.run.workspace import Action

FILE_AND_COMMAND_TOOLS = ("read_file", "write_file", "run_command")


@dataclass
class Step:
    role: str
    task: str
    outcome: str = "skipped"  # until it is "done", "failed" or "refused"
    result: str = ""  # what the model ended with
    reason: str = ""  # why it is not done
    observations: list[Observation] = field(default_factory=list)
    cost_usd: float | None = 0.0

    def mishaps(self) -> list[tuple[Observation, Observation | None]]:
        """Each file or command call that went wrong, with the later call that mended it."""
        calls = [o for o in self.observations if o.tool in FILE_AND_COMMAND_TOOLS]
        return [
            (call, next((later for later in calls[index + 1 :] if _mends(later, call)), None))
            for index, call in enumerate(calls)
            if call.outcome != "ok"
        ]


@dataclass
class TaskRecord:
    name: str  # of the brief's file
    brief: str
    steps: list[Step] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)
    evidence: list[Shown] = field(default_factory=list)
    summary: str = ""
    cost_usd: float | None = 0.0  # of every sitting so far
    metered: float = 0.0

    @property
    def all_done(self) -> bool:
        return all(step.outcome == "done" for step in self.steps)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "TaskRecord":
        steps = [
            Step(**step | {"observations": [Observation(**o) for o in step["observations"]]})
            for step in saved["steps"]
        ]
        actions = [Action(**action) for action in saved["actions"]]
        evidence = [Shown(**shown) for shown in saved["evidence"]]
        return replace(cls(**saved), steps=steps, actions=actions, evidence=evidence)


def subject(call: Observation) -> str:
    return str(call.arguments.get("path") or call.arguments.get("command") or "")


def trouble(call: Observation) -> str:
    """What went wrong, without the output of a command, which may hold anything."""
    return f"{call.tool} {subject(call)[:200]}: {call.result.splitlines()[0][:200]}"


def _mends(later: Observation, call: Observation) -> bool:
    if later.outcome != "ok":
        return False
    if call.outcome == "refused":  # doing something else does not undo a no
        return (later.tool, subject(later)) == (call.tool, subject(call))
    if call.tool == "run_command":
        # Another go at the same thing, or a stand-in for a program that is not installed.
        words = [set(re.findall(r"[\w.]{2,}", subject(each))) for each in (call, later)]
        related = bool(words[0] & words[1]) or call.result.startswith("exit status 127")
        return later.tool == call.tool and related
    # The same file in another folder or format, or one that was missing and is now written.
    stems = [PurePath(subject(each)).stem.casefold() for each in (call, later)]
    return later.tool != "run_command" and stems[0] == stems[1]
