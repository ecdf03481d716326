import os
import pty
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from driver.cli.arguments import COMMANDS, parser_for
from eval.fakes.model import Failure, call
from eval.fakes.scripts import in_turn, quoting

QUESTION = "When did the Arden Bridge open?"


def test_a_report_has_its_answer_quotations_sources_gaps_and_bill(model, bridge, quoth):
    answer = call(
        "write_report", intro="In 1932 [s1].", bullets=["s1"], gaps=["The day is unknown."]
    )
    model(in_turn(call("web_search", query=QUESTION), answer))
    outcome = quoth(QUESTION)
    assert (outcome.status, outcome.err) == (0, "")
    assert re.sub(r"\d{4}-\d\d-\d\d|\$[\d.]+", "#", outcome.out).splitlines() == [
        QUESTION,
        "",
        "In 1932 [1].",
        "",
        "[1] “The Arden Bridge opened in 1932 after six years of work.”",
        "    — The Arden Bridge",
        "",
        "Sources",
        "- The Arden Bridge [1] · as of #",
        f"  {bridge}",
        "",
        "Gaps",
        "- The day is unknown.",
        "",
        "d2 · 0 stored sources reused · 1 search · 1 fetch · 3 model calls · #",
    ]


def test_at_a_terminal_there_is_progress_a_prompt_and_wrapping(model, bridge, spawn):
    search = call("web_search", query=QUESTION)
    model(in_turn(call("ask_user", question="Which bridge?"), search, quoting("1932")))
    os.environ.update(TERM="xterm", COLUMNS="40")
    ours, theirs = pty.openpty()
    process = spawn(QUESTION, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    os.write(ours, b"The Arden\n")
    screen = b""
    with pytest.raises(OSError):  # how a closed terminal ends
        while chunk := os.read(ours, 4096):
            screen += chunk
    text = re.sub(r"\x1b\[[\d;?]*\w", "", screen.decode())
    assert process.wait() == 0
    assert "Which bridge?" in text and "Searching the web" in text
    assert "[1] “The Arden Bridge opened in 1932\r\n    after six years of work.”" in text


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        (["serach"], "search"),
        (["lsit"], "list"),
        (["Sync"], "sync"),
        (["ad", "x"], "add"),
        (["ls"], "list"),
    ],
)
def test_a_mistyped_command_gets_a_suggestion_and_not_a_paid_run(model, quoth, words, meant):
    server = model()
    outcome = quoth(*words)
    assert (outcome.status, server.requests) == (2, [])
    assert f"`quoth {meant}`" in outcome.err


@pytest.mark.parametrize(
    "words", [["photosynthesis"], ["notes?"], ["what", "is", "moss"], ["search engines"]]
)
def test_other_words_are_a_question(quoth, words):
    assert quoth(*words, "--offline").status == 3


def test_no_arguments_show_the_help(quoth):
    outcome = quoth()
    assert outcome.status == 2 and "commands:" in outcome.err


def test_an_error_is_one_line_with_no_traceback_unless_debugging(process):
    assert (
        process("show", "d9").err
        == "quoth: Nothing in the PKB is called 'd9'. `quoth list` shows the ids.\n"
    )
    assert "Traceback" in process("show", "d9", "--debug").err


def test_a_closed_pipe_is_no_error(spawn, pkb):
    pkb.notes.write("Long", "Words. " * 100_000)
    process = spawn("show", "Long")
    process.stdout.close()
    assert (process.wait(), process.stderr.read()) == (0, "")


def test_a_note_outlives_the_process_and_correcting_it_keeps_the_old_text(process, quoth, tmp_path):
    db = tmp_path / "other.db"
    assert process("--db", db, "note", "Wifi", "The password is heron.").status == 0
    assert "--versions" in quoth("note", "wifi", "--db", db, typed="The password is egret.\r\n").out
    assert "heron" not in quoth("show", "Wifi", "--db", db).out
    assert "heron" in quoth("show", "Wifi", "--versions", "--db", db).out
    [hit] = quoth("search", "password", "--json", "--db", db).json
    assert hit["text"] == "The password is egret."
    assert quoth("search", "password", "--json").json == []


def test_search_highlights_its_matches_and_list_filters(quoth, vault, monkeypatch):
    quoth("add", vault("a.md", "Filler words. " * 60 + "The herons nest here. #birds"))
    quoth("note", "Soup", "Lentils.")
    assert quoth("list", "--tag", "birds").out.split()[::3] == ["d1", "a"]
    assert quoth("list", "--kind", "note").out.split()[::3] == ["d2", "Soup"]
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[1;33mherons\x1b[0m" in quoth("search", "heron").out


def test_export_writes_notes_and_reports_and_overwrites_nothing(model, bridge, quoth, tmp_path):
    model()
    quoth(QUESTION)
    for title in ("../a/b", "a b", "CON"):
        quoth("note", title, "Text with a [[link]].")
    folder = tmp_path / "out"
    written = [Path(path) for path in quoth("export", folder, "--json").json]
    assert sorted(str(path.relative_to(folder)) for path in written) == [
        "Agent notes/When did the Arden Bridge open.md",
        "Notes/_CON.md",
        "Notes/a b (d5).md",
        "Notes/a b.md",
        "Reports/When did the Arden Bridge open.md",
    ]
    assert "[^1]" in written[0].read_text()
    note = folder / "Notes/a b.md"
    assert note.read_text() == "# ../a/b\n\nText with a [[link]].\n"
    note.write_text("My edit.")
    assert "a b.md.~1~" in quoth("export", folder).err
    assert [path.read_text() for path in folder.rglob("*~")] == ["My edit."]


def test_stats_add_up_the_recorded_runs(model, bridge, quoth):
    model(quoting("1932"))
    runs = [
        quoth(question, "--json").json for question in (QUESTION, QUESTION, "Arden Bridge age?")
    ]
    stats = quoth("stats", "--json").json
    assert stats["runs_by_engine"] == {"claude": 2, "replay": 1}
    assert stats["stored"] == {"page": 1, "report": 2}
    assert stats["total_cost_usd"] == pytest.approx(
        sum(r["usage"]["total_cost_usd"] for r in runs), abs=1e-6
    )
    assert "1 report replayed" in quoth("stats").out


def test_doctor_passes_a_sound_set_up_with_one_tiny_request_a_model(model, web, quoth):
    server = model(lambda request: "OK")
    outcome = quoth("doctor")
    assert outcome.status == 0 and outcome.out.count("ok ") == 8
    assert sorted(r.body["model"] for r in server.requests) == [
        "claude-haiku-5-5",
        "claude-sonnet-5-6",
    ]
    assert all(request.tokens < 500 for request in server.requests)


def test_doctor_fails_when_only_the_checkers_model_is_missing(model, web, quoth):
    model(lambda request: Failure(404) if "haiku" in request.body["model"] else "OK")
    outcome = quoth("doctor")
    assert outcome.status == 1 and "claude-haiku-5-5, which checks" in outcome.out


def test_an_sqlite_that_is_too_old_is_named(quoth, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 31, 1))
    assert "SQLite 3.35" in quoth("note", "A", "B").err
    outcome = quoth("doctor")
    assert outcome.status == 1 and "SQLite 3.35" in outcome.out and "sound" not in outcome.out


@pytest.mark.parametrize("words", [["Why?", "--offline"], ["Why?", "--deep"], ["doctor"]])
def test_a_key_is_never_advised_where_a_model_is_set_up(model, quoth, words):
    model()
    outcome = quoth(*words, "--model", "extractive")
    assert "ANTHROPIC_API_KEY" not in outcome.out + outcome.err
    assert "Leave out `--model extractive`" in outcome.out + outcome.err


def test_redirected_output_is_utf8_whatever_the_code_page(process, pkb):
    pkb.notes.write("Dose", "Take ≥ 5 µg.")
    os.environ["PYTHONIOENCODING"] = "cp1252"
    assert "Take ≥ 5 µg." in process("show", "Dose", encoding="utf-8").out


def test_commands_work_in_a_folder_that_has_been_deleted(quoth, vault, tmp_path, monkeypatch):
    quoth("add", vault("a.md", "The code is 1111."))
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    for words in (["search", "code"], ["show", "d1"], ["What is the code?"], ["stats"], ["sync"]):
        assert quoth(*words).status == 0, words
    assert quoth("forget", "d1", "--yes").status == 0
    for words in (["add", "notes"], ["list", "--db", "here.db"]):
        assert "current folder has been deleted" in quoth(*words).err


def test_doctor_says_how_to_mend_each_part(model, quoth):
    model(lambda request: Failure(401))
    os.environ["QUOTH_EMBEDDING_MODEL"] = "nobody/nothing"
    Path(os.environ["QUOTH_DB"]).write_text("Not a database. " * 100)
    outcome = quoth("doctor", "--json")
    settings = ["QUOTH_DB", "QUOTH_EMBEDDING_MODEL", "QUOTH_SEARXNG_URL", "ANTHROPIC_API_KEY"]
    settings += [f"QUOTH_{name}_URL" for name in ("OPENALEX", "CROSSREF", "ARXIV", "EUROPEPMC")]
    assert outcome.status == 1
    for check, setting in zip(outcome.json, settings, strict=True):
        assert not check["ok"] and setting in check["detail"]


def test_bytes_that_are_not_text_in_an_argument_do_no_harm(spawn):
    for command in (
        ["note", "caf\udce9", "x"],
        ["search", "caf\udce9"],
        ["caf\udce9?", "--offline"],
    ):
        process = spawn(*command, stdout=subprocess.DEVNULL)
        assert process.wait() in (0, 3), process.stderr.read()


def test_without_onnxruntime_it_installs_searches_by_keyword_and_says_so(process, pkb):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    [needed] = [r for r in map(Requirement, project["dependencies"]) if r.name == "onnxruntime"]
    intel_mac = {"sys_platform": "darwin", "platform_machine": "x86_64"}
    assert not needed.marker.evaluate(intel_mac) and not needed.marker.evaluate(
        {"python_version": "3.15"}
    )
    pkb.notes.write("Wifi", "The password is heron.")
    without = ("-c", "import sys, driver.cli as c; sys.modules['onnxruntime'] = None; c.main()")
    assert "heron" in process("search", "password", python=without).out
    assert "no build for this platform" in process("doctor", "--offline", python=without).out


def test_the_help_has_an_example_of_every_command_and_each_one_parses(quoth):
    out = quoth("--help").out
    examples = [
        shlex.split(line.split(">")[0]) for line in re.findall(r"(?m)^ {12}quoth (.*)", out)
    ]
    assert [name for name, *_ in examples] == list(COMMANDS)
    for name, *arguments in examples:
        parser_for(name).parse_intermixed_args(arguments)
