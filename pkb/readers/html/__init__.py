"""A web page: its article, without menus and adverts."""

import warnings
from dataclasses import replace
from urllib.parse import urljoin

import lxml.html

# It concerns trafilatura's own fetcher, which is never used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")

import trafilatura  # noqa: E402

from pkb.content import Content, one_line  # noqa: E402
from pkb.readers import tree  # noqa: E402
from pkb.readers.html import article, caveats, metadata  # noqa: E402
from pkb.readers.limits import ARTICLE_CHARS  # noqa: E402
from pkb.readers.tree import css  # noqa: E402

_SITE_FURNITURE = ("aside", "footer", "form", "iframe", "nav", "script")


def read(source: str, url: str = "") -> Content:
    page = tree.parse(source, lxml.html.HTMLParser)
    assert isinstance(page, lxml.html.HtmlElement)
    author = trafilatura.extract_metadata(page, url or None, extensive=False).author
    published = metadata.published(page, url)
    paper = metadata.paper(page)
    css.apply(page)
    tree.spell_out(page)
    titles = metadata.Titles(page, url)
    has_paywall = caveats.has_paywall(page)
    comments = caveats.mark_comments(page)
    # A file with nothing of a site around it is somebody's export, and all of it counts.
    if url or next(page.iter(*_SITE_FURNITURE), None) is not None:
        article.keep_only_article(page, comments, url)
    blocks = tree.blocks(page)
    if has_paywall and caveats.is_teaser(blocks):
        blocks = tuple(
            replace(block, locator=replace(block.locator, role=block.locator.role or "teaser"))
            for block in blocks
        )
    links = _links(page)
    content = Content(titles.best(blocks), blocks, one_line(author or ""), published, links=links)
    if paper and sum(len(b.text) for b in blocks if not b.locator.role) < ARTICLE_CHARS:
        paper = paper.but(extent="abstract")
    return paper.over(content) if paper else content


def _links(page: tree.Element) -> tuple[tuple[str, str], ...]:
    base = "".join(page.xpath("(//base/@href)[1]"))
    links = []
    for text, address in tree.links(page):
        try:
            links.append((text, urljoin(base, address)))
        except ValueError:
            continue
    return tuple(links)
