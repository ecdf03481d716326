"""Keeps fetches off the user's own machine and network."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Collection
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Any

import httpx2

from tools.threads import in_thread
from tools.web.errors import FetchFailed
from tools.web.urls import DEFAULT_PORTS

LOOKUP_SECONDS = 4.0

_CARRIES_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))  # mapped, NAT64
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_LOCAL_DOMAINS = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")

Watcher = Callable[[str, dict[str, Any]], Awaitable[None]]


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet, looking inside those that wrap another."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if any(ip in network for network in _CARRIES_IPV4):
            return is_public(str(IPv4Address(ip.packed[-4:])))
        # 6to4 reaches whatever IPv4 address it names, and older Pythons call it global.
        return ip in _GLOBAL_UNICAST and ip.is_global and not ip.sixtofour
    # Older Pythons also call most of 192.0.0.0/24 global, where one cloud keeps its metadata.
    return ip.is_global and not ip.is_multicast and ip.packed[:3] != b"\xc0\0\0"


def looks_public(host: str) -> bool:
    """Whether a host could be public, going by its spelling alone."""
    try:
        return is_public(host)
    except ValueError:
        name = host.rstrip(".")
        _, dot, ending = name.rpartition(".")
        # A last label that starts with a digit is an IP address in disguise, such as 0x7f.1.
        return bool(dot) and not ending[:1].isdigit() and not name.endswith(_LOCAL_DOMAINS)


class Guard:
    def __init__(self, allow_hosts: Collection[str]) -> None:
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
