"""What a page says of itself: its title, its date, and whether it is a paper."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from pkb.content import Block, one_line
from pkb.papers.description import Description, letters
from pkb.papers.names import parse_name
from pkb.papers.reference import Reference
from pkb.papers.text import partial_date, retraction_in, year_of
from pkb.readers.dates import iso_date
from pkb.readers.tree import Element, text_of

_SEPARATOR = re.compile(r" [-–—|·•»:/]{1,2} |[|｜]")
_MAX_TITLE = 1000
_DATE_META = re.compile(
    r"publi(?:sh|cation)|pub.?date|issued|^(?:(?:dc|dcterms|sailthru)\.|citation_)?date$", re.I
)
_DATE_JSON = re.compile(r'"datePublished"\s*:\s*"([^"]+)"')
_DATE_IN_PATH = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)/")


class Titles:
    """The titles that a page states. A heading counts only if they bear it out, or are missing."""

    def __init__(self, page: Element, url: str) -> None:
        host = (urlsplit(url).hostname or "").removeprefix("www.")
        names = [_meta(page, "og:site_name"), host, host.partition(".")[0]]
        self._site = set(filter(None, map(letters, names)))
        stated = [_meta(page, "citation_title"), _meta(page, "og:title")]
        stated += map(text_of, page.xpath("//title[not(ancestor::svg)]"))
        self._stated = [
            title[:_MAX_TITLE] for title in stated if letters(title) not in {"", *self._site}
        ]
        self._fallback = next(filter(None, stated), "")
        self._headings = [text_of(heading) for heading in page.iter("h1", "h2")]

    def best(self, blocks: Sequence[Block]) -> str:
        """The title of the page whose article is `blocks`, without the site's name."""
        opening = [block.text for block in blocks[:1] if block.kind == "heading"]
        if not self._stated:
            return next(iter(opening), self._fallback)
        title = self._stated[0]
        headings = set(map(letters, self._headings)) - self._site
        own = set(map(letters, opening))
        parts = []
        for separator in _SEPARATOR.finditer(title):
            before, after = title[: separator.start()], title[separator.end() :]
            for part, rest in ((before, after), (after, before)):
                # A logo is often a heading too, so the shorter part needs more to speak for it.
                is_likelier = len(part) >= len(rest) or letters(part) in own
                if letters(rest) in self._site or (letters(part) in headings and is_likelier):
                    parts.append(part)
        return title if letters(title) in headings else max(parts, key=len, default=title)


def published(page: Element, url: str) -> str:
    """The day on which a page says it was published. trafilatura would take any date in it."""
    return next(filter(None, map(iso_date, _stated_dates(page, url))), "")


def paper(page: Element) -> Description | None:
    """What a journal's page tells Google Scholar of its article, if the page is one."""

    def stated(name: str) -> str:
        return _meta(page, f"citation_{name}")

    authors = tuple(map(parse_name, page.xpath("//meta[@name='citation_author']/@content")))
    if not (stated("title") and authors):
        return None
    date = partial_date(stated("publication_date") or stated("date") or stated("online_date"))
    journal, conference = stated("journal_title"), stated("conference_title")
    is_preprint = stated("arxiv_id") or journal.lower().endswith("rxiv")
    reference = Reference(
        authors=authors,
        year=year_of(date),
        venue=journal or conference,
        doi=stated("doi"),
        arxiv_id=stated("arxiv_id"),
        retraction=retraction_in(stated("title")),
        type="preprint" if is_preprint else "conference" if conference else "article",
        volume=stated("volume"),
        issue=stated("issue"),
        pages=f"{stated('firstpage')}-{stated('lastpage')}",
    )
    return Description(stated("title"), reference, date)


def _meta(page: Element, name: str) -> str:
    values = page.xpath("//meta[@name=$name or @property=$name]/@content", name=name)
    return one_line(values[0]) if values else ""


def _stated_dates(page: Element, url: str) -> Iterator[str]:
    for meta in page.iter("meta"):
        if any(_DATE_META.search(meta.get(key, "")) for key in ("property", "name", "itemprop")):
            yield meta.get("content", "")
    for script in page.iterfind(".//script[@type='application/ld+json']"):
        yield from _DATE_JSON.findall(script.text or "")
    for element in page.xpath(
        "//*[@itemprop='datePublished'] | //abbr[contains(@class, 'published')]"
        " | //time[@pubdate or contains(@class, 'publish') or contains(@class, 'entry-date')]"
    ):
        stated = element.get("datetime") or element.get("content") or element.get("title")
        yield stated or text_of(element)
    yield from _DATE_IN_PATH.findall(url)
    for time in page.xpath("(//article | //main)[1]//time[not(ancestor::li | ancestor::td)]")[:1]:
        is_in_a_sentence = time.getparent().tag == "p" and len(text_of(time.getparent())) > 80
        yield "" if is_in_a_sentence else time.get("datetime") or text_of(time)
