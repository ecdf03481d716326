"""How many supported and unsupported claims the intro's checks refuse."""

import random
import re
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.data import data_parser, rows
from eval.meaning import Case, Tally, measure_meaning
from eval.tables import table
from pkb import PKB
from pkb.threads import run_blocking
from tools.checks.backing import unbacked
from tools.run.budget import Limits, dollars
from tools.run.job import Job
from tools.run.request import Request

TARGETS = {"expertqa": "8%", "fever_symmetric": "3%"}
HEADER = ["set", "supported, refused", "unsupported, refused"]


def is_refused(case: Case) -> bool:
    return bool(unbacked(case.as_claim(), question=""))


def with_changed_figure(case: Case, generator: random.Random) -> Case | None:
    """The claim with one whole number swapped for another as long, that the evidence lacks."""
    numbers = list(re.finditer(r"(?<![\w.,])[1-9]\d+(?![\w]|[.,]\d)", case.claim))
    if not numbers:
        return None
    old = generator.choice(numbers)
    new = str(generator.randrange(10 ** (len(old[0]) - 1), 10 ** len(old[0])))
    if new == old[0] or new in case.evidence:
        return None
    return replace(case, claim=case.claim[: old.start()] + new + case.claim[old.end() :])


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--sample", type=int, default=100, help="claims a set for the model")
    parser.add_argument("--max-cost", type=float, default=0.50)
    arguments = parser.parse_args()
    generator = random.Random(0)
    sets = {
        folder.name: [
            Case(row["claim"], row["evidence"], row["label"] == "supported")
            for row in rows(folder / "rows.jsonl.gz")
        ]
        for folder in sorted((arguments.data / "grounding").iterdir())
    }

    lines = []
    for name, cases in sets.items():
        tally, changed = Tally(), Tally()
        for case in cases:
            tally.refused[case.supported].append(refused := is_refused(case))
            if case.supported and not refused and (wrong := with_changed_figure(case, generator)):
                changed.refused[False].append(is_refused(wrong))
        shares = [tally.share(supported=True), tally.share(supported=False)]
        lines.append([name, *shares, TARGETS.get(name, ""), changed.share(supported=False)])
    header = [*HEADER, "target for supported", "figure swapped at random, refused"]
    print(f"The coded check\n\n{table(header, lines)}\n")

    with tempfile.TemporaryDirectory() as folder:
        limits = Limits(dollars=arguments.max_cost)
        job = Job(Request(limits=limits), PKB(Path(folder, "pkb.db")))
        if job.provider is None:
            print("The meaning check is not measured: no model is set up.")
            return
        lines = []
        for name, cases in sets.items():
            sample = generator.sample(cases, min(arguments.sample, len(cases)))
            tally = run_blocking(measure_meaning(job, sample))
            shares = [tally.share(supported=True), tally.share(supported=False)]
            lines.append([name, *shares, str(tally.unchecked)])
    print(f"The meaning check: {job.provider.checker}, {dollars(job.usage.total_cost_usd)}\n")
    print(table([*HEADER, "unchecked"], lines))


if __name__ == "__main__":
    main()
