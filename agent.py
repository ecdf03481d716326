"""Quoth's agent: it takes a question to a stored report, on the Claude Agent SDK.

    from agent import agent
    print(agent.run("How do tool-heavy agents differ from chatbots?").final_output)

Read `_answer` for the life of a question. Importing this opens nothing, and the SDK loads only
when a model is called.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Self, Unpack

from pkb import PKB, QuothError
from pkb.clock import ago
from pkb.document import ref_of
from pkb.errors import UsageError
from pkb.report import Report
from pkb.reports import StoredReport
from pkb.settings import database_path, read_settings
from pkb.threads import in_thread, run_blocking
from tools import exports
from tools.exports import table as table_exports
from tools.model import converse
from tools.model.role import Role
from tools.research import ask_user, pkb_fetch, pkb_list, pkb_search, web_fetch, web_search
from tools.run import user
from tools.run.events import Recalled
from tools.run.job import Job
from tools.run.options import Confirm, Options, question_request, table_request
from tools.run.outcome import Outcome, Reported, Unclear, message_of
from tools.run.request import Request
from tools.run.result import Result, TableResult
from tools.run.run import Run
from tools.web.memory import WebMemory
from tools.workflows.add import attach
from tools.workflows.deep import research_in_depth
from tools.workflows.keyless import research_keylessly, salvage
from tools.workflows.replay import replay_key, replayable
from tools.workflows.table import tabulate
from tools.workflows.table.plan import Plan, columns_of, make_plan
from tools.writing import report_from_prose, save_note, write_report

# `converse` gives these @tool functions to the SDK's `ClaudeSDKClient` as an in-process MCP server,
# in place of its built-in tools. A hook ends the run as soon as `write_report` accepts a report.
LIBRARIAN = Role(
    prompts=("research", "report"),
    tools=(
        pkb_search,
        pkb_list,
        pkb_fetch,
        web_search,
        web_fetch,
        save_note,
        write_report,
        ask_user,
    ),
    closing_tool=write_report,
    from_prose=report_from_prose,
)


class Agent:
    """Answers questions, several at once if need be. Options given here are each one's defaults.

    Between questions it keeps the PKB open, with its embedding model and vector index, and
    remembers each site's robots.txt and which search engines are down.
    """

    def __init__(self, **defaults: Unpack[Options]) -> None:
        self._defaults = defaults
        self._web = WebMemory()
        self._pkb: tuple[object, PKB] | None = None  # the last one used, and what tells it apart
        self._jobs: set[Job] = set()
        self._opening = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancel any job that is under way, and close the PKB."""
        for job in list(self._jobs):
            job.cancel()
        kept, self._pkb = self._pkb, None
        if kept:
            kept[1].close()

    @property
    def pkb(self) -> PKB:
        """The knowledge base that this agent's defaults name, opened if need be."""
        return self._open(self._defaults.get("db"), self._defaults.get("offline", False))

    def run(self, question: str, **options: Unpack[Options]) -> Result:
        """Like `arun`, and callable from anywhere, a notebook's event loop included."""
        return run_blocking(self.arun(question, **options))

    async def arun(self, question: str, **options: Unpack[Options]) -> Result:
        """Raises QuothError for a request that cannot start. A failed run is a result."""
        options = self._defaults | options
        request = question_request(question, options)
        if out := options.get("out"):
            exports.check_target(Path(out))
        confirm = options.get("confirm") or None
        async with self.job(request, **options) as job:
            result = await _answer(job, user.approve_draft if confirm is True else confirm)
            job.record_as(result.engine, result.status)
            if out and result.report:
                remark = await in_thread(
                    exports.save, result.report, Path(out), job.pkb.documents.snapshot
                )
                result = replace(result, message=_joined(result.message, remark))
        return result

    def table(self, columns: str | Iterable[str], **options: Unpack[Options]) -> TableResult:
        """Like `atable`, and callable from anywhere."""
        return run_blocking(self.atable(columns, **options))

    async def atable(self, columns: str | Iterable[str], **options: Unpack[Options]) -> TableResult:
        """Ask each column of each document in the scope, and of each one that is attached."""
        options, columns = self._defaults | options, columns_of(columns)
        if out := options.get("out"):
            table_exports.check_target(Path(out))
        async with self.job(table_request(columns, options), **options) as job:
            result = await tabulate(job, columns)
            job.record_as(result.engine, result.status)
            if out and result.status != "failed":
                remark = await in_thread(
                    table_exports.save, result.table, Path(out), job.pkb.documents.snapshot
                )
                result = replace(result, message=_joined(result.message, remark))
        return result

    async def aestimate(self, columns: str | Iterable[str], **options: Unpack[Options]) -> Plan:
        """The size of that table, and about what it would cost. No model is called."""
        options, columns = self._defaults | options, columns_of(columns)
        pkb = await in_thread(self._open, options.get("db"), options.get("offline", False))
        async with Job(table_request(columns, options), pkb, self._web) as job:
            await in_thread(job.library.refresh)  # with no sync, since the app asks at each key
            return await make_plan(job, columns)

    @asynccontextmanager
    async def job(self, request: Request, **options: Unpack[Options]) -> AsyncIterator[Job]:
        """A job on what this agent keeps open. Of the options, `db`, `ask` and `listener` count."""
        options = self._defaults | options
        pkb = await in_thread(self._open, options.get("db"), options.get("offline", False))
        ask = options.get("ask", user.ask if user.is_present() else None)
        job = Job(request, pkb, self._web, recorded=True, ask=ask, listener=options.get("listener"))
        try:
            async with job:
                self._jobs.add(job)
                yield job
        finally:
            self._jobs.discard(job)

    def _open(self, db: str | Path | None, offline: bool) -> PKB:
        settings = read_settings()
        path = database_path(db, settings)

        def identity() -> object:  # the file may have been replaced since the last question
            inode = path.stat().st_ino if path.exists() else None
            return path, inode, settings.get("QUOTH_EMBEDDING_MODEL")

        with self._opening:
            kept = self._pkb
            if kept and kept[0] == identity():
                kept[1].offline = offline
                return kept[1]
            if kept:
                kept[1].close()  # a job that still uses it goes on
            pkb = PKB(path, offline=offline)
            self._pkb = identity(), pkb
            return pkb


async def _answer(job: Job, confirm: Confirm | None) -> Result:
    """The life of a question: sync, replay if that is still right, else research, and store."""
    request = job.request
    if request.deep:
        job.require_provider()
    earlier = job.pkb.reports.named(request.follows) if request.follows else None
    if earlier:
        job.follow_up(earlier)
    await job.sync()
    if job.library.ids == frozenset() and not request.attached:
        raise UsageError(f"No document is in that scope ({request.scope}).")
    if stored := await in_thread(replayable, job):
        age = f"This is the stored report from {ago(stored.report.created)}."
        return replace(_result(job, stored.report, stored.ref, age), engine="replay")

    outcome = await _research(Run(job), earlier)
    if isinstance(outcome, Unclear):
        return replace(_result(job, message=outcome.question), status="needs_clarification")
    if not isinstance(outcome, Reported):
        return _result(job, message=message_of(outcome))
    if confirm and not await in_thread(confirm, outcome.report):
        return _result(job, message="The draft was declined, and is not stored.")
    try:
        id = await in_thread(_store, job, outcome, earlier)
    except QuothError as error:  # a full disk must not cost the user what they have paid for
        return _result(job, outcome.report, message=f"The report could not be stored. {error}")
    return _result(job, outcome.report, ref_of(id))


async def _research(run: Run, earlier: StoredReport | None) -> Outcome:
    given = await attach(run)
    if run.job.provider is None:
        return await research_keylessly(run, given, earlier)
    if run.job.request.deep:
        return await research_in_depth(run, given, earlier)

    # Code searches the PKB while the SDK starts, so a question that it covers takes one call.
    async def first_message() -> str:
        text = await in_thread(run.first_message, given, earlier)
        run.emit(Recalled(run.job.usage.pkb_hits))
        return text

    prompt = asyncio.ensure_future(first_message())
    try:
        outcome = await converse(run, LIBRARIAN, prompt)
    finally:
        prompt.cancel()
    return await salvage(run, outcome) if run.steps else outcome


def _store(job: Job, outcome: Reported, earlier: StoredReport | None) -> int:
    return job.pkb.reports.put(
        outcome.report,
        replay_key=replay_key(job) if outcome.valid_hours else None,
        valid_hours=outcome.valid_hours,
        offline=job.request.offline,
        following=earlier,
    )


def _result(
    job: Job, report: Report | None = None, id: str | None = None, message: str | None = None
) -> Result:
    status = report.status if report else "failed"
    return Result(status, job.engine, report, job.usage, str(job.trace), id, message)


def _joined(*messages: str | None) -> str | None:
    return " ".join(filter(None, messages)) or None


agent = Agent()
