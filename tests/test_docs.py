"""The docs' commands and examples run, and they leave nothing out."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from driver.cli.arguments import COMMANDS, parser_for
from eval.fakes.model import call
from eval.fakes.scripts import librarian, report
from eval.fakes.stand_ins import QUESTIONS, add_sample_pages

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def obliging(request):
    if request.tools == ["write_plan"]:
        return call("write_plan", steps=[{"role": "researcher", "task": QUESTIONS[1]}])
    if "write_row" in request.tools:
        return librarian(request)
    if not request.tools:
        return "Done."
    return report(request, list(request.evidence)[:2]) if request.evidence else librarian(request)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda p: p.name
)
def test_every_example_runs(page, checkout, model, web, quoth, process):
    add_sample_pages(web)
    model(obliging)
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            outcome = process(python=("-c", code))
            assert outcome.status == 0, outcome.err
            continue
        for program, *arguments in (shlex.split(line, comments=True) for line in code.splitlines()):
            outcome = {"quoth": lambda a: quoth(*a), "python": lambda a: process(python=a)}[
                program
            ](arguments)
            assert outcome.status == 0, (arguments, outcome.out, outcome.err)


def test_the_readmes_sample_is_what_the_demo_prints(checkout, quoth):
    recipe = (ROOT / "Makefile").read_text().replace("\\\n", " ")
    demo = quoth(*shlex.split(re.search(r"-m driver (.*) --db", recipe)[1])).out
    sample = re.search(r"```text\n(.*?)```", PAGES[0].read_text(), re.DOTALL)[1]
    for stretch in re.split(r"…|\d{4}-\d\d-\d\d", sample):
        assert " ".join(stretch.split()) in " ".join(demo.split())
    assert len(PAGES[0].read_text().splitlines()) <= 150


def test_the_readmes_table_is_what_its_commands_print_with_no_key(checkout, quoth):
    walk = PAGES[0].read_text().partition("## From papers")[2]
    lines = BLOCK.search(walk)[2].splitlines()
    _, table, verified, _ = (quoth(*shlex.split(line, comments=True)[1:]).out for line in lines)
    assert re.search(r"```text\n(.*?)```", walk, re.DOTALL)[1] in table and "Verified." in verified
    assert Path("refs.bib").read_text().count("@article") == 3


def test_every_command_option_and_setting_is_documented():
    manual = (ROOT / "docs/commands.md").read_text()
    for name in [None, *COMMANDS]:
        assert f"quoth {name or ''}" in manual
        for option in set(re.findall(r"--[a-z-]+", parser_for(name).format_help())) - {"--help"}:
            assert option in manual
    source = "".join(
        path.read_text() for path in ROOT.glob("[ptd]*/**/*.py") if "tests" not in path.parts
    )
    for setting in set(re.findall(r"QUOTH_[A-Z_]+", source)):
        assert setting in (ROOT / "docs/settings.md").read_text()


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_example_traces_can_be_made_again(process, tmp_path):
    outcome = process(python=(os.fspath(ROOT / "examples/make_traces.py"), tmp_path))
    assert outcome.out.split() == [
        "answered",
        "scripted-successful.jsonl",
        "failed",
        "scripted-unsuccessful.jsonl",
    ]
    events = re.compile('"event": "(?!bill)(.*?)"')  # a call's bill races with its tools
    for made in tmp_path.glob("scripted-*"):
        kept = ROOT / "examples/traces" / made.name
        assert events.findall(made.read_text()) == events.findall(kept.read_text())
