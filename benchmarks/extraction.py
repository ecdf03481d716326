"""How well pages are read through Quoth's own fetch path, beside trafilatura called directly."""

import asyncio
import gzip
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from html import unescape
from pathlib import Path
from typing import Any

import regex

from benchmarks.data import data_parser, rows, serve_saved
from benchmarks.measures import at_least, at_most, no_target, scratch
from eval.fakes.web import LoopbackWeb
from eval.tables import table
from pkb import PKB
from pkb.readers.html import trafilatura  # type: ignore[attr-defined]
from tools.run.browsing import Browser
from tools.run.request import Request
from tools.web.errors import FetchFailed
from tools.web.memory import WebMemory

F1_MARGIN = 0.01
SHINGLE = 4  # words, as the article benchmark's own scorer has it

Page = dict[str, Any]


async def through_quoth(folder: Path, pages: Sequence[Page]) -> tuple[list[str], list[str]]:
    """Each page's text as it is stored, or "" if it was refused, and the refusals."""
    texts, refusals = [], []
    with scratch() as home, LoopbackWeb() as site:
        pkb = PKB(home / "pkb.db")
        web = Browser(Request(), pkb, site.settings, WebMemory(), lambda event: None)
        for page in pages:
            try:
                texts.append((await web.page(serve_saved(site, folder, page), robots=True)).text)
            except FetchFailed as error:
                texts.append("")
                refusals.append(f"Quoth refused {folder.name}/{page['id']}: {error}.")
        await web.aclose()
    return texts, refusals


def article_f1(texts: Sequence[str], pages: Sequence[Page]) -> float:
    """The harmonic mean of the pages' mean precision and mean recall, over word shingles."""
    precisions, recalls = [], []
    for text, page in zip(texts, pages, strict=True):
        found, true = _shingles(text), _shingles(page["text"])
        shared = (found & true).total()
        if found:
            precisions.append(shared / found.total())
        recalls.append(shared / true.total())
    return statistics.harmonic_mean([statistics.mean(precisions), statistics.mean(recalls)])


def phrases_present(texts: Sequence[str], pages: Sequence[Page], field: str) -> list[bool]:
    return [
        " ".join(phrase.split()) in " ".join(text.split())
        for text, page in zip(texts, pages, strict=True)
        for phrase in page[field]
    ]


def misread_words(text: str, source: bytes, page: Page) -> list[str]:
    """The words with a non-ASCII character that is nowhere in the page, rightly decoded.

    The right encoding is the first that decodes the most of what people saw in the page, so this
    rests on neither tool's detector. Mojibake in the publisher's own bytes is not counted.
    """
    seen = _non_ascii(page.get("text") or " ".join(page["must_contain"] + page["must_not_contain"]))
    true = max(_readings(source), key=lambda characters: len(seen & characters))
    return [word for word in text.split() if _non_ascii(word) - true]


def _readings(source: bytes) -> Iterator[set[str]]:
    """The page's characters in each encoding that it might be in, the likeliest first."""
    declared = re.findall(r"<meta[^>]+charset=\W?([\w-]+)", source.decode("latin-1"), re.I)
    # Browsers read these labels as their supersets.
    supersets = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}
    names = [supersets.get(name.lower(), name) for name in declared]
    is_utf8 = source.decode("utf-8", "ignore").encode() == source
    for name in ["utf-8"] * is_utf8 + names + ["cp1252", "utf-8"]:
        yield _non_ascii(unescape(unescape(source.decode(name, "ignore"))))


def _non_ascii(text: str) -> set[str]:
    """Decomposed, so that a composed accent or a raised digit does not count as another."""
    return set(regex.findall(r"[^\x00-\x7f\s]", unicodedata.normalize("NFKD", text)))


def _shingles(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    starts = range(max(len(words) - SHINGLE + 1, bool(words)))
    return Counter(tuple(words[start : start + SHINGLE]) for start in starts)


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    lines, notes = [], []
    for folder in (data / "html" / "article_benchmark", data / "html" / "trafilatura_eval"):
        pages = rows(folder / "truth.jsonl.gz")
        sources = [gzip.decompress((folder / page["file"]).read_bytes()) for page in pages]
        ours, refusals = asyncio.run(through_quoth(folder, pages))
        theirs = [trafilatura.extract(source, include_comments=False) or "" for source in sources]
        notes += refusals
        found = []  # measure, trafilatura's figure, and Quoth's cells
        if "text" in pages[0]:
            f1 = article_f1(theirs, pages)
            cells = at_least(article_f1(ours, pages), f1 - F1_MARGIN, "{:.3f}")
            found.append(["article F1", f"{f1:.3f}", *cells])
        else:
            for field, name in (("must_contain", "wanted"), ("must_not_contain", "unwanted")):
                kept = phrases_present(theirs, pages, field)
                cells = no_target(sum(phrases_present(ours, pages, field)), "{}")
                found.append([f"{name} phrases kept, of {len(kept)}", f"{sum(kept)}", *cells])
        garbled = Counter[str]()
        for tool, texts in (("Quoth", ours), ("trafilatura", theirs)):
            for text, source, page in zip(texts, sources, pages, strict=True):
                if words := misread_words(text, source, page):
                    garbled[tool] += 1
                    notes.append(f"{tool} garbled {folder.name}/{page['id']}: {words[0][:20]!r}.")
        cells = at_most(garbled["Quoth"], 0, "{}")
        found.append(["pages garbled", f"{garbled['trafilatura']}", *cells])
        found.append(
            ["pages with no text", f"{theirs.count('')}", *no_target(ours.count(""), "{}")]
        )
        lines += [[f"{folder.name} ({len(pages)})", *line] for line in found]
    print(
        "## Reading pages\n\nSaved pages, served on loopback with no charset in the header. "
        "trafilatura is given the same bytes, and told to leave out comments. A page is garbled if "
        "its text has a character that the page, rightly decoded, does not.\n"
    )
    peer = f"trafilatura {trafilatura.__version__}"
    print(table(["Pages", "Measure", peer, "Quoth", "Target", "Verdict"], lines), end="\n\n")
    print("\n".join(f"- {note}" for note in notes))


if __name__ == "__main__":
    main()
