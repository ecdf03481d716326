"""Keeps fetches off the user's own machine and network."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Collection
from typing import Any

import httpx2

from pkb.threads import in_thread
from tools.web.errors import FetchFailed
from tools.web.urls import DEFAULT_PORTS, canonical, is_public, looks_public

LOOKUP_SECONDS = 4.0

Watcher = Callable[[str, dict[str, Any]], Awaitable[None]]


class Guard:
    def __init__(self, allow_hosts: Collection[str], mirrors: Collection[str] = ()) -> None:
        self._mirrors = tuple(canonical(base).rstrip("/") + "/" for base in mirrors)
        self._allowed = {entry.strip().lower() for entry in allow_hosts}

    async def admit(self, url: httpx2.URL) -> Watcher:
        """Refuse a private address, or return the `trace` extension that its request must carry.

        The name is checked first, so that a private host is not even connected to. DNS may answer
        otherwise the second time, so the watcher checks the socket too, before a byte is sent.
        A proxy makes that connection for us, out of sight: there the first check is the only one,
        and a name that only the proxy can resolve is left to it.
        """
        if url.scheme not in DEFAULT_PORTS or not url.host:
            raise FetchFailed("it is not an http or https address")
        host, port = url.raw_host.decode(), url.port or DEFAULT_PORTS[url.scheme]
        if not 0 < port < 2**16:
            raise FetchFailed("it is not a valid address")
        written = f"[{host}]" if ":" in host else host
        listed = bool(self._allowed & {host, written, f"{written}:{port}"})
        listed = listed or canonical(str(url)).startswith(self._mirrors)
        refusal = FetchFailed(
            f"it is a private address; to allow it, add {written}:{port} to QUOTH_ALLOW_HOSTS"
        )
        if not listed and not looks_public(host):
            raise refusal
        addresses = await _resolve(host)
        if not listed and not all(map(is_public, addresses)):
            raise refusal
        direct = False

        async def watch(event: str, details: dict[str, Any]) -> None:
            nonlocal direct
            if event.endswith(".connect_tcp.started"):
                direct = (details["host"], details["port"]) == (host, port)
                if direct and not addresses:
                    raise FetchFailed(f"the name {host} could not be found")
            elif event.endswith(".connect_tcp.complete") and direct and not listed:
                stream = details["return_value"]
                peer = stream.get_extra_info("server_addr")
                if not peer or not is_public(peer[0]):
                    await stream.aclose()
                    raise refusal

        return watch


async def _resolve(host: str) -> list[str]:
    # Not the loop's own look-up: with DNS down, its thread would hold up the program's exit.
    try:
        async with asyncio.timeout(LOOKUP_SECONDS):
            found = await in_thread(socket.getaddrinfo, host, None)
    except (OSError, UnicodeError):
        return []
    return [str(address[0]) for *_, address in found]
