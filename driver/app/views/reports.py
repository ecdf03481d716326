"""A report beside its sources; verifying it, and saving it. A table is a report too."""

from dataclasses import replace
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from driver.app.activities import Activity
from driver.app.display import address
from driver.app.views.ask import Question
from driver.app.views.sources import quoted_source
from driver.app.visit import NOT_HERE, Visit, download
from pkb.browsing.threads import thread_of
from pkb.reports import StoredReport
from pkb.threads import in_thread
from tools import exports
from tools.exports import html, markdown
from tools.exports.sharing import without_paths
from tools.workflows.verify import verify_stored, with_live_findings

FORMATS = {"md": "Markdown", "html": "HTML", "json": "JSON"}
REFERENCE_FORMATS = {"bib": "BibTeX", "ris": "RIS"}


def show(visit: Visit) -> Response:
    stored = stored_report(visit)
    if visit.pkb.documents[stored.id].kind == "table":
        return visit.redirect(address("table", stored.ref))
    has_references = any(each.kind in ("page", "file") for each in stored.report.citations)
    return visit.page(
        "report",
        report=stored.report,
        source=quoted_source(visit, stored.report.citations, max(visit.number("quote"), 1)),
        formats=FORMATS | (REFERENCE_FORMATS if has_references else {}),
        **surroundings(visit, stored),
    )


def surroundings(visit: Visit, stored: StoredReport) -> dict[str, Any]:
    """For its page: its thread, the run that made it, and a verification that was asked for."""
    here, activities = visit.request.url.path, visit.app.activities
    run, thread = activities.leading_to(here), thread_of(visit.pkb, stored)
    verifying = activities.leading_to(f"{here}?verified={visit.text('verified')}")
    # A follow-up keeps the choices of its question, and above all its privacy.
    asked = run.asked if run and run.kind == "question" else Question(offline=stored.private)
    return {
        "ref": stored.ref,
        "run": run,
        "is_outdated": bool(stored.outdated),
        "verification": verifying and verifying.result,
        "earlier": [each for each in thread if each.id < stored.id],
        "later": [each for each in thread if each.id > stored.id],
        "again": replace(asked, text=stored.report.question),
        "follow_up": replace(asked, text="", fresh=False, follows=stored.ref),
    }


def save(visit: Visit) -> Response:
    report, format = stored_report(visit).report, visit.request.path_params["format"]
    if format == "txt":  # to paste: without the record that lets a file be verified
        text = markdown.write_visible(without_paths(report))
    elif format in FORMATS | REFERENCE_FORMATS:
        text = exports.render(report, format, visit.pkb.documents.snapshot)
    else:
        raise HTTPException(404, NOT_HERE)
    return download(text, report.question, format)


def verify(visit: Visit) -> Response:
    stored, pkb = stored_report(visit), visit.pkb
    here = visit.request.url.path.removesuffix("/verify")

    async def work(activity: Activity) -> None:
        checked = await in_thread(verify_stored, pkb, stored)
        if not visit.app.offline:
            [checked] = await with_live_findings(pkb, [checked])
        activity.result, activity.location = checked, f"{here}?verified={activity.id}"

    doing = "Checking each quotation against its source"
    return visit.start(Activity("verify", stored.report.question, doing, here), work)


def stylesheet(visit: Visit) -> Response:
    """The exported report's own, which the app's builds on."""
    return Response(html.resource("report.css"), media_type="text/css")


def stored_report(visit: Visit) -> StoredReport:
    if stored := visit.pkb.reports.get(visit.id):
        return stored
    raise HTTPException(404, NOT_HERE)
