"""Recognising web addresses, and giving each page a single one."""

import re
from contextlib import suppress
from urllib.parse import quote, urlsplit, urlunsplit

DEFAULT_PORTS = {"http": 80, "https": 443}

# Only names that never choose the content: `ref`, `source` and `id` do on some sites.
_TRACKING = re.compile(
    r"(?:utm|mtm|hsa)_\w+|pk_(?:campaign|kwd|source|medium)|mc_[ce]id|_hs(?:enc|mi)|__hs(?:tc|sc|fp)"
    r"|(?:fb|g|d|y|tw|tt)clid|msclkid|[gw]braid|gclsrc|gad_source|srsltid|_ga|_gl|igsh(?:id)?"
    r"|mkt_tok|li_fat_id|vero_id|oly_(?:anon|enc)_id|ref_src|guccounter|guce_referrer(?:_sig)?",
    re.IGNORECASE,
)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_AUTHORITY = re.compile(r"(\[[0-9a-f:.]+\]|[\w.~-]+)(?::([0-9]{0,5}))?")
_WRITTEN = re.compile(
    r"https?://[^\s<>\"`\x00-\x1f“”‘«»「」『』（）【】《》，。、；：！？—…]+", re.I
)
_OPENERS = {")": "(", "]": "[", "}": "{"}


def is_url(text: str) -> bool:
    """Whether the text is one http(s) address, and nothing else."""
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    return parts.scheme in DEFAULT_PORTS and bool(parts.hostname) and len(text.split()) == 1


def canonical(url: str) -> str:
    """The address without what does not choose the page; anything else is returned as it came.

    A user name and password go too: this is the form that is stored, cited and shown to a model.
    """
    try:
        parts = urlsplit(url.strip())
        authority = _AUTHORITY.fullmatch(parts.netloc.rpartition("@")[2].lower())
        if parts.scheme not in DEFAULT_PORTS or not authority:
            return url
        host, port = authority.groups()
        port = f":{int(port)}" if port and int(port) != DEFAULT_PORTS[parts.scheme] else ""
        pairs = _escaped(parts.query).split("&")
        query = "&".join(p for p in pairs if p and not _TRACKING.fullmatch(p.partition("=")[0]))
        return urlunsplit(
            (parts.scheme, _ascii(host) + port, _escaped(parts.path) or "/", query, "")
        )
    except ValueError:
        return url


def urls_in(text: str) -> list[str]:
    """The addresses written in prose or Markdown, in order, each once."""
    found = []
    position = 0
    while match := _WRITTEN.search(text, position):
        url = _balanced(match[0])
        position = match.start() + len(url)
        found.append(url.rstrip(".,;:!?'’*|"))
    return list(dict.fromkeys(filter(is_url, found)))


def _balanced(url: str) -> str:
    """The address up to the first bracket that closes something opened before it."""
    depth = dict.fromkeys(_OPENERS.values(), 0)
    for index, character in enumerate(url):
        if character in depth:
            depth[character] += 1
        elif opener := _OPENERS.get(character):
            if not depth[opener]:
                return url[:index]
            depth[opener] -= 1
    return url


def _ascii(host: str) -> str:
    # Python's codec is the 2003 standard, which would turn these letters into another site's name.
    if not host.isascii() and not set(host) & set("ßς"):
        with suppress(UnicodeError):
            return host.encode("idna").decode()
    return host


def _escaped(part: str) -> str:
    """One spelling for `Café_(film)`, `Caf%c3%a9_%28film%29` and their like."""

    def tidy(escape: re.Match[str]) -> str:
        character = chr(int(escape[0][1:], 16))
        return character if character in "-_~()'" else escape[0].upper()

    return _ESCAPE.sub(tidy, quote(part, safe="%/:?@!$&'()*+,;=[]"))
