"""The tools of a plan, as plain functions: planning, files and commands."""

import asyncio
import os
import signal
from contextlib import suppress

from pkb import readers
from pkb.content import one_line
from pkb.document import digest
from pkb.errors import Unreadable
from pkb.readers.encoding import decode
from pkb.readers.limits import check_size
from tools.files import write_keeping_old
from tools.plans.workspace import Deed, Refused, Workspace
from tools.run import Run
from tools.user import is_yes

MAX_PLAN_STEPS = 12
READ_CHARS = 30_000
OUTPUT_BYTES = 20_000
COMMAND_SECONDS = 120.0
# All that a command inherits. A list of what to remove would miss somebody's key.
_INHERITED = """PATH HOME USER LOGNAME SHELL LANG LC_ALL TZ TMPDIR VIRTUAL_ENV CONDA_PREFIX
    SSL_CERT_FILE SYSTEMROOT COMSPEC PATHEXT TEMP USERPROFILE""".split()  # noqa: SIM905


async def write_plan(run: Run, steps: list[dict[str, str]]) -> str:
    plan = [(step["role"], one_line(step["task"])) for step in steps if step["task"].strip()]
    if not 1 <= len(plan) <= MAX_PLAN_STEPS:
        raise ValueError(f"A plan has 1 to {MAX_PLAN_STEPS} steps, and this has {len(plan)}.")
    run.plan = plan
    run.conclude("planned")
    return "The plan is accepted."


async def read_file(run: Run, path: str, offset: int = 0) -> str:
    real = _workspace(run).resolve(path)
    try:
        if real.is_dir():
            entries = sorted(entry for entry in real.iterdir() if not entry.name.startswith("."))
            text = "\n".join(entry.name + "/" * entry.is_dir() for entry in entries)
        elif not real.is_file():
            raise ValueError(f"There is no file {path}. read_file on a folder lists it.")
        elif real.suffix.lower() in (".pdf", ".docx", ".epub"):
            text = "\n\n".join(block.text for block in readers.read_file(real).blocks)
        else:
            check_size(real.stat().st_size, readers.MAX_TEXT_BYTES)
            text = decode(real.read_bytes())
            if "\0" in text:
                raise Unreadable("it is not text")
    except (OSError, Unreadable) as error:
        raise ValueError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
    end = max(int(offset), 0) + READ_CHARS
    more = f"\n(Cut here, of {len(text):,} characters: offset={end} goes on.)" * (len(text) > end)
    return (text[end - READ_CHARS : end] or "(empty)") + more


async def write_file(run: Run, path: str, content: str) -> str:
    workspace = _workspace(run)
    real = workspace.resolve(path)
    name, hash = workspace.name(real), digest(content)
    if real.exists() and not real.is_file():
        raise ValueError(f"{path} is not a file.")
    if (deed := workspace.already_done("write_file", name, hash)) and not deed.failed:
        return f"Already done: {deed.result}"
    theirs = real.exists() and not workspace.owns(real)
    if theirs and not workspace.replace_files:
        await _approval(run, f"Replace {_visible(name)}, keeping a copy?", "--yes")
    kept = write_keeping_old(real, content, keep=theirs)
    note = f"the old content is in {workspace.name(kept)}" if kept else ""
    result = f"Wrote {name}{'; ' * bool(note)}{note}."
    workspace.deeds.append(Deed(workspace.step, "write_file", name, hash, result, False, note))
    workspace.on_change()
    return result


async def run_command(run: Run, command: str) -> str:
    workspace = _workspace(run)
    deed = workspace.already_done("run_command", command)
    said = "Not run again, since an earlier attempt ran it.\n" if deed else ""
    if deed is None:
        if not workspace.allow_commands:
            await _approval(run, f"$ {_visible(command)}\nRun this command?", "--allow-commands")
        run.emit("command", f"$ {_visible(command)}", chars=len(command))
        deed = Deed(workspace.step, "run_command", command, "")
        workspace.deeds.append(deed)
        workspace.on_change()
        status, output = await _execute(workspace, command)
        deed.note = f"exit status {status}" if isinstance(status, int) else status
        deed.result, deed.failed = f"{deed.note}\n{output}".strip(), status != 0
        workspace.on_change()
    if deed.failed:
        raise ValueError(said + deed.result)
    return said + deed.result


async def _execute(workspace: Workspace, command: str) -> tuple[int | str, str]:
    """The exit status, or why there is none, and the end of the output."""
    process = await asyncio.create_subprocess_shell(
        command,
        cwd=workspace.root,
        env={name: os.environ[name] for name in _INHERITED if name in os.environ},
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        start_new_session=True,  # so that whatever it starts can be stopped with it
    )
    assert process.stdout
    output, total = b"", 0
    status: int | str
    try:
        async with asyncio.timeout(COMMAND_SECONDS):
            while chunk := await process.stdout.read(65536):
                output, total = (output + chunk)[-OUTPUT_BYTES:], total + len(chunk)
            status = await process.wait()
    except TimeoutError:
        status = f"stopped after {COMMAND_SECONDS:g} seconds"
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
    cut = f"(The first {total - len(output):,} bytes are cut.)\n" * (total > len(output))
    return status, cut + output.decode(errors="replace")


async def _approval(run: Run, question: str, option: str) -> None:
    if run.desk.ask is None:
        raise Refused(f"It needs the user's yes, and there is no terminal to ask at ({option}).")
    if not is_yes(await run.desk.wait_for_user(run.desk.ask, f"{question} [y/N]")):
        raise Refused("The user said no.")


def _visible(text: str) -> str:
    """What is approved must be what is seen: no character may hide the others."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _workspace(run: Run) -> Workspace:
    assert run.workspace, "only a task's steps are given these tools"
    return run.workspace
