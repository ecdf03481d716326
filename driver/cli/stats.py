"""`quoth stats`: what is stored, spent and reused. Nothing here is an estimate."""

from argparse import Namespace
from collections import Counter
from dataclasses import fields

from driver.cli import DONE
from driver.cli.terminal import print_json, say
from pkb import PKB
from pkb.paths import short_path
from tools.run.budget import Usage, count, dollars


def stats(arguments: Namespace) -> int:
    pkb = PKB(arguments.db)
    stored, runs = pkb.documents.counts(), pkb.history.runs()
    engines = Counter(run["engine"] for run in runs)
    total = {field.name: sum(run.get(field.name) or 0 for run in runs) for field in fields(Usage)}
    total["total_cost_usd"] = round(total["total_cost_usd"], 6)
    unpriced = sum(run["total_cost_usd"] is None for run in runs)
    size = pkb.path.stat().st_size
    if arguments.json:
        about = {"path": str(pkb.path), "bytes": size, "stored": stored, "runs": len(runs)}
        print_json(about | {"runs_by_engine": engines, "runs_of_unknown_cost": unpriced} | total)
        return DONE

    documents = [count(number, kind.replace("-", " ")) for kind, number in stored.items()]
    by_engine = ", ".join(f"{number:,} {engine}" for engine, number in engines.most_common())
    rows = {
        "File": [short_path(str(pkb.path)), f"{size / 1e6:,.1f} MB"],
        "Stored": documents or ["nothing yet"],
        "Runs": [f"{len(runs):,} ({by_engine})" if runs else "0"],
        "Spent": [
            dollars(total["total_cost_usd"])
            + (f" and {count(unpriced, 'run')} of unknown cost" if unpriced else ""),
            count(total["model_calls"], "model call"),
            f"{total['input_tokens']:,} tokens in",
            f"{total['output_tokens']:,} out",
        ],
        "Web": [
            count(total["web_searches"], "search", "searches"),
            count(total["web_fetches"], "fetch", "fetches"),
        ],
        "Reused": [
            count(total["pkb_hits"], "PKB hit"),
            count(total["pages_reused"], "stored page") + " in place of a fetch",
            count(engines["replay"], "report") + " replayed",
        ],
    }
    for name, parts in rows.items():
        say(", ".join(parts), lead=(name.ljust(8), "bold"))
    return DONE
