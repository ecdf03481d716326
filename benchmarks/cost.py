"""What ten questions on a topic cost with Quoth and with gpt-researcher, on a scripted model."""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import mean, median

from benchmarks import prices
from benchmarks.answers_shown import print_answers_shown
from benchmarks.asking import Asked, Topic, ask_peer, ask_quoth
from benchmarks.data import data_parser, rows, serve_web
from benchmarks.measures import at_most, embedder
from benchmarks.peers import installed, named
from benchmarks.reader import reader
from eval.fakes.model import ModelRequest
from eval.fakes.stand_ins import stand_ins
from eval.tables import table
from tools.run.budget import count
from tools.run.prices import CACHE_READ, CACHE_WRITE, HAIKU, SONNET

QA_SET = "xquad_topics"
QUESTIONS = 10
TOPICS = 5
QUICK_QUESTIONS = 12  # from each set, when looking for gold answers

Topics = list[list[Asked]]  # each topic's questions, in order
Measure = Callable[[Topics], float]


def _tokens(calls: Iterable[ModelRequest]) -> int:
    return sum(call.tokens for call in calls)


def _calls(topic: list[Asked]) -> list[ModelRequest]:
    return [call for asked in topic for call in asked.calls]


def _first(of: Callable[[Asked], float]) -> Measure:
    return lambda topics: mean(of(topic[0]) for topic in topics)


def _later(of: Callable[[Asked], float]) -> Measure:
    return lambda topics: mean(of(asked) for topic in topics for asked in topic[1:])


def _total(of: Callable[[Asked], float]) -> Measure:
    return lambda topics: mean(sum(map(of, topic)) for topic in topics)


def _cached(minimum: int) -> Measure:
    return lambda topics: mean(prices.cached(_calls(topic), minimum) for topic in topics)


def _seconds(part: slice) -> Measure:
    return lambda topics: median(asked.seconds for each in topics for asked in each[part])


COUNT, TOKENS, DOLLARS, SECONDS = "{:.1f}", "{:,.0f}", "${:.4f}", "{:.2f} s"
MEASURES: dict[str, tuple[Measure, str]] = {
    "First question: research calls": (_first(lambda a: len(a.research)), COUNT),
    "First question: research tokens": (_first(lambda a: _tokens(a.research)), TOKENS),
    "First question: all-in tokens": (_first(lambda a: _tokens(a.calls)), TOKENS),
    "First question: whole process": (_seconds(slice(1)), SECONDS),
    "Later question: research calls": (_later(lambda a: len(a.research)), "{:.2f}"),
    "Later question: research tokens": (_later(lambda a: _tokens(a.research)), TOKENS),
    "Later question: all-in tokens": (_later(lambda a: _tokens(a.calls)), TOKENS),
    "Later question: whole process": (_seconds(slice(1, None)), SECONDS),
    "Ten: all-in tokens": (_total(lambda a: _tokens(a.calls)), TOKENS),
    "Ten: tokens sent to an embeddings API": (_total(lambda a: a.embedded), TOKENS),
    "Ten: gold answers shown": (_total(lambda a: a.answer_shown), COUNT),
    "Ten: searches": (_total(lambda a: a.searches), COUNT),
    "Ten: fetches": (_total(lambda a: a.fetches), COUNT),
    "Ten: robots.txt": (_total(lambda a: a.robots), COUNT),
    "Ten: web requests": (_total(lambda a: a.web_requests), COUNT),
    "Ten: web requests, a host a page": (
        _total(lambda a: a.searches + a.fetches * (2 if a.robots else 1)),
        COUNT,
    ),
    "Ten: cost, uncached": (_total(lambda a: prices.uncached(a.calls)), DOLLARS),
    "Ten: cost, cached": (_cached(prices.MINIMUM), DOLLARS),
    f"Ten: cost, cached from {prices.OLDER_MINIMUM:,} tokens": (
        _cached(prices.OLDER_MINIMUM),
        DOLLARS,
    ),
    "Ten: cost, cached, over five minutes apart": (
        _total(lambda a: prices.cached(a.calls)),
        DOLLARS,
    ),
}
TARGETS: dict[str, float] = {
    "First question: research calls": 2,
    "First question: research tokens": 4200,
    "Later question: research tokens": 2500,
    "Later question: whole process": 2,
}
# As multiples of the figure for the peer's default.
RELATIVE_TARGETS = {
    "First question: whole process": 1,
    "Ten: web requests": 1 / 10,
    "Ten: cost, uncached": 1 / 2,
    "Ten: cost, cached": 1 / 4,
}

HEADING = f"""\
## Cost, with a scripted model

The model is scripted and the web is on loopback: these figures measure what each tool sends, not \
how well Claude writes. Quoth's model reports once it is shown a gold answer, and otherwise \
searches once. gpt-researcher's gives it three queries close to the question.

- "Ten" is the total for ten questions on one topic of {QA_SET}, from an empty PKB. Figures are \
means over {{topics}}, and times are medians.
- Tokens are input tokens, counted at the server over system, tools and messages, at four \
characters each. "All-in" includes Quoth's support check.
- Costs are for all calls' input, at ${SONNET.input:g} a million tokens for Sonnet and \
${HAIKU.input:.2f} for Haiku. gpt-researcher is priced as Sonnet, and its embeddings as free.
- Caching follows each request's own breakpoints, for prefixes of {prices.MINIMUM} tokens or more: \
writes cost {CACHE_WRITE} times the price and reads {CACHE_READ}. It starts cold for each topic, \
and questions come within five minutes of each other unless the row says otherwise.
- The loopback web is one host. "A host a page" adds a robots.txt to each fetch, for a tool that \
reads them.
- The embeddings filter is served Quoth's local model, so it is not timed. Its threshold was \
chosen for another model, which may cost it answers.
"""


def choose_topics(data: Path, number: int) -> list[Topic]:
    """The first ten questions of some topics, drawn with a seed."""
    topics: dict[str, Topic] = defaultdict(dict)
    for row in rows(data / "qa" / QA_SET / "questions.jsonl.gz"):
        if len(topics[row["topic"]]) < QUESTIONS:
            topics[row["topic"]][row["question"].strip()] = row["answers"]
    full = [topic for _, topic in sorted(topics.items()) if len(topic) == QUESTIONS]
    random.Random(0).shuffle(full)
    return full[:number]


def comparison(ours: Topics, default: Topics, filtered: Topics, repeats: list[Asked]) -> str:
    lines = []
    for name, (measure, form) in MEASURES.items():
        value, target, peers = measure(ours), TARGETS.get(name), ["", "", ""]
        if default:
            theirs = measure(default)
            target = theirs * RELATIVE_TARGETS[name] if name in RELATIVE_TARGETS else target
            peers = [
                form.format(theirs),
                "" if form == SECONDS else form.format(measure(filtered)),
                f"{value / theirs:.2f}" if theirs else "",
            ]
        verdict = at_most(value, target, form)[1:] if target else ["", ""]
        lines.append([name, form.format(value), *peers, *verdict])
    calls = at_most(sum(len(asked.calls) for asked in repeats), 0, "{}")
    seconds = at_most(median(asked.seconds for asked in repeats), 0.3, SECONDS)
    for name, (cell, *verdict) in (
        (f"Exact repeat: model calls, in {len(repeats)} repeats", calls),
        ("Exact repeat: whole process", seconds),
    ):
        lines.append([name, cell, "", "", "", *verdict])
    peers = [named("gpt-researcher"), "with its embeddings filter", "Quoth / its default"]
    return table(["Measure", "Quoth", *peers, "Target", "Verdict"], lines)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--peers", type=Path, metavar="DIR", help="install and run the peer here")
    parser.add_argument("--topics", type=int, default=TOPICS, help="how many to average over")
    parser.add_argument("--quick", action="store_true", help="one topic, and a few questions")
    parser.add_argument("--cost-only", action="store_true", help="skip the gold answers shown")
    arguments = parser.parse_args()
    programs = arguments.peers and installed("gpt-researcher", arguments.peers)
    topics = choose_topics(arguments.data, 1 if arguments.quick else arguments.topics)
    ours, default, filtered, repeats = [], [], [], []
    with stand_ins(reader({q: a for topic in topics for q, a in topic.items()})) as stage:
        embedder()
        serve_web(stage.web, arguments.data, QA_SET)
        for number, topic in enumerate(topics, 1):
            print(f"Asking about topic {number} of {len(topics)}", file=sys.stderr)
            asked, again = ask_quoth(stage, stage.folder / f"{number}.db", topic)
            ours.append(asked)
            repeats += again
            if programs:
                default.append(ask_peer(stage, programs, topic, embeddings=False))
                filtered.append(ask_peer(stage, programs, topic, embeddings=True))
    print(HEADING.format(topics=count(len(topics), "topic")))
    print(comparison(ours, default, filtered, repeats), flush=True)
    if not arguments.cost_only:
        print_answers_shown(arguments.data, QUICK_QUESTIONS if arguments.quick else None)


if __name__ == "__main__":
    main()
