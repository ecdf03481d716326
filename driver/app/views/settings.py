"""Keys, what was spent and saved, and the checks of the set-up."""

import os
from typing import NamedTuple

from starlette.responses import Response

from driver.app.activities import Activity
from driver.app.visit import Visit
from pkb.errors import UsageError
from pkb.settings import env_files, read_settings, save_key
from tools.run.providers import EXTRACTIVE
from tools.workflows.doctor import examine
from tools.workflows.stats import stats_of


class Key(NamedTuple):
    service: str
    use: str


KEYS = {
    "ANTHROPIC_API_KEY": Key("Anthropic", "Claude researches, and writes the answers."),
    "OPENROUTER_API_KEY": Key("OpenRouter", "Used if there is no key for Anthropic."),
    "TAVILY_API_KEY": Key("Tavily", "Optional: another way to search the web."),
    "OPENALEX_API_KEY": Key("OpenAlex", "Optional: more searches of papers a day."),
}


def show(visit: Visit) -> Response:
    checks = visit.app.activities.leading_to(f"/settings?checked={visit.text('checked')}#checks")
    return visit.page(
        "settings",
        keys=KEYS,
        are_set=KEYS.keys() & read_settings().keys(),
        in_environment=KEYS.keys() & os.environ.keys(),
        config=str(env_files()[0]),
        is_turned_off=(visit.app.model_name or read_settings().get("QUOTH_MODEL")) == EXTRACTIVE,
        stats=stats_of(visit.pkb),
        checks=checks and checks.result,
    )


def set_key(visit: Visit) -> Response:
    name = visit.text("name")
    if name not in KEYS:
        raise UsageError("Quoth has no use for a key of that name.")
    is_removal = bool(visit.text("remove"))
    save_key(name, None if is_removal else visit.text("key").strip())
    notice = f"The {KEYS[name].service} key is {'removed' if is_removal else 'saved'}."
    if is_removal and name in read_settings():
        notice = f"{name} is still set, in the environment or in another file."
    return visit.redirect("/settings", notice)


def doctor(visit: Visit) -> Response:
    app = visit.app

    async def work(activity: Activity) -> None:
        activity.result = await examine(app.path, offline=app.offline, model=app.model_name)
        activity.location = f"/settings?checked={activity.id}#checks"

    doing = "Trying the database, search and the model"
    return visit.start(Activity("doctor", "Check the set-up", doing, "/settings"), work)
