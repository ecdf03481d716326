"""One conversation with a model: its limits, its bill and how it ended."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import anyio
from claude_agent_sdk import (
    AssistantMessage,
    ClaudeAgentOptions,
    ClaudeSDKClient,
    HookMatcher,
    Message,
    ResultMessage,
    StreamEvent,
    SystemMessage,
)
from claude_agent_sdk.types import HookJSONOutput

from pkb.content import one_line
from pkb.errors import QuothError
from tools.model.failures import explain, limit_reached, logged_reason
from tools.model.role import Role
from tools.model.seal import sealed_options
from tools.model.server import SERVER, tool_server
from tools.model.thinking import without_thinking
from tools.model.tool import Json, Tool, ToolResult
from tools.run.budget import Limits
from tools.run.events import Billed, Retrying, RunEnded
from tools.run.outcome import Failed, Outcome, Replied
from tools.run.prices import PRICES
from tools.run.run import Run

WARN_AT = 0.75  # of the time limit
WIND_DOWN_SECONDS = 0.4
LAST_STEP = "Your next call is your last: finish with what you have."


class Conversation:
    def __init__(self, run: Run, role: Role, limits: Limits) -> None:
        self._run = run
        self._role = role
        self._limits = limits
        self._provider = run.job.require_provider()
        self._model = self._provider.checker if role.is_check else self._provider.model
        self._started = time.monotonic()
        self._outcome: Outcome | None = None  # from the closing tool
        self._calls: set[str] = set()
        self._reasons: dict[str, str] = {}  # the provider's latest, by status
        self._sent_chars = 0  # in the latest call
        self._result_chars = 0  # of the tools' results since then
        self._used: dict[str, Any] = {}  # tokens, in the latest call
        self._reminded = self._billed = self._warned = False

    async def hold(self, prompt: str | Awaitable[str]) -> Outcome:
        client = ClaudeSDKClient(self._options())
        ending: Outcome | None = None
        try:
            async with self._run.job.time_limit(self._limits.seconds):
                await client.connect()
                prompt = prompt if isinstance(prompt, str) else await prompt
                tools = [(tool.description, tool.schema) for tool in self._role.tools]
                self._sent_chars = len(f"{self._role.system_prompt}{tools}{prompt}")
                await client.query(prompt)
                async for message in client.receive_response():
                    if ending := self._hear(message):
                        break
        except TimeoutError:
            ending = limit_reached("time", self._limits)
        except QuothError:
            raise
        except Exception as error:  # the SDK raises plain Exception when its process dies
            ending = Failed(
                "transient", f"The Claude Agent SDK failed: {one_line(str(error))[:200]}"
            )
        finally:
            with anyio.CancelScope(shield=True):
                if not self._billed:
                    await self._interrupt(client)
                await client.disconnect()
        outcome = self._outcome or ending
        outcome = outcome or Failed("transient", "The Claude Agent SDK stopped without a result.")
        how = outcome.cause if isinstance(outcome, Failed) else "done"
        self._run.emit(RunEnded(how, self._run.steps))
        return outcome

    def _options(self) -> ClaudeAgentOptions:
        role = self._role
        return replace(
            sealed_options(self._provider, self._limits.seconds),
            model=self._model,
            effort="low" if role.is_check else "medium",
            system_prompt=role.system_prompt,
            mcp_servers={SERVER: tool_server(role.tools, self._call)},
            allowed_tools=[f"mcp__{SERVER}__{tool.name}" for tool in role.tools],
            max_turns=self._limits.steps,
            max_budget_usd=self._limits.dollars,
            hooks={
                "PostToolUse": [HookMatcher(hooks=[self._after_tool])],
                "Stop": [HookMatcher(hooks=[self._at_stop], timeout=self._limits.seconds)],
            },
            stderr=self._note_reason,
        )

    async def _call(self, tool: Tool, arguments: Json) -> ToolResult:
        result = await tool.call(self._run, arguments)
        self._outcome = result.outcome or self._outcome
        self._result_chars += len(result.text)
        if self._run.next_step_is_last and not self._outcome:
            return replace(result, text=f"{result.text}\n\n{LAST_STEP}")
        return result

    async def _after_tool(self, *_: object) -> HookJSONOutput:
        """The closing tool ends the run there, with no further call to pay for."""
        return {"continue_": self._outcome is None}

    async def _at_stop(self, stop: Any, *_: object) -> HookJSONOutput:
        """A model that stops without its closing tool is reminded once."""
        role = self._role
        if self._outcome or not role.closing_tool:
            return {}
        reminder = f"Nobody sees that reply. Call {role.closing_tool.name} now."
        if role.from_prose:
            try:
                prose = without_thinking(stop.get("last_assistant_message") or "")
                self._outcome = await role.from_prose(self._run, prose)
            except ValueError as error:
                reminder = f"{error}\n{reminder}"
        if self._outcome or self._reminded or len(self._calls) >= self._limits.steps:
            return {}
        self._reminded = True
        return {"decision": "block", "reason": reminder}

    def _hear(self, message: Message) -> Outcome | None:
        match message:
            case StreamEvent(event={"type": "message_start", "message": {"id": id} as start}):
                self._count(id)  # it comes before any tool of that call runs
                self._used = start.get("usage") or {}
                self._check_context(self._used)
            case StreamEvent(event={"type": "message_delta", "usage": dict(usage)}):
                self._check_context(usage)
                self._tell_cost(self._used | {name: n for name, n in usage.items() if n})
            case AssistantMessage(message_id=str(id), error=None) if message.model != "<synthetic>":
                self._count(id)  # a retry may come whole, not streamed
            case SystemMessage(subtype="api_retry", data=data):
                status = data.get("error_status")
                if status in (401, 403):  # the CLI would try the same key again
                    return self._failure(status, "the key was refused")
                self._run.emit(Retrying(status))
            case ResultMessage():
                self._bill(message)
                return self._ending(message)
        return None

    def _ending(self, result: ResultMessage) -> Outcome:
        if result.subtype == "error_max_turns":
            return limit_reached("step", self._limits)
        if result.subtype == "error_max_budget_usd":
            return limit_reached("cost", self._run.job.budget.limits)
        if result.is_error:
            detail = result.result or " ".join(result.errors or ())
            if result.stop_reason == "refusal":
                reason = detail.removeprefix("API Error: ").partition(". ")[0]
                advice = "Reword the question, or name another model with --model."
                return Failed("permanent", f"The model refused: {one_line(reason)}. {advice}")
            return self._failure(result.api_error_status, detail)
        if closing := self._role.closing_tool:
            return Failed("permanent", f"The model stopped without calling {closing.name}.")
        return Replied(without_thinking(result.result or ""))

    def _note_reason(self, line: str) -> None:
        if logged := logged_reason(line):
            self._reasons[logged[0]] = logged[1]

    def _failure(self, status: int | None, detail: str) -> Failed:
        return explain(self._provider, self._model, status, self._reasons.get(str(status), detail))

    def _count(self, message_id: str) -> None:
        if message_id not in self._calls:
            self._calls.add(message_id)
            self._sent_chars, self._result_chars = self._sent_chars + self._result_chars, 0
            self._run.job.budget.count_call(is_check=self._role.is_check)
            left = self._limits.steps - len(self._calls)
            if time.monotonic() - self._started > self._limits.seconds * WARN_AT:
                left = min(left, 0 if self._run.next_step_is_last or self._run.is_last_step else 1)
            self._run.begin_step(left)

    def _check_context(self, usage: dict[str, Any]) -> None:
        """A local server that runs out of context drops the oldest messages, and says nothing."""
        read = sum(count or 0 for name, count in usage.items() if name.endswith("input_tokens"))
        dropped = 1 < read < self._sent_chars / 6  # no tokenizer gets that many into a token
        if dropped and self._provider.is_local and not self._warned:
            self._warned = True
            self._run.warn(
                f"The model read only {read:,} tokens of about {self._sent_chars // 4:,}, so it "
                "may have missed the question or the evidence. Give it a larger context: for "
                "Ollama, set OLLAMA_CONTEXT_LENGTH=16384 or more, and restart it.",
                transient=True,
            )

    def _tell_cost(self, used: dict[str, Any]) -> None:
        """The SDK gives its account only at the end, and whoever is watching wants it now."""
        budget = self._run.job.budget
        if price := PRICES.get(self._model):
            budget.unbilled[self] = budget.unbilled.get(self, 0) + price.of_call(used)
            self._run.emit(Billed(self._model, budget.cost_so_far))

    def _bill(self, result: ResultMessage) -> None:
        self._billed, budget = True, self._run.job.budget
        budget.unbilled.pop(self, None)
        for model, used in (result.model_usage or {}).items():
            budget.charge(used, is_check=self._role.is_check)
            self._run.emit(Billed(model, budget.cost_so_far))

    async def _interrupt(self, client: ClaudeSDKClient) -> None:
        """Stop a CLI that is still at work, which would otherwise go on calling the model."""
        with suppress(Exception):
            async with asyncio.timeout(WIND_DOWN_SECONDS):
                await client.interrupt()
                async for message in client.receive_response():
                    if isinstance(message, ResultMessage):
                        self._bill(message)
