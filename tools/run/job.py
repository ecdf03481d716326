"""What all the runs of one question or task share: the budget, the events, the web and the user."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, replace
from functools import partial

from pkb import PKB
from pkb.clock import now
from pkb.errors import UsageError
from pkb.folders import Progress
from pkb.forgetting import GOAL_CHARS
from pkb.reports import StoredReport
from pkb.settings import read_settings
from pkb.threads import in_thread
from tools.evidence.ledger import Reuse
from tools.evidence.library import Library
from tools.run import trace
from tools.run.browsing import Browser
from tools.run.budget import Budget, Usage
from tools.run.events import Event, FilesRead, JobEnded, JobStarted, Listener
from tools.run.providers import EXTRACTIVE, Provider, find_provider, how_to_turn_on
from tools.run.request import Request
from tools.run.result import Engine
from tools.run.user import is_yes
from tools.web.memory import WebMemory

Ask = Callable[[str], str]  # puts a question to the user, and returns their answer


class Job:
    """Use it in `async with`, on one event loop."""

    def __init__(
        self,
        request: Request,
        pkb: PKB,
        web: WebMemory | None = None,
        *,
        recorded: bool = False,
        ask: Ask | None = None,
        listener: Listener | None = None,
    ) -> None:
        """A job that is `recorded` has a trace, and counts in `quoth stats`."""
        self._settings = read_settings()
        self.request = request
        self.pkb = pkb
        self.id = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self.started = now()
        self.trace = pkb.db.traces / f"{self.id}.jsonl" if recorded else None
        self.provider = find_provider(self._settings, request.model)
        limits = request.limits
        self.library = Library(
            pkb, request.scope, small=bool(self.provider and self.provider.is_small)
        )
        if self.provider and self.provider.is_local:
            limits = limits.but(seconds=limits.local_seconds)
        self.budget = Budget(limits)
        self.reuse = Reuse(self.started)
        self.browser = Browser(request, pkb, self._settings, web or WebMemory(), self.emit)
        self.missing_folders: list[str] = []
        self.private_texts: list[str] = []  # the user's, but not among the PKB's files and notes
        self.sendable_texts = [request.text]  # what the user typed, or agreed to send
        self._ask = ask
        self._listener = listener
        self._ending: tuple[str, str] = (
            self.engine,
            "failed",
        )  # unless the job lives to say otherwise
        self._clocks: list[asyncio.Timeout] = []
        self._asking = asyncio.Lock()
        self._task: asyncio.Task[object] | None = None

    async def __aenter__(self) -> "Job":
        self._task = asyncio.current_task()
        limits, goal = self.budget.limits, self.request.text[:GOAL_CHARS]
        self.emit(JobStarted(goal, self.model, limits.steps, limits.dollars, limits.seconds))
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        self._task = None
        engine, status = self._ending
        status = "interrupted" if kind is asyncio.CancelledError else status
        await self.browser.aclose()
        self.emit(JobEnded(engine, status, self.usage))
        if self.trace:
            record = self.id, self.started, engine, status, asdict(self.usage)
            await in_thread(self.pkb.history.record_run, *record)

    def record_as(self, engine: str, status: str = "failed") -> None:
        self._ending = engine, status

    def cancel(self) -> None:
        """Stop the job and the model's process. Any thread may call it."""
        if task := self._task:
            with suppress(RuntimeError):  # its loop has just closed
                task.get_loop().call_soon_threadsafe(lambda: self._task and task.cancel())

    @property
    def model(self) -> str:
        return self.provider.model if self.provider else EXTRACTIVE

    @property
    def engine(self) -> Engine:
        return "claude" if self.provider else "extractive"

    def follow_up(self, earlier: StoredReport) -> None:
        """Go on from this report: its questions stay as private as they were."""
        texts = self.private_texts if earlier.private else self.sendable_texts
        texts += [earlier.topic, earlier.report.question]

    @property
    def usage(self) -> Usage:
        return replace(
            self.budget.usage,
            web_searches=self.browser.searches,
            web_fetches=self.browser.fetches,
            pkb_hits=self.reuse.found_by_search,
            pages_reused=self.reuse.in_place_of_fetch,
        )

    def require_provider(self) -> Provider:
        if self.provider is None:
            raise UsageError(f"This needs a model. {how_to_turn_on(self._settings)}")
        return self.provider

    def emit(self, event: Event) -> None:
        if self.trace:
            trace.append(self.trace, event)
        if self._listener:
            self._listener(event)

    def progress(self) -> Progress:
        """For a thread that reads files to report to."""
        call_soon = asyncio.get_running_loop().call_soon_threadsafe
        return lambda done, total: call_soon(self.emit, FilesRead(done, total))

    async def sync(self) -> None:
        """Catch up with the user's files, so that old text is never quoted."""
        changes = await in_thread(partial(self.pkb.folders.sync, self.progress(), hurried=True))
        self.missing_folders = changes.missing
        if self.request.scope:
            await in_thread(self.library.refresh)

    @asynccontextmanager
    async def time_limit(self, seconds: float) -> AsyncIterator[None]:
        """Like `asyncio.timeout`, but the clock stands still while the user is being asked."""
        async with asyncio.timeout(seconds) as clock:
            self._clocks.append(clock)
            try:
                yield
            finally:
                self._clocks.remove(clock)

    @property
    def can_ask(self) -> bool:
        return self._ask is not None

    async def ask(self, question: str) -> str:
        """The user's answer, or nothing if they are not there."""
        if self._ask is None:
            return ""
        async with self._asking:
            time = asyncio.get_running_loop().time
            running = [clock for clock in self._clocks if not clock.expired()]
            left = {clock: when - time() for clock in running if (when := clock.when())}
            for clock in left:
                clock.reschedule(None)
            try:
                return (await in_thread(self._ask, question)).strip()
            finally:
                for clock in self._clocks:
                    if clock in left:
                        clock.reschedule(time() + left[clock])

    async def approves(self, question: str) -> bool:
        return is_yes(await self.ask(f"{question} [y/N]"))
