"""How fast search is, and how much memory it takes, in a very large PKB."""

import random
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import sentencex

from benchmarks.data import data_parser, rows
from benchmarks.measures import at_most, embedder, no_target, scratch
from eval.tables import table
from pkb import PKB
from pkb.content import Block, Content

MILLISECONDS = {100_000: 25, 1_000_000: 150}  # the median's target, by passages
MEGABYTES = {1_000_000: 1000}
SECTIONS = 10  # in a document; each has a heading, and is about one passage
BATCH = 200  # documents


def build(path: Path, corpus: Path, size: int) -> None:
    """Sections as long as real abstracts, each of sentences drawn from all of them."""
    abstracts, dimensions = rows(corpus), embedder().embed([""]).shape[1]
    split = [sentencex.segment("en", abstract["text"]) for abstract in abstracts]
    sentences = [sentence.strip() for abstract in split for sentence in abstract]
    words, numbers = random.Random(size), np.random.default_rng(size)
    unfinished = path.with_suffix(".building")
    pkb = PKB(unfinished)
    assert pkb.vectors

    def document() -> Content:
        blocks = []
        for number in range(SECTIONS):
            text = " ".join(words.choices(sentences, k=len(words.choice(split))))
            blocks += [Block(f"Part {number + 1}", "heading"), Block(text)]
        return Content(words.choice(abstracts)["title"], tuple(blocks))

    while (last := pkb.db.value("SELECT coalesce(max(id), 0) FROM passages")) < size:
        with pkb.db.transaction():
            for number in range(min(BATCH, (size - last) // SECTIONS + 1)):
                pkb.documents.put("note", f"note:{last}-{number}", document())
            new = pkb.db.column("SELECT id FROM passages WHERE id > ?", last)
            pkb.vectors.store(new, numbers.standard_normal((len(new), dimensions), np.float32))
        print(f"Building: {new[-1]:,} of {size:,} passages", end="\r", file=sys.stderr)
    # Leaving WAL folds the log in and removes it, so that there is one file to move.
    pkb.db.rows("PRAGMA journal_mode = DELETE")
    pkb.db.rows("PRAGMA journal_mode = WAL")
    unfinished.rename(path)


def search(path: Path, queries: list[str]) -> tuple[list[float], float]:
    """The milliseconds of each search, the first from opening the file, and the peak megabytes."""
    times, started = [], time.perf_counter()
    pkb = PKB(path)
    for query in queries:
        hits = pkb.search(query)
        times.append((time.perf_counter() - started) * 1000)
        assert hits, f"nothing was found for {query!r}"
        started = time.perf_counter()
    embedder()  # last, so that the first search pays for loading it
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return times, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep and reuse the files here")
    parser.add_argument("--passages", type=int, nargs="+", default=list(MILLISECONDS))
    arguments = parser.parse_args()
    scifact = arguments.data / "retrieval" / "scifact"
    queries = [query["text"] for query in rows(scifact / "queries.jsonl.gz")]
    lines = []
    with scratch() as folder:
        for size in arguments.passages:
            path = (arguments.keep or folder) / f"{size}.db"
            # Building has a process of its own too: a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
                if not path.exists():
                    fresh.submit(build, path, scifact / "corpus.jsonl.gz", size).result()
                (first, *times), peak = fresh.submit(search, path, queries).result()
            stored = PKB(path).db.value("SELECT count(*) FROM vectors")
            for measure, value, targets, form in (
                ("search, median", statistics.median(times), MILLISECONDS, "{:,.0f} ms"),
                (
                    "search, 95th percentile",
                    statistics.quantiles(times, n=20)[-1],
                    {},
                    "{:,.0f} ms",
                ),
                ("first search, with loading", first, {}, "{:,.0f} ms"),
                ("peak memory", peak, MEGABYTES, "{:,.0f} MB"),
                ("file", path.stat().st_size / 1e6, {}, "{:,.0f} MB"),
            ):
                target = targets.get(size)
                cells = at_most(value, target, form) if target else no_target(value, form)
                lines.append([f"{stored:,}", measure, *cells])
    print(
        "## Search at scale\n\nThe passages are SciFact's sentences, recombined with a seed, so "
        "the vocabulary does not grow with the PKB. Their vectors are synthetic (random). A fresh "
        f"process runs SciFact's {len(queries)} queries once each through `PKB.search`, and embeds "
        "them with the real model. The system's file cache is not emptied.\n"
    )
    print(table(["Passages", "Measure", "Quoth", "Target", "Verdict"], lines))


if __name__ == "__main__":
    main()
