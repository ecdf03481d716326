"""Live progress, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bars
from rich.status import Status

from driver.cli.terminal import say, styled
from pkb.folders import Progress
from tools.run import user
from tools.run.budget import dollars
from tools.run.events import (
    Billed,
    CommandStarted,
    Event,
    PageFailed,
    PageRead,
    PartEnded,
    PartStarted,
    PlanMade,
    Retrying,
    RowFilled,
    Searching,
    TablePlanned,
)

_ALWAYS_SHOWN = (PartStarted, PartEnded, CommandStarted, TablePlanned)  # in a log file too
_KEPT_ON_SCREEN = (Searching, PageRead, PageFailed, Retrying)


class Watcher:
    """Listens to a run: a spinner for what it is doing, under a line for each thing done."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._status = Status("Looking in the knowledge base", console=self._console)
        self._cost = ""
        self._by_rows = False  # a table's progress says more than that of any one row

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._status.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._status.stop()

    def __call__(self, event: Event) -> None:
        if isinstance(event, TablePlanned):
            self._by_rows = True
            self._status.update(f"Filled 0 of {event.rows} rows")
        if isinstance(event, Billed):
            self._cost = f" · {dollars(event.total_cost_usd)} so far"
        elif isinstance(event, PlanMade):
            say(("Plan", "bold"), to=self._console)
            for line in event.label.splitlines():
                number, _, text = line.partition(" ")
                say(text, lead=f"{number} ", to=self._console)
        elif isinstance(event, _ALWAYS_SHOWN):
            cost = self._cost if isinstance(event, PartEnded) else ""
            say(event.label, (cost, "dim"), to=self._console)
        elif isinstance(event, _KEPT_ON_SCREEN) and self._console.is_terminal:
            self._console.print(styled((event.label, "dim")), no_wrap=True, overflow="ellipsis")
        elif isinstance(event, RowFilled):
            self._status.update(styled(event.label, (self._cost, "dim")))
            if self._cost and event.row.is_finished and not self._console.is_terminal:
                say(event.label, (self._cost, "dim"), to=self._console)
        elif event.label and not self._by_rows:
            self._status.update(styled(event.label[:60], (self._cost, "dim")))

    @property
    def options(self) -> dict[str, Any]:
        """What makes an `Agent` report to this, and ask through it."""
        return {"listener": self, "ask": self.ask if user.is_present() else None}

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._status.stop()
        yield
        self.__enter__()

    def ask(self, question: str) -> str:
        with self.paused():
            return user.ask(question)


@contextmanager
def bar(description: str) -> Iterator[Progress]:
    """A progress bar that appears when there is progress to show, and leaves no trace."""
    console = Console(stderr=True)
    columns = TextColumn(description), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bars = Bars(*columns, console=console, transient=True)
    task = bars.add_task("")

    def advance(done: int, total: int) -> None:
        bars.update(task, completed=done, total=total)
        if console.is_terminal:
            bars.start()

    try:
        yield advance
    finally:
        if bars.live.is_started:
            bars.stop()
