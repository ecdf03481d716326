"""The HTTP client that pages and services are both asked through."""

import re
import time
from contextlib import aclosing, suppress
from email.utils import parsedate_to_datetime
from http.cookiejar import CookieJar, DefaultCookiePolicy
from urllib.parse import quote

import httpx2

from pkb.settings import mend_proxy_variables
from tools.web.errors import FetchFailed
from tools.web.memory import WebMemory

AGENT = "Quoth"
CONNECT_SECONDS = 5.0
SILENCE_SECONDS = 15.0

_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,text/*;q=0.9,*/*;q=0.5"


def new_client(memory: WebMemory, contact: str, *, direct: bool) -> httpx2.AsyncClient:
    """With `direct`, it goes through no proxy."""
    mend_proxy_variables()
    contact = quote(contact, safe="@:/+~?=&")
    about = "; ".join(filter(None, ["a research assistant, fetching for one person", contact]))
    try:
        return httpx2.AsyncClient(
            headers={"User-Agent": f"{AGENT}/0.2 ({about})", "Accept": _ACCEPT},
            http2=True,
            trust_env=not direct,
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
            timeout=httpx2.Timeout(SILENCE_SECONDS, connect=CONNECT_SECONDS, pool=None),
            verify=memory.certificates(),
        )
    except (ValueError, OSError, httpx2.InvalidURL) as error:
        raise FetchFailed("a proxy variable or SSL_CERT_FILE is set wrongly") from error


async def body_of(response: httpx2.Response, limit: int) -> bytes:
    """The first `limit` bytes. httpx2 inflates a megabyte at a time, so a bomb stops here too."""
    data = bytearray()
    async with aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:
            data += chunk[: limit - len(data)]
            if len(data) == limit:
                break
    return bytes(data)


def retry_after(response: httpx2.Response) -> float | None:
    """The seconds that the server asks to be left alone, whether it gives them or a date."""
    value = response.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]+)?", value):
        return float(value)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return None
