"""Where an evaluation runs: on the configured model, or else on the stand-ins."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from eval.fakes.environment import sealed_environment
from eval.fakes.model import LoopbackModel, Script
from eval.fakes.scripts import librarian, with_check
from eval.fakes.web import LoopbackWeb
from pkb.settings import read_settings
from tools.run.providers import find_provider

STAND_INS = "scripted model and loopback web (stand-ins: this says nothing of a live model)"
QUESTIONS = (
    "How do tool-heavy agents differ from chatbots?",
    "What is the Claude Agent SDK's `@tool` decorator for?",
    "Why does the LLM need docstrings on its tools?",
)


@dataclass(frozen=True)
class StandIns:
    model: LoopbackModel
    web: LoopbackWeb
    folder: Path  # scratch, and the home folder


@contextmanager
def stand_ins(script: Script = librarian) -> Iterator[StandIns]:
    """A scripted model and an empty web, and for the while an environment with nothing else."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        LoopbackModel(with_check(script)) as model,
        LoopbackWeb() as web,
    ):
        environment = sealed_environment(Path(folder)) | model.settings | web.settings
        with mock.patch.dict(os.environ, environment, clear=True):
            yield StandIns(model, web, Path(folder))


@contextmanager
def evaluation() -> Iterator[tuple[str, Path]]:
    """What the evaluation runs on, in words, and the path for an empty scratch PKB."""
    if provider := find_provider(read_settings()):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            yield f"{provider.model}, through {provider.name}", Path(folder, "pkb.db")
    else:
        with stand_ins() as stage:
            add_sample_pages(stage.web)
            yield STAND_INS, stage.folder / "pkb.db"


def add_sample_pages(web: LoopbackWeb) -> None:
    """Pages that cover `QUESTIONS`. The first line of each file is its title."""
    for page in sorted(Path(__file__).with_name("pages").iterdir()):
        web.add(page.stem, *page.read_text("utf-8").split("\n", 1))
