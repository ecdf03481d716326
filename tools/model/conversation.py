"""One conversation with a model: its limits, its bill and how it ended."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import anyio
from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    HookMatcher,
    Message,
    ResultMessage,
    SdkMcpTool,
    StreamEvent,
    SystemMessage,
    ToolResultBlock,
    UserMessage,
)
from claude_agent_sdk.types import AssistantMessage, HookJSONOutput

from pkb.content import one_line
from pkb.errors import QuothError
from tools.desk import Desk
from tools.intro import without_thinking
from tools.model.endings import Ending, explain, limit_reached, logged_reason
from tools.model.seal import sealed_options
from tools.model.server import SERVER, tool_server
from tools.usage import Limits

WIND_DOWN_SECONDS = 0.4


@dataclass
class Conversation:
    desk: Desk
    system: str
    tools: Sequence[SdkMcpTool[Any]]
    limits: Limits
    finished: Callable[[], bool]  # asked after each tool call; True ends it, with no closing call
    model: str | None = None  # the provider's, unless given
    effort: Literal["low", "medium"] = "medium"
    on_call: Callable[[], None] = lambda: None
    # Given what the model said in place of a tool call. Returns what to tell it, or None to end.
    on_prose: Callable[[str], Awaitable[str | None]] | None = None
    on_warning: Callable[[str], None] = lambda text: None
    _calls: set[str] = field(default_factory=set)
    _reasons: dict[str, str] = field(default_factory=dict)  # the provider's latest, by status
    _sent_chars: int = 0
    _warned: bool = False

    async def hold(self, prompt: str | Awaitable[str]) -> Ending:
        """The prompt may still be in the making: the CLI starts meanwhile."""
        client = ClaudeSDKClient(self._options())
        ending = None
        try:
            async with self.desk.time_limit(self.limits.seconds):
                await client.connect()
                prompt = prompt if isinstance(prompt, str) else await prompt
                tools = [(tool.description, tool.input_schema) for tool in self.tools]
                self._sent_chars = len(f"{self.system}{tools}{prompt}")
                await client.query(prompt)
                async for message in client.receive_response():
                    if ending := self._hear(message):
                        break
        except TimeoutError:
            ending = limit_reached("time", self.limits)
        except QuothError:
            raise
        except Exception as error:  # the SDK raises plain Exception when its process dies
            ending = Ending("passing", f"The Claude Agent SDK failed: {one_line(str(error))[:200]}")
        finally:
            with anyio.CancelScope(shield=True):
                if not (ending and ending.billed):
                    await self._interrupt(client)
                await client.disconnect()
        if self.finished():
            return Ending("done")
        return ending or Ending("passing", "The Claude Agent SDK stopped without a result.")

    def _options(self) -> ClaudeAgentOptions:
        async def after_tool(*_: object) -> HookJSONOutput:
            return {"continue_": not self.finished()}

        async def at_stop(stop: Any, *_: object) -> HookJSONOutput:
            if self.on_prose and not self.finished():
                reason = await self.on_prose(stop.get("last_assistant_message") or "")
                if reason and len(self._calls) < self.limits.steps:
                    return {"decision": "block", "reason": reason}
            return {}

        provider = self.desk.require_provider()
        return replace(
            sealed_options(provider, self.limits.seconds),
            stderr=self._note_reason,
            model=self.model or provider.model,
            effort=self.effort,
            system_prompt=self.system,
            mcp_servers={SERVER: tool_server(self.tools)},
            allowed_tools=[f"mcp__{SERVER}__{tool.name}" for tool in self.tools],
            max_turns=self.limits.steps,
            max_budget_usd=self.limits.dollars,
            hooks={
                "PostToolUse": [HookMatcher(hooks=[after_tool])],
                "Stop": [HookMatcher(hooks=[at_stop], timeout=self.limits.seconds)],
            },
        )

    def _hear(self, message: Message) -> Ending | None:
        match message:
            case StreamEvent(event={"type": "message_start", "message": {"id": id} as start}):
                self._count(id)  # it comes before any tool of that call runs
                self._check_context(start.get("usage") or {})
            case StreamEvent(event={"type": "message_delta", "usage": dict(usage)}):
                self._check_context(usage)
            case UserMessage(content=list(blocks)):
                results = [b.content for b in blocks if isinstance(b, ToolResultBlock)]
                self._sent_chars += len(str(results))
            case AssistantMessage(message_id=str(id), error=None) if message.model != "<synthetic>":
                self._count(id)  # a retry may come whole, not streamed
            case SystemMessage(subtype="api_retry", data=data):
                status = data.get("error_status")
                if status in (401, 403):
                    return self._failure(
                        status, "the key was refused"
                    )  # the CLI would try the same key again
                self.desk.trace.emit("retry", "The model is not answering; retrying", status=status)
            case ResultMessage():
                self._bill(message)
                return replace(self._ending(message), billed=True)
        return None

    def _ending(self, result: ResultMessage) -> Ending:
        if result.subtype == "error_max_turns":
            return limit_reached("step", self.limits)
        if result.subtype == "error_max_budget_usd":
            return limit_reached("cost", self.desk.limits)
        if result.is_error:
            detail = result.result or " ".join(result.errors or ())
            if result.stop_reason == "refusal":
                reason = detail.removeprefix("API Error: ").partition(". ")[0]
                advice = "Reword the question, or name another model with --model."
                return Ending("lasting", f"The model refused: {one_line(reason)}. {advice}")
            return self._failure(result.api_error_status, detail)
        return Ending("prose", without_thinking(result.result or ""))

    def _note_reason(self, line: str) -> None:
        if logged := logged_reason(line):
            self._reasons[logged[0]] = logged[1]

    def _failure(self, status: int | None, detail: str) -> Ending:
        provider = self.desk.require_provider()
        reason = self._reasons.get(str(status), detail)
        return explain(provider, self.model or provider.model, status, reason)

    def _check_context(self, usage: dict[str, Any]) -> None:
        """A local server that runs out of context drops the oldest messages, and says nothing."""
        read = sum(count or 0 for name, count in usage.items() if name.endswith("input_tokens"))
        # No tokenizer gets six characters into a token of such text.
        dropped = 1 < read < self._sent_chars / 6
        if dropped and not self._warned and self.desk.require_provider().is_local:
            self._warned = True
            self.on_warning(
                f"The model read only {read:,} tokens of about {self._sent_chars // 4:,}, so it "
                "may have missed the question or the evidence. Give it a larger context: "
                "for Ollama, set OLLAMA_CONTEXT_LENGTH=16384 or more, and restart it."
            )

    def _count(self, message_id: str) -> None:
        if message_id not in self._calls:
            self._calls.add(message_id)
            self.desk.usage.model_calls += 1
            self.on_call()

    def _bill(self, result: ResultMessage) -> None:
        usage = self.desk.usage
        self.desk.metered += result.total_cost_usd or 0
        for model, used in (result.model_usage or {}).items():
            cached = used["cacheReadInputTokens"]
            usage.input_tokens += used["inputTokens"] + used["cacheCreationInputTokens"] + cached
            usage.cached_input_tokens += cached
            usage.output_tokens += used["outputTokens"]
            # For a model that it does not know, the SDK makes up a price and a context size.
            known = used.get("costBasis") != "unknown"
            if not known or usage.total_cost_usd is None:
                usage.total_cost_usd = None
            else:
                usage.total_cost_usd = round(usage.total_cost_usd + used["costUSD"], 8)
            if known and self.model is None:
                self.desk.context_tokens = used["contextWindow"]
            self.desk.trace.emit("bill", model=model, total_cost_usd=usage.total_cost_usd)

    async def _interrupt(self, client: ClaudeSDKClient) -> None:
        """Stop a CLI that is still at work, which would otherwise go on calling the model."""
        with suppress(Exception):
            async with asyncio.timeout(WIND_DOWN_SECONDS):
                await client.interrupt()
                async for message in client.receive_response():
                    if isinstance(message, ResultMessage):
                        self._bill(message)
