"""Planning a brief and carrying out its steps, saving the record as it goes."""

from dataclasses import asdict

from agent import perform
from driver.task import lessons
from driver.task.record import FILE_AND_COMMAND_TOOLS, Record, Step, trouble
from driver.task.status import facts
from pkb.document import digest
from pkb.errors import QuothError, UsageError
from pkb.report import Report
from tools.desk import Desk
from tools.evidence import Evidence
from tools.model.endings import Ending
from tools.plans.steps import attempt
from tools.plans.workspace import Workspace
from tools.recall import recall
from tools.roles import TASK_PLANNER, TASK_ROLES, TASK_SUMMARISER
from tools.run import Run

TASK_DOLLARS = 2.00
TASK_STEPS = 20
LISTED_FILES = 60


class Task:
    def __init__(self, desk: Desk, workspace: Workspace, record: Record, *, resume: bool) -> None:
        self.desk = desk
        self.workspace = workspace
        self._id = digest(f"{workspace.root}\n{record.brief}")
        saved = desk.pkb.history.task(self._id) if resume else None
        if resume and not saved:
            raise UsageError(
                "There is nothing to resume for this brief in this workspace. Leave out --resume."
            )
        self.record = Record.from_dict(saved) if saved else record
        desk.metered = self.record.metered
        self._paid_before = self.record.cost_usd
        self._evidence = Evidence(desk.pkb)
        self._evidence.restore(self.record.evidence)
        calls = [call for step in self.record.steps for call in step.observations]
        desk.private_texts += [c.result for c in calls if c.tool in FILE_AND_COMMAND_TOOLS]
        workspace.deeds, workspace.on_change = self.record.deeds, self._save

    async def run(self) -> str | None:
        """Do what is left to do. Returns why it stopped early, if it did."""
        record = self.record
        try:
            self.desk.sync()
            if not record.steps:
                await self._plan()
            listing = [f"{n}. ({s.role}) {s.task}" for n, s in enumerate(record.steps, 1)]
            self.desk.trace.emit("plan", "\n".join(listing), steps=len(listing))
            stopped = None
            for number, step in enumerate(record.steps, 1):
                if step.outcome == "skipped":
                    stopped = stopped or await self._carry_out(number, step)
                    step.reason = stopped or step.reason
            lessons.save(self.desk.pkb, self._id, record)
            if not stopped and not record.summary:
                await self._summarise()
            return stopped
        finally:
            self._save()

    def finish(self) -> None:
        self.desk.pkb.history.drop_task(self._id)

    async def _plan(self) -> None:
        root = self.workspace.root
        files = sorted(p.name + "/" * p.is_dir() for p in root.iterdir() if p.name[0] != ".")
        commands = self.workspace.allow_commands or self.desk.ask
        prompt = [
            self._brief(),
            f"The workspace holds: {', '.join(files[:LISTED_FILES]) or 'nothing'}",
            "" if commands else "No command can be run: the user is not there to approve one.",
            lessons.recall(self.desk.pkb, self.record.brief),
        ]
        run = self._run("Planner", self.record.brief)
        ending = await attempt(perform, run, TASK_PLANNER, lambda: _joined(prompt))
        if not run.plan:
            raise QuothError(f"No plan was made. {ending.text}")
        self.record.steps = [Step(role, task) for role, task in run.plan]
        self._save()

    async def _carry_out(self, number: int, step: Step) -> str | None:
        run = self._run(f"Step {number}", step.task)
        run.observations = step.observations  # a resumed step goes on from what it had done
        run.emit("step_start", step.task, role=step.role)

        def prompt() -> str:
            self.workspace.begin_attempt(number)
            earlier = [_history(n, s) for n, s in enumerate(self.record.steps[: number - 1], 1)]
            parts = [self._brief(), *earlier, f"Your step is {number} of {len(self.record.steps)}."]
            parts.append(f"<question>\n{step.task}\n</question>")
            if step.observations:
                parts += ["An earlier attempt at it did this:", *map(str, step.observations)]
            elif step.role == "researcher" and (stored := recall(run, step.task)):
                run.observe("pkb_search", {"query": step.task}, stored, "ok")
                parts += ["From the knowledge base:", stored]
            return _joined(parts)

        before = self.desk.usage.total_cost_usd
        try:
            ending = await attempt(perform, run, TASK_ROLES[step.role], prompt)
        finally:
            after = self.desk.usage.total_cost_usd
            step.cost_usd = _sum(step.cost_usd, after, before and -before)
        if ending.kind in ("cost", "context") or (ending.kind == "lasting" and not run.steps):
            return ending.text  # no later step could do better, and this one is left to resume
        _judge(step, ending, run.report)
        if run.report:
            self.desk.pkb.reports.put(run.report, offline=self.desk.web.offline)
        self._save()
        run.emit("part", _joined([step.outcome, step.reason], ": "), status=step.outcome)
        return None

    async def _summarise(self) -> None:
        results = [f"Step {n} ended: {s.result}" for n, s in enumerate(self.record.steps, 1)]
        prompt = _joined([self._brief(), facts(self.record), *results])
        run = self._run("Summary", self.record.brief)
        ending = await attempt(perform, run, TASK_SUMMARISER, lambda: prompt)
        self.record.summary = ending.text if ending.kind == "prose" else ""

    def _run(self, name: str, goal: str) -> Run:
        return Run(
            self.desk, goal, self.record.brief, self._evidence, name, workspace=self.workspace
        )

    def _brief(self) -> str:
        return f"<brief>\n{self.record.brief}\n</brief>"

    def _save(self) -> None:
        record = self.record
        record.evidence = self._evidence.latest(limit=-1)
        record.cost_usd = _sum(self._paid_before, self.desk.usage.total_cost_usd)
        record.metered = self.desk.metered
        self.desk.pkb.history.save_task(self._id, asdict(record))


def _judge(step: Step, ending: Ending, report: Report | None) -> None:
    """The outcome comes from the record. The model's word can only make it worse."""
    step.result = str(report) if report else ending.text if ending.kind == "prose" else ""
    unmended = [call for call, mended in step.mishaps() if not mended]
    refused = [call for call in unmended if call.outcome == "refused"]
    step.outcome = "refused" if refused else "failed"
    if unmended:
        step.reason = trouble((refused or unmended)[0])
    elif ending.kind not in ("done", "prose"):
        step.reason = ending.text
    elif report and report.status != "answered":
        step.reason = report.intro
    elif step.result.lstrip("*# ").startswith("FAILED"):
        step.reason = step.result.partition("FAILED")[2].strip(":* \n")[:300]
    else:
        step.outcome, step.reason = "done", ""


def _history(number: int, step: Step) -> str:
    ended = _joined([f"Outcome: {step.outcome}.", step.reason], " ")
    body = _joined([f"Task: {step.task}", *map(str, step.observations), step.result, ended])
    return f'<step number="{number}" role="{step.role}">\n{body}\n</step>'


def _joined(parts: list[str], between: str = "\n\n") -> str:
    return between.join(filter(None, parts))


def _sum(*amounts: float | None) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return round(sum(known), 8) if len(known) == len(amounts) else None
