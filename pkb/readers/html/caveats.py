"""Text on a page that must not pass for the article: readers' comments, and a paywall's teaser."""

import re
from collections.abc import Iterator, Sequence

from pkb.content import Block
from pkb.readers.tree.elements import BLOCKS, HEADINGS, UNSEEN, Element, classes, text_of

_WORD = (
    r"(?:(?:reader|user)s?['’]? )?(?:comments?|responses?|repl(?:y|ies)|thoughts?|reactions?"
    r"|kommentare?|antworten|gedanken|commentaires?|réponses?|comentarios?|respuestas?|commenti"
    r"|comentários?|reacties?|komentarz[ey]|комментари\w+|条评论|件のコメント)"
)
_COUNTED = re.compile(
    rf"(?:\d[\d,]*|one|ein|un) ?{_WORD}(?: so far| (?:to|on|zu|sur|à|en|a) [“\"«„‘'].*)?[:.]?"
    rf"|{_WORD}:? ?[(\[]\d+[)\]]|readers?['’]? comments",
    re.IGNORECASE,
)
_NAMED = re.compile(
    rf"(?:(?:\d+|one) )?{_WORD}(?: (?:to|on) .*)?:?|discussion|leave a (?:reply|comment)"
    r"|join the (?:conversation|discussion)",
    re.IGNORECASE,
)
_SIGNED = re.compile(
    r"\b(?:says|said|wrote|sagt|dit|dice) ?:$|^reply$"
    r"|\b\d+ (?:minute|hour|day|week|month|year)s? ago\b",
    re.IGNORECASE,
)
_COMMENT_CLASSES = frozenset(
    {
        "commentlist",
        "comment-list",
        "comments-list",
        "comments-area",
        "comment-body",
        "comment-content",
    }
)
_NOT_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.IGNORECASE)
_DEMAND = re.compile(
    r"(?:^|[.!?] )(?:please )?(?:"
    r"(?:subscribe|(?:log|sign) ?(?:in|up)|register|upgrade|become a (?:member|subscriber))"
    r"[\w ,]{0,40}? to (?:(?:continue|keep) reading|unlock|read (?:the (?:full|rest)|more|on|this))"
    r"|to (?:continue|keep) reading[\w ]{0,20},? (?:please )?(?:subscribe|log|sign|register)"
    r"|(?:continue|keep) reading with a\b"
    r"|(?:the rest of )?this (?:article|content|post|story) is (?:\w+ ){0,3}(?:for|to) "
    r"(?:\w+ ){0,2}(?:subscribers|members)"
    r"|you(?: have|.ve) reached your (?:\w+ ){0,3}limit|already a subscriber\?"
    r"|weiterlesen mit \w+ ?(?:\+|plus)"
    r"|(?:cet |la suite de l.)?article (?:est )?réservée? aux abonnés"
    r"|suscríbete para seguir leyendo)",
    re.IGNORECASE,
)
_MAX_DEMAND = 300  # characters
_MAX_TEASER = 2500  # many a paywall is only drawn over the whole article


def mark_comments(page: Element) -> list[Element]:
    """Give readers' comments their role, and return the elements that hold them."""
    found = [
        element for element in page.iter("div", "ol", "section", "ul") if _holds_comments(element)
    ]
    previous = ""
    for heading in list(page.iter(*HEADINGS)):
        text = text_of(heading)
        # In a specification, "4 Responses" comes after "3 Requests" or "3.2 Headers".
        is_counted = _COUNTED.fullmatch(text) and not _is_next_section(previous, text)
        if is_counted or _NAMED.fullmatch(text):
            section = list(_section(heading))
            if is_counted or any(map(_is_signed, section)):
                found += section
        previous = text
    for element in found:
        element.set("role", "doc-comment")
        element.tag = element.tag if element.tag in BLOCKS else "div"
    return found


def has_paywall(page: Element) -> bool:
    """Whether the page says that its article is for subscribers."""
    scripts = page.iterfind(".//script[@type='application/ld+json']")
    if any(_NOT_FREE.search(script.text or "") for script in scripts):
        return True
    shown = (element for element in page.iter() if element.tag not in UNSEEN)
    texts = (text for element in shown for text in (element.text, element.tail) if text)
    return any(len(text) < _MAX_DEMAND and _DEMAND.search(text.strip()) for text in texts)


def is_teaser(blocks: Sequence[Block]) -> bool:
    """Whether the text of a page with a paywall is too short to be the whole article."""
    return sum(len(block.text) for block in blocks if not block.locator.role) < _MAX_TEASER


def _holds_comments(element: Element) -> bool:
    is_typed = element.get("itemtype", "").endswith("schema.org/Comment")
    return is_typed or not _COMMENT_CLASSES.isdisjoint(classes(element))


def _is_next_section(previous: str, heading: str) -> bool:
    before, number = (re.match(r"\d{1,3}\b", text) for text in (previous, heading))
    return bool(before and number and int(before[0]) + 1 == int(number[0]))


def _section(heading: Element) -> Iterator[Element]:
    """A heading and what follows it, up to the next heading that is as high."""
    start = heading
    while start.getnext() is None and not (start.tail or "").strip():
        parent = start.getparent()
        if parent is None or len(parent) > 1:
            break
        start = parent
    for element in _siblings_from(start):
        if (
            element is not start
            and element.tag in HEADINGS
            and str(element.tag) <= str(heading.tag)
        ):
            return
        yield element


def _siblings_from(element: Element) -> Iterator[Element]:
    """The element and those after it, with loose text between them put in elements too."""
    current: Element | None = element
    while current is not None:
        if (current.tail or "").strip():
            loose = current.makeelement("div")
            loose.text, current.tail = current.tail, None
            current.addnext(loose)
        yield current
        current = current.getnext()


def _is_signed(element: Element) -> bool:
    if element.find(".//time") is not None:
        return True
    return any(len(text) < 80 and _SIGNED.search(text.strip()) for text in element.itertext())
