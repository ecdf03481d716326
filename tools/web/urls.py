"""Recognising web addresses, and giving each page a single one."""

import re
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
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
_CARRIES_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))  # mapped, NAT64
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_LOCAL_DOMAINS = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")
_OPENERS = {")": "(", "]": "[", "}": "{"}


def is_url(text: str) -> bool:
    """Whether the text is one http(s) address, and nothing else."""
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    return parts.scheme in DEFAULT_PORTS and bool(parts.hostname) and len(text.split()) == 1


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet, looking inside those that wrap another."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if any(ip in network for network in _CARRIES_IPV4):
            return is_public(str(IPv4Address(ip.packed[-4:])))
        # 6to4 reaches whatever IPv4 address it names, and older Pythons call it global.
        return ip in _GLOBAL_UNICAST and ip.is_global and not ip.sixtofour
    # Older Pythons also call most of 192.0.0.0/24 global, where one cloud keeps its metadata.
    return ip.is_global and not ip.is_multicast and ip.packed[:3] != b"\xc0\0\0"


def looks_public(host: str) -> bool:
    """Whether a host could be public, going by its spelling alone."""
    try:
        return is_public(host)
    except ValueError:
        name = host.rstrip(".")
        _, dot, ending = name.rpartition(".")
        # A last label that starts with a digit is an IP address in disguise, such as 0x7f.1.
        return bool(dot) and not ending[:1].isdigit() and not name.endswith(_LOCAL_DOMAINS)


def is_local(url: str) -> bool:
    """Whether the address is on the user's own machine or network, going by its spelling."""
    return is_url(url) and not looks_public(urlsplit(url).hostname or "")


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


def spelling_in(url: str, candidates: list[str]) -> str | None:
    """The first of the candidates that is the same page."""
    wanted = canonical(url)
    return next((candidate for candidate in candidates if canonical(candidate) == wanted), None)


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
