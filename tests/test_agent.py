"""One run, through the real SDK and its real CLI."""

import asyncio
import gc
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from agent import Agent, agent
from eval.fakes.model import Stall, call
from eval.fakes.scripts import in_turn, quoting, report
from pkb import PKB, QuothError
from pkb.documents import Documents
from pkb.folders import Folders
from pkb.search.embedding import Embedder
from tools import is_grounded
from tools.run.events import Searching

QUESTION = "When did the Arden Bridge open?"
SEARCH = call("web_search", query=QUESTION)
OPENED = "The Arden Bridge opened in 1932 after six years of work."


def test_a_question_is_answered_in_quotations_with_no_closing_call(model, bridge):
    server = model(quoting("1932"))
    result = agent.run(QUESTION)

    output = result.final_output
    assert (result.status, result.engine) == ("answered", "claude")
    assert output["bullets"] == [OPENED]
    assert output["intro"] == f"{OPENED} [1]"
    assert bridge in output["sources"][0]
    assert is_grounded(output["bullets"], output["sources"], QUESTION) == [True]
    assert output["gaps"] == []
    assert len(server.requests) == result.usage.model_calls == 3  # search, report, check
    assert result.usage.input_tokens == sum(request.tokens for request in server.requests)


def test_a_citation_leads_back_to_the_stored_text(model, bridge, pkb):
    model(quoting("1932"))
    [citation] = agent.run(QUESTION).final_output["citations"]
    assert (
        pkb.documents.snapshot(citation["snapshot"])[citation["start"] : citation["end"]] == OPENED
    )


def test_an_invented_bullet_is_refused_and_the_retry_passes(model, bridge):
    invented = call("write_report", intro="It did.", bullets=["The Arden Bridge opened in 1923."])
    server = model(in_turn(SEARCH, invented, quoting("1932")))
    result = agent.run(QUESTION)

    [error] = server.requests[2].errors
    assert error.startswith("bullet not backed by a source")
    assert "Bullet 1" in error and OPENED in error
    assert result.final_output["bullets"] == [OPENED]


def test_a_second_search_follows_from_what_the_first_returned(model, web):
    web.add("a", "Arden Bridge", "The Arden Bridge was designed by the firm Oakum.")
    web.add("b", "Oakum", "Oakum has its head office in Tromsø.")

    def follow_the_link(request):
        firm = request.evidence[request.ids("designed by")[0]].split()[-1].strip(".")
        return call("web_search", query=f"{firm} head office")

    model(
        in_turn(
            call("web_search", query="Arden Bridge designer"), follow_the_link, quoting("Tromsø")
        )
    )
    result = agent.run("Where is the designer of the Arden Bridge based?")
    assert web.searches == ["Arden Bridge designer", "Oakum head office"]
    assert result.final_output["bullets"] == ["Oakum has its head office in Tromsø."]


def test_the_second_run_in_a_new_process_uses_the_pkb_and_costs_less(model, web, bridge, process):
    model(quoting("1932"))
    script = (
        "from agent import agent; import json, sys\n"
        "print(json.dumps(agent.run(sys.argv[1], replay=False).as_dict()['usage']))"
    )
    first = process(QUESTION, python=("-c", script)).json
    web.requests.clear()
    second = process(QUESTION, python=("-c", script)).json

    assert (first["pkb_hits"], second["pkb_hits"]) == (0, 1)
    assert web.requests == []
    assert 0 < second["total_cost_usd"] < first["total_cost_usd"]


def test_a_sentence_is_sent_once_and_a_repeated_search_costs_no_request(model, web, bridge):
    server = model(in_turn(SEARCH, SEARCH, quoting("1932")))
    agent.run(QUESTION)
    first, second = server.requests[2].results
    assert OPENED in first and OPENED not in second and "already have: s1" in second
    assert (web.searches, web.fetches) == ([QUESTION], ["/bridge"])


def test_the_trace_has_every_transition_and_no_source_text_or_key(model, bridge):
    model(quoting("1932"))
    trace = Path(agent.run(QUESTION).trace)
    events = [json.loads(line)["event"] for line in trace.read_text().splitlines()]
    assert (events[0], events[-1]) == ("start", "end")
    own = [
        json.loads(line)["event"] for line in trace.read_text().splitlines() if '"run"' not in line
    ]
    assert (own.count("step"), own.count("observation")) == (2, 2)
    assert "six years" not in trace.read_text()
    assert os.environ["ANTHROPIC_API_KEY"] not in trace.read_text()
    assert trace.stat().st_mode & 0o077 == 0


def test_ask_user_ends_the_run_when_nobody_is_there(model, quoth):
    server = model(lambda request: call("ask_user", question="The planet or the metal?"))
    outcome = quoth("Tell me about Mercury", "--json")
    assert (outcome.status, len(server.requests)) == (3, 1)
    assert outcome.json["status"] == "needs_clarification"
    assert outcome.json["message"] == "The planet or the metal?"


def test_the_users_answer_reaches_the_model_and_the_report_is_not_replayed(model, bridge):
    server = model(in_turn(call("ask_user", question="Which?"), SEARCH, quoting("1932")))
    asker = Agent(ask=lambda question: "the one over the Arden")
    assert asker.run("When did the bridge open?").status == "answered"
    assert server.requests[1].results == ["The user answers: the one over the Arden"]
    assert asker.run("When did the bridge open?").engine == "claude"


def test_the_clock_stands_still_while_the_user_thinks(model, bridge):
    model(in_turn(call("ask_user", question="Which?"), SEARCH, quoting("1932")))

    def slowly(question):
        asyncio.run(asyncio.sleep(6))
        return "Arden"

    assert agent.run(QUESTION, ask=slowly, max_seconds=5).status == "answered"


def test_run_works_inside_an_event_loop_and_two_runs_share_nothing(model, bridge, tmp_path):
    model(quoting("1932"))

    async def notebook():
        pair = [agent.arun(QUESTION, db=tmp_path / name) for name in ("a.db", "b.db")]
        return [agent.run(QUESTION), *await asyncio.gather(*pair)]

    for result in asyncio.run(notebook()):
        assert (result.status, result.usage.model_calls, result.usage.pkb_hits) == (
            "answered",
            3,
            0,
        )


def test_importing_the_agent_opens_nothing(process, tmp_path):
    code = "import agent, sys; print('claude_agent_sdk' in sys.modules)"
    assert process(python=("-c", code)).out == "False\n"
    assert [path.name for path in tmp_path.rglob("*")] == ["home"]


@pytest.mark.parametrize(
    ("question", "options", "cause"),
    [
        (" ", {}, "must have 1 to"),
        ("x" * 30_000, {}, "--with"),
        (QUESTION, {"max_cost": 0}, "cost limit"),
        (QUESTION, {"max_steps": -1}, "step limit"),
        (QUESTION, {"out": "report.docx"}, ".md, .html or .json"),
        (QUESTION, {"out": "/no/such/folder/report.md"}, "folder that exists"),
        (QUESTION, {"with_": "/no/such/file.md"}, "no file or folder"),
        (QUESTION, {"follow_up": True}, "no report yet"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_refused_before_anything_is_spent(model, question, options, cause):
    server = model()
    with pytest.raises(QuothError, match=cause):
        agent.run(question, **options)
    assert server.requests == []


def test_an_attached_file_comes_first_so_that_summarise_this_works(model, vault):
    paper = vault("paper.md", "\n\n".join(f"Lichen grew {n} mm on wall {n}." for n in range(900)))
    server = model(lambda request: report(request, ["s1", "s2"]))
    result = agent.run("Summarise this", with_=paper)
    assert result.final_output["bullets"][0] == "Lichen grew 0 mm on wall 0."
    assert "wall 899." in server.requests[0].prompt and "[…]" in server.requests[0].prompt
    assert str(vault.path) not in json.dumps(server.requests[0].body)


def test_a_long_document_is_read_a_part_at_a_time(model, vault):
    chapters = (
        f"# Chapter {n}\n\n" + f"Moss covers stone {n}. " * 3 + "Fern. " * 3000 for n in range(3)
    )
    book = vault("book.md", "\n\n".join(chapters))
    fetch = call("pkb_fetch", id="d1", part=2)
    server = model(in_turn(fetch, call("pkb_fetch", id="d1", part=9), quoting("stone 2")))
    agent.run("Summarise this", with_=book, max_steps=3)
    assert "- Chapter 2" in server.requests[0].prompt
    assert '(Part 2 of 3: pkb_fetch(id="d1", part=3) goes on.)' in server.requests[1].results[0]
    assert server.requests[2].errors[0].startswith("d1 has parts 1 to 3.")


def test_offline_searches_and_fetches_nothing(model, web, bridge):
    give_up = call("write_report", intro="", bullets=[])
    server = model(in_turn([SEARCH, call("web_fetch", url=bridge)], give_up))
    assert agent.run(f"What does {bridge} say?", offline=True).status == "no_evidence"
    assert web.requests == []
    assert ["offline" in error for error in server.requests[1].errors] == [True, True]


def test_confirm_asks_before_anything_is_stored_or_written(model, bridge, quoth, pkb, tmp_path):
    model(quoting("1932"))
    out = tmp_path / "report.md"
    declined = quoth(QUESTION, "--confirm", "--out", out, typed="n\n")
    assert declined.status == 1 and OPENED in declined.err
    assert not out.exists() and pkb.reports.all() == []

    assert quoth(QUESTION, "--confirm", "--out", out, typed="y\n").status == 0
    assert OPENED in out.read_text() and len(pkb.reports.all()) == 1


def descriptors():
    return len(os.listdir("/proc/self/fd"))  # noqa: PTH208


needs_proc = pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="looks in /proc")


@needs_proc
def test_closing_an_agent_or_a_pkb_leaves_no_descriptor_open(model, bridge):
    model(quoting("1932"))
    with Agent() as warm:
        warm.run(QUESTION)
    gc.collect()
    gc.disable()
    try:
        before = descriptors()
        for _ in range(3):
            with Agent() as fresh, PKB() as pkb:
                assert fresh.run(QUESTION, fresh=True).status == "answered" and pkb.search("toll")
        assert descriptors() <= before + 1  # the fake servers close theirs in their own time
    finally:
        gc.enable()


def test_one_agent_answers_several_at_once_and_remembers_robots_txt(model, web, bridge):
    model(quoting("1932"))
    with Agent(fresh=True) as shared, ThreadPoolExecutor(3) as pool:
        shared.run(QUESTION)
        results = list(pool.map(shared.run, [QUESTION] * 3))
    assert [(r.status, r.usage.model_calls) for r in results] == [("answered", 3)] * 3
    assert len({result.id for result in results}) == 3
    assert web.requests.count("/robots.txt") == 1


def test_files_are_read_and_searched_off_the_event_loop(model, bridge, vault, pkb, monkeypatch):
    pkb.add(vault.path)
    vault("new.md", "The Arden Bridge is grey.")
    model(in_turn([call("pkb_search", query="grey"), SEARCH], quoting("1932")))
    on_the_loop = []
    for owner, name in ((Documents, "put"), (Folders, "sync"), (Embedder, "embed")):

        def watched(*arguments, real=getattr(owner, name), **options):  # noqa: B008
            on_the_loop.append(threading.current_thread() is threading.main_thread())
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, watched)
    for options in ({}, {"model": "extractive"}):
        assert asyncio.run(agent.arun(QUESTION, **options)).status == "answered"
    assert on_the_loop and not any(on_the_loop)


@needs_proc
@pytest.mark.parametrize("how", ["cancel", "close"])
def test_a_cancelled_job_leaves_no_process(model, pkb, how):
    waiting = threading.Event()
    model(lambda request: waiting.set() or Stall())

    def children():
        tasks = Path("/proc/self/task").glob("*/children")
        return {pid for each in tasks for pid in each.read_text().split()}

    async def main():
        before, job = children(), asyncio.ensure_future(agent.arun(QUESTION))
        assert await asyncio.to_thread(waiting.wait, 60) and children() - before
        job.cancel() if how == "cancel" else agent.close()
        with pytest.raises(asyncio.CancelledError):
            await job
        assert children() <= before

    asyncio.run(main())
    assert [run["status"] for run in pkb.history.runs()] == ["interrupted"]


def test_events_are_typed_and_keep_their_kind_facts_and_label(model, bridge):
    model(quoting("1932"))
    seen = []
    agent.run(QUESTION, listener=seen.append)
    [search] = [event for event in seen if isinstance(event, Searching)]
    assert (search.kind, search.query, search.facts) == ("search", QUESTION, {})
    assert QUESTION in search.label and seen[-1].facts["model_calls"] == 3


def test_a_tools_schema_is_its_signature_and_no_more(model):
    server = model(lambda request: call("write_report", intro="", bullets=[]))
    agent.run(QUESTION)
    schemas = {t["name"]: t["input_schema"] for t in server.requests[0].body["tools"]}
    texts = {"type": "array", "items": {"type": "string"}}
    assert schemas["mcp__quoth__write_report"] == {
        "type": "object",
        "properties": {
            "intro": {"type": "string"},
            "bullets": texts,
            "gaps": texts,
            "valid_hours": {"type": "number"},
        },
        "required": ["intro", "bullets"],
    }
