"""How many quotations from real PDFs are highlighted in the right place. Needs `pdftotext`."""

import random
import re
import subprocess
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from html import unescape
from pathlib import Path
from typing import NamedTuple

from benchmarks.data import data_parser
from benchmarks.measures import at_least, no_target, scratch
from eval.tables import table
from pkb import PKB
from pkb.document import Document, Sentence
from pkb.readers.pdf.showing.highlights import highlights
from pkb.readers.pdf.showing.picture import Area, Pictures

TARGET = 0.97
AGREEMENT = 0.9
_WORD = re.compile(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>')


class Word(NamedTuple):
    page: int
    x: float  # its centre, as a share of the page
    y: float
    text: str


@cache
def poppler_words(path: str, page: int, width: float, height: float) -> list[Word]:
    """The page's words by another PDF library than Quoth's."""
    command = ["pdftotext", "-bbox", "-cropbox", "-f", str(page), "-l", str(page), path, "-"]
    html = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [
        Word(
            page, (float(a) + float(c)) / 2 / width, (float(b) + float(d)) / 2 / height, unescape(t)
        )
        for a, b, c, d, t in _WORD.findall(html)
    ]


def covered(pdf: Pictures, path: str, areas: list[Area]) -> set[Word]:
    return {
        word
        for area in areas
        for word in poppler_words(path, area.page, *pdf.size(area.page))
        if 0 <= word.x - area.left <= area.width and 0 <= word.y - area.top <= area.height
    }


def characters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def fault(sentence: Sentence, words: set[Word], others: set[Word]) -> str:
    """Why a highlight that covers these words is wrong, or nothing if it is right."""
    text = sentence.text.replace("[struck out: ", "")
    # A row repeats its headers, which stand elsewhere: its values are what must be covered.
    values = " ".join(cell.rpartition(": ")[2] for cell in text.split("; "))
    needed = characters(values if sentence.kind == "row" else text)
    seen = characters(" ".join(word.text for word in words))
    if not words:
        return "not highlighted"
    if (needed & seen).total() < AGREEMENT * needed.total():
        return "part of it is not covered"
    if (characters(text) & seen).total() < AGREEMENT * seen.total():
        return "other text is covered"
    return "another quotation has the same place" if len(words & others) * 2 > len(words) else ""


def judged(document: Document, pages: int, seed: int) -> Iterator[tuple[Sentence, str]]:
    """Every quotation that starts on some pages, which are drawn at random."""
    numbers = sorted({block.locator.page for block in document.blocks})
    chosen = random.Random(f"{seed} {document.snapshot}").sample(numbers, min(pages, len(numbers)))
    with closing(Pictures(Path(document.source))) as pdf:
        for number in chosen:
            blocks = [block for block in document.blocks if block.locator.page == number]
            found = [
                (
                    each,
                    covered(pdf, document.source, highlights(pdf, document, each.start, each.end)),
                )
                for block in blocks
                for each in document.sentences(block.start, block.end)
                if characters(each.text)
            ]
            for sentence, words in found:
                others = {word for other, its in found if other is not sentence for word in its}
                yield sentence, fault(sentence, words, others)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--pages", type=int, default=8, help="from each PDF")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, metavar="FILE", help="keep and reuse this PKB")
    parser.add_argument("--faults", action="store_true", help="list each one")
    arguments = parser.parse_args()
    paths = sorted(arguments.data.resolve().rglob("*.pdf"))
    with scratch() as folder, PKB(arguments.keep or folder / "pkb.db") as pkb:
        pkb.folders.add(paths)
        documents = list(filter(None, (pkb.documents.at(str(path)) for path in paths)))
        results = [r for each in documents for r in judged(each, arguments.pages, arguments.seed)]
    for sentence, why in results if arguments.faults else ():
        if why:
            name = Path(sentence.document.source).name
            print(
                f"{name} p. {sentence.locator.page} {sentence.kind}, {why}: {sentence.text[:200]}"
            )
    lines = []
    for name, kinds in (
        ("Prose and headings", ("prose", "heading")),
        ("Table rows", ("row",)),
        ("All", ()),
    ):
        right = [not why for sentence, why in results if not kinds or sentence.kind in kinds]
        share = sum(right) / len(right)
        cells = no_target(share, "{:.1%}") if kinds else at_least(share, TARGET, "{:.1%}")
        lines.append([name, f"{len(right):,}", *cells])
    print(
        f"## Highlights\n\nEvery quotation on up to {arguments.pages} random pages of each of "
        f"{len(documents)} PDFs. Poppler says which words lie under the highlight. It is right if "
        f"they hold {AGREEMENT:.0%} of the quotation's letters and digits (of a row, those of its "
        "values), as much of them is the quotation's, and no other quotation has that place.\n"
    )
    print(table(["Quotations", "Number", "In the right place", "Target", "Verdict"], lines))
    faults = Counter(why for _, why in results if why)
    print("\n" + "; ".join(f"{why}: {number}" for why, number in faults.most_common()))


if __name__ == "__main__":
    main()
