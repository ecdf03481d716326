"""Pages that stand in front of the one that was asked for.

Mentioning a captcha or having a log-in box proves nothing. A wall is short, and is either titled
as one, built by a known firewall, or mostly a demand made of the visitor.
"""

import re
from dataclasses import dataclass

from lxml import etree, html

from pkb.content import Content

MAX_FORWARDING_BYTES = 10_000


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


@dataclass(frozen=True)
class _Wall:
    reason: str
    title: re.Pattern[str]  # a whole title, or a whole part of one
    demand: re.Pattern[str]  # how a sentence addressed to the visitor starts
    subject: re.Pattern[str]  # words that the rest of such a page uses
    markup: str = "false()"  # XPath for what only such a page contains
    longest: int = 1500  # characters of text


_BOT = _Wall(
    "the site blocks automated readers",
    title=_pattern(
        r"just a moment|one moment,? please|attention required|access denied|client challenge"
        r"|access to this page has been denied|are you a (robot|human)|(robot|bot|security) check"
        r"|pardon our interruption|human verification|request rejected|ddos-guard"
        r"|(checking|verifying) your (browser|connection).*|making sure you.re not a bot"
        r"|vercel security checkpoint|prove your humanity"
    ),
    demand=_pattern(
        r"(verify|verifying|confirm|prove) (that )?you( are|.re) (a human|human|not a (ro)?bot)"
        r"|(complete|solve) (the|this) (security check|captcha|challenge)|press (&|and) hold"
        r"|checking (if the site connection|your browser)|enter the characters you see"
        r"|(our systems|we).{0,12} detected unusual (traffic|activity)|request unsuccessful"
        r"|you( have|.ve) been blocked|you don.t have permission to access"
        r"|enable (js|javascript) and (cookies|disable any ad)"
    ),
    subject=_pattern(
        r"human|\b(ro)?bots?\b|captcha|browser|security|verif|ray id|reference|incident|blocked"
        r"|automated|traffic|network|cookies|javascript|few seconds|permission|rejected"
    ),
    markup="//script[contains(., '_cf_chl_opt') or contains(., 'captcha-delivery.com')"
    " or contains(., 'gokuProps')] | //*[@id='px-captcha' or @id='anubis_challenge']"
    " | //iframe[contains(@src, '_Incapsula_Resource')]",
)
_LOG_IN_WORDS = (
    r"(log|sign)[ -]?(in|on)\b|anmeld(en|ung)|se connecter|connexion|iniciar sesión|accedi"
    r"|inloggen|entrar|войти|вход|ログイン|登录|登入|로그인"
)
_LOG_IN = _Wall(
    "it needs a log-in",
    title=_pattern(rf"({_LOG_IN_WORDS})( (to|or|with|required)\b.*)?|authentication required"),
    demand=_pattern(
        r"((log|sign) ?in|subscribe|register|create an? (free )?account)( or [\w ]{3,25}?)?"
        r" to (continue|read|view|see|access|keep reading|your account)"
        r"|you (must|need to|have to) (be )?(log|sign)(ged|ed)? ?in"
        r"|this (article|content|page|post) is (only )?(available|for) (\w+ ){0,3}(subscri|member)"
    ),
    subject=_pattern(rf"{_LOG_IN_WORDS}|passwor[dt]|account|e-?mail|username|subscri|sign up"),
)
_CONSENT = _Wall(
    "it asks for consent to cookies first",
    title=_pattern(
        r"before you continue( to .*)?|bevor sie zu .* weitergehen|avant d.accéder à .*"
        r"|antes de ir a .*|yahoo is part of the yahoo family of brands|we value your privacy"
        r"|your privacy choices|cookie ?wall|cookies? (consent|required|absent|turned off)"
    ),
    demand=_pattern(
        r"we( and our (\d+ )?partners)? use cookies|(accept|allow|enable) (all |our )?cookies to"
        r"|this (web)?site (uses|requires) cookies|wir verwenden cookies|nous utilisons des cookies"
    ),
    subject=_pattern(r"cookie|consent|accept|reject|privacy|personali[sz]|partner|\bads\b"),
    longest=3000,
)
_SHELL = _Wall(
    "it shows nothing without JavaScript",
    title=_pattern(r"loading|redirecting|javascript (is )?(required|disabled|not available)"),
    demand=_pattern(
        r"(you (need to|must) )?(enable|turn on|activate) javascript|(loading|redirecting)\W*$"
        r"|javascript (is (required|disabled|not (available|enabled))|must be enabled)"
        r"|this (\w+ ){1,2}(requires|needs) javascript"
        r"|we.re sorry,? but .{1,60} without javascript|we.ve detected that javascript"
    ),
    subject=_pattern(r"javascript|browser|enable|redirected|please wait"),
)
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n")
_TITLE_BREAK = re.compile(r"\s+[-–—|·•:]\s+")
_COURTESY = _pattern(r"^((please|sorry|to continue|to proceed),? )+")
_REFRESH = _pattern(r"\s*[0-5](?:\.\d*)?\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)")


def wall(data: bytes, content_type: str, content: Content) -> str | None:
    """Why this page is not the one asked for, or None if it seems to be."""
    text = "\n".join(block.text for block in content.blocks)
    kinds = [kind for kind in (_BOT, _LOG_IN, _CONSENT, _SHELL) if len(text) <= kind.longest]
    tree = _parse(data, content_type) if kinds else None
    if tree is None:
        return None
    titles = [
        part.strip(" .…!?。")
        for title in (content.title, " ".join(tree.findtext(".//title", "").split()))
        for part in _TITLE_BREAK.split(title)
    ]
    sentences = [_COURTESY.sub("", sentence) for sentence in _SENTENCE_BREAK.split(text)]
    for kind in kinds:
        demands = [sentence for sentence in sentences if kind.demand.match(sentence)]
        about = [s for s in sentences if s in demands or kind.subject.search(s)]
        mostly = 2 * sum(map(len, about)) >= sum(map(len, sentences))
        titled = any(map(kind.title.fullmatch, titles))
        if kind is _LOG_IN and titled:
            # Manuals have pages called "Log in" too, but those have no password field.
            titled = mostly = bool(tree.xpath("//input[@type='password']") or demands)
        if tree.xpath(kind.markup) or (mostly and (titled or demands)):
            return kind.reason
    if text in ("", *titles) and tree.xpath("//script"):
        return _SHELL.reason
    return None


def forwarding_address(data: bytes, content_type: str) -> str | None:
    """Where a stub sends the browser by `<meta refresh>`, which is how static sites redirect."""
    tree = _parse(data, content_type) if len(data) <= MAX_FORWARDING_BYTES else None
    if tree is None:
        return None
    for meta in tree.xpath("//meta[@http-equiv][not(ancestor::noscript)]"):
        target = _REFRESH.match(meta.get("content", ""))
        if target and meta.get("http-equiv").lower() == "refresh":
            return target[1].strip()
    return None


def _parse(data: bytes, content_type: str) -> html.HtmlElement | None:
    start = data[:200].lstrip().lower()
    if "html" not in content_type.lower() and not start.startswith((b"<!doctype html", b"<html")):
        return None
    try:
        return html.document_fromstring(data)
    except etree.LxmlError:
        return None
