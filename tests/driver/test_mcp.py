"""`quoth mcp`, through the official client."""

import asyncio
import os
import sys
import threading

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from eval.fakes.web import LoopbackWeb

OPENED = "The Arden Bridge opened in 1932 after six years of work."


@pytest.fixture
def connect(tmp_path):
    def talk(conversation):
        async def main():
            server = StdioServerParameters(
                command=sys.executable, args=["-m", "driver", "mcp"], env=dict(os.environ)
            )
            with (tmp_path / "log").open("w") as log:
                async with stdio_client(server, log) as streams, ClientSession(*streams) as client:
                    await client.initialize()

                    async def use(tool, **arguments):
                        result = await client.call_tool(tool, arguments)
                        return "ERROR " * result.is_error + result.content[0].text

                    await conversation(client, use)

        asyncio.run(main())
        assert (tmp_path / "log").read_text() == ""

    return talk


def test_the_tools_research_with_the_same_grounding_and_no_key_of_ours(connect, bridge, pkb, model):
    server = model()

    async def conversation(client, use):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert set(tools) == {
            "pkb_search",
            "pkb_list",
            "pkb_fetch",
            "web_search",
            "web_fetch",
            "save_note",
            "write_report",
        }
        assert tools["web_fetch"].annotations.read_only_hint is False

        assert f"[s1] {OPENED}" in await use("web_search", query="When did the Arden Bridge open?")
        assert "not backed" in await use("write_report", intro="So.", bullets=["It is red."])
        for chat in range(2):  # a later chat is sent it again, under the same id
            assert f"[s1] {OPENED}" in await use("pkb_search", query="Arden Bridge opening")
            wrong = await use(
                "write_report", intro="In 1923 [s1].", bullets=["s1"], question="In 1923?"
            )
            assert wrong.startswith("ERROR") and "1923" in wrong
            report = await use(
                "write_report", intro="In 1932 [s1].", bullets=["s1"], question=f"Q{chat}"
            )
            assert OPENED in report and "unchecked" in report
        assert "Saved" in await use("save_note", note_id="n", title="Bridge", text="1932 [s1]")

    connect(conversation)
    assert [stored.report.question for stored in pkb.reports.all()] == ["Q0", "Q1"]
    assert server.requests == []


def test_any_public_url_may_be_fetched_and_edited_files_are_followed(connect, bridge, pkb, vault):
    file = vault("code.md", "The door code is 1111.")
    pkb.add(file)

    async def conversation(client, use):
        assert "[s1] The door code is 1111." in await use("pkb_search", query="door code")
        file.write_text("The door code is 2222.")
        assert "2222" in await use("write_report", intro="So.", bullets=["s1"])
        assert "1111" not in await use("pkb_search", query="door code")
        assert OPENED in await use("web_fetch", url=bridge)
        with LoopbackWeb() as private:
            assert "QUOTH_ALLOW_HOSTS" in await use("web_fetch", url=private.add("a", "A", "B."))

    connect(conversation)
    assert pkb.reports.all() == []


def test_calls_at_once_do_not_disturb_a_report_and_null_is_absent(connect, bridge, web, pkb, age):
    async def conversation(client, use):
        await use("web_search", query="When did the Arden Bridge open?", more=None)
        age(5)
        waiting, release = threading.Event(), threading.Event()
        web.intercept = lambda request: waiting.set() or not release.wait(60)
        writing = asyncio.ensure_future(
            use("write_report", intro="So [s1].", bullets=["s1"], question="When?", gaps=None)
        )
        assert await asyncio.to_thread(waiting.wait, 20)
        await use("pkb_search", query="toll")
        release.set()
        assert "# When?" in await writing

    connect(conversation)
