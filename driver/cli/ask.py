"""`quoth "question"`."""

import re
import sys
from argparse import Namespace

from agent import Agent
from driver.cli import DONE, FAILED, UNANSWERED
from driver.cli.arguments import scope_options
from driver.cli.progress import Watcher
from driver.cli.rendering import print_report
from driver.cli.terminal import print_json, remark, say
from pkb.report import Report
from pkb.settings import read_settings
from tools.run import user
from tools.run.providers import EXTRACTIVE, how_to_turn_on
from tools.run.result import Result

_EXIT = {"answered": DONE, "partial": DONE, "failed": FAILED}


def ask(arguments: Namespace) -> int:
    words, follow_up = arguments.question, arguments.follow_up
    if isinstance(follow_up, str) and not re.fullmatch(r"d\d+|last", follow_up):
        words, follow_up = [follow_up, *words], True  # `--follow-up "and why?"`

    drafts_on_screen = arguments.confirm and sys.stdout.isatty() and not arguments.json

    with Watcher() as watcher, Agent(db=arguments.db, **watcher.options) as agent:

        def confirm(draft: Report) -> bool:
            if not drafts_on_screen:
                return user.approve_draft(draft, watcher.ask)
            with watcher.paused():
                print_report(draft)
                return user.is_yes(user.ask(f"\n{user.KEEP}"))

        result = agent.run(
            " ".join(words),
            with_=arguments.with_,
            offline=arguments.offline,
            fresh=arguments.fresh,
            deep=arguments.deep,
            papers=arguments.papers,
            follow_up=follow_up,
            confirm=confirm if arguments.confirm else False,
            model=arguments.model,
            max_cost=arguments.max_cost,
            max_steps=arguments.max_steps,
            max_seconds=arguments.max_seconds,
            out=arguments.out,
            **scope_options(arguments),
        )
    if arguments.json:
        print_json(result.as_dict())
    else:
        if result.report and not (drafts_on_screen and result.engine != "replay"):
            print_report(result.report)
        _print_closing(result, arguments)
    if result.status == "failed":
        remark(f"quoth: {result.message}")
    return _EXIT.get(result.status, UNANSWERED)


def _print_closing(result: Result, arguments: Namespace) -> None:
    if result.report:
        say()
        if result.message:
            say(result.message, " --fresh asks again." if result.engine == "replay" else "")
        if result.report.model == EXTRACTIVE:
            # A run that was cut short gives an extractive report too, though it had a model.
            advice = "" if result.engine == "claude" else how_to_turn_on(read_settings())
            say((f"Extractive report. {advice}", "yellow"))
    elif result.status == "needs_clarification":
        say(("Quoth needs to know more: ", "bold"), result.message or "")
        say("Ask again, with the answer in your question.")
    if result.report or result.usage.model_calls:
        say((" · ".join(filter(None, [result.id, str(result.usage)])), "dim"))
    if result.report and arguments.out:
        remark(f"Wrote {arguments.out}.")
