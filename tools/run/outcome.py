"""What a run comes to."""

from dataclasses import dataclass, field
from typing import Literal

from pkb.report import Report


@dataclass(frozen=True)
class Reported:
    report: Report
    valid_hours: float = 0  # for how long it may be replayed
    # The model's gaps as it wrote them, each with the form of it that is in the report.
    open_questions: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Planned:
    steps: tuple[tuple[str, str], ...]  # role, task


@dataclass(frozen=True)
class Filled:
    """Every cell of a row is stored."""


@dataclass(frozen=True)
class Judged:
    unsupported: tuple[int, ...]  # the numbers of the sentences, from 1


@dataclass(frozen=True)
class Replied:
    """The model ended with plain text, in a role that may."""

    text: str


@dataclass(frozen=True)
class Unclear:
    """The model has a question for the user, who is not there."""

    question: str


@dataclass(frozen=True)
class Failed:
    cause: Literal["step", "cost", "time", "context", "transient", "permanent"]
    message: str
    is_general: bool = False  # any other run would meet it too, as it would a wrong key


Outcome = Reported | Planned | Filled | Judged | Replied | Unclear | Failed


def message_of(outcome: Outcome) -> str:
    """Why a run did not come to what was wanted of it."""
    return outcome.message if isinstance(outcome, Failed) else "The model gave no usable answer."
