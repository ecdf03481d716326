"""The tools of a task: files and commands. Each docstring is what the model is told."""

import asyncio
import os
import signal
from contextlib import suppress

from pkb import readers
from pkb.document import digest
from pkb.errors import Unreadable
from pkb.readers.limits import check_size
from pkb.threads import in_thread
from tools.checks.written_files import as_written
from tools.exports.files import write_keeping_old
from tools.model.tool import tool
from tools.run.events import CommandStarted
from tools.run.run import Run
from tools.run.workspace import Action, Refused, Workspace

READ_CHARS = 30_000
OUTPUT_BYTES = 20_000
COMMAND_SECONDS = 120.0
_NOT_TEXT = ".pdf .doc .docx .epub .odp .ods .odt .pptx .rtf .xls .xlsx".split()  # noqa: SIM905
# All that a command inherits. A list of what to remove would miss somebody's key.
_INHERITED = """PATH HOME USER LOGNAME SHELL LANG LC_ALL TZ TMPDIR VIRTUAL_ENV CONDA_PREFIX
    SSL_CERT_FILE SYSTEMROOT COMSPEC PATHEXT TEMP USERPROFILE""".split()  # noqa: SIM905


@tool()
def read_file(run: Run, path: str, offset: int = 0) -> str:
    """Read a file of the workspace, or list a folder. offset goes on in a long file."""
    real = _workspace(run).resolve(path)
    try:
        if real.is_dir():
            entries = sorted(entry for entry in real.iterdir() if not entry.name.startswith("."))
            text = "\n".join(
                f"{entry.name}/" if entry.is_dir() else entry.name for entry in entries
            )
        elif not real.is_file():
            raise ValueError(f"There is no file {path}. read_file on a folder lists it.")
        elif real.suffix.lower() in _NOT_TEXT:
            text = "\n\n".join(block.text for block in readers.read_file(real).blocks)
        else:
            from pkb.readers.encoding import decode

            check_size(real.stat().st_size, readers.MAX_TEXT_BYTES)
            text = decode(real.read_bytes())
            if "\0" in text:
                raise Unreadable("it is not text")
    except (OSError, Unreadable) as error:
        raise ValueError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
    end = max(int(offset), 0) + READ_CHARS
    part = text[end - READ_CHARS : end] or "(empty)"
    run.job.private_texts.append(part)
    if len(text) > end:
        return f"{part}\n(Cut here, of {len(text):,} characters: offset={end} goes on.)"
    return part


@tool()
async def write_file(run: Run, path: str, content: str) -> str:
    """Write the whole of a text file in the workspace."""
    workspace = _workspace(run)
    real = workspace.resolve(path)
    content = await as_written(run, path, content)
    name, hash = workspace.name(real), digest(content)
    if real.exists() and not real.is_file():
        raise ValueError(f"{path} is not a file.")
    if (action := workspace.already_done("write_file", name, hash)) and not action.failed:
        return f"Already done: {action.result}"
    theirs = real.exists() and not workspace.owns(real)
    if theirs and not workspace.replace_files:
        await _approval(run, f"Replace {_visible(name)}, keeping a copy?", "--yes")
    await in_thread(run.job.pkb.folders.files.mark_as_a_tasks, str(real), hash)
    kept = write_keeping_old(real, content, keep=theirs)
    note = f"the old content is in {workspace.name(kept)}" if kept else ""
    result = f"Wrote {name}; {note}." if note else f"Wrote {name}."
    workspace.record(Action(workspace.step, "write_file", name, hash, result, False, note))
    return result


@tool()
async def run_command(run: Run, command: str) -> str:
    """Run a shell command in the workspace, if the user approves. It gets no input."""
    workspace = _workspace(run)
    action = workspace.already_done("run_command", command)
    said = "Not run again, since an earlier attempt ran it.\n" if action else ""
    if action is None:
        if not workspace.allow_commands:
            await _approval(run, f"$ {_visible(command)}\nRun this command?", "--allow-commands")
        run.emit(CommandStarted(_visible(command)))
        action = Action(workspace.step, "run_command", command, "")
        workspace.record(action)
        status, output = await _execute(workspace, command)
        action.note = f"exit status {status}" if isinstance(status, int) else status
        action.result, action.failed = f"{action.note}\n{output}".strip(), status != 0
        run.job.private_texts.append(output)
        workspace.record(action)
    if action.failed:
        raise ValueError(said + action.result)
    return said + action.result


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
    cut = f"(The first {total - len(output):,} bytes are cut.)\n" if total > len(output) else ""
    return status, cut + output.decode(errors="replace")


async def _approval(run: Run, question: str, option: str) -> None:
    if not run.job.can_ask:
        raise Refused(f"It needs the user's yes, and there is no terminal to ask at ({option}).")
    if not await run.job.approves(question):
        raise Refused("The user said no.")


def _visible(text: str) -> str:
    """What is approved must be what is seen: no character may hide the others."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _workspace(run: Run) -> Workspace:
    assert run.workspace, "only a task's steps are given these tools"
    return run.workspace
