"""Four researchers of a deep run, side by side and in turn, with a model that takes 1 s a call."""

import time
from collections import Counter
from unittest import mock

from agent import agent
from eval.fakes.model import ModelRequest, Reply, call
from eval.fakes.scripts import librarian
from eval.fakes.stand_ins import stand_ins
from eval.tables import table
from tools.run.events import Event
from tools.workflows import deep

SUBJECTS = ("otters", "herons", "beavers", "newts")


def slow_model(request: ModelRequest) -> Reply:
    time.sleep(1)
    if request.tools == ["write_plan"]:
        steps = [{"role": "researcher", "task": f"Where do {each} live?"} for each in SUBJECTS]
        return call("write_plan", steps=steps)
    if request.step == 1 and "web_search" in request.tools:
        return call("web_search", query=request.question)
    return librarian(request)


def measure(at_once: int) -> list[object]:
    times: dict[str, float] = {}

    def listen(event: Event) -> None:
        times[event.kind] = time.perf_counter()

    with stand_ins(slow_model) as stage, mock.patch.object(deep, "AT_ONCE", at_once):
        for subject in SUBJECTS:  # every search returns all four pages
            stage.web.add(subject, subject.title(), f"Most {subject} live by the river.")
        result = agent.run("Who lives by the river?", deep=True, listener=listen)
        most = max(Counter(stage.web.fetches).values())
    seconds = times["part"] - times["plan"], times["end"] - times["start"]
    return [at_once, *(f"{each:.2f} s" for each in seconds), most, result.status]


def main() -> None:
    measure(4)  # the libraries load
    header = ["at once", "researchers", "whole run", "most fetches of a page", "status"]
    print(f"Scripted model\n\n{table(header, [measure(4), measure(1)])}")


if __name__ == "__main__":
    main()
