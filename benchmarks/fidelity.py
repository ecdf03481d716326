"""Whether what is stored of a page is what the page says, by an independent reading of it."""

import random
import unicodedata
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

import html5lib
import regex

from benchmarks.measures import at_least, no_target
from eval.tables import table
from pkb.content import Content
from pkb.errors import Unreadable
from pkb.readers import read_bytes, read_file

MANUALS = ("postgresql-doc-*", "sqlite3", "python3.*")  # as Debian names their folders
PAGES = 100  # of each
INLINE = frozenset(
    regex.split(
        " ",
        "a abbr acronym b big cite code dfn em font i kbd nobr q s samp small span strong tt u var",
    )
)
WORD = regex.compile(r"\p{L}+|\p{N}")
# What Quoth writes out where the page only draws it: an item's number, and a line through text.
SPELLED_OUT = regex.compile(r"^(?:\d+|[a-zA-Z]|[ivxl]+)\. |\[struck out: ")
SITE_NAME = regex.compile(r" — Python [\d.]+ documentation$")


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)

    def share(self, part: str, whole: str) -> float:
        return self.counts[part] / self.counts[whole]


def words(text: str) -> str:
    """Letters and digits only, in a form in which a search for a stretch of words is exact."""
    bare = unicodedata.normalize("NFKC", text).replace("`", "")  # Quoth's mark of inline code
    return f" {' '.join(WORD.findall(bare))} "


def pieces(element: Element) -> Iterator[str]:
    """The text of an element of html5lib's, in the source's order."""
    if isinstance(element.tag, str) and element.tag not in ("head", "script", "style"):
        edge = "" if element.tag in INLINE else " "
        yield edge + (element.text or "")
        for child in element:
            yield from pieces(child)
            yield child.tail or ""
        yield edge


def score(path: Path, content: Content, tally: Tally) -> None:
    page = html5lib.parse(path.read_bytes(), namespaceHTMLElements=False, default_encoding="utf-8")
    source = words("".join(pieces(page)))
    # A row repeats its header's words, so it is not a stretch of the source.
    for text in (block.text for block in content.blocks if block.kind != "row"):
        is_faithful = words(text) in source or words(SPELLED_OUT.sub("", text)) in source
        if words(text).strip():
            tally.counts.update(paragraphs=1, faithful=is_faithful)
            tally.faults += [] if is_faithful else [f"{path.name}: {text[:100]!r}"]

    if title := " ".join(page.findtext(".//title", "").split()):
        is_right = words(content.title) in (words(title), words(SITE_NAME.sub("", title)))
        tally.counts.update(titles=1, right=is_right)
        tally.faults += (
            [] if is_right else [f"{path.name}: titled {content.title!r}, not {title!r}"]
        )

    stored = words(" ".join(block.text for block in content.blocks))
    everything = Counter(source.split())
    tally.counts.update(
        words=everything.total(), kept=(everything & Counter(stored.split())).total()
    )
    for element in (*page.iter("p"), *page.iter("pre")):
        prose = words("".join(pieces(element)))
        length = len(prose.split())
        tally.counts.update(prose=length, whole=length * (prose in stored))


def as_web_page(path: Path) -> Content:
    url = f"https://example.org/docs/{path.name}"
    return read_bytes(path.read_bytes(), url=url, content_type="text/html")


def measure(paths: list[Path], read: Callable[[Path], Content]) -> Tally:
    tally = Tally()
    for path in paths:
        try:
            content = read(path)
        except Unreadable as error:
            content = Content("", ())
            tally.faults.append(f"{path.name}: {error}")
        score(path, content, tally)
    return tally


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("docs", type=Path, help="where Debian's manuals are: /usr/share/doc")
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    draw = random.Random(arguments.seed)
    paths = []
    for manual in MANUALS:
        found = sorted({path.resolve() for path in arguments.docs.glob(f"{manual}/**/*.html")})
        if len(found) < PAGES:
            parser.error("install postgresql-doc, sqlite3-doc and python3-doc first")
        paths += draw.sample(found, PAGES)

    lines, faults = [], []
    for way, read in (("web pages", as_web_page), ("files", read_file)):
        tally = measure(paths, read)
        paragraphs, titles = tally.counts["paragraphs"], tally.counts["titles"]
        figures = {
            f"paragraphs in the source's order, of {paragraphs:,}": at_least(
                tally.share("faithful", "paragraphs"), 0.999, "{:.2%}"
            ),
            f"titles right, of {titles}": at_least(tally.share("right", "titles"), 0.99, "{:.1%}"),
            "words of <p> and <pre> kept, whole": no_target(
                tally.share("whole", "prose"), "{:.1%}"
            ),
            "all words kept, menus too": no_target(tally.share("kept", "words"), "{:.1%}"),
        }
        lines += [[way, name, *cells] for name, cells in figures.items()]
        faults += [f"- As {way}, {fault}" for fault in tally.faults]
    print(
        f"## Fidelity\n\n{len(paths)} pages (seed {arguments.seed}), against html5lib's reading.\n"
    )
    print(table(["Read as", "Measure", "Quoth", "Target", "Verdict"], lines), end="\n\n")
    print("\n".join(faults))


if __name__ == "__main__":
    main()
