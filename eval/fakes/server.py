"""A small HTTP server on 127.0.0.1: the base of the stand-in web and the stand-in model."""

import socket
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


class LoopbackServer:
    """Serves while it is entered, on a free port, with a thread for each connection."""

    url: str  # "http://127.0.0.1:PORT", once entered

    def handle(self, request: BaseHTTPRequestHandler) -> None:
        """Answer a GET, POST or HEAD. The connection closes on return, which ends the body."""
        raise NotImplementedError

    def __enter__(self) -> Self:
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self._thread = threading.Thread(target=self._server.serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.stop()
        self._thread.join()
        self._server.server_close()


def respond(
    request: BaseHTTPRequestHandler,
    status: int,
    body: bytes,
    content_type: str,
    headers: Mapping[str, str] | None = None,
) -> None:
    """Send a whole response. `headers` may override the type and the length."""
    request.send_response(status)
    usual = {"Content-Type": content_type, "Content-Length": str(len(body)), "Connection": "close"}
    for name, value in {**usual, **(headers or {})}.items():
        request.send_header(name, value)
    request.end_headers()
    if request.command != "HEAD":
        request.wfile.write(body)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # the default of 5 makes a burst of clients wait a second to retry

    def __init__(self, owner: LoopbackServer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.owner = owner
        self._stopping = False

    def server_bind(self) -> None:
        # HTTPServer's own asks DNS for the name of the address, which can take seconds.
        self.socket.bind(("127.0.0.1", 0))
        self.server_port = self.socket.getsockname()[1]

    def serve(self) -> None:
        while not self._stopping:
            self.handle_request()

    def stop(self) -> None:
        # A connection wakes `serve` at once, where `shutdown` would wait for its next poll.
        self._stopping = True
        with suppress(OSError):
            socket.create_connection(("127.0.0.1", self.server_port)).close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.server.owner.handle(self)

    do_POST = do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        pass
