import asyncio
import io
import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from agent import agent
from driver import cli
from eval.fakes.environment import closed_port, sealed_environment
from eval.fakes.model import LoopbackModel
from eval.fakes.scripts import librarian, with_check
from eval.fakes.web import LoopbackWeb
from pkb import PKB
from tools.run.job import Job
from tools.run.request import Request
from tools.run.run import Run
from tools.workflows.roles import RESEARCH_TOOLS

TOOLS = {tool.name: tool for tool in RESEARCH_TOOLS}
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
SEALED = Path(__file__).parent / "sealed"
runpy.run_path(str(SEALED / "sitecustomize.py"))


@pytest.fixture(autouse=True)
def sealed(tmp_path):
    """Every test gets an environment built from an allowlist, and a home of its own."""
    home = tmp_path / "home"
    home.mkdir()
    environment = sealed_environment(home) | {
        "PYTHONPATH": os.pathsep.join([str(SEALED), str(SEALED.parent.parent)]),
        "QUOTH_DB": str(tmp_path / "pkb.db"),
        "QUOTH_SEARXNG_URL": closed_port(),  # until a test starts a web
    }
    with mock.patch.dict(os.environ, environment, clear=True):
        yield
        agent.close()


@pytest.fixture
def pkb():
    with PKB() as opened:
        yield opened


@pytest.fixture
def web():
    """An empty loopback web, which Quoth is set to search."""
    with LoopbackWeb() as server:
        os.environ.update(server.settings)
        yield server


@pytest.fixture
def bridge(web):
    """The address of a page on that web."""
    return web.add(
        "bridge",
        "The Arden Bridge",
        "The Arden Bridge opened in 1932 after six years of work. It spans 503 metres.\n"
        "Engineers doubt that the bridge is safe for heavy trains. "
        "The toll on the bridge is 4 crowns.",
    )


@pytest.fixture
def model():
    """Starts a scripted model, which Quoth is set to call through the real SDK."""
    with ExitStack() as stack:

        def start(script=librarian, *, objects_to=lambda text: False, checked=True):
            server = LoopbackModel(with_check(script, objects_to) if checked else script)
            os.environ.update(stack.enter_context(server).settings)
            return server

        yield start


@pytest.fixture
def vault(tmp_path):
    """Writes a file in a folder of notes, and returns its path."""

    def write(name, text):
        path = write.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    write.path = tmp_path / "vault"
    write.path.mkdir()
    return write


@pytest.fixture
def age(pkb):
    """Moves everything that is stored this many hours into the past."""

    def shift(hours):
        columns = {"documents": "changed checked", "reports": "created", "searches": "searched"}
        for table, names in columns.items():
            for name in names.split():
                earlier = f"strftime('%Y-%m-%dT%H:%M:%f+00:00', {name}, '-{hours} hours')"
                pkb.db.rows(f"UPDATE {table} SET {name} = {earlier}")

    return shift


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def quoth(capsys, monkeypatch):
    """Runs a command line in this process."""

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        try:
            status = cli.run([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Finished(status, *capsys.readouterr())

    return run


@pytest.fixture
def spawn(tmp_path):
    """Starts a command line as a process of its own."""
    processes = []

    def start(*arguments, python=("-m", "driver"), **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        # A shell that runs the tests in the background hands down an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        command = [sys.executable, *python, *map(str, arguments)]
        processes.append(
            subprocess.Popen(command, text=True, **{"cwd": tmp_path} | pipes | options)
        )
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def process(spawn):
    """Runs a command line as a process of its own, to its end."""

    def run(*arguments, **options):
        started = spawn(*arguments, **options)
        out, err = started.communicate(timeout=120)
        return Finished(started.returncode, out, err)

    return run


@pytest.fixture
def in_a_run(pkb):
    """Calls tools as a model would, in one run with no model behind it. Returns their results."""

    def use(*calls, question=""):
        async def main():
            async with Job(Request(question, model="extractive"), pkb) as job:
                run = Run(job)
                return [await TOOLS[call.tool].call(run, call.arguments) for call in calls]

        return asyncio.run(main())

    return use


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    playwright = pytest.importorskip("playwright.sync_api")
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    # This starts before any one test's environment is sealed.
    environment = sealed_environment(tmp_path_factory.mktemp("home"))
    with mock.patch.dict(os.environ, environment, clear=True):
        driver = playwright.sync_playwright().start()
    yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)
    driver.stop()
