"""`quoth task`: read the brief, plan, carry out the steps, and report what really happened."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from driver.cli import DONE, FAILED
from driver.progress import Watcher
from driver.task.record import Record
from driver.task.runner import TASK_DOLLARS, TASK_STEPS, Task
from driver.task.status import status_report
from driver.terminal import print_json, remark, say, short_path
from pkb import PKB
from pkb.content import printable
from pkb.errors import UsageError
from pkb.paths import absolute
from pkb.readers.encoding import decode
from tools import user
from tools.desk import Desk
from tools.files import write_keeping_old
from tools.plans.workspace import Workspace
from tools.threads import run_blocking
from tools.usage import Limits

MAX_BRIEF_BYTES = 200_000


def task(arguments: Namespace) -> int:
    record = Record(arguments.spec.name, _read_brief(arguments.spec))
    root = Path(absolute(arguments.workspace))
    if not root.is_dir():
        raise UsageError(f"The workspace {arguments.workspace} is not a folder.")
    out = arguments.out or root / f"{arguments.spec.stem}.status.md"
    if out.is_dir():
        raise UsageError(f"--out must name a file, and {out} is a folder.")
    limits = Limits(TASK_STEPS, TASK_DOLLARS)
    with Watcher() as watcher:
        desk = Desk(
            PKB(arguments.db, offline=arguments.offline),
            model=arguments.model,
            limits=limits.but(arguments.max_steps, arguments.max_cost),
            seconds=arguments.max_seconds,
            offline=arguments.offline,
            ask=watcher.ask if user.is_present() else None,
            listener=watcher,
        )
        desk.require_provider()
        workspace = Workspace(root, arguments.yes, arguments.allow_commands)
        job = Task(desk, workspace, record, resume=arguments.resume)
        stopped = run_blocking(_run(job))

    report = status_report(job.record)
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
        job.finish()
    if arguments.json:
        print_json(_as_json(job, out if written else None))
    return DONE if job.record.all_done else FAILED


async def _run(job: Task) -> str | None:
    async with job.desk.recorded("task") as outcome:
        stopped = await job.run()
        outcome.status = "done" if job.record.all_done else "partial"
    return stopped


def _read_brief(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BRIEF_BYTES:
            raise UsageError(f"{path} is over {MAX_BRIEF_BYTES // 1000} KB, too long for a brief.")
        text = decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    if "\0" in text or not printable(text).strip():
        raise UsageError(f"{path} is empty or not text. A brief is plain text or Markdown.")
    return printable(text).strip()


def _as_json(job: Task, out: Path | None) -> dict[str, object]:
    record = job.record
    steps = []
    for number, step in enumerate(record.steps, 1):
        deeds = [deed for deed in record.deeds if deed.step == number]
        steps.append(
            {name: value for name, value in vars(step).items() if name != "observations"}
            | {"files_written": [deed.subject for deed in deeds if deed.tool == "write_file"]}
            | {"commands_run": [deed.subject for deed in deeds if deed.tool == "run_command"]}
        )
    return {
        "steps": steps,
        "summary": record.summary,
        "total_cost_usd": record.cost_usd,
        "usage": asdict(job.desk.usage),
        "status_report": out and str(out),
        "trace": str(job.desk.trace.path),
    }
