"""Who gets in. Any program and any web page on this machine can send to a port on loopback."""

import secrets
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from driver.app.display import templates

HOST = "127.0.0.1"

# A stylesheet needs the cookie like everything else, so a refusal carries its own.
_STYLE = (
    ":root{color-scheme:light dark}body{max-width:34rem;margin:18vh auto;padding:0 1.25rem;"
    "font:1.125rem/1.6 Charter,Georgia,serif;background:light-dark(#fbf9f4,#191816)}"
    "h1{font-weight:400;line-height:1.2}"
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; img-src 'self'; "
    f"style-src 'self' 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


class Gate:
    """Exchanges a token, once, for a cookie that every request must then carry."""

    def __init__(self, port: int, announce: Callable[[str], None]) -> None:
        """`announce` is given an address now, and another whenever the last has been used."""
        self._port = port
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._cookie = f"quoth-{port}"  # a browser shares cookies between ports
        self._session = secrets.token_urlsafe(32)
        self._tokens: set[str] = set()
        self._announce = announce
        self._announce_another()

    def invite(self) -> str:
        """An address that lets one browser in."""
        self._tokens.add(token := secrets.token_urlsafe(24))
        return f"http://{HOST}:{self._port}/?token={token}"

    def guarding(self, site: ASGIApp) -> ASGIApp:
        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            async def send_with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    headers = MutableHeaders(scope=message)
                    headers.update(_HEADERS)
                    # What is forgotten must not live on in the browser's cache.
                    is_static = scope["path"].startswith("/static/")
                    headers["Cache-Control"] = "no-cache" if is_static else "no-store"
                await send(message)

            answer = self._answer(Request(scope)) if scope["type"] == "http" else None
            await (answer or site)(scope, receive, send_with_headers)

        return guarded

    def _answer(self, request: Request) -> Response | None:
        """The response to a request that goes no further."""
        if request.headers.get("host", "").lower() not in self._hosts:  # as after DNS rebinding
            return _refusal(403, "Quoth does not answer to this name")
        is_link = request.method == "GET" and request.headers.get("sec-fetch-dest") == "document"
        if _is_from_elsewhere(request) and not is_link:
            return _refusal(403, "Another site may not do that")
        is_in = _same(request.cookies.get(self._cookie, ""), self._session)
        given = request.query_params.get("token")
        if given is None or request.method != "GET":
            return None if is_in else _refusal(401, "This browser has not been let in")
        token = next((token for token in self._tokens if _same(given, token)), None)
        if not (token or is_in):
            return _refusal(401, "This address has been used, or is from an earlier start")
        if token:
            self._tokens.remove(token)
            if self._announced.endswith(token):
                with suppress(OSError):  # nobody is reading any more
                    self._announce_another()
        response = RedirectResponse("/", 303)
        response.set_cookie(self._cookie, self._session, httponly=True, samesite="lax")
        return response

    def _announce_another(self) -> None:
        self._announced = self.invite()
        self._announce(self._announced)


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _is_from_elsewhere(request: Request) -> bool:
    """A browser sends one of these with whatever is unsafe, and no page can forge either."""
    ours = f"http://{request.headers['host']}"
    site = request.headers.get("sec-fetch-site", "none")
    return site not in ("same-origin", "none") or request.headers.get("origin", ours) != ours


def _refusal(status: int, reason: str) -> Response:
    page = templates.get_template("refused.html").render(reason=reason, style=_STYLE)
    return HTMLResponse(page, status)
