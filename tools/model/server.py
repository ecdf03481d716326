"""The in-process MCP server that holds the tools."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from claude_agent_sdk import McpSdkServerConfig, SdkMcpTool, ToolAnnotations, create_sdk_mcp_server
from claude_agent_sdk import tool as sdk_tool

from tools.model.tool import Json, Tool, ToolResult

SERVER = "quoth"


def tool_server(
    tools: Sequence[Tool], call: Callable[[Tool, Json], Awaitable[ToolResult]]
) -> McpSdkServerConfig:
    """`call` carries out each call that the model makes."""

    def for_sdk(tool: Tool) -> SdkMcpTool[Json]:
        hints = ToolAnnotations(readOnlyHint=tool.read_only)

        @sdk_tool(tool.name, tool.description, tool.schema, hints)
        async def handle(arguments: Json) -> Json:
            result = await call(tool, arguments)
            return {"content": [{"type": "text", "text": result.text}], "is_error": result.is_error}

        return handle

    server = create_sdk_mcp_server(SERVER, tools=list(map(for_sdk, tools)))
    server["instance"].middleware.append(_without_nulls)
    return server


async def _without_nulls(ctx: Any, call_next: Any) -> Any:
    """Many models send null for an argument that they mean to leave out."""
    arguments = ctx.params.get("arguments") if ctx.method == "tools/call" else None
    if isinstance(arguments, dict):
        given = {name: value for name, value in arguments.items() if value is not None}
        ctx = replace(ctx, params={**ctx.params, "arguments": given})
    return await call_next(ctx)
