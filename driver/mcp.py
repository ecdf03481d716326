"""The agent's own research tools over MCP, for a client that brings the model."""

from dataclasses import replace

from mcp.server.stdio import stdio_server

from agent import Agent
from pkb.content import one_line
from pkb.document import ref_of
from pkb.threads import in_thread
from tools.checks.acceptance import accept_report
from tools.evidence.ledger import Ledger
from tools.exports.markdown import write_visible
from tools.model.role import prompt
from tools.model.server import tool_server
from tools.model.tool import Json, Tool, ToolResult, tool
from tools.research import web_fetch
from tools.run.job import Job
from tools.run.outcome import Reported
from tools.run.providers import EXTRACTIVE
from tools.run.request import Request
from tools.run.run import Run
from tools.workflows.roles import RESEARCH_TOOLS
from tools.writing import write_report as _write_report

AUTHOR = "the MCP client's model"


@tool()
async def write_report(
    run: Run,
    intro: str,
    bullets: list[str],
    gaps: list[str] | None = None,
    valid_hours: float = 1,
    question: str = "",
) -> Reported:
    accepted = await accept_report(run, intro, bullets, gaps or (), valid_hours)
    # The question is only a heading: these are not the user's words, and vouch for nothing.
    subject = next((f"On {citation.title}" for citation in accepted.report.citations), "Report")
    return Reported(replace(accepted.report, model=AUTHOR, question=one_line(question) or subject))


_FOR_CLIENTS = {
    "write_report": replace(write_report, description=_write_report.description),
    # It is not marked read-only, so that a client asks its user first.
    "web_fetch": replace(
        web_fetch,
        description="Read a public page or PDF. With focus, gives what bears on that.",
        read_only=False,
    ),
}


async def serve(agent: Agent, *, offline: bool) -> None:
    request = Request(model=EXTRACTIVE, offline=offline, any_url=True)  # no key of ours is spent
    async with agent.job(request) as job, stdio_server() as (incoming, outgoing):
        tools = [_FOR_CLIENTS.get(each.name, each) for each in RESEARCH_TOOLS]
        server = tool_server(tools, _Connection(job).call)["instance"]
        server.instructions = f"{prompt('mcp')}\n\n{prompt('report')}"
        job.record_as("mcp", "closed")
        await server.run(incoming, outgoing, server.create_initialization_options())


class _Connection:
    """One connection outlives many chats. Ids hold throughout; each search begins a new run."""

    def __init__(self, job: Job) -> None:
        self._job = job
        # A new chat has not seen what an old one was sent.
        self._ledger = Ledger(job.library, job.reuse, resend=True)
        self._run = Run(job, ledger=self._ledger)

    async def call(self, called: Tool, arguments: Json) -> ToolResult:
        if called.name.endswith("search"):
            self._run = Run(self._job, ledger=self._ledger)
        result = await called.call(self._run, arguments)
        if not isinstance(result.outcome, Reported):
            return result
        self._run, report = Run(self._job, ledger=self._ledger), result.outcome.report
        id = await in_thread(self._job.pkb.reports.put, report)
        return ToolResult(f"Stored as {ref_of(id)}.\n\n{write_visible(report)}")
