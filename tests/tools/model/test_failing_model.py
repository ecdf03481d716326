"""Limits, API failures, signals and providers."""

import asyncio
import json
import os
import signal
import threading
import time
from pathlib import Path

import pytest

from agent import agent
from eval.fakes.environment import closed_port
from eval.fakes.model import Failure, Refusal, Stall, call
from eval.fakes.scripts import in_turn, quoting, with_check
from pkb.threads import run_blocking
from tools.checks import meaning
from tools.model import seal
from tools.run import prices

QUESTION = "When did the Arden Bridge open?"
SEARCH = call("web_search", query=QUESTION)


@pytest.fixture(autouse=True)
def one_retry(monkeypatch):
    monkeypatch.setattr(seal, "RETRIES", 1)


def assert_partial(result, why):
    assert result.status == "partial"
    assert "1932" in result.final_output["bullets"][0]
    assert why in result.final_output["gaps"][0]


def test_the_step_limit_ends_a_model_that_never_finishes(model, bridge, pkb):
    server = model(lambda request: SEARCH)
    assert_partial(agent.run(QUESTION, max_steps=3), "step limit of 3")
    assert len(server.requests) == 3
    assert ["your last" in result for result in server.requests[2].results] == [False, True]
    assert pkb.pages.get(bridge)


def test_the_cost_limit_ends_it_after_the_call_that_crosses_it(model, bridge):
    server = model(lambda request: SEARCH)
    result = agent.run(QUESTION, max_cost=0.005)
    assert_partial(result, "cost limit of $0.005")
    assert len(server.requests) == 2 and result.usage.total_cost_usd > 0.005


def test_the_time_limit_ends_it_and_what_was_spent_is_counted(model, bridge):
    model(in_turn(SEARCH, Stall()))
    result = agent.run(QUESTION, max_seconds=5)
    assert_partial(result, "time limit")
    assert result.usage.total_cost_usd > 0


def test_a_late_failure_still_gives_the_evidence(model, bridge):
    model(in_turn(SEARCH, Failure(529)))
    assert_partial(agent.run(QUESTION), "overloaded")


def test_a_wrong_key_is_an_error_that_names_the_setting(model, quoth, vault, pkb):
    pkb.add(vault("a.md", "The Arden Bridge opened in 1932."))
    server = model(lambda request: Failure(401))
    outcome = quoth(QUESTION)
    assert (outcome.status, outcome.out, len(server.requests)) == (1, "", 1)
    assert "ANTHROPIC_API_KEY" in outcome.err and outcome.err.count("\n") == 1


@pytest.mark.parametrize(
    ("status", "said"), [(429, "rate"), (529, "overloaded"), (404, "QUOTH_MODEL")]
)
def test_an_api_failure_is_tried_a_bounded_number_of_times_and_said_plainly(model, status, said):
    server = model(lambda request: Failure(status))
    result = agent.run(QUESTION)
    assert result.status == "failed" and said in result.message
    assert len(server.requests) == 2


def test_a_passing_failure_is_retried(model, bridge):
    server = model(lambda r: Failure(429) if len(server.requests) == 1 else quoting("1932")(r))
    assert agent.run(QUESTION).status == "answered"


def test_a_refused_connection_is_said_plainly():
    os.environ["ANTHROPIC_BASE_URL"] = closed_port()
    assert "could not be reached" in agent.run(QUESTION).message


def test_a_stalled_stream_is_given_up_on(model, monkeypatch):
    monkeypatch.setattr(seal, "SILENCE_SECONDS", 1)
    model(lambda request: Stall())
    result = agent.run(QUESTION)
    assert result.status == "failed" and "stopped responding" in result.message


def test_an_error_that_echoes_the_key_does_not_show_it(model):
    model(lambda request: Failure(400, f"bad header {request.headers['x-api-key']}"))
    message = agent.run(QUESTION).message
    assert "bad header" in message and os.environ["ANTHROPIC_API_KEY"] not in message


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds processes through /proc")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("stalled", ["web_search", "report_unsupported"])
def test_a_signal_leaves_no_process_and_closes_the_trace(
    model, bridge, spawn, tmp_path, number, stalled
):
    waiting = threading.Event()

    def script(request):
        if stalled in request.tools:
            waiting.set()
            return Stall()
        return quoting("1932")(request)

    model(script, checked=False)
    process = spawn(QUESTION)
    assert waiting.wait(60)
    threads = Path(f"/proc/{process.pid}/task").iterdir()
    children = [pid for thread in threads for pid in (thread / "children").read_text().split()]
    process.send_signal(number)
    _, err = process.communicate(timeout=30)

    assert process.returncode == 128 + number and "Traceback" not in err
    assert children and not [pid for pid in children if Path("/proc", pid).exists()]
    [trace] = tmp_path.glob("pkb-traces/*")
    last = json.loads(trace.read_text().splitlines()[-1])
    assert (last["event"], last["status"]) == ("end", "interrupted")


def test_anthropic_gets_sonnet_and_the_check_gets_the_cheapest_model(model, bridge):
    server = model(quoting("1932"))
    agent.run(QUESTION)
    assert [r.body["model"] for r in server.requests[-2:]] == [
        "claude-sonnet-5-6",
        "claude-haiku-5-5",
    ]


def test_openrouter_gets_a_bearer_token_and_an_unknown_price_stays_unknown(model, bridge, quoth):
    server = model(quoting("1932"))
    del os.environ["ANTHROPIC_API_KEY"]
    os.environ.update(OPENROUTER_API_KEY="router-key", MODEL_NAME="qwen/qwen3")
    assert "cost unknown" in quoth(QUESTION).out
    assert quoth(QUESTION, "--fresh", "--json").json["usage"]["total_cost_usd"] is None
    for request in server.requests:
        assert request.headers["authorization"] == "Bearer router-key"
        assert not request.headers.get("x-api-key")
        assert request.body["model"] == "qwen/qwen3"


def test_a_local_server_needs_no_key_and_gets_no_late_system_message(model, bridge):
    server = model(quoting("1932"))
    del os.environ["ANTHROPIC_API_KEY"]
    assert agent.run(QUESTION, model="llama3").status == "answered"
    assert {m["role"] for r in server.requests for m in r.body["messages"]} == {"user", "assistant"}


@pytest.mark.parametrize(
    ("settings", "path", "authorization"),
    [
        (
            {
                "CLAUDE_CODE_USE_BEDROCK": "1",
                "AWS_REGION": "us-east-1",
                "AWS_BEARER_TOKEN_BEDROCK": "t",
            },
            "/model/",
            "Bearer t",
        ),
        (
            {
                "CLAUDE_CODE_USE_VERTEX": "1",
                "CLAUDE_CODE_SKIP_VERTEX_AUTH": "1",
                "CLOUD_ML_REGION": "global",
                "ANTHROPIC_VERTEX_PROJECT_ID": "mine",
            },
            "/projects/mine/locations/global/",
            None,
        ),
    ],
    ids=["bedrock", "vertex"],
)
def test_a_cloud_is_called_in_its_own_way(web, settings, path, authorization):
    seen = {}
    web.intercept = lambda request: seen.update({request.path: request.headers["Authorization"]})
    os.environ.update(
        settings, ANTHROPIC_BEDROCK_BASE_URL=web.url, ANTHROPIC_VERTEX_BASE_URL=web.url
    )
    assert agent.run(QUESTION).status == "failed"  # this server is no model
    assert {header for called, header in seen.items() if path in called} == {authorization}


def test_naming_a_model_with_no_key_is_an_error_and_not_a_switch(quoth):
    outcome = quoth(QUESTION, "--model", "claude-opus-5-6")
    assert outcome.status == 2 and "ANTHROPIC_API_KEY" in outcome.err


@pytest.mark.parametrize(
    ("status", "reason", "wrong"),
    [
        (429, "You have reached your monthly spend cap", "in a minute"),
        (500, "model requires more system memory (9 GiB)", "overloaded"),
        (404, "No endpoints found that support tool use", "has no model"),
        (401, "This key expired on Monday", "reached"),
        (402, "This request requires more credits", "reached"),
    ],
)
def test_an_error_gives_the_providers_own_reason_and_no_guess(model, status, reason, wrong):
    model(lambda request: Failure(status, reason))
    message = agent.run(QUESTION).message
    assert reason in message and wrong not in message


def test_a_safety_refusal_is_called_one_and_no_other_model_is_swapped_in(model):
    server = model(lambda request: Refusal())
    message = agent.run(QUESTION).message
    assert message.startswith("The model refused") and "reached" not in message
    assert {request.body["model"] for request in server.requests} == {"claude-sonnet-5-6"}


@pytest.mark.parametrize("ending", ["/v1", "/v1/", "/"])
def test_a_base_url_may_end_in_v1_and_no_call_asks_for_a_huge_reply(model, bridge, ending):
    server = model(quoting("1932"))
    os.environ["ANTHROPIC_BASE_URL"] += ending
    assert agent.run(QUESTION).status == "answered"
    assert {request.body["max_tokens"] for request in server.requests} == {16_000}


def test_a_local_model_may_be_silent_for_the_whole_time_limit(model, bridge, monkeypatch):
    monkeypatch.setattr(seal, "SILENCE_SECONDS", 1)
    monkeypatch.setattr(meaning, "LIMITS", meaning.LIMITS.but(seconds=1))
    answer = with_check(quoting("1932"))
    model(lambda request: time.sleep(1.5) or answer(request), checked=False)
    result = agent.run(QUESTION, model="llama3")
    assert (result.status, result.report.gaps, result.usage.model_calls) == ("answered", (), 3)
    assert json.loads(Path(result.trace).read_text().splitlines()[0])["seconds"] == 1800


@pytest.mark.parametrize("context", [4096, None])
def test_a_local_server_that_drops_part_of_the_conversation_is_noticed(model, vault, context):
    book = vault("book.md", "\n\n".join(f"Moss covers stone {n} by the wall." for n in range(2000)))
    reads = [call("pkb_fetch", id="d1", part=part) for part in (2, 3, 4)]
    model(in_turn(reads, quoting("stone 1 "))).context = context
    report = agent.run("Summarise this", with_=book, model="llama3").report
    assert str(report.gaps).count("OLLAMA_CONTEXT_LENGTH") == bool(context)


def test_a_blocking_call_never_waits_without_a_timeout_which_windows_cannot_interrupt(monkeypatch):
    waits, wait = [], threading.Condition.wait

    def watched(condition, timeout=None):
        if threading.current_thread() is threading.main_thread():
            waits.append(timeout)
        return wait(condition, timeout)

    monkeypatch.setattr(threading.Condition, "wait", watched)
    run_blocking(asyncio.sleep(0.25))
    assert waits[-1] is not None


def test_the_benchmarks_price_a_cache_read_as_the_cli_bills_it(model):
    model(lambda request: call("write_report", intro="", bullets=[])).cached_tokens = 100_000
    usage = agent.run(QUESTION).usage
    read = usage.cached_input_tokens * prices.SONNET.input * prices.CACHE_READ / 1e6
    assert read < usage.total_cost_usd < read * 1.5
