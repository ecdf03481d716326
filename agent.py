"""Quoth's agent: one bounded run on the Claude Agent SDK.

    from agent import agent
    print(agent.run("How do tool-heavy agents differ from chatbots?").final_output)

Importing this opens nothing, and the SDK loads only when a model is called.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, Unpack

from pkb import PKB, QuothError
from pkb.clock import ago
from pkb.content import printable
from pkb.document import ref_of
from pkb.errors import UsageError
from pkb.report import Report
from pkb.reports import StoredReport
from tools import formats, user
from tools.adding import attach
from tools.desk import Ask, Desk
from tools.drafting import is_an_answer
from tools.extractive import research_keylessly, salvage
from tools.intro import without_thinking
from tools.model.endings import Ending
from tools.opening import opening
from tools.plans.deep import DEEP_DOLLARS, research_in_depth
from tools.replay import replay_key, replayable
from tools.reporting import write_report
from tools.result import Engine, Result
from tools.roles import LIBRARIAN, Role
from tools.run import Run
from tools.threads import in_thread, run_blocking
from tools.trace import Listener
from tools.usage import Limits

MAX_QUESTION_CHARS = 20_000
WARN_AT = 0.75  # of the time limit


class Options(TypedDict, total=False):
    """The command line's options, as keywords. docs/python.md describes each."""

    db: str | Path | None
    with_: str | Path | Sequence[str | Path]
    offline: bool
    fresh: bool
    deep: bool
    follow_up: bool | str
    confirm: bool | Callable[[Report], bool]
    model: str | None
    max_cost: float | None
    max_steps: int | None
    max_seconds: float | None
    out: str | Path | None
    replay: bool
    ask: Ask | None
    listener: Listener | None


class Agent:
    """Answers questions. Options given here are the defaults for each run."""

    def __init__(self, **defaults: Unpack[Options]) -> None:
        self._defaults = defaults

    def run(self, question: str, **options: Unpack[Options]) -> Result:
        """Like `arun`, and callable from anywhere, a notebook's event loop included."""
        return run_blocking(self.arun(question, **options))

    async def arun(self, question: str, **options: Unpack[Options]) -> Result:
        """Raises QuothError for a request that cannot start. A failed run is a result."""
        options = self._defaults | options
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
        question = printable(question).strip()
        if not 0 < len(question) <= MAX_QUESTION_CHARS:
            raise UsageError(
                f"A question must have 1 to {MAX_QUESTION_CHARS:,} characters, and this has "
                f"{len(question):,}. Attach a long text with --with."
            )
        if out := options.get("out"):
            formats.check_target(Path(out))
        desk = _open_desk(options)
        async with desk.recorded(_engine(desk), goal=question[:200]) as outcome:
            result = await _Inquiry(Run.of(desk, question), options).answer()
            outcome.engine, outcome.status = result.engine, result.status
        if out and result.report:
            remark = formats.save(result.report, Path(out), desk.pkb.documents.snapshot)
            result = replace(
                result, message=" ".join(filter(None, [result.message, remark])) or None
            )
        return result


async def perform(run: Run, role: Role, prompt: str | Awaitable[str], limits: Limits) -> Ending:
    """The bounded loop: the model decides each step from what it has just seen."""
    from tools.model.conversation import Conversation
    from tools.toolkit import toolkit

    started, reminded = time.monotonic(), False

    def on_call() -> None:
        run.steps = run.evidence.step = run.steps + 1
        run.emit("step", "Thinking", step=run.steps)
        if run.steps + 1 >= limits.steps or time.monotonic() - started > limits.seconds * WARN_AT:
            run.last_call = run.last_call or min(run.steps + 1, limits.steps)

    async def on_prose(text: str) -> str | None:
        nonlocal reminded
        text = without_thinking(text)
        reminder = f"Nobody sees that reply. Call {role.closing_tool} now."
        if role.closing_tool == "write_report" and is_an_answer(text):
            try:  # taking it as it is saves a call
                await write_report(run, text, bullets=[])
                return None
            except ValueError as error:
                reminder = f"{error}\n{reminder}"
        if role.closing_tool and not reminded:
            reminded = True
            return reminder
        return None

    tools = toolkit(run)
    ending = await Conversation(
        run.desk,
        system=role.briefing,
        tools=[tools[name] for name in role.tools],
        limits=limits,
        finished=lambda: run.status != "running",
        on_call=on_call,
        on_prose=on_prose,
        on_warning=run.distrust,
    ).hold(prompt)
    if ending.kind == "prose" and role.closing_tool:
        ending = Ending("lasting", f"The model stopped without calling {role.closing_tool}.")
    run.emit("ending", how=ending.kind, step=run.steps)
    return ending


@dataclass
class _Inquiry:
    """One question, from replay or research to a stored report."""

    run: Run
    options: Options

    async def answer(self) -> Result:
        run, desk, options = self.run, self.run.desk, self.options
        deep, follow_up = options.get("deep", False), options.get("follow_up")
        if deep:
            desk.require_provider()
        earlier = None
        if follow_up:
            earlier = desk.pkb.reports.named("last" if follow_up is True else follow_up)
            if earlier.private:
                desk.private_texts += [earlier.topic, earlier.report.question]
            else:
                desk.typed += [earlier.thread]
        await in_thread(desk.sync)
        given = await attach(run, options.get("with_", ()))
        key = None
        if not (earlier or given):
            key = replay_key(run.goal, desk.model, offline=desk.web.offline, deep=deep)
        may_replay = options.get("replay", True) and not desk.web.fresh
        if key and may_replay and (stored := replayable(desk, run.goal, key)):
            run.conclude("answered")
            age = f"This is the stored report from {ago(stored.report.created)}."
            return self._result(stored.report, stored.ref, age, engine="replay")

        report: Report | None
        if desk.provider is None:
            report, problem = await research_keylessly(run, given, earlier), ""
        elif deep:
            report, problem = await research_in_depth(perform, run, given, earlier)
        else:
            first = asyncio.ensure_future(in_thread(opening, run, given, earlier))
            await asyncio.sleep(0)  # recall starts on its thread, and the SDK loads meanwhile
            try:
                ending = await perform(run, LIBRARIAN, first, desk.limits)
            finally:
                first.cancel()
            report, problem = run.report, ending.text
            if run.status == "running" and run.steps:
                report = await salvage(run, problem)

        if run.status == "needs_clarification":
            return self._result(None, message=run.clarification)
        if report is None:
            run.conclude("failed")
            return self._result(None, message=problem)
        if not await self._confirmed(report):
            run.conclude("failed")
            return self._result(None, message="The draft was declined, and is not stored.")
        return self._store(report, key if run.repeatable else None, earlier)

    def _store(self, report: Report, key: str | None, earlier: StoredReport | None) -> Result:
        reports = self.run.desk.pkb.reports
        try:
            id = reports.put(
                report,
                replay_key=key,
                valid_hours=self.run.valid_hours,
                offline=self.run.desk.web.offline,
                following=earlier,
            )
        except QuothError as error:  # a full disk must not cost the user what they have paid for
            return self._result(report, message=f"The report could not be stored. {error}")
        return self._result(report, ref_of(id))

    async def _confirmed(self, report: Report) -> bool:
        confirm = self.options.get("confirm", False)
        if confirm is False:
            return True
        return await in_thread(user.approve_draft if confirm is True else confirm, report)

    def _result(
        self,
        report: Report | None,
        id: str | None = None,
        message: str | None = None,
        engine: Engine | None = None,
    ) -> Result:
        desk = self.run.desk
        waiting = self.run.status == "needs_clarification"
        return Result(
            status=report.status if report else "needs_clarification" if waiting else "failed",
            engine=engine or _engine(desk),
            report=report,
            usage=desk.usage,
            trace=str(desk.trace.path),
            id=id,
            message=message,
        )


def _engine(desk: Desk) -> Engine:
    return "claude" if desk.provider else "extractive"


def _open_desk(options: Options) -> Desk:
    limits = Limits(dollars=DEEP_DOLLARS) if options.get("deep") else Limits()
    offline = options.get("offline", False)
    return Desk(
        PKB(options.get("db"), offline=offline),
        model=options.get("model"),
        limits=limits.but(options.get("max_steps"), options.get("max_cost")),
        seconds=options.get("max_seconds"),
        offline=offline,
        fresh=options.get("fresh", False),
        ask=options.get("ask", user.ask if user.is_present() else None),
        listener=options.get("listener"),
    )


agent = Agent()
