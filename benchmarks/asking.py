"""Putting a topic's questions to Quoth and to its peer, and recording what the servers saw."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.data import has_answer
from benchmarks.gpt_researcher import GptResearcher
from benchmarks.measures import QUOTH, timed
from eval.fakes.model import ModelRequest
from eval.fakes.stand_ins import StandIns
from eval.fakes.web import LoopbackWeb

Topic = dict[str, Sequence[str]]  # gold answers, by question


@dataclass(frozen=True)
class Asked:
    """One question, as one whole process."""

    seconds: float
    calls: list[ModelRequest]
    searches: int
    fetches: int
    robots: int
    answer_shown: bool
    embedded: int = 0  # tokens

    @property
    def research(self) -> list[ModelRequest]:
        return [call for call in self.calls if call.tools != ["report_unsupported"]]

    @property
    def web_requests(self) -> int:
        return self.searches + self.fetches + self.robots


def ask_quoth(stage: StandIns, db: Path, topic: Topic) -> tuple[list[Asked], list[Asked]]:
    """Each question in turn, and an exact repeat straight after each one that was answered."""

    def ask(question: str) -> tuple[Asked, str]:
        seconds, output = timed([QUOTH, question, "--db", db, "--json"], statuses=(0, 3))
        calls, stage.model.requests = stage.model.requests, []
        sentences = [sentence for call in calls for sentence in call.evidence.values()]
        shown = any(has_answer(sentence, topic[question]) for sentence in sentences)
        status = json.loads(output)["status"]
        assert not calls or status == ("answered" if shown else "no_evidence"), output
        return Asked(seconds, calls, *_traffic(stage.web), shown), status

    firsts, repeats = [], []
    for question in topic:
        asked, status = ask(question)
        firsts.append(asked)
        if status == "answered":
            repeats.append(ask(question)[0])
    return firsts, repeats


def ask_peer(stage: StandIns, programs: Path, topic: Topic, *, embeddings: bool) -> list[Asked]:
    found = []
    with GptResearcher(programs, stage.web, embeddings=embeddings) as peer:
        for question, answers in topic.items():
            seconds = peer.ask(question, stage.folder)
            shown = has_answer(peer.context, answers)
            traffic = _traffic(stage.web)
            found.append(Asked(seconds, peer.requests, *traffic, shown, peer.embedded_tokens))
    # If its embeddings filter fails, it falls back to its default without a word.
    assert any(asked.embedded for asked in found) == embeddings
    return found


def _traffic(web: LoopbackWeb) -> tuple[int, int, int]:
    """The searches, fetches and requests for robots.txt since the last call."""
    counts = len(web.searches), len(web.fetches), web.requests.count("/robots.txt")
    for log in (web.searches, web.fetches, web.requests):
        log.clear()
    return counts
