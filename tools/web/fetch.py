"""Fetching one page: politely, within limits, and with a plain reason when it fails."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from weakref import WeakValueDictionary

import httpx2

from pkb.content import Content
from pkb.errors import Unreadable
from pkb.readers import read_bytes
from pkb.readers.formats import PDF
from pkb.threads import in_thread
from tools.web.errors import FetchFailed
from tools.web.guard import Guard
from tools.web.http import SILENCE_SECONDS, body_of, new_client, retry_after
from tools.web.memory import WebMemory
from tools.web.robots import Robots
from tools.web.urls import canonical, is_local
from tools.web.walls import forwarding_address, wall

MAX_BYTES = 50_000_000  # after decompression
MAX_ROBOTS_BYTES = 512_000  # the rest is ignored, as RFC 9309 allows
MAX_REDIRECTS = 10
MAX_PER_HOST = 4
TOTAL_SECONDS = 30.0  # robots.txt, every redirect and the body
READING_SECONDS = 60.0  # turning the bytes into text


@dataclass(frozen=True)
class Page:
    url: str  # canonical, after redirects
    content: Content
    etag: str
    last_modified: str
    pdf: bytes  # empty for any other format


class Fetcher:
    """Fetches pages concurrently, on one event loop."""

    def __init__(
        self,
        allow_hosts: Collection[str],
        contact: str = "",
        memory: WebMemory | None = None,
        mirrors: Collection[str] = (),
    ) -> None:
        """`mirrors` are base addresses that the user has set, and which may be private."""
        self._memory = memory or WebMemory()
        self._contact = contact
        self._guard = Guard(allow_hosts, mirrors)
        self._robots = Robots(self._memory)
        self._slots: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._clients: dict[bool, httpx2.AsyncClient] = {}  # by whether they are for local hosts

    async def fetch(
        self,
        url: str,
        *,
        robots: bool,
        etag: str = "",
        last_modified: str = "",
        on_download: Callable[[], None] = lambda: None,
    ) -> Page | None:
        """The page, or None if the validators show it unchanged. Raises only FetchFailed.

        The validators are sent to `url` alone: wherever it redirects to is another page.
        """
        validators = {"If-None-Match": etag, "If-Modified-Since": last_modified}
        validators = {name: value for name, value in validators.items() if value}
        try:
            async with asyncio.timeout(TOTAL_SECONDS) as clock:
                download = await self._download(httpx2.URL(url.strip()), robots, validators, clock)
        except FetchFailed:
            raise
        except Exception as error:  # a stranger's server can provoke errors that httpx2 never names
            raise FetchFailed(_reason(error)) from error
        if download is None:
            return None
        on_download()
        response, data = download
        final = canonical(str(response.url))
        try:
            async with asyncio.timeout(READING_SECONDS):
                content = await in_thread(_read, data, final, _header(response, "Content-Type"))
        except FetchFailed:
            raise
        except TimeoutError as error:
            raise FetchFailed(f"it took more than {READING_SECONDS:g} seconds to read") from error
        except Exception as error:
            raise FetchFailed(f"it could not be read ({type(error).__name__})") from error
        etag, last_modified = _header(response, "ETag"), _header(response, "Last-Modified")
        pdf = data if content.reader == PDF.reader else b""
        return Page(final, content, etag, last_modified, pdf)

    async def aclose(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    async def _download(
        self, url: httpx2.URL, robots: bool, validators: dict[str, str], clock: asyncio.Timeout
    ) -> tuple[httpx2.Response, bytes] | None:
        # Some publishers redirect until their cookie comes back. It lasts for this fetch only.
        cookies = httpx2.Cookies()
        asked = canonical(str(url))
        for _ in range(MAX_REDIRECTS + 1):
            if robots:
                await self._robots.check(url, partial(self._robots_text, clock=clock))
            headers = validators if canonical(str(url)) == asked else {}
            async with self._get(url, headers, cookies, clock) as response:
                status = response.status_code
                if response.next_request:
                    url = response.next_request.url
                    continue
                if status == 304 and headers:
                    return None
                if status == 403 and not self._contact:
                    raise FetchFailed(
                        "the site answered 403; some, such as Wikipedia, ask for a contact address "
                        "in QUOTH_CONTACT"
                    )
                if status not in (200, 203):  # a 202 is how some firewalls serve their challenge
                    gone, pause = status in (404, 410), retry_after(response)
                    raise FetchFailed(f"the site answered {status}", gone, pause)
                too_large = FetchFailed(f"it is larger than {MAX_BYTES / 1e6:g} MB")
                if int(response.headers.get("Content-Length", 0)) > MAX_BYTES:
                    raise too_large
                data = await body_of(response, MAX_BYTES + 1)
                if len(data) > MAX_BYTES:
                    raise too_large
            onward = forwarding_address(data, _header(response, "Content-Type"))
            if not onward or canonical(str(url.join(onward))) == canonical(str(url)):
                return response, data
            url = url.join(onward)
        raise FetchFailed(f"it redirects more than {MAX_REDIRECTS} times")

    async def _robots_text(self, url: httpx2.URL, clock: asyncio.Timeout) -> str:
        """As RFC 9309 has it, a missing file allows everything and a failing one nothing."""
        cookies = httpx2.Cookies()
        try:
            for _ in range(MAX_REDIRECTS + 1):
                async with self._get(url, {"Accept": "text/plain,*/*"}, cookies, clock) as response:
                    if response.next_request:
                        url = response.next_request.url
                    elif response.is_success:
                        data = await body_of(response, MAX_ROBOTS_BYTES)
                        return data.decode("utf-8-sig", "replace")
                    elif response.is_server_error:
                        raise FetchFailed(
                            f"the site answered {response.status_code} for robots.txt"
                        )
                    else:
                        break
        except httpx2.HTTPError as error:
            raise FetchFailed(_reason(error)) from error
        return ""

    @asynccontextmanager
    async def _get(
        self,
        url: httpx2.URL,
        headers: dict[str, str],
        cookies: httpx2.Cookies,
        clock: asyncio.Timeout,
    ) -> AsyncIterator[httpx2.Response]:
        """One guarded request, its body still unread. Nothing is sent by any other way."""
        local = is_local(str(url))
        if local not in self._clients:
            self._clients[local] = new_client(self._memory, self._contact, direct=local)
        client = self._clients[local]
        async with self._slot(url.host, clock):
            watcher = await self._guard.admit(url)
            request = client.build_request(
                "GET", url, headers=headers, extensions={"trace": watcher}
            )
            cookies.set_cookie_header(request)
            async with aclosing(await client.send(request, stream=True)) as response:
                cookies.extract_cookies(response)
                yield response

    @asynccontextmanager
    async def _slot(self, host: str, clock: asyncio.Timeout) -> AsyncIterator[None]:
        """A turn at the host. The clock stops meanwhile: our own queue is not the page's fault."""
        now = asyncio.get_running_loop().time
        left = (clock.when() or 0) - now()
        clock.reschedule(None)
        slots = self._slots.setdefault(host, asyncio.Semaphore(MAX_PER_HOST))
        async with slots:
            clock.reschedule(now() + left)
            yield


def _header(response: httpx2.Response, name: str) -> str:
    """The header's value, if it is fit to store and to send back."""
    value: str = response.headers.get(name, "")
    return value if value.isascii() and value.isprintable() else ""


def _read(data: bytes, url: str, content_type: str) -> Content:
    try:
        content = read_bytes(data, url=url, content_type=content_type)
    except Unreadable as error:
        raise FetchFailed(wall(data, content_type, Content("", ())) or str(error)) from error
    if reason := wall(data, content_type, content):
        raise FetchFailed(reason)
    return content


def _reason(error: Exception) -> str:
    """Our own words for the error: its message may quote the server, or a proxy's password."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    match error:
        case _ if cause:
            return "its certificate could not be verified"
        case TimeoutError():
            return f"it took more than {TOTAL_SECONDS:g} seconds"
        case httpx2.ConnectError() | httpx2.ConnectTimeout():
            return "the site could not be reached"
        case httpx2.TimeoutException():
            return f"the site was silent for {SILENCE_SECONDS:g} seconds"
        case httpx2.ProxyError():
            return "the proxy refused it"
        case httpx2.DecodingError():
            return "its compressed data is damaged"
        case httpx2.TransportError():
            return "the connection broke off"
        case httpx2.InvalidURL() | UnicodeError():
            return "it is not a valid address"
    return f"it could not be fetched ({type(error).__name__})"
