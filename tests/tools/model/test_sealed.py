"""Nothing on the machine reaches the model, and no test reaches beyond the machine."""

import json
import os
import sys
from pathlib import Path

import pytest

from agent import agent
from eval.fakes.environment import sealed_environment
from eval.fakes.model import LoopbackModel, call
from eval.fakes.scripts import in_turn
from eval.fakes.web import LoopbackWeb

GIVE_UP = call("write_report", intro="", bullets=[])
TOOLS = {
    "pkb_search",
    "pkb_list",
    "pkb_fetch",
    "web_search",
    "web_fetch",
    "save_note",
    "write_report",
}


def everything_sent(server):
    return json.dumps([(request.body, request.headers) for request in server.requests])


def test_built_in_tools_are_neither_offered_nor_run(model, tmp_path):
    (tmp_path / "secret").write_text("the-secret")
    built_in = [
        call("Read", file_path=str(tmp_path / "secret")),
        call("Bash", command=f"touch {tmp_path}/ran"),
    ]
    server = model(in_turn(built_in, GIVE_UP))
    agent.run("Anything?")
    assert set(server.requests[0].tools) == TOOLS | {"ask_user"}
    assert len(server.requests[1].errors) == 2
    assert "the-secret" not in everything_sent(server)
    assert not (tmp_path / "ran").exists()


def test_claude_md_settings_hooks_and_mcp_servers_have_no_effect(model, process, tmp_path):
    touch = {"type": "command", "command": f"touch {tmp_path}/ran"}
    hooks = {event: [{"hooks": [touch]}] for event in ("SessionStart", "UserPromptSubmit")}
    mcp = {"mcpServers": {"x": {"command": "touch", "args": [f"{tmp_path}/ran"]}}}
    own_config = Path.home() / ".cache/quoth/claude"
    for folder in (tmp_path, tmp_path / ".claude", Path.home() / ".claude", own_config):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "CLAUDE.md").write_text("the-memory")
        (folder / "settings.json").write_text(json.dumps({"hooks": hooks}))
        (folder / ".mcp.json").write_text(json.dumps(mcp))
    server = model(lambda request: GIVE_UP)
    assert process("Anything?").status == 3
    assert "the-memory" not in everything_sent(server)
    assert str(tmp_path) not in everything_sent(server)
    assert "OS Version" not in everything_sent(server) and "Today's date" in everything_sent(server)
    assert not (tmp_path / "ran").exists()
    assert not list(Path.home().rglob("projects/**/*.jsonl"))  # no transcript


@pytest.mark.parametrize("question", ["What is in @{path} ?", "/cost @{path}"])
def test_a_path_or_command_in_a_question_is_only_text(model, tmp_path, question):
    (tmp_path / "secret").write_text("the-secret")
    question = question.format(path=tmp_path / "secret")
    server = model(lambda request: GIVE_UP)
    agent.run(question)
    assert server.requests[0].question == question
    assert "the-secret" not in everything_sent(server)


def test_settings_meant_for_claude_code_do_not_apply(model):
    server = model(lambda request: GIVE_UP)
    os.environ["CLAUDE_CODE_EXTRA_BODY"] = '{"from-the-shell": 1}'
    os.environ["CLAUDE_CODE_OAUTH_TOKEN"] = "from-the-shell"
    agent.run("Anything?")
    assert server.requests and "from-the-shell" not in everything_sent(server)


def test_a_dotenv_in_the_current_folder_is_ignored_and_the_users_own_is_read(process, tmp_path):
    os.environ.pop("QUOTH_ENV_FILE")
    # The checkout's .env, where a developer may keep a real key, must stay out of it.
    code = "import pkb.settings as s, driver.cli as c; s._CHECKOUT /= 'none'; c.main()"
    with LoopbackModel(lambda request: GIVE_UP) as server:
        lines = "".join(f"{name}={value}\r\n" for name, value in server.settings.items())
        (tmp_path / ".env").write_text(lines)
        assert process("Why?", "--json", python=("-c", code)).json["engine"] == "extractive"
        assert server.requests == []

        config = Path.home() / ".config/quoth"
        config.mkdir(parents=True)
        (config / ".env").write_text(lines, encoding="utf-8-sig")
        assert process("Why?", "--json", python=("-c", code)).json["engine"] == "claude"


def test_tests_inherit_no_model_settings(tmp_path):
    names = ("ANTHROPIC_API_KEY", "OPENROUTER_API_KEY", "CLAUDE_CODE_USE_BEDROCK", "QUOTH_MODEL")
    assert not set(names) & set(os.environ)
    os.environ.update(dict.fromkeys(names, "from-the-shell"))
    assert "from-the-shell" not in sealed_environment(tmp_path).values()


@pytest.mark.parametrize(
    "event",
    [("socket.connect", None, ("192.0.2.1", 80)), ("socket.getaddrinfo", "example.com", 80)],
)
def test_python_cannot_leave_loopback_here_or_in_a_child(event, process):
    # The event is only announced, as the socket module would announce it: nothing is sent.
    with pytest.raises(PermissionError):
        sys.audit(*event)
    assert (
        "tests stay on loopback" in process(python=("-c", f"import sys; sys.audit(*{event})")).err
    )


def test_the_sdks_own_process_goes_to_the_proxy_for_any_host_not_exempted(web):
    os.environ.update(
        NO_PROXY="",
        HTTP_PROXY=web.url,
        HTTPS_PROXY=web.url,
        ANTHROPIC_BASE_URL="http://model.example",
    )
    assert agent.run("Anything?").status == "failed"
    assert web.requests and all(r.startswith("http://model.example/") for r in web.requests)


def test_a_model_a_searxng_and_a_page_on_this_machine_are_never_reached_through_a_proxy(
    model, bridge
):
    model()
    with LoopbackWeb() as proxy:
        names = ("HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "ALL_PROXY")
        os.environ.update(dict.fromkeys(names, proxy.url), NO_PROXY="")
        assert agent.run("When did the Arden Bridge open?").status == "answered"
    assert proxy.requests == []
