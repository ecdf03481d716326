"""`quoth stats`: what is stored, spent and reused. Nothing here is an estimate."""

from argparse import Namespace
from dataclasses import asdict

from driver.cli import DONE
from driver.cli.terminal import print_json, say
from pkb import PKB
from tools.workflows.stats import stats_of


def stats(arguments: Namespace) -> int:
    found = stats_of(PKB(arguments.db))
    if arguments.json:
        about = {"path": found.path, "bytes": found.bytes, "stored": found.stored}
        runs = {"runs": found.engines.total(), "runs_by_engine": found.engines}
        print_json(about | runs | {"runs_of_unknown_cost": found.unpriced} | asdict(found.total))
    else:
        for name, parts in found.rows().items():
            say(", ".join(parts), lead=(name.ljust(8), "bold"))
    return DONE
