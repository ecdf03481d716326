"""`quoth task`."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from agent import Agent
from driver.cli import DONE, FAILED
from driver.cli.progress import Watcher
from driver.cli.terminal import print_json, remark, say
from pkb.errors import UsageError
from pkb.paths import absolute, short_path
from pkb.threads import run_blocking
from tools.exports.files import write_keeping_old
from tools.run import user
from tools.run.request import Request
from tools.run.workspace import Workspace
from tools.workflows.task import TASK_LIMITS, Task
from tools.workflows.task.brief import read_brief
from tools.workflows.task.status import status_report


def task(arguments: Namespace) -> int:
    limits = TASK_LIMITS.but(arguments.max_steps, arguments.max_cost, arguments.max_seconds)
    request = Request(
        read_brief(arguments.spec), arguments.model, limits, offline=arguments.offline
    )
    root = Path(absolute(arguments.workspace))
    if not root.is_dir():
        raise UsageError(f"The workspace {arguments.workspace} is not a folder.")
    out = arguments.out or root / f"{arguments.spec.stem}.status.md"
    if out.is_dir():
        raise UsageError(f"--out must name a file, and {out} is a folder.")
    workspace = Workspace(root, arguments.yes, arguments.allow_commands)

    with Watcher() as watcher, Agent(db=arguments.db, **watcher.options) as agent:

        async def carry_out() -> tuple[Task, str | None]:
            async with agent.job(request) as job:
                started = Task(job, arguments.spec.name, workspace, resume=arguments.resume)
                return started, await started.run()

        ended, stopped = run_blocking(carry_out())

    report = status_report(ended.record)
    if not arguments.json:
        say(report)
    elif not arguments.yes:
        remark(report)
    written = arguments.yes or user.is_yes(user.ask(f"Write this to {short_path(str(out))}? [y/N]"))
    if written:
        write_keeping_old(out, report)
        remark(f"Wrote {short_path(str(out))}.")
    else:
        remark("The status report was not written. `--resume --yes` writes it, at no cost.")
    if stopped:
        remark(f"{stopped} --resume goes on from here.")
    elif written:
        ended.finish()
    if arguments.json:
        print_json(_as_json(ended, out if written else None))
    return DONE if ended.record.all_done else FAILED


def _as_json(task: Task, out: Path | None) -> dict[str, object]:
    record = task.record
    steps = []
    for number, step in enumerate(record.steps, 1):
        actions = [action for action in record.actions if action.step == number]
        steps.append(
            {name: value for name, value in vars(step).items() if name != "observations"}
            | {
                "files_written": [
                    action.subject for action in actions if action.tool == "write_file"
                ]
            }
            | {
                "commands_run": [
                    action.subject for action in actions if action.tool == "run_command"
                ]
            }
        )
    return {
        "steps": steps,
        "summary": record.summary,
        "total_cost_usd": record.cost_usd,
        "usage": asdict(task.job.usage),
        "status_report": out and str(out),
        "trace": str(task.job.trace),
    }
