"""Timing whole processes, and setting a figure beside its target."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from eval.fakes.environment import sealed_environment
from pkb import settings
from pkb.search import embedding

QUOTH = Path(sys.executable).with_name("quoth")


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder that is also the home folder, with none of the user's keys or settings."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        mock.patch.dict(os.environ, sealed_environment(Path(folder)), clear=True),
    ):
        yield Path(folder)


def embedder() -> embedding.Embedder:
    """Quoth's own. Without it Quoth would carry on by keyword, and the figures would mislead."""
    loaded = embedding.load(settings.EMBEDDING_MODEL, download=False)
    return loaded or sys.exit("The embedding model is not here yet. `quoth sync` downloads it.")


def timed(
    command: Sequence[str | Path],
    settings: Mapping[str, str] | None = None,
    *,
    cwd: Path | None = None,
    statuses: Sequence[int] = (0,),
) -> tuple[float, str]:
    """The seconds that a whole process takes, and its output. One that fails has no time."""
    env = {**os.environ, **(settings or {})}
    started = time.perf_counter()
    done = subprocess.run(
        command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    seconds = time.perf_counter() - started
    if done.returncode not in statuses:
        raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return seconds, done.stdout


def at_most(value: float, target: float, form: str) -> list[str]:
    """Three cells: the figure, its target, and whether it is met."""
    return [form.format(value), f"≤ {form.format(target)}", "met" if value <= target else "MISSED"]


def at_least(value: float, target: float, form: str) -> list[str]:
    return [form.format(value), f"≥ {form.format(target)}", "met" if value >= target else "MISSED"]


def no_target(value: float, form: str) -> list[str]:
    return [form.format(value), "", ""]
