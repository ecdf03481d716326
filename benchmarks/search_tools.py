"""Quoth and its peers, each set to index the same Markdown notes and search them."""

import json
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.measures import QUOTH, timed
from pkb import PKB

KEYWORD_ONLY = {"QUOTH_EMBEDDING_MODEL": "none"}
TIMED_QUERIES = 15

Note = dict[str, str]  # _id, title, text

# A process for each query would take minutes, so rankings come from the function that the peer's
# command calls. Each script is given the queries, and prints the paths found for each.
_HYPERRESEARCH = """
import json, sys
from hyperresearch.core.vault import Vault
from hyperresearch.search.fts import search_fts
db = Vault.discover().db
print(json.dumps([[hit["path"] for hit in search_fts(db, q, limit=10)] for q in sys.argv[1:]]))
"""
_BASIC_MEMORY = """
import asyncio, json, sys
from basic_memory.db import shutdown_db
from basic_memory.mcp.tools import search_notes
async def main():
    found = [await search_notes(q, page_size=10, output_format="json") for q in sys.argv[1:]]
    print(json.dumps([[hit["file_path"] for hit in hits["results"]] for hits in found]))
    await shutdown_db()
asyncio.run(main())
"""


@dataclass(frozen=True)
class Trial:
    rankings: list[list[str]]  # note ids, for each query
    keyword_seconds: float  # the whole process that makes the notes searchable
    search_seconds: float  # the median whole process
    meaning_seconds: float | None = None


def write_notes(folder: Path, notes: Sequence[Note]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for note in notes:
        title = json.dumps(note["title"], ensure_ascii=False)
        front_matter = f"---\ntitle: {title}\n---\n\n" if note["title"] else ""
        (folder / f"{note['_id']}.md").write_text(f"{front_matter}{note['text']}\n", "utf-8")
    return folder


def add_to_quoth(db: Path, folder: Path, notes: Sequence[Note]) -> float:
    """The seconds until the notes are searchable by keyword."""
    write_notes(folder, notes)
    seconds, output = timed([QUOTH, "add", folder, "--db", db, "--json"], KEYWORD_ONLY)
    assert len(json.loads(output)["added"]) == len(notes), output
    return seconds


def quoth(folder: Path, notes: Sequence[Note], queries: Sequence[str]) -> Trial:
    db = folder / "pkb.db"
    keyword = add_to_quoth(db, folder / "notes", notes)
    meaning, _ = timed([QUOTH, "sync", "--db", db])
    pkb = PKB(db)
    rankings = [[Path(hit.source).stem for hit in pkb.search(query)] for query in queries]
    times = [timed([QUOTH, "search", query, "--db", db])[0] for query in _some(queries)]
    return Trial(rankings, keyword, statistics.median(times), meaning)


def hyperresearch(
    programs: Path, folder: Path, notes: Sequence[Note], queries: Sequence[str]
) -> Trial:
    """It wants every word of a query, so it is given them ORed."""
    queries = [" OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)) for query in queries]
    program = programs / "hyperresearch"
    timed([program, "init", folder])
    write_notes(folder / "research" / "notes", notes)
    keyword, output = timed([program, "sync", "--json"], cwd=folder)
    assert json.loads(output)["data"]["added"] == len(notes), output
    _, output = timed([programs / "python", "-c", _HYPERRESEARCH, *queries], cwd=folder)
    times = [timed([program, "search", q, "--limit", "10"], cwd=folder)[0] for q in _some(queries)]
    return Trial(_rankings(output), keyword, statistics.median(times))


def basic_memory(
    programs: Path, folder: Path, notes: Sequence[Note], queries: Sequence[str]
) -> Trial:
    """In its keyword mode, with its analytics and its check for updates off."""
    # It falls back from all words to any only for plain words with no number among them. That
    # ranks better than ORing the words for it.
    words = [re.findall(r"\w+", query.lower()) for query in queries]
    queries = [" ".join(word for word in query if not word.isnumeric()) for query in words]
    program = programs / "basic-memory"
    settings = {
        "HOME": str(folder),
        "BASIC_MEMORY_HOME": str(write_notes(folder / "notes", notes)),
        "BASIC_MEMORY_SEMANTIC_SEARCH_ENABLED": "false",
        "BASIC_MEMORY_AUTO_UPDATE": "false",
        "BASIC_MEMORY_NO_PROMOS": "1",
    }
    keyword, output = timed([program, "reindex", "--search"], settings, cwd=folder)
    assert f" {len(notes)} indexed" in output, output
    _, output = timed([programs / "python", "-c", _BASIC_MEMORY, *queries], settings, cwd=folder)
    search = (program, "tool", "search-notes")
    times = [timed([*search, query], settings, cwd=folder)[0] for query in _some(queries)[::3]]
    return Trial(_rankings(output), keyword, statistics.median(times))


def _some(queries: Sequence[str]) -> Sequence[str]:
    return queries[:: max(len(queries) // TIMED_QUERIES, 1)][:TIMED_QUERIES]


def _rankings(output: str) -> list[list[str]]:
    return [[Path(path).stem for path in paths] for paths in json.loads(output)]
