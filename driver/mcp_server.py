"""`quoth mcp`: the agent's own six tools over stdio, for a client that brings the model."""

import asyncio
from argparse import Namespace
from dataclasses import replace
from typing import Any

from claude_agent_sdk import SdkMcpTool
from mcp.server.stdio import stdio_server

from driver.cli import DONE
from pkb import PKB
from pkb.content import one_line
from pkb.document import ref_of
from pkb.report import EXPORT_MARK
from tools import formats
from tools.desk import Desk
from tools.evidence import Evidence
from tools.model.providers import EXTRACTIVE
from tools.model.server import tool_server
from tools.roles import RESEARCHER, prompt
from tools.run import Run
from tools.threads import run_blocking
from tools.toolkit import Json, toolkit

AUTHOR = "the MCP client's model"


def serve(arguments: Namespace) -> int:
    run_blocking(_serve(PKB(arguments.db, offline=arguments.offline), arguments.offline))
    return DONE


async def _serve(pkb: PKB, offline: bool) -> None:
    desk = Desk(pkb, model=EXTRACTIVE, offline=offline)  # no key of ours is ever spent here
    # One connection outlives many chats, and a new chat has not seen what an old one was sent.
    run = Run(desk, "", "", Evidence(pkb, resend=True), any_url=True, checks_meaning=False)
    tools = toolkit(run)
    writing = asyncio.Lock()
    served = [_served(run, tools[name], writing) for name in RESEARCHER.tools]
    server = tool_server(served)["instance"]
    server.instructions = f"{prompt('mcp')}\n\n{prompt('report')}"
    try:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    finally:
        await desk.close("mcp", "closed")


def _served(run: Run, tool: SdkMcpTool[Any], writing: asyncio.Lock) -> SdkMcpTool[Any]:
    async def handle(arguments: Json) -> Json:
        if tool.name != "write_report":
            if tool.name.endswith("search") and not writing.locked():  # it may be another chat
                run.draft, run.warnings = None, []
            result = await tool.handler(arguments)
            run.observations.clear()
            return result
        async with writing:
            # Only a heading for the report: `asked` stays empty, as these are not the user's words.
            run.goal = one_line(str(arguments.get("question", "")))
            result = await tool.handler(arguments)
            if run.report:
                result["content"][0]["text"] = _accept(run)
            return result

    schema = tool.input_schema
    if tool.name == "write_report" and isinstance(schema, dict):
        schema = schema | {"properties": schema["properties"] | {"question": {"type": "string"}}}
    return replace(tool, input_schema=schema, handler=handle)


def _accept(run: Run) -> str:
    """Store the report, and clear the way for the next."""
    assert run.report
    subject = next((f"On {citation.title}" for citation in run.report.citations), "Report")
    report = replace(run.report, model=AUTHOR, question=run.report.question or subject)
    run.report, run.draft, run.warnings, run.status = None, None, [], "running"
    id = run.desk.pkb.reports.put(report)
    markdown = formats.render(report, "md", lambda hash: None).rpartition(EXPORT_MARK)[0]
    return f"Stored as {ref_of(id)}.\n\n{markdown.strip()}"
