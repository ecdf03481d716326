"""One request as a view sees it. Views are plain functions, and each runs on a thread."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from starlette.datastructures import FormData, ImmutableMultiDict, QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from driver.app.activities import Activity, Work, explained
from driver.app.display import KINDS, templates
from driver.app.state import App
from pkb import PKB
from pkb.browsing import listing
from pkb.documents import Entry
from pkb.errors import UsageError
from pkb.paths import short_path
from pkb.readers.limits import MB
from pkb.search.scope import Scope
from pkb.threads import in_thread
from pkb.uploads import Uploads
from tools.run.budget import Limits

FORM_BYTES = 10 * MB
FORM_FILES = 2000
FORM_FIELDS = 20_000
LAST_PAGE = 1_000_000
QUICK_SECONDS = 0.3  # work that ends this soon gets no page of progress

NOT_HERE = "There is nothing at this address. It may have been forgotten, or its file removed."


class Visit:
    def __init__(self, request: Request, form: FormData | None = None) -> None:
        self.request = request
        self.app: App = request.app.state.app
        # What the user filled in: the form that was posted, or else the query string.
        self.fields: ImmutableMultiDict[str, Any] = request.query_params if form is None else form

    @cached_property
    def pkb(self) -> PKB:
        return self.app.agent.pkb

    @cached_property
    def uploads(self) -> Uploads:
        return Uploads(self.pkb.db)

    @property
    def id(self) -> int:
        """The document that the path names."""
        id: int = self.request.path_params["id"]
        if id >= 2**63:
            raise HTTPException(404, NOT_HERE)
        return id

    def text(self, name: str) -> str:
        value = self.fields.get(name, "")
        return _cleaned(value)

    def texts(self, name: str) -> list[str]:
        values = (_cleaned(value).strip() for value in self.fields.getlist(name))
        return list(dict.fromkeys(filter(None, values)))

    def number(self, name: str, default: int = 0) -> int:
        value = self.text(name).strip()
        return int(value) if value.isascii() and value.isdigit() and len(value) < 10 else default

    @property
    def page_number(self) -> int:
        return min(max(self.number("page"), 1), LAST_PAGE)

    @property
    def scope(self) -> Scope:
        tag, since, until = (self.text(name).strip() for name in ("tag", "since", "until"))
        return Scope.of(self.texts("in"), tag, since, until, self.texts("where"))

    @property
    def max_cost(self) -> float | None:
        """None for the default."""
        try:
            typed = self.text("max_cost").strip()
            return Limits(dollars=float(typed)).dollars if typed else None
        except ValueError:
            raise UsageError("The cost limit must be a number of dollars.") from None

    @cached_property
    def folders(self) -> list[str]:
        return listing.folders(self.pkb.db)

    @cached_property
    def tags(self) -> list[str]:
        return listing.tags(self.pkb.db)

    def chosen(self, scope: Scope) -> list[Entry]:
        """The documents that a scope names by id."""
        ids = [int(name[1:]) for name in scope.in_ if re.fullmatch(r"d[0-9]{1,15}", name)]
        return self.pkb.documents.describe(ids)

    def shown(self, source: str) -> str:
        """A path or an address as the user knows it. Nothing, for what was written in Quoth."""
        if source.partition(":")[0] in KINDS:
            return ""
        return self.uploads.name_of(source) or short_path(source)

    def url(self, **changes: object) -> str:
        """This page's address with some parameters changed. None removes one."""
        kept = [(k, v) for k, v in self.request.query_params.multi_items() if k not in changes]
        query = urlencode([*kept, *((k, v) for k, v in changes.items() if v is not None)])
        return f"{self.request.url.path}?{query}".removesuffix("?")

    def page(self, template: str, status: int = 200, **values: object) -> Response:
        notice = self.app.notices.pop(self.request.url.path, "")
        page = templates.get_template(f"{template}.html")
        return HTMLResponse(page.render(visit=self, app=self.app, notice=notice, **values), status)

    def redirect(self, location: str, notice: str = "") -> Response:
        if notice:
            self.app.notices[urlsplit(location).path] = notice
        if self._is_from_script:
            return JSONResponse({"location": location})
        return RedirectResponse(location, 303)

    def start(self, activity: Activity, work: Work) -> Response:
        self.app.activities.start(activity, work)
        activity.ended.wait(QUICK_SECONDS)
        return self.redirect(activity.url)

    def problem(self, status: int, message: str) -> Response:
        if self._is_from_script:
            return JSONResponse({"error": message}, status)
        return self.page("problem", status, message=message, code=status)

    @property
    def _is_from_script(self) -> bool:
        return self.request.headers.get("accept") == "application/json"


def _cleaned(value: object) -> str:
    """No path may hold a null, and a file is no text."""
    return value.replace("\r\n", "\n").replace("\0", "") if isinstance(value, str) else ""


View = Callable[[Visit], Response]


def get(path: str, view: View) -> Route:
    async def endpoint(request: Request) -> Response:
        return await in_thread(_respond, view, Visit(request))

    return Route(path, endpoint, methods=["GET"])


def post(path: str, view: View, max_bytes: int = FORM_BYTES) -> Route:
    async def endpoint(request: Request) -> Response:
        if "transfer-encoding" in request.headers:
            raise HTTPException(411, "A request must say how long it is.")
        if int(request.headers.get("content-length", 0)) > max_bytes:
            raise HTTPException(413, f"That is over {max_bytes // MB} MB, the most at one time.")
        limits = {"max_files": FORM_FILES, "max_fields": FORM_FIELDS, "max_part_size": FORM_BYTES}
        try:
            async with request.form(**limits) as form:
                return await in_thread(_respond, view, Visit(request, form))
        except ClientDisconnect:
            return Response(status_code=400)

    return Route(path, endpoint, methods=["POST"])


def _respond(view: View, visit: Visit) -> Response:
    try:
        return view(visit)
    except HTTPException:
        raise
    except Exception as error:
        return visit.problem(400 if isinstance(error, UsageError) else 500, explained(error))


def on_http_error(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message = NOT_HERE if error.detail == "Not Found" else error.detail
    return Visit(request).problem(error.status_code, message)


def download(text: str, title: str, suffix: str) -> Response:
    """A file to save, named after a title."""
    name = "-".join("".join(c if c.isalnum() else " " for c in title).split())[:60].strip("-")
    disposition = f"attachment; filename*=UTF-8''{quote(name or 'quoth')}.{suffix}"
    headers = {"Content-Disposition": disposition}
    return Response(text, headers=headers, media_type="application/octet-stream")


def query_of(scope: Scope, **more: str) -> QueryParams:
    """A scope as `Visit.scope` reads it."""
    named = [(name, value) for name in ("tag", "since", "until") if (value := getattr(scope, name))]
    where = [("where", f"{key}={value}") for key, value in scope.where]
    return QueryParams([*(("in", name) for name in scope.in_), *named, *where, *more.items()])
