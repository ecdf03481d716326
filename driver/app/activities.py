"""Work that outlasts a request, such as a question or an add. Pages look in on it."""

import asyncio
import logging
import queue
import secrets
import threading
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pkb import QuothError
from pkb.cancelling import checkpoint
from pkb.clock import now
from pkb.errors import UsageError
from tools.run.budget import dollars
from tools.run.events import (
    Billed,
    Event,
    FilesRead,
    JobEnded,
    ModelCalled,
    PageFailed,
    PageRead,
    PartEnded,
    PartStarted,
    PlanMade,
    Retrying,
    Searching,
    ToolReturned,
)

AT_ONCE = 8
REMEMBERED = 50  # finished ones
STEPS = 200
_KEPT_ON_SCREEN = (Searching, PageRead, PageFailed, Retrying, PartStarted, PartEnded)
_YES_OR_NO = " [y/N]"

Kind = Literal["question", "table", "add", "verify", "doctor"]
State = Literal["running", "done", "failed", "stopped"]


@dataclass(frozen=True)
class Prompt:
    """A question that a run is waiting on."""

    text: str
    is_consent: bool
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    answers: queue.SimpleQueue[str] = field(default_factory=queue.SimpleQueue)


@dataclass(eq=False)
class Activity:
    kind: Kind
    title: str
    doing: str
    asked: Any = None  # the form that started it, to offer again
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    started: str = field(default_factory=now)
    state: State = "running"
    steps: deque[str] = field(default_factory=lambda: deque(maxlen=STEPS))
    fraction: tuple[int, int] | None = None  # done, of how many
    cost: str = ""
    prompt: Prompt | None = None
    result: Any = None  # the work's own, for its template; it may be set before the end
    location: str = ""  # the page that shows the outcome, if not its own
    message: str = ""  # why it failed
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def url(self) -> str:
        return f"/runs/{self.id}"

    def listen(self, event: Event) -> None:
        if isinstance(event, Billed):
            self.cost = dollars(event.total_cost_usd)
        elif isinstance(event, JobEnded) and event.usage.model_calls:
            self.cost = dollars(event.usage.total_cost_usd)
        elif isinstance(event, FilesRead):
            self.progress("Reading changed files")(event.files, event.total)
        elif isinstance(event, ToolReturned):
            self.doing = ModelCalled.template
        elif isinstance(event, PlanMade):
            self.steps.append(f"Plan\n{event.label}")
        elif isinstance(event, _KEPT_ON_SCREEN):
            self.steps.append(event.label)
        elif event.label:
            self.doing, self.fraction = event.label, None

    def progress(self, doing: str) -> Callable[[int, int], None]:
        def advance(done: int, total: int) -> None:
            self.doing, self.fraction = doing, (done, total)

        return advance

    def ask(self, question: str) -> str:
        """Put a question in the page, and block until it is answered or the run is stopped."""
        self.prompt = prompt = Prompt(
            question.removesuffix(_YES_OR_NO), question.endswith(_YES_OR_NO)
        )
        try:
            while True:
                checkpoint()
                with suppress(queue.Empty):
                    return prompt.answers.get(timeout=0.2)
        finally:
            if self.prompt is prompt:
                self.prompt = None

    def answer(self, prompt_id: str, text: str) -> None:
        """A yes from a stale tab must not agree to a later request."""
        prompt = self.prompt
        if not prompt or prompt.id != prompt_id:
            raise UsageError("That has been answered already. Reload the page.")
        self.prompt = None
        prompt.answers.put(text)


Work = Callable[[Activity], Awaitable[None]]


class Activities:
    """Enter it on the server's loop, and then use it from any thread. Leaving stops them all."""

    def __init__(self) -> None:
        self._all: dict[str, Activity] = {}
        self._tasks: dict[Activity, asyncio.Task[None]] = {}
        self._lock = threading.Lock()

    async def __aenter__(self) -> Self:
        self._loop = asyncio.get_running_loop()
        return self

    async def __aexit__(self, *exception: object) -> None:
        for activity in list(self._tasks):
            self._cancel(activity)
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)

    def get(self, id: str) -> Activity | None:
        return self._all.get(id)

    def latest(self, *states: State) -> list[Activity]:
        return [each for each in reversed(list(self._all.values())) if each.state in states]

    def leading_to(self, location: str) -> Activity | None:
        return next((each for each in self.latest("done") if each.location == location), None)

    def start(self, activity: Activity, work: Work) -> None:
        with self._lock:
            if len(self.latest("running")) >= AT_ONCE:
                raise UsageError(f"{AT_ONCE} things are under way. Wait for one, or stop it.")
            self.drop_finished(keep=REMEMBERED)
            self._all[activity.id] = activity
        self._loop.call_soon_threadsafe(self._begin, activity, work)

    def stop(self, activity: Activity) -> None:
        self._loop.call_soon_threadsafe(self._cancel, activity)

    def drop_finished(self, keep: int = 0) -> None:
        for activity in self.latest("done", "failed", "stopped")[keep:]:
            self._all.pop(activity.id, None)

    def _begin(self, activity: Activity, work: Work) -> None:
        def end(task: asyncio.Task[None]) -> None:
            if not task.cancelled() and (error := task.exception()):
                activity.message = explained(error)
            activity.prompt = None
            activity.state = (
                "stopped" if task.cancelled() else "failed" if activity.message else "done"
            )
            activity.ended.set()
            del self._tasks[activity]

        self._tasks[activity] = task = asyncio.ensure_future(work(activity))
        task.add_done_callback(end)

    def _cancel(self, activity: Activity) -> None:
        # Only once: a second would interrupt the first while it ends the model's process.
        if (task := self._tasks.get(activity)) and not task.cancelling():
            activity.doing, activity.fraction = "Stopping", None
            task.cancel()


def explained(error: BaseException) -> str:
    if isinstance(error, QuothError):
        return str(error)
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}. `quoth serve --debug` shows where."
