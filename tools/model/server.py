"""The in-process MCP server that holds the tools."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from claude_agent_sdk import McpSdkServerConfig, SdkMcpTool, create_sdk_mcp_server

SERVER = "quoth"


def tool_server(tools: Sequence[SdkMcpTool[Any]]) -> McpSdkServerConfig:
    server = create_sdk_mcp_server(SERVER, tools=list(tools))
    server["instance"].middleware.append(_without_nulls)
    return server


async def _without_nulls(ctx: Any, call_next: Any) -> Any:
    """Many models send null for an argument that they mean to leave out."""
    arguments = ctx.params.get("arguments") if ctx.method == "tools/call" else None
    if isinstance(arguments, dict):
        given = {name: value for name, value in arguments.items() if value is not None}
        ctx = replace(ctx, params={**ctx.params, "arguments": given})
    return await call_next(ctx)
