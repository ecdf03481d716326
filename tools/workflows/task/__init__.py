"""Planning a brief and carrying out its steps, saving the record as it goes."""

from dataclasses import asdict, replace

from pkb.document import digest
from pkb.errors import QuothError, UsageError
from pkb.threads import in_thread
from tools.evidence.ledger import Ledger
from tools.evidence.presentation import joined
from tools.evidence.recall import recall
from tools.model import attempt
from tools.run.budget import Limits
from tools.run.events import PartEnded, PartStarted, PlanMade
from tools.run.job import Job
from tools.run.outcome import Failed, Outcome, Planned, Replied, Reported, message_of
from tools.run.run import Observation, Run
from tools.run.workspace import Workspace
from tools.workflows.roles import TASK_PLANNER, TASK_ROLES, TASK_SUMMARISER
from tools.workflows.task import lessons
from tools.workflows.task.record import FILE_AND_COMMAND_TOOLS, Step, TaskRecord, trouble
from tools.workflows.task.status import facts

TASK_LIMITS = Limits(steps=20, dollars=2.00)
LISTED_FILES = 60


class Task:
    def __init__(self, job: Job, name: str, workspace: Workspace, *, resume: bool) -> None:
        """The job's request is the brief, and `name` is that of its file."""
        job.record_as("task")
        job.require_provider()
        self.job = job
        self._id = digest(f"{workspace.root}\n{job.request.text}")
        saved = job.pkb.history.task(self._id) if resume else None
        if resume and not saved:
            raise UsageError(
                "There is nothing to resume for this brief in this workspace. Leave out --resume."
            )
        self.record = TaskRecord.from_dict(saved) if saved else TaskRecord(name, job.request.text)
        self.workspace = replace(workspace, actions=self.record.actions, on_change=self._save)
        self._paid_before = self.record.cost_usd
        self._ledger = Ledger(job.library, job.reuse, self.record.evidence)
        job.budget.carry_over(self.record.metered)
        calls = [call for step in self.record.steps for call in step.observations]
        job.private_texts.extend(c.result for c in calls if c.tool in FILE_AND_COMMAND_TOOLS)

    async def run(self) -> str | None:
        """Do what is left to do. Returns why it stopped early, if it did."""
        record = self.record
        try:
            await self.job.sync()
            if not record.steps:
                await self._plan()
            listing = [f"{n}. ({s.role}) {s.task}" for n, s in enumerate(record.steps, 1)]
            self.job.emit(PlanMade(len(listing), "\n".join(listing)))
            stopped = None
            for number, step in enumerate(record.steps, 1):
                if step.outcome == "skipped":
                    stopped = stopped or await self._carry_out(number, step)
                    step.reason = stopped or step.reason
            await in_thread(lessons.save, self.job.pkb, self._id, record)
            if not stopped and not record.summary:
                await self._summarise()
            self.job.record_as("task", "done" if record.all_done else "partial")
            return stopped
        finally:
            self._save()

    def finish(self) -> None:
        self.job.pkb.history.drop_task(self._id)

    async def _plan(self) -> None:
        entries = [entry for entry in self.workspace.root.iterdir() if entry.name[0] != "."]
        files = sorted(f"{entry.name}/" if entry.is_dir() else entry.name for entry in entries)
        commands = self.workspace.allow_commands or self.job.can_ask

        def prompt() -> str:
            return joined(
                self._brief(),
                f"The workspace holds: {', '.join(files[:LISTED_FILES]) or 'nothing'}",
                "" if commands else "No command can be run: the user is not there to approve one.",
                lessons.recall(self.job.pkb, self.record.brief),
            )

        plan = await attempt(self._run("Planner"), TASK_PLANNER, prompt)
        if not isinstance(plan, Planned):
            raise QuothError(f"No plan was made. {message_of(plan)}")
        self.record.steps = [Step(role, task) for role, task in plan.steps]
        self._save()

    async def _carry_out(self, number: int, step: Step) -> str | None:
        # A resumed step goes on from what it had done.
        run = self._run(f"Step {number}", step.task, step.observations)
        run.emit(PartStarted(step.role, step.task))

        def prompt() -> str:
            self.workspace.begin_attempt(number)
            earlier = [_history(n, s) for n, s in enumerate(self.record.steps[: number - 1], 1)]
            parts = [self._brief(), *earlier, f"Your step is {number} of {len(self.record.steps)}."]
            parts.append(f"<question>\n{step.task}\n</question>")
            if step.observations:
                parts += ["An earlier attempt at it did this:", run.transcript()]
            elif step.role == "researcher" and (stored := recall(run.ledger, step.task)):
                run.observe("pkb_search", {"query": step.task}, stored, "ok")
                parts += ["From the knowledge base:", stored]
            return joined(*parts)

        before = self.job.usage.total_cost_usd
        try:
            outcome = await attempt(run, TASK_ROLES[step.role], prompt)
        finally:
            step.cost_usd = _sum(step.cost_usd, self.job.usage.total_cost_usd, before and -before)
        if isinstance(outcome, Failed) and (
            outcome.cause in ("cost", "context") or (outcome.cause == "permanent" and not run.steps)
        ):
            return outcome.message  # no later step could do better, and this one is left to resume
        _judge(step, outcome)
        if isinstance(outcome, Reported):
            self.job.pkb.reports.put(outcome.report, offline=self.job.request.offline)
        self._save()
        run.emit(PartEnded(step.outcome, ": ".join(filter(None, [step.outcome, step.reason]))))
        return None

    async def _summarise(self) -> None:
        results = [f"Step {n} ended: {s.result}" for n, s in enumerate(self.record.steps, 1)]
        prompt = joined(self._brief(), facts(self.record), *results)
        outcome = await attempt(self._run("Summary"), TASK_SUMMARISER, lambda: prompt)
        self.record.summary = outcome.text if isinstance(outcome, Replied) else ""

    def _run(
        self, name: str, goal: str | None = None, done: list[Observation] | None = None
    ) -> Run:
        return Run(
            self.job, goal, name, ledger=self._ledger, observations=done, workspace=self.workspace
        )

    def _brief(self) -> str:
        return f"<brief>\n{self.record.brief}\n</brief>"

    def _save(self) -> None:
        record = self.record
        record.evidence = self._ledger.latest(None)
        record.cost_usd = _sum(self._paid_before, self.job.usage.total_cost_usd)
        record.metered = self.job.budget.metered
        self.job.pkb.history.save_task(self._id, asdict(record))


def _judge(step: Step, outcome: Outcome) -> None:
    """How the step went comes from the record. The model's word can only make it worse."""
    report = outcome.report if isinstance(outcome, Reported) else None
    step.result = str(report) if report else outcome.text if isinstance(outcome, Replied) else ""
    unmended = [call for call, mended in step.mishaps() if not mended]
    refused = [call for call in unmended if call.outcome == "refused"]
    step.outcome = "refused" if refused else "failed"
    if unmended:
        step.reason = trouble((refused or unmended)[0])
    elif isinstance(outcome, Failed):
        step.reason = outcome.message
    elif report and report.status != "answered":
        step.reason = report.intro
    elif step.result.lstrip("*# ").startswith("FAILED"):
        step.reason = step.result.partition("FAILED")[2].strip(":* \n")[:300]
    else:
        step.outcome, step.reason = "done", ""


def _history(number: int, step: Step) -> str:
    ended = f"Outcome: {step.outcome}. {step.reason}".strip()
    body = joined(f"Task: {step.task}", *map(str, step.observations), step.result, ended)
    return f'<step number="{number}" role="{step.role}">\n{body}\n</step>'


def _sum(*amounts: float | None) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return round(sum(known), 8) if len(known) == len(amounts) else None
