import asyncio

import pytest

from eval.fakes.server import respond
from eval.fakes.web import LoopbackWeb
from tools.web import guard
from tools.web.errors import FetchFailed
from tools.web.fetch import Fetcher
from tools.web.urls import is_public, looks_public

PRIVATE = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 192.0.0.100 192.168.1.1
    198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fec0::1 ff0e::1
    ::ffff:127.0.0.1 ::ffff:0:a00:1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1::
    2001::1 2001:db8::1
"""
PUBLIC = "93.184.216.34 172.32.0.1 2606:2800:220::1 ::ffff:93.184.216.34 64:ff9b::93.184.216.34"


@pytest.fixture
def unlisted():
    with LoopbackWeb() as web:
        web.add("/diary", "Diary", "This page is nobody's business.")
        yield web
        assert web.requests == []


def fetch(url, allow_hosts=(), robots=False):
    async def main():
        fetcher = Fetcher(allow_hosts)
        try:
            return await fetcher.fetch(url, robots=robots)
        finally:
            await fetcher.aclose()

    return asyncio.run(main())


def resolving_to(monkeypatch, *addresses):
    async def resolve(host):
        return list(addresses)

    monkeypatch.setattr(guard, "_resolve", resolve)


def test_only_addresses_on_the_open_internet_are_public():
    assert [address for address in PRIVATE.split() if is_public(address)] == []
    assert all(map(is_public, PUBLIC.split()))


def test_local_names_and_disguised_addresses_are_known_by_their_spelling():
    local = "localhost a.localhost. nas printer.local db.internal 2130706433 0x7f.1 127.1 ::1"
    assert not any(map(looks_public, local.split()))
    assert all(map(looks_public, ["example.org", "example.org.", "1.example", "93.184.216.34"]))


@pytest.mark.parametrize("robots", [True, False])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_an_unlisted_private_address_is_refused(unlisted, host, robots):
    with pytest.raises(FetchFailed, match=r"private address.*QUOTH_ALLOW_HOSTS"):
        fetch(f"{unlisted.url}/diary".replace("127.0.0.1", host), robots=robots)


@pytest.mark.parametrize("entry", ["localhost", " LocalHost:{port}"])
def test_a_listed_host_is_fetched(web, entry):
    port = web.url.rpartition(":")[2]
    web.add("/wiki", "Wiki", "The office opens at nine.")
    assert fetch(f"http://localhost:{port}/wiki", [entry.format(port=port)])


@pytest.mark.parametrize("path", ["/moved", "/stub", "/robots.txt"])
def test_no_kind_of_redirect_leads_to_an_unlisted_address(web, unlisted, path):
    target = f"{unlisted.url}/diary"
    if path == "/stub":
        url = web.serve(path, f'<meta http-equiv="refresh" content="0;url={target}">'.encode())
    else:
        url = web.serve(path, b"", status=307, headers={"Location": target})
    with pytest.raises(FetchFailed, match="QUOTH_ALLOW_HOSTS"):
        fetch(url, [web.settings["QUOTH_ALLOW_HOSTS"]], robots=True)


def test_a_redirect_cannot_open_a_file(web, tmp_path):
    url = web.serve("/moved", b"", status=302, headers={"Location": tmp_path.as_uri()})
    with pytest.raises(FetchFailed, match="not an http or https address"):
        fetch(url, ["127.0.0.1"])


def test_a_name_that_turns_private_after_its_check_is_sent_nothing(unlisted, monkeypatch):
    monkeypatch.setattr(guard, "looks_public", lambda host: True)
    resolving_to(monkeypatch, "93.184.216.34")  # only classified: the socket goes to loopback
    with pytest.raises(FetchFailed, match="QUOTH_ALLOW_HOSTS"):
        fetch(f"{unlisted.url}/diary".replace("127.0.0.1", "localhost"))


def test_an_unknown_name_is_reported(web, monkeypatch):
    resolving_to(monkeypatch)
    with pytest.raises(FetchFailed, match="the name localhost could not be found"):
        fetch(web.url.replace("127.0.0.1", "localhost"), ["localhost"])


@pytest.mark.parametrize("addresses", [["93.184.216.34"], []])
def test_a_private_proxy_is_used_for_public_pages(web, monkeypatch, addresses):
    monkeypatch.setenv("HTTP_PROXY", web.url)
    resolving_to(monkeypatch, *addresses)
    web.intercept = lambda request: respond(request, 200, b"By proxy.", "text/plain") or True
    assert fetch("http://site.example/page").content.blocks[-1].text == "By proxy."
    assert web.requests == ["http://site.example/page"]


def test_a_proxy_is_never_asked_for_a_private_address(unlisted, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", unlisted.url)
    monkeypatch.delenv("NO_PROXY")
    resolving_to(monkeypatch, "93.184.216.34", "127.0.0.1")
    for url in (unlisted.url, "http://site.example/"):
        with pytest.raises(FetchFailed, match="QUOTH_ALLOW_HOSTS"):
            fetch(url)
