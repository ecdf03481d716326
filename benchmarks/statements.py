"""How faithfully, and how fast, company filings are read from PDF.

What a page says is taken from poppler's `pdftotext`, which shares no code with Quoth's reader.
"""

import io
import re
import subprocess
import time
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from benchmarks.data import data_parser
from benchmarks.measures import at_least, at_most, no_target
from eval.tables import table
from pkb.readers import read_bytes, read_file

STATEMENT = re.compile(
    r"(?:condensed )?(?:consolidated )?(?:balance sheets?|(?:comprehensive )?income statements?"
    r"|cash flows statements?|statements? of (?:comprehensive )?(?:income|earnings|operations"
    r"|cash flows?|financial position))(?: \(.*\))?",
    re.IGNORECASE,
)
YEAR = re.compile(r"(?<![\d,.])20[012]\d(?![\d,]|\.\d)")
AMOUNT = r"\(? ?\d[\d,]*(?:\.\d+)? ?\)?|[—–-]"
ROW = re.compile(rf"(.*?[A-Za-z].*?)((?: +(?:\$ *)?(?:{AMOUNT}))+)")
FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
SCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "01234567890123456789")
EDGE_LINES = 3


class Row(NamedTuple):
    """A row of a statement: its label, and each figure with its column's year."""

    label: str
    figures: list[tuple[str, str]]


@dataclass
class Tally:
    pages: int = 0
    seconds: float = 0
    figures: int = 0
    verdicts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)


def poppler_pages(path: Path) -> list[list[str]]:
    """The lines of each page, laid out with spaces."""
    done = subprocess.run(["pdftotext", "-layout", path, "-"], capture_output=True, check=True)
    pages = done.stdout.decode(errors="replace").split("\f")[:-1]
    return [[line.strip() for line in page.splitlines() if line.strip()] for page in pages]


def statement_rows(lines: Sequence[str]) -> Iterator[Row]:
    """The rows with one figure for each year, on a page that opens with a statement's title."""
    if not any(STATEMENT.fullmatch(re.split(r"\s{3,}", line)[0]) for line in lines[:6]):
        return
    years: list[str] = []
    for line in lines:
        named = YEAR.findall(line)
        row = ROW.fullmatch(line)
        amounts = re.findall(AMOUNT, row[2]) if row else []
        if len(named) > 1 and not re.search(r"\d,\d{3}|\d\.\d|\$ *\d| and 20", line):
            years = named
        elif row and len(amounts) == len(years) > 1:
            digits = [FIGURE.search(amount) for amount in amounts]
            figures = [(year, found[0]) for year, found in zip(years, digits, strict=True) if found]
            if figures:
                yield Row(row[1], figures)


def verdict(row: Row, stored: Sequence[str]) -> str:
    """Whether the stored row gives each figure its year, a wrong year, or none."""
    words = re.findall(r"[A-Za-z]{3,}", row.label)[-2:]
    outcomes = set()
    for text in stored:
        cells = [cell.rpartition(": ") for cell in text.split("; ")]
        found = [(label, FIGURE.search(value)) for label, _, value in cells]
        given = [(YEAR.findall(label), n[0]) for label, n in found if n][-len(row.figures) :]
        if [n for _, n in given] != [n for _, n in row.figures] or not all(
            w in text for w in words
        ):
            continue
        pairs = [(named, year) for (named, _), (year, _) in zip(given, row.figures, strict=True)]
        if any(named and named != [year] for named, year in pairs):
            outcomes.add("wrong")
        else:
            outcomes.add("right" if all(named for named, _ in pairs) else "no year")
    return next((name for name in ("right", "wrong") if name in outcomes), "no year")


def figures_of(text: str) -> Counter[str]:
    return Counter(FIGURE.findall(text))


def furniture(pages: Sequence[list[str]]) -> list[set[int]]:
    """Which lines of each page are a page number or a running head.

    Such a line is at the page's edge, has no amount, and recurs there but for its digits.
    """

    def edges(lines: list[str]) -> Iterator[tuple[int, str]]:
        for index, line in enumerate(lines):
            is_edge = index < EDGE_LINES or index >= len(lines) - EDGE_LINES
            if is_edge and not re.search(r"\$|\d,\d{3}|\d\.\d\d\b|\d%", line):
                yield index, " ".join(sorted(re.sub(r"\d+", "0", line).split()))

    seen = Counter(shape for lines in pages for shape in {shape for _, shape in edges(lines)})
    return [{index for index, shape in edges(lines) if seen[shape] > 1} for lines in pages]


def missing_figures(lines: Sequence[str], stored: str, run_on: str) -> list[str]:
    """The figures that a page has more often than its stored text has.

    `run_on` is the paragraphs of the page before, as a sentence is stored where it starts.
    """
    text = f"{stored} {run_on}"
    # poppler sets a raised mark on the line, either beside its figure or as a part of it.
    apart = re.sub(r"[⁰¹²³⁴⁵⁶⁷⁸⁹]+", r" \g<0> ", text)
    kept = figures_of(text.translate(SCRIPTS)) | figures_of(apart.translate(SCRIPTS))
    return list((figures_of("\n".join(lines).translate(SCRIPTS)) - kept).elements())


def measure(path: Path, tally: Tally) -> None:
    started = time.process_time()
    content = read_file(path)
    tally.seconds += time.process_time() - started
    stored: dict[int, list[str]] = defaultdict(list)
    prose: dict[int, list[str]] = defaultdict(list)
    for block in content.blocks:
        stored[block.locator.page].append(block.text)
        if block.kind == "prose":
            prose[block.locator.page].append(block.text)
    pages = poppler_pages(path)
    tally.pages += len(pages)
    for number, (lines, skipped) in enumerate(zip(pages, furniture(pages), strict=True), 1):
        place = f"{path.name}, page {number}"
        for row in statement_rows(lines):
            outcome = verdict(row, stored[number])
            tally.verdicts[outcome] += 1
            if outcome != "right":
                tally.faults.append(f"{place}: {outcome} for {row.label!r}")
        body = [line for index, line in enumerate(lines) if index not in skipped]
        tally.figures += figures_of("\n".join(body)).total()
        run_on = next((text for text in reversed(prose[number - 1]) if len(text) > 80), "")
        if missing := missing_figures(body, "\n".join(stored[number]), run_on):
            tally.verdicts["missing"] += len(missing)
            tally.faults.append(f"{place}: missing {' '.join(missing)}")


def report(name: str, tally: Tally) -> list[list[str]]:
    counts = tally.verdicts
    rows = counts["right"] + counts["wrong"] + counts["no year"]
    found = {
        f"rows with the right years, of {rows:,}": at_least(counts["right"] / rows, 0.9, "{:.1%}"),
        "rows with a wrong year": at_most(counts["wrong"] / rows, 0.01, "{:.1%}"),
        f"figures missing, of {tally.figures:,}": at_most(counts["missing"], 0, "{}"),
        "pages": no_target(tally.pages, "{:,}"),
        "pages a CPU second": at_least(tally.pages / tally.seconds, 80, "{:.0f}"),
    }
    return [[name, measure, *cells] for measure, cells in found.items()]


def cost(path: Path, copies: int) -> tuple[float, int]:
    """The CPU seconds and Python's peak memory, to read a file repeated this many times."""
    repeated, source, data = pdfium.PdfDocument.new(), pdfium.PdfDocument(path), io.BytesIO()
    for _ in range(copies):
        repeated.import_pages(source)
    repeated.save(data)
    started = time.process_time()
    read_bytes(data.getvalue(), url="")
    seconds = time.process_time() - started
    tracemalloc.start()
    read_bytes(data.getvalue(), url="")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak


def growth(path: Path) -> list[list[str]]:
    ratios = [large / small for small, large in zip(cost(path, 1), cost(path, 10), strict=True)]
    return [
        [path.stem, f"{name} at ten times the pages", *at_most(ratio, 12, "{:.1f}×")]
        for name, ratio in zip(("time", "memory"), ratios, strict=True)
    ]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--faults", action="store_true", help="list each row and figure at fault")
    arguments = parser.parse_args()
    paths = sorted((arguments.data / "long" / "financebench" / "pdf").glob("*.pdf"))
    lines, faults = [], []
    for name, half in (("development half", paths[::2]), ("other half", paths[1::2])):
        tally = Tally()
        for path in half:
            measure(path, tally)
        lines += report(name, tally)
        faults += tally.faults
    lines += growth(sorted(paths, key=lambda path: path.stat().st_size)[len(paths) // 2])
    print("## Reading financial statements\n")
    print(table(["Filings", "Measure", "Quoth", "Target", "Verdict"], lines))
    if arguments.faults:
        print("", *(f"- {fault}" for fault in faults), sep="\n")


if __name__ == "__main__":
    main()
