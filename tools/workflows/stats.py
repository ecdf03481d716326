"""What is stored, spent and reused. Nothing here is an estimate."""

from collections import Counter
from dataclasses import dataclass, fields

from pkb import PKB
from pkb.paths import short_path
from tools.run.budget import Usage, count, dollars


@dataclass(frozen=True)
class Stats:
    path: str
    bytes: int
    stored: dict[str, int]  # documents, by kind
    engines: Counter[str]  # runs, by engine
    unpriced: int  # runs of unknown cost, which are not in the total
    total: Usage

    def rows(self) -> dict[str, list[str]]:
        """The figures in words, under their headings."""
        total, runs = self.total, self.engines.total()
        documents = [count(number, kind.replace("-", " ")) for kind, number in self.stored.items()]
        by_engine = ", ".join(f"{number:,} {name}" for name, number in self.engines.most_common())
        unknown = f" and {count(self.unpriced, 'run')} of unknown cost" if self.unpriced else ""
        return {
            "File": [short_path(self.path), f"{self.bytes / 1e6:,.1f} MB"],
            "Stored": documents or ["nothing yet"],
            "Runs": [f"{runs:,} ({by_engine})" if runs else "0"],
            "Spent": [
                dollars(total.total_cost_usd) + unknown,
                count(total.model_calls, "model call"),
                f"{total.input_tokens:,} tokens in",
                f"{total.output_tokens:,} out",
            ],
            "Web": [
                count(total.web_searches, "search", "searches"),
                count(total.web_fetches, "fetch", "fetches"),
            ],
            "Reused": [
                count(total.pkb_hits, "PKB hit"),
                count(total.pages_reused, "stored page") + " in place of a fetch",
                count(self.engines["replay"], "report") + " replayed",
            ],
        }


def stats_of(pkb: PKB) -> Stats:
    runs = pkb.history.runs()
    total = {field.name: sum(run.get(field.name) or 0 for run in runs) for field in fields(Usage)}
    total["total_cost_usd"] = round(total["total_cost_usd"], 6)
    return Stats(
        str(pkb.path),
        pkb.db.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"),
        pkb.documents.counts(),
        Counter(run["engine"] for run in runs),
        sum(run["total_cost_usd"] is None for run in runs),
        Usage(**total),
    )
