"""The first page, and asking a question."""

from dataclasses import dataclass, field

from starlette.responses import Response

from driver.app import first_run
from driver.app.activities import Activity
from driver.app.display import address
from driver.app.visit import Visit
from pkb.browsing import listing
from pkb.document import QUOTABLE
from pkb.errors import UsageError
from pkb.search.scope import Scope
from tools.run.options import MAX_QUESTION_CHARS

RECENT = 5


@dataclass(frozen=True)
class Question:
    """What the box holds."""

    text: str = ""
    scope: Scope = field(default_factory=Scope)
    papers: bool = False
    deep: bool = False
    offline: bool = False
    fresh: bool = False
    follows: str = ""
    max_cost: float | None = None

    @classmethod
    def of(cls, visit: Visit) -> "Question":
        flags = (bool(visit.text(name)) for name in ("papers", "deep", "offline", "fresh"))
        papers, deep, offline, fresh = flags
        text, follows = visit.text("question").strip(), visit.text("follows")
        return cls(text, visit.scope, papers, deep, offline, fresh, follows, visit.max_cost)


def home(visit: Visit) -> Response:
    pkb = visit.pkb
    return visit.page(
        "ask",
        question=Question.of(visit),
        is_empty=listing.is_empty(pkb.db, QUOTABLE),
        suggestions=[Question(text, offline=True) for text in first_run.questions(visit.uploads)],
        example_table=first_run.table_address(visit.uploads),
        recent=listing.latest(pkb, ("report", "table"), Scope(), 1).items[:RECENT],
    )


def ask(visit: Visit) -> Response:
    app, question = visit.app, Question.of(visit)
    if not question.text:
        raise UsageError("Type a question first.")
    if len(question.text) > MAX_QUESTION_CHARS:
        raise UsageError(
            f"A question may have {MAX_QUESTION_CHARS:,} characters, and this has "
            f"{len(question.text):,}. Put the long text in a note, and ask about that."
        )

    async def work(activity: Activity) -> None:
        activity.result = result = await app.agent.arun(
            question.text,
            papers=question.papers,
            deep=question.deep,
            offline=question.offline or app.offline,
            fresh=question.fresh,
            follow_up=question.follows or False,
            max_cost=question.max_cost,
            listener=activity.listen,
            ask=activity.ask,
            **listing.as_options(question.scope),
        )
        if result.id:
            activity.location = address("report", result.id)
        else:
            activity.message = result.message or "The research did not finish."
        app.index_in_background()

    doing = "Looking in the knowledge base"
    return visit.start(Activity("question", question.text, doing, question), work)
