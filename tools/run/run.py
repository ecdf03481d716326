"""The state of one conversation with a model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pkb.document import Document
from pkb.report import Report
from pkb.reports import StoredReport
from tools.evidence.first_message import first_message
from tools.evidence.ledger import Ledger
from tools.run.browsing import Found
from tools.run.events import Event, ModelCalled, ToolReturned
from tools.run.job import Job
from tools.run.workspace import Workspace
from tools.web.errors import SearchUnavailable


@dataclass(frozen=True)
class Observation:
    """A tool call, and what came of it."""

    tool: str
    arguments: dict[str, Any]
    result: str
    outcome: str  # "ok", "error" or "refused"
    step: int

    def __str__(self) -> str:
        arguments = json.dumps(self.arguments, ensure_ascii=False)
        return f"Called {self.tool} {arguments} -> {self.outcome}\n{self.result}"


class Run:
    """Only its own methods change it."""

    def __init__(
        self,
        job: Job,
        goal: str | None = None,
        name: str = "",
        *,
        ledger: Ledger | None = None,
        observations: list[Observation] | None = None,
        workspace: Workspace | None = None,
        keeps_intro: bool = True,
    ) -> None:
        """The goal is the user's question, unless a planner has set one. `name` tells the run from
        the others of its job. A ledger or observations that are given are added to.
        """
        self.job = job
        self.name = name
        self.ledger = ledger or Ledger(job.library, job.reuse)
        self.observations = [] if observations is None else observations
        self.workspace = workspace
        self.keeps_intro = keeps_intro  # False where only the quotations are passed on
        self.steps = 0
        self.warnings: list[str] = []  # for the report's gaps
        self.repeatable = True  # False if the same question might well fare better straight away
        self.draft: Report | None = None  # the sound part of a report that was sent back
        self._goal = goal
        self._pages_found: set[int] = set()
        self._answers: list[str] = []
        self._last_step: int | None = None
        self._first_of_step = len(self.observations)

    @property
    def asked(self) -> str:
        """What the user typed. A planner's goal is a model's words, and vouches for nothing."""
        return "\n".join([self.job.request.text, *self._answers])

    @property
    def goal(self) -> str:
        return self.asked if self._goal is None else self._goal

    @property
    def question(self) -> str:
        """The goal, if it is in the user's own words."""
        return self.asked if self._goal is None else ""

    @property
    def is_last_step(self) -> bool:
        return self._last_step is not None and self.steps >= self._last_step

    @property
    def next_step_is_last(self) -> bool:
        return self._last_step == self.steps + 1

    @property
    def unread_results(self) -> list[Observation]:
        """Those of the current step, which the model has yet to see."""
        return self.observations[self._first_of_step :] if self.steps else []

    def begin_step(self, steps_left: int) -> None:
        """The model is called, and sees all that has been shown so far."""
        self.steps += 1
        self._last_step = self.steps + steps_left
        self._first_of_step = len(self.observations)
        self.ledger.mark_seen()
        self.emit(ModelCalled(self.steps))

    def first_message(
        self, given: Sequence[Document] = (), earlier: StoredReport | None = None
    ) -> str:
        """The goal, and what the PKB holds on it. This blocks, so call it on a thread."""
        request = self.job.request
        text = first_message(
            self.ledger, self.goal, given, earlier, offline=request.offline, fresh=request.fresh
        )
        self.job.pkb.embed_in_background(first=self.ledger.document_ids)
        return text

    def transcript(self) -> str:
        """Every tool call so far, with its whole result."""
        return "\n\n".join(map(str, self.observations))

    async def search_web(self, query: str, *, fresh: bool = False) -> Found:
        """Search, and let the pages be quoted. What goes wrong is noted for the report."""
        try:
            found = await self.job.browser.search(query, self._pages_found, fresh=fresh)
        except SearchUnavailable as error:
            if not self.job.request.offline:
                outage = (
                    f"Web search was unavailable ({error}), so the web may hold more than this."
                )
                self.warn(outage, transient=True)
            raise
        if found.failures and not found.pages:
            reason = next(iter(found.failures.values()))
            unread = f"A web search had results, but none could be read (the first: {reason})."
            self.warn(unread, transient=True)
        for page in found.pages.values():
            self._pages_found.add(page.id)
            self.ledger.admit(page)
        return found

    def observe(self, tool: str, arguments: dict[str, Any], result: str, outcome: str) -> None:
        self.observations.append(Observation(tool, arguments, result, outcome, self.steps))
        self.emit(ToolReturned(tool, self.steps, outcome, len(result)))

    def clarify(self, answer: str) -> None:
        self._answers.append(answer)
        self.repeatable = False

    def depend_on_everything(self) -> None:
        """The answer rests on a list, which any change to the library may alter."""
        self.repeatable = False

    def warn(self, warning: str, *, transient: bool = False) -> None:
        self.repeatable = self.repeatable and not transient
        if warning not in self.warnings:
            self.warnings.append(warning)

    def take_warnings_of(self, other: "Run") -> None:
        for warning in other.warnings:
            self.warn(warning, transient=not other.repeatable)

    def keep_draft(self, draft: Report) -> None:
        self.draft = draft

    def emit(self, event: Event) -> None:
        self.job.emit(replace(event, run=self.name))
