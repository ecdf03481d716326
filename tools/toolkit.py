"""The tools as a model sees them: a name, a description and a schema over a plain function."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from claude_agent_sdk import SdkMcpTool, ToolAnnotations, tool

from tools import reporting, research
from tools.plans import actions
from tools.plans.workspace import Refused
from tools.roles import TASK_ROLES
from tools.run import Run

Json = dict[str, Any]

LAST_STEP = "Your next call is your last: finish with what you have."
MORE = "more=true gives three times as much, for a broad question."
_DOING = {
    "pkb_search": "Looking in the knowledge base",
    "pkb_fetch": "Reading",
    "web_search": "Reading the web",
    "web_fetch": "Reading the web",
    "write_report": "Checking the quotations",
}
_TEXT: Json = {"type": "string"}
_TEXTS: Json = {"type": "array", "items": _TEXT}
_FLAG: Json = {"type": "boolean"}
_INTEGER: Json = {"type": "integer"}
_CONCURRENT = ToolAnnotations(readOnlyHint=True)
# A client that sees these asks its user first.
_ASK_FIRST = ToolAnnotations(readOnlyHint=False, destructiveHint=True, openWorldHint=True)


def toolkit(run: Run) -> dict[str, SdkMcpTool[Any]]:
    """Every tool, by name, acting on this run."""

    @tool(
        "pkb_search",
        f"Search the user's notes, files and stored pages. Gives the best new sentences. {MORE}",
        _schema({"query": _TEXT}, more=_FLAG),
        _CONCURRENT,
    )
    async def pkb_search(arguments: Json) -> Json:
        return await act(run, research.pkb_search, arguments)

    @tool(
        "pkb_fetch",
        "Read more of a document (d3), or around a sentence (s12). With focus, what bears on "
        "that; without, an outline and the text in order, a part at a time.",
        _schema({"id": _TEXT}, focus=_TEXT, part=_INTEGER),
        _CONCURRENT,
    )
    async def pkb_fetch(arguments: Json) -> Json:
        return await act(run, research.pkb_fetch, arguments)

    @tool(
        "web_search",
        "Search the web and read the top pages. Gives their sentences that best match the query, "
        "so make it specific.",
        _schema({"query": _TEXT}, more=_FLAG),
        _CONCURRENT,
    )
    async def web_search(arguments: Json) -> Json:
        return await act(run, research.web_search, arguments)

    allowed = "public" if run.any_url else "exactly as the user, a search or a source gave it"

    @tool(
        "web_fetch",
        f"Read a page or PDF. The URL must be {allowed}. With focus, gives what bears on that.",
        _schema({"url": _TEXT}, focus=_TEXT),
        _ASK_FIRST if run.any_url else _CONCURRENT,
    )
    async def web_fetch(arguments: Json) -> Json:
        return await act(run, research.web_fetch, arguments)

    @tool(
        "save_note",
        "Keep a short finding for later questions, citing as [s12]. note_id is a slug; using it "
        "again revises your note.",
        _schema({"note_id": _TEXT, "title": _TEXT, "text": _TEXT}),
    )
    async def save_note(arguments: Json) -> Json:
        return await act(run, reporting.save_note, arguments)

    @tool(
        "write_report",
        'Give the answer. Each bullet is an id ("s12") or a range ("s12-s14"): code inserts the '
        "text and lists the sources. valid_hours is how long the answer should hold: 1 for news "
        "or prices, 24 for what changes monthly, 720 for settled facts.",
        _schema({"intro": _TEXT, "bullets": _TEXTS}, gaps=_TEXTS, valid_hours={"type": "number"}),
    )
    async def write_report(arguments: Json) -> Json:
        return await act(run, reporting.write_report, arguments)

    @tool(
        "ask_user",
        "Ask the user one short question, only if theirs could mean very different things.",
        _schema({"question": _TEXT}),
    )
    async def ask_user(arguments: Json) -> Json:
        return await act(run, research.ask_user, arguments)

    step = _schema({"role": {"enum": list(TASK_ROLES)}, "task": _TEXT})

    @tool("write_plan", "Give the plan.", _schema({"steps": {"type": "array", "items": step}}))
    async def write_plan(arguments: Json) -> Json:
        return await act(run, actions.write_plan, arguments)

    @tool(
        "read_file",
        "Read a file of the workspace, or list a folder. offset goes on in a long file.",
        _schema({"path": _TEXT}, offset=_INTEGER),
    )
    async def read_file(arguments: Json) -> Json:
        return await act(run, actions.read_file, arguments)

    @tool(
        "write_file",
        "Write the whole of a text file in the workspace.",
        _schema({"path": _TEXT, "content": _TEXT}),
    )
    async def write_file(arguments: Json) -> Json:
        return await act(run, actions.write_file, arguments)

    @tool(
        "run_command",
        "Run a shell command in the workspace, if the user approves. It gets no input.",
        _schema({"command": _TEXT}),
    )
    async def run_command(arguments: Json) -> Json:
        return await act(run, actions.run_command, arguments)

    tools = [pkb_search, pkb_fetch, web_search, web_fetch, save_note, write_report, ask_user]
    return {each.name: each for each in [*tools, write_plan, read_file, write_file, run_command]}


async def act(run: Run, action: Callable[..., Awaitable[str]], arguments: Json) -> Json:
    """Do what the model asked and record it. A failure goes back to the model as a tool error."""
    name = action.__name__
    known = list(inspect.signature(action).parameters)[1:]
    arguments = {key: value for key, value in arguments.items() if key in known}
    run.emit("tool", _DOING.get(name, "Working"), tool=name, step=run.steps)
    try:
        result, outcome = await action(run, **arguments), "ok"
    except Exception as error:
        result = str(error) or type(error).__name__
        outcome = "refused" if isinstance(error, Refused) else "error"
    if name in ("read_file", "run_command"):
        run.desk.private_texts.append(result)
    run.observe(name, arguments, result, outcome)
    if run.status == "running" and run.last_call == run.steps + 1:
        result += f"\n\n{LAST_STEP}"
    return {"content": [{"type": "text", "text": result}], "is_error": outcome != "ok"}


def _schema(required: Json, **optional: Json) -> Json:
    return {"type": "object", "properties": required | optional, "required": list(required)}
