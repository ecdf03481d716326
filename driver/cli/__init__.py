"""The command line: which command was meant, and how its failure is shown."""

import difflib
import gc
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from driver.cli.arguments import COMMANDS, parser_for

DONE, FAILED, WRONG_USAGE, UNANSWERED, INTERRUPTED = 0, 1, 2, 3, 130

_OTHER_NAMES = {
    "ls": "list",
    "rm": "forget",
    "delete": "forget",
    "remove": "forget",
    "import": "add",
    "init": "add",
    "find": "search",
    "help": "--help",
    "version": "--version",
}


def main() -> NoReturn:
    # Most of a command's time goes on importing, which makes objects and next to no garbage,
    # and on NumPy's threads, which our small matrices have no use for.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        # Windows gives a file or a pipe its old code page, which has no "≥".
        encoding = stream.encoding if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="replace")  # type: ignore[union-attr]
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # as in `quoth list | head`
        os._exit(DONE)
    except (KeyboardInterrupt, SystemExit) as stop:
        code = getattr(stop, "code", INTERRUPTED)
        if code < INTERRUPTED:
            raise
        print("\nStopped. What was read so far is kept.", file=sys.stderr, flush=True)
        os._exit(code)  # without waiting for a thread that is deep in a library
    gc.freeze()  # or the exit would go through every object of every library
    sys.exit(status)


def run(argv: Sequence[str]) -> int:
    """Run a command line, and return its exit status."""
    name, rest = _split(list(argv))
    parser = parser_for(name)
    arguments = parser.parse_intermixed_args(rest)
    if name is None and not (arguments.question or isinstance(arguments.follow_up, str)):
        parser.print_help(sys.stderr)
        return WRONG_USAGE

    from pkb.content import one_line
    from pkb.errors import QuothError, UsageError

    # The libraries' own remarks are for whoever is debugging.
    handler = logging.StreamHandler()
    handler.addFilter(lambda record: arguments.debug or record.name == "quoth")
    logging.basicConfig(format="%(message)s", handlers=[handler], force=True)
    logging.captureWarnings(True)
    try:
        if name is None and arguments.question and (meant := _mistyped(arguments.question)):
            if meant == arguments.question[0]:
                raise UsageError(f"Put the command first: `quoth {meant} --help` has its options.")
            raise UsageError(
                f"There is no command {arguments.question[0]!r}. Did you mean `quoth {meant}`? "
                "To ask it as a question, put it in quotes with a question mark."
            )
        module, _, function = (COMMANDS[name].handler if name else "ask:ask").partition(":")
        status: int = getattr(import_module(f"driver.cli.{module}"), function)(arguments)
        return status
    except Exception as error:
        if arguments.debug or isinstance(error, BrokenPipeError):
            raise
        message = str(error)
        if not isinstance(error, QuothError):
            message = f"Unexpected {type(error).__name__}: {error}. --debug shows where."
        print(f"quoth: {one_line(message)}", file=sys.stderr)
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED


def _split(argv: list[str]) -> tuple[str | None, list[str]]:
    """The command, if there is one, and the other arguments. Common options may come first."""
    index = 0
    while index < len(argv) and argv[index].startswith("--") and argv[index] != "--":
        index += 2 if argv[index] in ("--db", "--model") else 1
    if index < len(argv) and argv[index] in COMMANDS:
        return argv[index], argv[:index] + argv[index + 1 :]
    return None, argv


def _mistyped(words: list[str]) -> str | None:
    """The command that these words were probably meant to be, lest a typo be paid for."""
    first = words[0].lower()
    if not (first.isascii() and first.isalpha()) or words[-1].endswith("?") or len(words) > 3:
        return None
    close = difflib.get_close_matches(
        first, COMMANDS, n=1, cutoff=0.66 if len(words) == 1 else 0.75
    )
    return _OTHER_NAMES.get(first) or next(iter(close), None)
