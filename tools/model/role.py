"""A part that a model plays: its prompts and its tools."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from tools.model.tool import Tool
from tools.run.outcome import Outcome
from tools.run.run import Run


@dataclass(frozen=True)
class Role:
    prompts: tuple[str, ...]  # files in prompts/
    tools: tuple[Tool, ...] = ()
    closing_tool: Tool | None = None  # what must end the run; with None, plain text may
    # Makes of a reply in prose what the closing tool would have, where it can. That saves a call.
    from_prose: Callable[[Run, str], Awaitable[Outcome | None]] | None = None
    is_check: bool = False  # played by the provider's cheapest model

    @property
    def system_prompt(self) -> str:
        return "\n\n".join(map(prompt, self.prompts))


def prompt(name: str) -> str:
    return (Path(__file__).parent / "prompts" / f"{name}.md").read_text("utf-8").strip()
