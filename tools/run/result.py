"""The result of a question or a table, as a caller gets it."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from pkb.report import Report, Status
from pkb.table import Row, Table
from tools.run.budget import Usage

Engine = Literal["claude", "extractive", "replay"]


@dataclass(frozen=True)
class Result:
    status: Status
    engine: Engine
    report: Report | None
    usage: Usage
    trace: str  # the path of the JSONL file
    id: str | None = None  # of the stored report
    message: str | None = None  # why it failed, what the user must clarify, or a replay's age

    @property
    def final_output(self) -> dict[str, Any] | None:
        return self.report.as_output() if self.report else None

    def as_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "engine": self.engine,
            "final_output": self.final_output,
            "usage": asdict(self.usage),
            "trace": self.trace,
            "id": self.id,
            "message": self.message,
        }


@dataclass(frozen=True)
class TableResult:
    status: Status
    engine: Engine
    table: Table
    usage: Usage
    trace: str
    id: str | None = None  # of the stored table
    message: str | None = None  # why it is unfinished, and what finishing would cost

    @property
    def columns(self) -> tuple[str, ...]:
        return self.table.columns

    @property
    def rows(self) -> tuple[Row, ...]:
        return self.table.rows

    def as_dict(self) -> dict[str, Any]:
        about = {name: value for name, value in vars(self).items() if name != "table"}
        return about | {"usage": asdict(self.usage)} | self.table.as_output()
