"""The lists: what is in the library, and what has been asked."""

from collections.abc import Sequence

from starlette.responses import Response

from driver.app.visit import Visit, query_of
from pkb.browsing import listing
from pkb.document import QUOTABLE, Kind
from pkb.errors import UsageError

READ: tuple[Kind, ...] = (*QUOTABLE, "agent-note")
WRITTEN: tuple[Kind, ...] = ("report", "table")


def library(visit: Visit) -> Response:
    return _list(visit, "library", READ)


def history(visit: Visit) -> Response:
    return _list(visit, "history", WRITTEN)


def _list(visit: Visit, template: str, kinds: Sequence[Kind]) -> Response:
    pkb, typed, page = visit.pkb, visit.text("q"), visit.page_number
    chosen = [kind for kind in kinds if kind == visit.text("kind")] or kinds
    found, scope_query, problem = listing.Listing([], 1, False), "", ""
    try:
        scope_query = str(query_of(visit.scope))
        if typed.strip():
            found = listing.found(pkb, typed, chosen, visit.scope, page)
        else:
            found = listing.latest(pkb, chosen, visit.scope, page)
    except UsageError as error:  # as a date that is half typed; the form must stay
        problem = str(error)
    return visit.page(
        template,
        listing=found,
        kinds=kinds,
        is_empty=listing.is_empty(pkb.db, kinds),
        scope_query=scope_query,
        problem=problem,
    )
