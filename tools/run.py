"""The state of one bounded run."""

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pkb.document import Document
from pkb.report import Report
from tools.desk import Desk
from tools.evidence import Evidence
from tools.web.urls import canonical, urls_in

if TYPE_CHECKING:
    from tools.plans.workspace import Workspace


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


@dataclass
class Run:
    desk: Desk
    goal: str
    # What the user typed. A planner's goal is a model's words, and vouches for no URL or figure.
    asked: str
    evidence: Evidence
    name: str = ""  # tells it from the other runs of its job
    status: str = "running"
    steps: int = 0
    observations: list[Observation] = field(default_factory=list)
    last_call: int | None = None  # the step that the model has been told will be its last
    warnings: list[str] = field(default_factory=list)  # for the report's gaps
    search_results: dict[str, str] = field(default_factory=dict)  # as found, by canonical URL
    results_read: set[str] = field(default_factory=set)
    any_url: bool = False  # set where the user's words cannot be seen, and their client asks them
    checks_meaning: bool = True  # False where no model is ours to call
    intro_is_read: bool = True  # False where only the quotations are passed on
    workspace: "Workspace | None" = None

    # What it has come to.
    report: Report | None = None
    draft: Report | None = None  # the sound part of a report that was sent back
    # The model's gaps, each with the form of it that is fit for the report.
    open_questions: dict[str, str] = field(default_factory=dict)
    repeatable: bool = True  # False if the same question might well fare better straight away
    valid_hours: float = 1
    clarification: str | None = None  # the question that the user was, or could not be, asked
    plan: list[tuple[str, str]] | None = None  # role, task

    @classmethod
    def of(cls, desk: Desk, question: str) -> "Run":
        return cls(desk, goal=question, asked=question, evidence=Evidence(desk.pkb))

    @property
    def question(self) -> str:
        """The goal, if it is in the user's own words."""
        return self.goal if self.goal == self.asked else ""

    @property
    def last_step(self) -> bool:
        return self.last_call is not None and self.steps >= self.last_call

    def part(self, name: str, goal: str) -> "Run":
        """A run for one step of this one's plan."""
        return Run(self.desk, goal, self.asked, Evidence(self.desk.pkb), name)

    def emit(self, kind: str, label: str = "", **facts: object) -> None:
        if self.name:
            label, facts = label and f"{self.name}: {label}", {"run": self.name, **facts}
        self.desk.trace.emit(kind, label, **facts)

    def observe(self, tool: str, arguments: dict[str, Any], result: str, outcome: str) -> None:
        self.observations.append(Observation(tool, arguments, result, outcome, self.steps))
        self.emit("observation", tool=tool, step=self.steps, outcome=outcome, chars=len(result))

    def conclude(self, status: str) -> None:
        self.status = status
        self.emit("status", status=status, step=self.steps)

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def distrust(self, warning: str) -> None:
        self.warn(warning)
        self.repeatable = False

    def count_reuse(self, document: Document, *, by_search: bool) -> None:
        """Count a stored document that gave evidence, unless this job has just fetched it."""
        desk = self.desk
        fetched = document.kind == "page" and document.checked >= desk.started
        if not fetched and document.id not in desk.reused:
            desk.reused.add(document.id)
            desk.usage.pkb_hits += by_search
            desk.usage.pages_reused += not by_search

    def typed_url(self, url: str) -> str | None:
        return _as_found(url, urls_in(self.asked))

    def offered_url(self, url: str) -> str | None:
        """The address as a search result or a source gave it. What the model wrote is not used,
        since a page could have talked it into adding the user's notes to it.
        """
        if found := self.search_results.get(canonical(url)):
            return found
        for document in self.evidence.documents():
            links = [link for _, link in self.desk.pkb.pages.links(document)]
            if found := _as_found(url, [document.source, *links, *urls_in(document.text)]):
                return found
        return None


def _as_found(url: str, candidates: list[str]) -> str | None:
    wanted = canonical(url)
    return next((candidate for candidate in candidates if canonical(candidate) == wanted), None)
