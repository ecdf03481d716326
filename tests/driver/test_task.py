"""`quoth task`, through the real SDK."""

import os
import threading
from pathlib import Path

import pytest

from eval.fakes.model import Failure, Stall, call
from eval.fakes.scripts import in_turn, librarian
from eval.fakes.stand_ins import QUESTIONS, add_sample_pages
from tools import workspace
from tools.model import seal

EXAMPLES = Path(__file__).parent.parent.parent / "examples"


def crew(steps):
    """A model that plans these steps: {task: (role, its replies in turn)}."""

    def script(request):
        if request.tools == ["write_plan"]:
            plan = [{"role": role, "task": task} for task, (role, *_) in steps.items()]
            return call("write_plan", steps=plan)
        if not request.tools:
            return "A short summary."
        return in_turn(*steps[request.question][1:], "Did it.")(request)

    return script


@pytest.fixture
def task(quoth, vault):
    spec = vault("spec.md", "Total up the quarterly sales figures.")
    return lambda *options, **more: quoth("task", spec, "--workspace", vault.path, *options, **more)


@pytest.fixture
def user_says(monkeypatch):
    monkeypatch.setattr("tools.run.user.is_present", lambda: True)


def asked(server, task):
    return [request for request in server.requests if request.question == task]


def test_steps_run_in_order_each_with_the_whole_history(model, task, vault):
    vault("sales.txt", "north 40\n" * 2000 + "south 2")
    server = model(
        crew(
            {
                "Read": ("writer", call("read_file", path="sales.txt")),
                "Count": ("coder", call("run_command", command="wc -l < sales.txt")),
                "Write": ("writer", call("write_file", path="out/total.md", content="42")),
            }
        )
    )
    outcome = task("--yes", "--allow-commands")
    third = asked(server, "Write")[0]
    assert outcome.status == 0 and "2. (coder) Count" in outcome.err
    assert (
        vault.path / "sales.txt"
    ).read_text() in third.prompt and "exit status 0\n2000" in third.prompt
    assert set(third.tools) == {"pkb_search", "pkb_list", "pkb_fetch", "read_file", "write_file"}
    assert (vault.path / "out/total.md").read_text() == "42"
    status = (vault.path / "spec.status.md").read_text()
    assert all(
        line in status
        for line in ("3 of 3 steps done", "Wrote: out/total.md", "Ran: wc -l", "A short summary.")
    )


def test_a_step_whose_file_is_missing_has_failed_whatever_the_model_says(model, task, vault):
    look = call("read_file", path="sales.csv"), call("read_file", path="spec.md")
    server = model(
        crew(
            {
                "Read": ("writer", *look),
                "Go on": ("writer",),
                "Own up": ("writer", "FAILED: no data"),
            }
        )
    )
    outcome = task("--yes", "--json")
    assert outcome.status == 1
    assert [step["outcome"] for step in outcome.json["steps"]] == ["failed", "done", "failed"]
    assert "Outcome: failed." in asked(server, "Go on")[0].prompt
    assert "**failed**. read" in (vault.path / "spec.status.md").read_text()


@pytest.mark.parametrize(
    ("then", "outcome"), [("ls", "failed"), ("touch a.txt; cat a.txt", "done")]
)
def test_a_failed_command_is_mended_only_by_another_go_at_it(model, task, then, outcome):
    model(crew({"Run": ("coder", *(call("run_command", command=c) for c in ("cat a.txt", then)))}))
    assert task("--yes", "--allow-commands", "--json").json["steps"][0]["outcome"] == outcome


def test_declining_writes_nothing_and_agreeing_later_costs_nothing(model, task, vault):
    server = model(crew({"Think": ("writer",)}))
    assert "1 of 1 steps done" in task(typed="n\n").out
    assert [path.name for path in vault.path.iterdir()] == ["spec.md"]
    server.requests.clear()
    task("--resume", typed="y\n")
    assert (vault.path / "spec.status.md").exists() and server.requests == []
    assert task("--resume").status == 2


def test_paths_outside_the_workspace_or_hidden_are_refused(model, task, vault, tmp_path):
    (tmp_path / "outside.txt").write_text("the-secret")
    vault(".env", "the-secret")
    (vault.path / "link.txt").symlink_to(tmp_path / "outside.txt")
    (vault.path / "alias.txt").symlink_to(".env")
    paths = [
        "../outside.txt",
        str(tmp_path / "outside.txt"),
        "link.txt",
        ".env",
        "alias.txt",
        ".git/x",
    ]
    tries = [call("read_file", path=p) for p in paths] + [
        call("write_file", path=p, content="x") for p in paths
    ]
    server = model(crew({"Pry": ("coder", tries)}))
    assert task("--yes", "--json").json["steps"][0]["outcome"] == "refused"
    assert len(asked(server, "Pry")[1].errors) == 12
    assert "the-secret" not in str([request.body for request in server.requests])
    assert (
        (tmp_path / "outside.txt").read_text() == (vault.path / ".env").read_text() == "the-secret"
    )


def test_with_no_terminal_a_command_is_refused_even_with_yes(model, task, vault):
    model(crew({"Run": ("coder", call("run_command", command="touch ran"))}))
    assert task("--yes", "--json", typed="y\n").json["steps"][0]["outcome"] == "refused"
    assert not (vault.path / "ran").exists()


def test_each_command_is_shown_whole_and_waits_for_a_yes(model, task, vault, user_says):
    commands = [call("run_command", command=c) for c in ("touch one #\r\x1b[2Kls", "touch two")]
    model(crew({"Run": ("coder", commands)}))
    assert "touch one #\\r\\x1b[2Kls" in task("--yes", typed="n\ny\n").err
    assert [(vault.path / name).exists() for name in ("one", "two")] == [False, True]


def test_a_command_gets_no_key_and_has_limits(model, task, monkeypatch):
    monkeypatch.setattr(workspace, "COMMAND_SECONDS", 2)
    os.environ["GITHUB_TOKEN"] = "another-key"
    commands = [call("run_command", command=c) for c in ("env", "seq 100000", "sleep 600 & wait")]
    server = model(crew({"Run": ("coder", commands)}))
    task("--yes", "--allow-commands")
    environment, long, slow = asked(server, "Run")[1].results
    assert "PATH=" in environment and "-key" not in environment
    assert len(long) < 21_000 and "100000" in long and "stopped after" in slow


@pytest.mark.parametrize(("answer", "content"), [("n", "Theirs."), ("y", "Second.")])
def test_replacing_the_users_file_needs_their_yes_and_keeps_it(
    model, task, vault, user_says, answer, content
):
    file = vault("notes.txt", "Theirs.")
    writes = [call("write_file", path="notes.txt", content=text) for text in ("First.", "Second.")]
    model(crew({"Write": ("writer", *writes)}))
    task(typed=f"{answer}\n")
    assert file.read_text() == content
    assert [path.read_text() for path in vault.path.glob("*~")] == ["Theirs."] * (answer == "y")


def test_a_passing_failure_is_retried_without_repeating_a_command(model, task, vault, monkeypatch):
    monkeypatch.setattr(seal, "RETRIES", 0)

    def flaky(request):
        return "Did it." if "earlier attempt" in request.prompt else Failure(529)

    model(crew({"Run": ("coder", call("run_command", command="echo x >> log"), flaky)}))
    assert task("--yes", "--allow-commands").status == 0
    assert (vault.path / "log").read_text() == "x\n"


def test_a_killed_task_resumes_and_pays_for_no_finished_step(model, task, vault, spawn):
    waiting = threading.Event()
    steps = {
        "One": ("writer", call("read_file", path="spec.md")),
        "Two": (
            "coder",
            call("run_command", command="echo x >> log"),
            lambda r: waiting.set() or Stall(),
        ),
    }
    first = model(crew(steps))
    process = spawn("task", "spec.md", "--allow-commands", cwd=vault.path, start_new_session=True)
    assert waiting.wait(60)
    os.killpg(process.pid, 9)

    server = model(crew(steps | {"Two": steps["Two"][:2]}))
    outcome = task("--resume", "--yes", "--allow-commands", "--json")
    assert outcome.status == 0 and asked(first, "One") and not asked(server, "One")
    assert (
        "write_plan" not in server.requests[0].tools
        and "Called read_file" in server.requests[0].prompt
    )
    assert (vault.path / "log").read_text() == "x\n"
    assert outcome.json["total_cost_usd"] > outcome.json["usage"]["total_cost_usd"]


def test_one_budget_covers_the_job_and_a_larger_one_resumes_it(model, task):
    server = model(crew(dict.fromkeys("ABCD", ("writer",))))
    stopped = task("--yes", "--max-cost", "0.004", "--json")
    outcomes = [step["outcome"] for step in stopped.json["steps"]]
    assert (outcomes[0], outcomes[-1]) == ("done", "skipped") and "cost limit" in stopped.err
    assert task("--yes", "--resume").status == 0
    assert len(asked(server, "A")) == 1


def test_a_history_too_long_for_the_model_stops_the_task(model, task, vault):
    vault("big.txt", "word " * 120_000)
    reads = [call("read_file", path="big.txt", offset=n * 30_000) for n in range(19)]
    server = model(crew({"Read": ("writer", reads), "Next": ("writer",)}))
    outcome = task("--yes", "--model", "small-local-model")
    assert "outgrow" in outcome.err and not asked(server, "Next")


def test_a_lesson_reaches_the_planner_of_a_similar_task_only(model, task, vault):
    tries = [call("run_command", command=command) for command in ("no-such-adder", "expr 1 + 1")]
    server = model(crew({"Add": ("coder", *tries)}))
    assert task("--yes", "--allow-commands").status == 0
    for brief, recalled in (
        ("Total the monthly sales figures.", True),
        ("Write a poem on owls.", False),
    ):
        vault("spec.md", brief)
        server = model(crew({"Think": ("writer",)}))
        task("--yes")
        prompt = server.requests[0].prompt
        assert (
            "no-such-adder" in prompt and "mended by run_command expr 1 + 1" in prompt
        ) == recalled


def test_the_example_spec_works(model, web, quoth, vault):
    add_sample_pages(web)

    def write(request):
        return call("write_file", path="cheat-sheet.md", content=request.evidence["s1"])

    model(crew({QUESTIONS[1]: ("researcher", librarian, librarian), "Write": ("writer", write)}))
    assert quoth("task", EXAMPLES / "spec.md", "--workspace", vault.path, "--yes").status == 0
    assert "@tool decorator" in (vault.path / "cheat-sheet.md").read_text()


def test_it_says_plainly_what_it_lacks(task, quoth, vault):
    assert "needs a model" in task().err and "needs a model" in quoth("Why?", "--deep").err
    assert "empty" in quoth("task", vault("empty.md", "")).err


def test_a_file_that_the_user_edited_since_the_task_wrote_it_is_theirs(model, task, vault):
    steps = {
        text: ("writer", call("write_file", path="memo.md", content=text)) for text in ("A", "B")
    }
    model(crew(steps | {"B": ("writer", Failure(402))}))
    task("--yes")
    vault("memo.md", "My edit.")
    model(crew(steps))
    task("--resume", "--yes")
    assert [path.read_text() for path in sorted(vault.path.glob("memo.md*"))] == ["B", "My edit."]


def test_what_a_task_read_from_a_file_stays_out_of_its_queries(model, task, vault, web):
    vault("staff.txt", "Mara Lind starts chemotherapy treatment on Monday.")
    search = call("web_search", query="Mara Lind starts chemotherapy")
    model(crew({"A": ("writer", call("read_file", path="staff.txt")), "B": ("researcher", search)}))
    task("--yes")
    assert web.searches == []
