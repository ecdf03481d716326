"""The HTTP server: a socket on loopback, the routes, and stopping cleanly."""

import errno
import os
import signal
import socket
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from driver.app.gate import HOST, Gate
from driver.app.state import App
from driver.app.views import ROUTES
from driver.app.visit import on_http_error
from pkb.errors import UsageError

PORT = 7868
SPARE_PORTS = 10  # tried in order, so that a browser finds the drafts that it kept for one


def listen(port: int | None) -> socket.socket:
    """A socket on this port, or on another if it is busy."""
    first = port or PORT
    if first > 65535:
        raise UsageError(f"A port is a number from 1 to 65535, and {first} is not.")
    for number in range(first, min(first + SPARE_PORTS, 65536)):
        try:
            return _listening(number)
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
    return _listening(0)


def _listening(port: int) -> socket.socket:
    listener = socket.create_server((HOST, port))
    # Connections inherit it. Without it, each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: App, gate: Gate, listener: socket.socket) -> None:
    """Serve until Ctrl-C, SIGTERM or a closed terminal. Runs are stopped first."""

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        app.index_in_background()
        async with app.activities:
            yield

    static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    site = Starlette(
        routes=[*ROUTES, static],
        lifespan=lifespan,
        exception_handlers={HTTPException: on_http_error},
    )
    site.state.app = app
    config = uvicorn.Config(
        gate.guarding(site),
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        h11_max_incomplete_event_size=1_000_000,  # an address may name thousands of documents
        timeout_graceful_shutdown=1,
    )
    server = _Server(config)
    if os.name == "posix" and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        signal.signal(signal.SIGHUP, server.handle_exit)
    # A page is many short calls into SQLite, and after each it waits its turn behind a busy run.
    sys.setswitchinterval(0.0002)
    with suppress(KeyboardInterrupt):
        server.run([listener])


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: object) -> None:
        """A second Ctrl-C skips nothing: a model's process that outlived us would spend on."""
        self.should_exit = True
