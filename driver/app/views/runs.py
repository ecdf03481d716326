"""Looking in on work that is under way: its progress, its questions, and stopping it."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from driver.app.activities import Activity
from driver.app.views.ask import Question
from driver.app.visit import Visit

STOP_SECONDS = 3
_TEMPLATES = {"question": "runs/question", "table": "runs/table", "add": "runs/add"}


def show(visit: Visit) -> Response:
    activity = visit.app.activities.get(visit.request.path_params["run"])
    if activity is None:
        return visit.page("runs/gone", 404, question=Question())
    state = activity.state  # read once, since it may end while the page is being made
    if state == "done" and activity.location:
        return visit.redirect(activity.location)
    return visit.page(_TEMPLATES.get(activity.kind, "runs/run"), activity=activity, state=state)


def stop(visit: Visit) -> Response:
    activity = _activity(visit)
    visit.app.activities.stop(activity)
    activity.ended.wait(STOP_SECONDS)
    return visit.redirect(activity.url)


def answer(visit: Visit) -> Response:
    activity = _activity(visit)
    activity.answer(visit.text("prompt"), visit.text("answer"))
    return visit.redirect(activity.url)


def _activity(visit: Visit) -> Activity:
    if activity := visit.app.activities.get(visit.request.path_params["run"]):
        return activity
    raise HTTPException(404, "That is no longer running. History has whatever was finished.")
