"""Write the traces of one successful and one unsuccessful run, with a scripted model."""

import shutil
import sys
from pathlib import Path

from agent import agent
from eval.fakes.model import ModelRequest, Reply, call
from eval.fakes.scripts import librarian
from eval.fakes.stand_ins import QUESTIONS, add_sample_pages, stand_ins


def fabricator(request: ModelRequest) -> Reply:
    """Never reads anything, and insists on a bullet of its own until the step limit ends it."""
    return call("write_report", intro="Agents are wiser.", bullets=["Agents are wiser."])


folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("traces")
for name, script in (("successful", librarian), ("unsuccessful", fabricator)):
    with stand_ins(script) as stage:
        add_sample_pages(stage.web)
        result = agent.run(QUESTIONS[0], max_steps=3)
        print(result.status, shutil.copyfile(result.trace, folder / f"scripted-{name}.jsonl").name)
