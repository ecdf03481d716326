"""The parts that the agent can play: each a briefing and a set of tools."""

from dataclasses import dataclass
from pathlib import Path

_RESEARCH = ("pkb_search", "pkb_fetch", "web_search", "web_fetch", "save_note", "write_report")


@dataclass(frozen=True)
class Role:
    prompts: tuple[str, ...]  # files in prompts/
    tools: tuple[str, ...]
    closing_tool: str | None = None  # what must end the run; with None, plain text may

    @property
    def briefing(self) -> str:
        return "\n\n".join(map(prompt, self.prompts))


def prompt(name: str) -> str:
    return (Path(__file__).parent / "prompts" / f"{name}.md").read_text("utf-8").strip()


LIBRARIAN = Role(("research", "report"), (*_RESEARCH, "ask_user"), "write_report")
RESEARCHER = Role(("research", "report"), _RESEARCH, "write_report")
DEEP_PLANNER = Role(("plan_deep",), ("write_plan",), "write_plan")
DEEP_WRITER = Role(("write_deep", "report"), ("write_report",), "write_report")
TASK_PLANNER = Role(("plan_task",), ("write_plan",), "write_plan")
TASK_SUMMARISER = Role(("summarise_task",), ())
TASK_ROLES = {
    "researcher": Role(("research", "report", "step"), _RESEARCH),
    "writer": Role(("writer", "step"), ("pkb_search", "pkb_fetch", "read_file", "write_file")),
    "coder": Role(("coder", "step"), ("read_file", "write_file", "run_command")),
}
