"""`quoth table`."""

from argparse import Namespace

from agent import Agent
from driver.cli import DONE, FAILED
from driver.cli.arguments import scope_options
from driver.cli.progress import Watcher
from driver.cli.table_rendering import print_evidence_table
from driver.cli.terminal import print_json, remark, say

LONG = 20  # rows. A longer table that was written to a file is not printed too


def table(arguments: Namespace) -> int:
    with Watcher() as watcher, Agent(db=arguments.db, **watcher.options) as agent:
        result = agent.table(
            arguments.columns,
            with_=arguments.with_,
            offline=arguments.offline,
            model=arguments.model,
            max_cost=arguments.max_cost,
            out=arguments.out,
            **scope_options(arguments),
        )
    if arguments.json:
        print_json(result.as_dict())
    if result.status == "failed":
        remark(f"quoth: {result.message}")
        return FAILED
    if not arguments.json:
        is_long = arguments.out and len(result.rows) > LONG
        print_evidence_table(result.table, with_rows=not is_long)
        news = result.message or ""
        for gap in result.table.gaps:
            news = news.replace(gap, "").strip()
        if news:
            say(news, wrap=True)
        say((" · ".join(filter(None, [result.id, str(result.usage)])), "dim"), wrap=True)
        if arguments.out:
            remark(f"Wrote {arguments.out}.")
    return DONE
