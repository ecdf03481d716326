"""Asking a service's API: in turn, within limits, and with a plain reason when it fails."""

import asyncio
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager, aclosing
from typing import ClassVar, TypeVar

import httpx2

from tools.web.errors import FetchFailed, ServiceFailed
from tools.web.http import body_of, new_client, retry_after
from tools.web.memory import WebMemory
from tools.web.pace import PATIENCE_SECONDS, Turn, turn_at
from tools.web.urls import is_local

ANSWER_SECONDS = 15.0
MAX_BYTES = 20_000_000
REST_SECONDS = 30.0  # after silence, or throttling that names no time

T = TypeVar("T")


class Service:
    """The base of each service. Its key goes in a header, and no error quotes a request."""

    name: ClassVar[str]
    setting: ClassVar[str]  # replaces `address`
    address: ClassVar[str]
    key_setting: ClassVar[str] = ""
    spacing: ClassVar[float]  # seconds between requests

    def __init__(self, settings: Mapping[str, str], memory: WebMemory) -> None:
        self.is_configured = self.setting in settings
        self.base = settings.get(self.setting, self.address).rstrip("/")
        self.contact = settings.get("QUOTH_CONTACT", "")
        self._key = settings.get(self.key_setting, "")
        self._memory = memory

    def turn(self, spacing: float = 0) -> AbstractAsyncContextManager[Turn]:
        """A key has a budget of its own, so setting one ends a keyless rest."""
        identity = f"{self.name} {self.base} {bool(self._key)}"
        return turn_at(self.name, identity, max(spacing, self.spacing))

    async def ask(
        self,
        path: str,
        parse: Callable[[bytes], T],
        parameters: Mapping[str, str | int] | None = None,
        *,
        body: object = None,
        if_missing: T | None = None,
        spacing: float = 0,
    ) -> T:
        """The parsed answer, or for a 404, `if_missing` if it is given. Raises ServiceFailed."""
        for is_retry in (False, True):
            async with self.turn(spacing) as turn:
                response, data = await self._send(self.base + path, parameters, body, turn)
                status, pause = response.status_code, retry_after(response)
                turn.spacing = _stated_spacing(response)
                if status == 429 and pause is None:
                    pause = _until_reset(response) or (REST_SECONDS if is_retry else 1)
                if response.is_error and pause is not None:
                    turn.rest(pause, self._refusal(status, pause))
            if response.is_success or pause is None or pause > PATIENCE_SECONDS:
                break
        if status == 404 and if_missing is not None:
            return if_missing
        if status != 200:
            raise ServiceFailed(f"{self.name} {self._refusal(status, pause)}")
        try:
            return parse(data)
        except (ValueError, LookupError, TypeError, AttributeError, SyntaxError) as error:
            raise ServiceFailed(f"{self.name} sent a malformed answer{self._advice}") from error
        except RecursionError as error:
            raise ServiceFailed(f"{self.name} sent an answer nested too deeply") from error

    @property
    def _advice(self) -> str:
        return f"; check {self.setting}" if self.is_configured else ""

    def _refusal(self, status: int, pause: float | None) -> str:
        if status in (401, 403) and self._key:
            return f"refused the key; check {self.key_setting}"
        if status in (432, 433) or (status == 429 and self.key_setting and (pause or 0) > 600):
            advice = "" if self._key else f" (a free {self.key_setting} raises it)"
            return f"says that your budget is spent{advice}"
        return "is throttling requests" if status == 429 else f"answered {status}"

    async def _send(
        self, url: str, parameters: Mapping[str, str | int] | None, body: object, turn: Turn
    ) -> tuple[httpx2.Response, bytes]:
        if not re.fullmatch(r"[!-~]*", self._key):
            raise ServiceFailed(
                f"{self.name}'s key has a stray character; check {self.key_setting}"
            )
        headers = {"Accept": "*/*"} | (
            {"Authorization": f"Bearer {self._key}"} if self._key else {}
        )
        try:
            client = new_client(self._memory, self.contact, direct=is_local(self.base))
            async with asyncio.timeout(ANSWER_SECONDS), client:
                method = "GET" if body is None else "POST"
                request = client.build_request(
                    method, url, params=parameters, json=body, headers=headers
                )
                for _ in range(3):  # a merged record redirects, and no answer leads elsewhere
                    async with aclosing(await client.send(request, stream=True)) as response:
                        onward = response.next_request
                        if not onward or onward.url.netloc != request.url.netloc:
                            return response, await body_of(response, MAX_BYTES)
                        request = onward
                return response, b""
        except (TimeoutError, httpx2.ReadTimeout):
            turn.rest(REST_SECONDS, "did not answer in time")
            raise ServiceFailed(f"{self.name} did not answer in time") from None
        except FetchFailed as error:
            raise ServiceFailed(f"{self.name} is unreachable: {error}") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ExceptionGroup):
            raise ServiceFailed(f"{self.name} is unreachable{self._advice}") from None


def _stated_spacing(response: httpx2.Response) -> float:
    """From Crossref's headers, which give a number of requests and an interval."""
    limit, interval = (response.headers.get(f"X-Rate-Limit-{n}", "") for n in ("Limit", "Interval"))
    found = re.fullmatch(r"([1-9][0-9]{0,5}) ([0-9]{1,4})s", f"{limit} {interval}")
    return min(int(found[2]) / int(found[1]), PATIENCE_SECONDS) if found else 0


def _until_reset(response: httpx2.Response) -> float:
    """From OpenAlex's headers: the seconds until a spent budget is renewed."""
    left, reset = (response.headers.get(f"X-RateLimit-{n}", "") for n in ("Remaining", "Reset"))
    return int(reset) if left == "0" and re.fullmatch(r"[0-9]{1,12}", reset) else 0
