"""What all the runs of one job share: the PKB, the web, the model, the budget and the user."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass

from pkb import PKB
from pkb.backfill import Backfill
from pkb.clock import now
from pkb.errors import UsageError
from pkb.folders import Changes
from pkb.settings import read_settings
from tools.model.providers import EXTRACTIVE, Provider, find_provider, how_to_turn_on
from tools.threads import in_thread
from tools.trace import Listener, Trace
from tools.usage import LOCAL_SECONDS, Limits, Usage
from tools.web.library import Web

Ask = Callable[[str], str]  # puts a question to the user, and returns their answer


@dataclass
class Outcome:
    """How a job is recorded when it ends."""

    engine: str
    status: str = "failed"  # unless the job lives to say otherwise


class Desk:
    def __init__(
        self,
        pkb: PKB,
        *,
        model: str | None = None,
        limits: Limits | None = None,
        seconds: float | None = None,
        offline: bool = False,
        fresh: bool = False,
        ask: Ask | None = None,
        listener: Listener | None = None,
        traced: bool = True,
    ) -> None:
        settings = read_settings()
        self.id = f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self.started = now()
        self.pkb = pkb
        self.provider = find_provider(settings, model)
        if seconds is None and self.provider and self.provider.is_local:
            seconds = LOCAL_SECONDS
        self.limits = (limits or Limits()).but(seconds=seconds)
        self.private_texts: list[str] = []  # private, but not in the PKB's files and notes
        self.typed: list[str] = []  # what the user typed earlier, or agreed to send
        self._asking = asyncio.Lock()
        self.usage = Usage()
        self.metered = 0.0  # dollars as the SDK counts them, a guess for an unknown model
        self.context_tokens = 128_000  # unless the SDK knows the model
        self.trace = Trace(pkb.db.traces / f"{self.id}.jsonl" if traced else None, listener)
        self.web = Web(pkb, settings, self.usage, self.trace, offline=offline, fresh=fresh)
        self.ask = ask
        self.missing_folders: list[str] = []
        self.reused: set[int] = set()  # documents
        self._backfill: Backfill | None = None
        self._clocks: list[asyncio.Timeout] = []

    @property
    def model(self) -> str:
        return self.provider.model if self.provider else EXTRACTIVE

    @property
    def dollars_left(self) -> float:
        return self.limits.dollars - self.metered

    def require_provider(self) -> Provider:
        if self.provider is None:
            raise UsageError(f"This needs a model. {how_to_turn_on(read_settings())}")
        return self.provider

    def sync(self) -> Changes:
        """Catch up with the user's files, so that old text is never quoted."""

        def progress(done: int, total: int) -> None:
            self.trace.emit("sync", f"Reading changed files: {done} of {total}", files=done)

        changes = self.pkb.folders.sync(progress)
        self.missing_folders = changes.missing
        return changes

    def embed_in_background(self, wait: float = 0) -> None:
        """Start on whatever has no vector yet, and wait up to this many seconds for it."""
        if vectors := self.pkb.vectors:
            self._backfill = self._backfill or Backfill(vectors)
            self._backfill.nudge(wait)

    @asynccontextmanager
    async def time_limit(self, seconds: float) -> AsyncIterator[None]:
        """Like `asyncio.timeout`, but the clock stands still during `wait_for_user`."""
        async with asyncio.timeout(seconds) as clock:
            self._clocks.append(clock)
            try:
                yield
            finally:
                self._clocks.remove(clock)

    async def wait_for_user(self, ask: Ask, question: str) -> str:
        loop = asyncio.get_running_loop()
        left = {clock: when - loop.time() for clock in self._clocks if (when := clock.when())}
        for clock in left:
            clock.reschedule(None)
        try:
            async with self._asking:
                return await in_thread(ask, question)
        finally:
            for clock in self._clocks:
                if clock in left:
                    clock.reschedule(loop.time() + left[clock])

    @asynccontextmanager
    async def recorded(self, engine: str, **facts: object) -> AsyncIterator[Outcome]:
        """Start the trace, and close the desk however the job ends."""
        outcome = Outcome(engine)
        try:
            self.trace.emit("start", "", **facts, model=self.model, **vars(self.limits))
            yield outcome
        except asyncio.CancelledError:
            outcome.status = "interrupted"
            raise
        finally:
            await self.close(outcome.engine, outcome.status)

    async def close(self, engine: str, status: str) -> None:
        """End the trace, and record the job."""
        if self._backfill:
            self._backfill.stop()
        await self.web.aclose()
        usage = asdict(self.usage)
        self.trace.emit("end", engine=engine, status=status, **usage)
        self.pkb.history.record_run(self.id, self.started, engine, status, usage)


@asynccontextmanager
async def errand(pkb: PKB, *, offline: bool = False) -> AsyncIterator[Desk]:
    """A desk for fetching with no model. It is not a run, so it leaves no trace or record."""
    desk = Desk(pkb, model=EXTRACTIVE, offline=offline, traced=False)
    try:
        yield desk
    finally:
        await desk.web.aclose()
