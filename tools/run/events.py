"""What happens in a job. The trace file, the terminal and tests each listen."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

from pkb.table import Row
from tools.run.budget import Usage


def _unrecorded() -> Any:
    """A field that may hold a source's words, and so stays out of the trace."""
    return field(metadata={"recorded": False})


@dataclass(frozen=True)
class Event:
    kind: ClassVar[str]
    template: ClassVar[str] = ""
    run: str = field(default="", kw_only=True)  # its name, in a job with several

    @property
    def facts(self) -> dict[str, object]:
        """Ids and sizes: what the trace keeps."""
        kept = (each.name for each in fields(self) if each.metadata.get("recorded", True))
        return {name: getattr(self, name) for name in kept if name != "run" or self.run}

    @property
    def label(self) -> str:
        """A line for someone who is watching."""
        text = self.template.format_map(vars(self))
        return f"{self.run}: {text}" if self.run and text else text


Listener = Callable[[Event], None]


@dataclass(frozen=True)
class JobStarted(Event):
    kind = "start"
    goal: str
    model: str
    steps: int
    dollars: float
    seconds: float


@dataclass(frozen=True)
class JobEnded(Event):
    kind = "end"
    engine: str
    status: str
    usage: Usage = _unrecorded()  # noqa: RUF009 - it is a `field`

    @property
    def facts(self) -> dict[str, object]:
        return super().facts | vars(self.usage)


@dataclass(frozen=True)
class FilesRead(Event):
    kind, template = "sync", "Reading changed files: {files} of {total}"
    files: int
    total: int


@dataclass(frozen=True)
class Recalled(Event):
    kind = "recall"
    pkb_hits: int


@dataclass(frozen=True)
class ModelCalled(Event):
    kind, template = "step", "Thinking"
    step: int


@dataclass(frozen=True)
class Retrying(Event):
    kind, template = "retry", "The model is not answering; trying again"
    status: int | None


@dataclass(frozen=True)
class Billed(Event):
    kind = "bill"
    model: str
    total_cost_usd: float | None


@dataclass(frozen=True)
class ToolCalled(Event):
    kind, template = "tool", "{activity}"
    tool: str
    step: int
    activity: str = _unrecorded()


@dataclass(frozen=True)
class ToolReturned(Event):
    kind = "observation"
    tool: str
    step: int
    outcome: str
    chars: int


@dataclass(frozen=True)
class Checking(Event):
    kind, template = "check", "Checking the answer against its quotations"
    sentences: int


@dataclass(frozen=True)
class RunEnded(Event):
    kind = "ending"
    how: str
    step: int


@dataclass(frozen=True)
class Searching(Event):
    kind, template = "search", "Searching the web: {query}"
    query: str = _unrecorded()


@dataclass(frozen=True)
class PageRead(Event):
    kind, template = "fetch", "Read {url}"
    id: str
    chars: int
    url: str = _unrecorded()


@dataclass(frozen=True)
class PageFailed(Event):
    kind, template = "fetch_failed", "Could not read {url}: {reason}"
    reason: str
    url: str = _unrecorded()


@dataclass(frozen=True)
class PlanMade(Event):
    kind, template = "plan", "{listing}"
    steps: int
    listing: str = _unrecorded()


@dataclass(frozen=True)
class PartStarted(Event):
    kind, template = "step_start", "{task}"
    role: str
    task: str = _unrecorded()


@dataclass(frozen=True)
class PartEnded(Event):
    kind, template = "part", "{summary}"
    status: str
    summary: str = _unrecorded()


@dataclass(frozen=True)
class TablePlanned(Event):
    kind, template = "estimate", "{summary}"
    rows: int
    cells: int  # that are yet to be paid for
    dollars: float | None
    summary: str = _unrecorded()


@dataclass(frozen=True)
class RowFilled(Event):
    kind, template = "row", "Filled {done} of {total} rows"
    index: int  # of the row, from 0
    done: int
    total: int
    row: Row = _unrecorded()  # noqa: RUF009


@dataclass(frozen=True)
class CommandStarted(Event):
    kind, template = "command", "$ {command}"
    command: str = _unrecorded()
