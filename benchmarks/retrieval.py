"""How well and how fast a folder of notes is indexed and searched."""

import csv
import json
import math
import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks import search_tools
from benchmarks.data import data_parser, rows
from benchmarks.measures import QUOTH, at_least, at_most, embedder, no_target, scratch, timed
from benchmarks.peers import installed, named
from benchmarks.search_tools import Note, Trial
from eval.tables import table
from pkb import PKB

# The nDCG@10 of plain BM25, as the data's README gives it. Quoth may fall short by the margin.
BM25 = {
    "scifact": 0.708,
    "xquad_en": 0.954,
    "xquad_de": 0.923,
    "xquad_es": 0.933,
    "xquad_zh": 0.962,
    "jsquad_ja": 0.938,
    "cmrc2018_zh": 0.981,
}
MARGIN = 0.005
SCIFACT_TARGET = 0.750
SYNCED_NOTES = 10_000
FEWER_NOTES = 1000  # what basic-memory gets through in a few minutes


@dataclass(frozen=True)
class Collection:
    notes: list[Note]
    queries: list[str]
    gains: list[dict[str, int]]  # by note id, for each query

    @classmethod
    def read(cls, folder: Path) -> "Collection":
        queries = {query["_id"]: query["text"] for query in rows(folder / "queries.jsonl.gz")}
        gains: dict[str, dict[str, int]] = {id: {} for id in queries}
        with (folder / "qrels.tsv").open() as lines:
            for row in csv.DictReader(lines, delimiter="\t"):
                gains[row["query-id"]][row["corpus-id"]] = int(row["score"])
        return cls(rows(folder / "corpus.jsonl.gz"), list(queries.values()), list(gains.values()))

    def cut_to(self, size: int) -> "Collection":
        """With fewer notes, and every relevant one among them."""
        relevant = {id for gains in self.gains for id in gains}
        return replace(
            self, notes=sorted(self.notes, key=lambda n: n["_id"] not in relevant)[:size]
        )

    def ndcg(self, trial: Trial) -> float:
        return statistics.mean(
            _dcg([gains.get(id, 0) for id in ranking]) / _dcg(sorted(gains.values(), reverse=True))
            for ranking, gains in zip(trial.rankings, self.gains, strict=True)
        )


def _dcg(gains: Sequence[int]) -> float:
    return sum(gain / math.log2(rank + 2) for rank, gain in enumerate(gains[:10]))


def unchanged_sync(folder: Path, notes: Sequence[Note]) -> float:
    """The median whole `quoth sync`, with the embedding model on and nothing left to embed."""
    db = folder / "pkb.db"
    many = [note | {"_id": str(n)} for n, note in enumerate(islice(cycle(notes), SYNCED_NOTES))]
    search_tools.add_to_quoth(db, folder / "notes", many)
    vectors = PKB(db).vectors
    assert vectors
    pending = vectors.pending()
    vectors.store(pending, np.repeat(embedder().embed(["a stand-in"]), len(pending), axis=0))
    runs = [timed([QUOTH, "sync", "--db", db, "--json"]) for _ in range(5)]
    assert all(json.loads(output)["unchanged"] == SYNCED_NOTES for _, output in runs)
    return statistics.median(seconds for seconds, _ in runs)


def print_quality(sets: dict[str, Collection], trials: dict[str, Trial]) -> None:
    lines = []
    for name, collection in sets.items():
        target = SCIFACT_TARGET if name == "scifact" else BM25[name] - MARGIN
        cells = at_least(collection.ndcg(trials[name]), target, "{:.4f}")
        lines.append(
            [name, f"{len(collection.notes):,}", len(collection.queries), BM25[name], *cells]
        )
    print("## Search quality\n\nnDCG@10 through `PKB.search`, each document a Markdown file.\n")
    print(table(["Set", "Notes", "Queries", "BM25 (given)", "Quoth", "Target", "Verdict"], lines))


def print_speed(notes: int, trial: Trial, sync: float) -> None:
    form = "{:.2f} s"
    lines = [
        [f"`quoth search`, {notes:,} notes, median", *at_most(trial.search_seconds, 0.55, form)],
        [f"`quoth add`, {notes:,} notes, by keyword", *at_most(trial.keyword_seconds, 7, form)],
        ["then by meaning as well", *no_target(trial.meaning_seconds or math.nan, form)],
        [f"`quoth sync`, {SYNCED_NOTES:,} unchanged notes, median", *at_most(sync, 1, form)],
    ]
    print("\n## Speed\n\nWhole processes, on SciFact. The unchanged notes have stand-in vectors.\n")
    print(table(["Measure", "Quoth", "Target", "Verdict"], lines), flush=True)


def print_peers(programs: dict[str, Path], folder: Path, whole: Collection, ours: Trial) -> None:
    hyper, basic = named("hyperresearch"), named("basic-memory")
    part = whole.cut_to(FEWER_NOTES)
    theirs = search_tools.hyperresearch(
        programs["hyperresearch"], folder / "hyperresearch", whole.notes, whole.queries
    )
    ours_on_part = search_tools.quoth(folder / "part", part.notes, part.queries)
    theirs_on_part = search_tools.basic_memory(
        programs["basic-memory"], folder / "basic-memory", part.notes, part.queries
    )
    lines = [
        [
            tool,
            f"{len(collection.notes):,}",
            f"{collection.ndcg(trial):.3f}",
            f"{trial.keyword_seconds:.2f} s",
            f"{trial.search_seconds:.2f} s",
        ]
        for tool, collection, trial in (
            ("Quoth", whole, ours),
            (f"{hyper}, words ORed for it", whole, theirs),
            ("Quoth", part, ours_on_part),
            (f"{basic}, keyword mode, plain words", part, theirs_on_part),
        )
    ]
    print(
        "\n## Beside the peers\n\nOn SciFact. Quoth searches by keyword and meaning, and both "
        "peers by keyword alone: basic-memory's hybrid mode must download a model, and nothing "
        f"here has a network. It is run on {FEWER_NOTES:,} notes, the relevant ones among them.\n"
    )
    print(table(["Tool", "Notes", "nDCG@10", "Searchable by keyword", "Search process"], lines))
    search = ours.search_seconds / theirs.search_seconds
    keyword = ours.keyword_seconds / theirs.keyword_seconds
    lines = [
        ["search process", *at_most(search, 1 / 2, "{:.2f}")],
        ["searchable by keyword", *at_most(keyword, 1 / 3, "{:.2f}")],
    ]
    print("\n" + table([f"Time, as a multiple of {hyper}'s", "Quoth", "Target", "Verdict"], lines))


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--peers", type=Path, metavar="DIR", help="install and run peers here")
    arguments = parser.parse_args()
    peers = ("hyperresearch", "basic-memory") if arguments.peers else ()
    programs = {peer: installed(peer, arguments.peers) for peer in peers}
    sets = {name: Collection.read(arguments.data / "retrieval" / name) for name in BM25}
    scifact, trials = sets["scifact"], {}
    with scratch() as folder:
        embedder()
        for name, collection in sets.items():
            print(f"Indexing and searching {name}", file=sys.stderr)
            trials[name] = search_tools.quoth(folder / name, collection.notes, collection.queries)
        print_quality(sets, trials)
        sync = unchanged_sync(folder / "unchanged", scifact.notes)
        print_speed(len(scifact.notes), trials["scifact"], sync)
        if programs:
            print_peers(programs, folder, scifact, trials["scifact"])


if __name__ == "__main__":
    main()
