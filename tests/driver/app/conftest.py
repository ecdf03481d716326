import os
from dataclasses import dataclass
from subprocess import Popen

import httpx2
import pytest

PATIENCE = 60  # seconds; only a failing test waits so long


@dataclass
class Served:
    process: Popen
    origin: str = ""

    def address(self):
        """The next address that the command shows."""
        line = self.process.stdout.readline().strip()
        self.origin = line.partition("/?")[0]
        return line


@pytest.fixture
def serve(spawn):
    """Starts `quoth serve` as a process of its own, with the settings that the test has made."""
    started = []
    os.environ["QUOTH_EMBEDDING_MODEL"] = "none"

    def start(*arguments):
        started.append(Served(spawn("serve", "--no-browser", "--debug", *arguments)))
        return started[-1]

    yield start
    for served in started:
        served.process.terminate()
        assert "Traceback" not in served.process.communicate(timeout=PATIENCE)[1]


@pytest.fixture
def client(serve):
    """Starts the app, and returns an HTTP client that it has let in."""

    def start(*arguments):
        served = serve(*arguments)
        address = served.address()
        http = httpx2.Client(base_url=served.origin, follow_redirects=True, timeout=PATIENCE)
        http.get(address).raise_for_status()
        http.served = served
        return http

    return start


@pytest.fixture
def app(browser, serve):
    """Starts the app, and opens it in Chromium. No page may fail, or load from anywhere else."""
    faults = []
    pytest.importorskip("playwright.sync_api").expect.set_options(timeout=PATIENCE * 1000)

    def start(*arguments, width=1280, **options):
        served = serve(*arguments)
        address = served.address()
        viewport = {"width": width, "height": 720}
        context = browser.new_context(base_url=served.origin, viewport=viewport, **options)
        context.set_default_timeout(PATIENCE * 1000)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        context.on("request", lambda r: r.url.startswith(served.origin) or faults.append(r))
        page = context.new_page()
        page.goto(address)
        page.served = served
        return page

    yield start
    for context in browser.contexts:
        context.close()
    assert not faults
