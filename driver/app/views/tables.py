"""Tables of evidence: setting one out, filling it, and reading it."""

from dataclasses import dataclass, field
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from driver.app import first_run
from driver.app.activities import Activity
from driver.app.display import address
from driver.app.views import reports
from driver.app.views.sources import quoted_source
from driver.app.visit import NOT_HERE, Visit, download, query_of
from pkb.browsing import listing
from pkb.browsing.sorting import sorted_rows
from pkb.document import QUOTABLE
from pkb.errors import UsageError
from pkb.search.scope import Scope
from pkb.table import Row, Table, title_of
from pkb.threads import run_blocking
from tools.exports import table as exports
from tools.run.events import Event, RowFilled, TablePlanned
from tools.workflows.table.plan import columns_of

ROWS = 50  # on a page
FORMATS = {"csv": "CSV", **reports.FORMATS}
NO_DOCUMENTS = "Choose the documents that are to be the rows."
NO_COLUMNS = "Type a column."


@dataclass(frozen=True)
class Draft:
    """What the form holds."""

    scope: Scope
    typed: list[str]
    extends: str = ""  # the id of a table, whose rows and columns it has
    kept: tuple[str, ...] = ()

    @classmethod
    def of(cls, visit: Visit) -> "Draft":
        typed = list(filter(None, map(str.strip, visit.text("columns").splitlines())))
        if not (ref := visit.text("table")):
            return cls(visit.scope, typed)
        table = _table(visit, visit.pkb.documents.identify(ref))
        ids = [int(row.document[1:]) for row in table.rows]
        scope = Scope.of([entry.id for entry in visit.pkb.documents.describe(ids)])
        return cls(scope, typed, ref, table.columns)

    @property
    def columns(self) -> tuple[str, ...]:
        """Raises UsageError, saying what is missing, until a table can be made of it."""
        if not self.scope:
            raise UsageError(NO_DOCUMENTS)
        if not (self.kept or self.typed):
            raise UsageError(NO_COLUMNS)
        return columns_of([*self.kept, *self.typed])


@dataclass
class Filling:
    """A table that is being filled."""

    columns: tuple[str, ...]
    total: int = 0
    rows: dict[int, Row] = field(default_factory=dict)  # by index

    @property
    def so_far(self) -> Table:
        """The latest page of it."""
        rows = tuple(row for _, row in sorted(self.rows.copy().items())[-ROWS:])
        return Table(self.columns, rows, (), "partial", "", "")


def index(visit: Visit) -> Response:
    found = listing.latest(visit.pkb, ("table",), Scope(), visit.page_number)
    return visit.page("tables/index", listing=found, example=first_run.table_address(visit.uploads))


def new(visit: Visit) -> Response:
    draft, plan, missing = Draft(Scope(), []), None, ""
    try:
        draft = Draft.of(visit)
        options = listing.as_options(draft.scope)
        plan = run_blocking(visit.app.agent.aestimate(draft.columns, **options))
    except UsageError as error:
        missing = str(error)
    return visit.page(
        "tables/new",
        draft=draft,
        plan=plan,
        missing=missing,
        latest=listing.latest(visit.pkb, QUOTABLE, Scope(), 1).items,
    )


def fill(visit: Visit) -> Response:
    app, draft = visit.app, Draft.of(visit)
    filling, limit = Filling(draft.columns), visit.max_cost

    async def work(activity: Activity) -> None:
        def listen(event: Event) -> None:
            if isinstance(event, TablePlanned):
                filling.total = event.rows
            elif isinstance(event, RowFilled):
                filling.rows[event.index] = event.row
            activity.listen(event)
            if filling.total:  # rows are read side by side, so no one row's step says much
                activity.progress("Filling the rows")(len(filling.rows), filling.total)

        options: dict[str, Any] = listing.as_options(draft.scope) | {"max_cost": limit}
        result = await app.agent.atable(filling.columns, listener=listen, ask=None, **options)
        if result.id:
            activity.result, activity.location = result, address("table", result.id)
        else:
            activity.message = result.message or "No row could be filled."

    again = {"table": draft.extends} if draft.extends else {}
    again |= {"columns": "\n".join(draft.typed)}
    back = f"/tables/new?{query_of(Scope() if draft.extends else draft.scope, **again)}"
    title = title_of(filling.columns)
    return visit.start(Activity("table", title, "Choosing the rows", back, result=filling), work)


def show(visit: Visit) -> Response:
    table, page = _table(visit, visit.id), visit.page_number
    sort = min(visit.number("sort", -1), len(table.columns))
    rows = list(zip(table.names, table.rows, strict=True))
    if sort >= 0:
        rows = sorted_rows(table, sort, descending=visit.text("order") == "down")
    page = max(min(page, -(-len(rows) // ROWS)), 1)
    return visit.page(
        "tables/table",
        table=table,
        rows=rows[(page - 1) * ROWS : page * ROWS],
        page=page,
        has_more=page * ROWS < len(rows),
        sort=sort,
        source=quoted_source(visit, table.citations, visit.number("quote")),
        formats=FORMATS,
        **reports.surroundings(visit, reports.stored_report(visit)),
    )


def save(visit: Visit) -> Response:
    table, format = _table(visit, visit.id), visit.request.path_params["format"]
    if format not in FORMATS:
        return reports.save(visit)
    text = exports.render(table, format, visit.pkb.documents.snapshot)
    return download(text, table.title, format)


def _table(visit: Visit, id: int) -> Table:
    if table := visit.pkb.tables.get(id):
        return table
    raise HTTPException(404, NOT_HERE)
