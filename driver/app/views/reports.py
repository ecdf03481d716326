"""A report beside its sources; verifying it, and saving it."""

from dataclasses import replace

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


def show(visit: Visit) -> Response:
    stored, activities = _stored(visit), visit.app.activities
    report, here = stored.report, address("report", stored.ref)
    run = activities.leading_to(here)
    verifying = activities.leading_to(f"{here}?verified={visit.text('verified')}")
    # A follow-up keeps the choices of its question, and above all its privacy.
    earlier = run.asked if run else Question(offline=stored.private)
    return visit.page(
        "report",
        stored=stored,
        report=report,
        thread=thread_of(visit.pkb, stored),
        run=run,
        verification=verifying and verifying.result,
        source=quoted_source(visit, report.citations, max(visit.number("quote"), 1)),
        follow_up=replace(earlier, text="", fresh=False, follows=stored.ref),
        as_text=markdown.write_visible(without_paths(report)),
        formats=FORMATS,
    )


def save(visit: Visit) -> Response:
    report, format = _stored(visit).report, visit.request.path_params["format"]
    if format not in FORMATS:
        raise HTTPException(404, NOT_HERE)
    text = exports.render(report, format, visit.pkb.documents.snapshot)
    return download(text, report.question, format)


def verify(visit: Visit) -> Response:
    stored, pkb = _stored(visit), visit.pkb
    here = address("report", stored.ref)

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


def _stored(visit: Visit) -> StoredReport:
    if stored := visit.pkb.reports.get(visit.id):
        return stored
    raise HTTPException(404, NOT_HERE)
