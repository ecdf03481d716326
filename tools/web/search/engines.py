"""Asking one of the engines that `ddgs` can read.

`DDGS.text` is passed over for the engine classes beneath it. It reports a refusal as "No results
found", reorders the results, and works on threads that Ctrl-C has to wait for.
"""

import locale
import math
import os
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from ddgs.base import BaseSearchEngine
from ddgs.engines import ENGINES
from ddgs.exceptions import DDGSException, TimeoutException

from pkb.search.terms import language
from tools.web.errors import SearchUnavailable

# Not Grokipedia, which a model wrote, nor Wikipedia, where ddgs only looks up one title.
ORDER = ("duckduckgo", "startpage", "yahoo", "brave", "mojeek", "google")

# Where DuckDuckGo's name for a region is not the locale's.
_REGIONS = {"gb-en": "uk-en", "jp-ja": "jp-jp", "kr-ko": "kr-kr", "aa-ar": "xa-ar"}
_NOTHING_FOUND = re.compile(
    r"\bno (more )?results\b|did not (find|match) (any|results)|no pages found", re.IGNORECASE
)


def available() -> list[str]:
    """The engines to try, in order. Each release of ddgs turns off those that it cannot read."""
    return [name for name in ORDER if name in ENGINES["text"]]


def ask(name: str, query: str, seconds: float) -> list[tuple[str, str]]:
    """Addresses and titles, best first. Blocks, and raises only SearchUnavailable."""
    try:
        engine = type(name, (_KeepsFailures, ENGINES["text"][name]), {})(timeout=math.ceil(seconds))
        links = [
            (_target(hit.href), hit.title) for hit in engine.search(query, _region(query)) or ()
        ]
        links = [(url, title) for url, title in links if url.startswith("http")]
        # A captcha, or a layout that ddgs no longer knows, also comes as a 200 with no links.
        if not links and not engine.says_nothing_found():
            raise SearchUnavailable("sent a challenge or an unknown page")
    except SearchUnavailable:
        raise
    except TimeoutException as error:
        raise SearchUnavailable("did not answer in time") from error
    except DDGSException as error:
        raise SearchUnavailable("is unreachable") from error
    except Exception as error:  # a scraper that meets an unexpected page can raise anything
        raise SearchUnavailable("sent an unknown page") from error
    return links


def _region(query: str) -> str:
    """As "de-de": the user's own locale if the query may be in its language, else the query's."""
    named = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    own = re.match(r"([a-z]{2})_([A-Z]{2})", locale.normalize(named or locale.getlocale()[0] or ""))
    code = language(query)
    if not (own and code in (own[1], "und")):
        own = re.match(r"([a-z]{2})_([A-Z]{2})", locale.normalize(code))
    if not own:
        return "wt-wt"  # no region
    country = own[2].lower()
    return _REGIONS.get(f"{country}-{own[1]}", f"{country}-{own[1]}")


@dataclass
class _Hit:
    """Stands in for ddgs's result, which unescapes addresses and so breaks any with %20 or %26."""

    title: str = ""
    href: str = ""
    body: str = ""


class _KeepsFailures(BaseSearchEngine[Any]):
    """Mixed into an engine, to keep what ddgs would throw away."""

    result_type = _Hit
    _page = ""

    def request(self, *args: Any, **kwargs: Any) -> str:
        response = self.http_client.request(*args, **kwargs)
        if response.status_code in (202, 429):
            raise SearchUnavailable("is throttling requests")
        if response.status_code != 200:
            raise SearchUnavailable(f"answered {response.status_code}")
        self._page = str(response.text)
        return self._page

    def says_nothing_found(self) -> bool:
        tree: Any = self.extract_tree(self.pre_process_html(self._page))
        shown = tree.xpath("//body//text()[not(ancestor::script or ancestor::style)]")
        return bool(_NOTHING_FOUND.search(" ".join(" ".join(shown).split())))


def _target(href: str) -> str:
    """The address itself: what ddgs cuts out of an engine's redirect link is still escaped."""
    return unquote(href) if re.match(r"https?%3A", href, re.IGNORECASE) else href
