import asyncio
import datetime
import gzip
import socket
import ssl
import sys
import threading
import time
import tracemalloc
import zlib
from contextlib import suppress

import brotli
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import RequestReceived

from eval.fakes.server import respond
from eval.fakes.web import LoopbackWeb
from tools.web import fetch as limits
from tools.web import guard, robots
from tools.web.errors import FetchFailed
from tools.web.fetch import Fetcher

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TEXT = "Otters hold hands while they sleep."
CODECS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": lambda data: brotli.compress(data, quality=1),
    "zstd": zstd.compress,
}


@pytest.fixture
def web():
    with LoopbackWeb() as web:
        web.add("/otters", "Otters", TEXT)
        yield web


def using(scenario):
    async def main():
        fetcher = Fetcher(["127.0.0.1", "localhost"])
        try:
            return await scenario(fetcher)
        finally:
            await fetcher.aclose()

    return asyncio.run(main())


def fetch(url, robots=False, **validators):
    return using(lambda fetcher: fetcher.fetch(url, robots=robots, **validators))


def fetch_all(urls, robots=False):
    return using(
        lambda fetcher: asyncio.gather(
            *(fetcher.fetch(url, robots=robots) for url in urls), return_exceptions=True
        )
    )


def failure(url, **options):
    with pytest.raises(FetchFailed) as caught:
        fetch(url, **options)
    return caught.value


def redirect(web, path, target, **headers):
    return web.serve(path, b"", status=302, headers={"Location": target, **headers})


def headers_seen(web):
    seen = []
    web.intercept = lambda request: seen.append(request.headers)
    return seen


def endless(chunk, pause=0.0):
    def stream(request):
        request.send_response(200)
        request.end_headers()
        while True:
            request.wfile.write(chunk)
            time.sleep(pause)

    return stream


def stall(request):
    request.rfile.read()  # until the client hangs up
    return True


def test_a_page_is_named_by_where_its_redirects_end(web):
    page = fetch(redirect(web, "/short", "/otters?utm_source=feed#top"))
    assert (page.url, page.content.title) == (f"{web.url}/otters", "Otters")
    assert page.content.blocks[-1].text == TEXT


def test_a_stub_that_forwards_the_browser_is_followed(web):
    stub = web.serve("/old", b'<meta http-equiv="Refresh" content="0; URL=otters">Moved.')
    assert fetch(stub).url == f"{web.url}/otters"


def test_a_page_that_reloads_itself_is_read(web):
    body = f'<meta http-equiv="refresh" content="5; url=/live"><body><p>{TEXT}</p>'
    assert fetch(web.serve("/live", body.encode())).content.blocks[-1].text == TEXT


def test_an_unchanged_page_is_not_downloaded_again(web):
    first = fetch(f"{web.url}/otters")
    assert fetch(first.url, etag=first.etag) is None
    web.add("/otters", "Otters", "Otters keep a favourite stone.")
    assert fetch(first.url, etag=first.etag).etag != first.etag


def test_a_page_that_has_moved_is_never_taken_for_unchanged(web):
    seen = headers_seen(web)
    date = "Mon, 01 Jan 2024 00:00:00 GMT"
    assert fetch(redirect(web, "/old", "/otters"), last_modified=date)
    assert [headers["If-Modified-Since"] for headers in seen] == [date, None]


@pytest.mark.parametrize("status", [202, 304, 401, 404, 410, 429, 500])
def test_a_refusal_gives_the_status_and_whether_the_page_is_gone(web, status):
    error = failure(web.serve("/page", TEXT.encode(), status=status))
    assert (str(error), error.gone) == (f"the site answered {status}", status in (404, 410))


@pytest.mark.parametrize(
    "url",
    ["", "otters", "ftp://127.0.0.1/", "http://[", "http://127.0.0.1:99999/", "http://\ud800"],
)
@pytest.mark.parametrize("robots", [True, False])
def test_a_bad_address_is_a_failed_fetch(url, robots):
    assert "address" in str(failure(url, robots=robots))


def test_broken_answers_are_failed_fetches(web):
    cut = web.serve("/cut", TEXT.encode(), headers={"Content-Length": "999"})
    assert str(failure(cut)) == "the connection broke off"
    garbled = web.serve("/garbled", b"not gzip", headers={"Content-Encoding": "gzip"})
    assert str(failure(garbled)) == "its compressed data is damaged"
    assert failure(web.serve("/image", b"\x89PNG\r\n\x1a\n" + bytes(99), content_type="image/png"))
    web.intercept = lambda request: True
    assert str(failure(cut)) == "the connection broke off"


def test_a_site_that_is_down_is_a_failed_fetch():
    with LoopbackWeb() as web:
        pass
    assert str(failure(web.url, robots=True)) == "the site could not be reached"


@pytest.mark.parametrize("codec", CODECS)
def test_compressed_pages_are_asked_for_and_read(web, codec):
    seen = headers_seen(web)
    body = CODECS[codec](TEXT.encode())
    url = web.serve("/z", body, content_type="text/plain", headers={"Content-Encoding": codec})
    assert fetch(url).content.blocks[-1].text == TEXT
    assert codec in seen[0]["Accept-Encoding"]


@pytest.mark.parametrize("codec", CODECS)
def test_a_compression_bomb_does_not_fill_memory(web, monkeypatch, codec):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    url = web.serve("/bomb", CODECS[codec](bytes(30_000_000)), headers={"Content-Encoding": codec})
    fetch(f"{web.url}/otters")  # so that imports are not counted
    tracemalloc.start()
    try:
        assert str(failure(url)) == "it is larger than 1 MB"
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_a_page_declared_too_large_is_refused_unread(web):
    url = web.serve("/huge", b"", headers={"Content-Length": "50000001"})
    assert str(failure(url)) == "it is larger than 50 MB"


@pytest.mark.parametrize(
    ("server", "limit", "value", "reason"),
    [
        (endless(b"x" * 9999), "MAX_BYTES", 100_000, "it is larger than 0.1 MB"),
        (endless(b"x", pause=0.01), "TOTAL_SECONDS", 0.2, "it took more than 0.2 seconds"),
        (stall, "SILENCE_SECONDS", 0.1, "the site was silent for 0.1 seconds"),
    ],
)
def test_a_page_that_never_ends_is_given_up(web, monkeypatch, server, limit, value, reason):
    monkeypatch.setattr(limits, limit, value)
    web.intercept = server
    assert str(failure(web.url)) == reason


def test_a_redirect_loop_is_given_up(web):
    assert str(failure(redirect(web, "/loop", "/loop"))) == "it redirects more than 10 times"
    assert len(web.fetches) == 11


def test_a_host_gets_only_a_few_requests_at_once(web):
    active, peaks = [], []
    full = threading.Barrier(limits.MAX_PER_HOST)

    def count(request):
        active.append(request)
        full.wait(10)
        time.sleep(0.02)
        peaks.append(len(active))
        active.remove(request)

    web.intercept = count
    assert all(page.url for page in fetch_all([f"{web.url}/otters"] * 3 * limits.MAX_PER_HOST))
    assert max(peaks) == limits.MAX_PER_HOST


def test_waiting_behind_a_slow_page_does_not_use_up_a_pages_time(web, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PER_HOST", 1)
    monkeypatch.setattr(limits, "TOTAL_SECONDS", 0.5)
    web.intercept = lambda request: request.path == "/slow" and stall(request)
    slow, page = fetch_all([f"{web.url}/slow", f"{web.url}/otters"])
    assert isinstance(slow, FetchFailed)
    assert page.content.title == "Otters"


def test_cancelling_hangs_up_and_leaves_the_fetcher_usable(web, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PER_HOST", 1)
    hung_up = threading.Event()

    def stall_once(request):
        web.intercept = None
        stall(request)
        hung_up.set()
        return True

    async def scenario(fetcher):
        first, second = (
            asyncio.create_task(fetcher.fetch(f"{web.url}/otters", robots=True)) for _ in range(2)
        )
        while web.intercept:
            await asyncio.sleep(0.005)
        first.cancel()
        assert (await second).content.title == "Otters"
        assert first.cancelled()
        assert hung_up.wait(10)

    web.intercept = stall_once
    using(scenario)


def test_requests_name_quoth_and_carry_no_credentials(web, tmp_path):
    (tmp_path / "home" / ".netrc").write_text("default login me password secret")
    seen = headers_seen(web)
    fetch(f"{web.url}/otters")
    assert seen[0]["User-Agent"].startswith("Quoth/")
    assert "Authorization" not in seen[0]


def test_a_cookie_lasts_for_one_fetch_from_one_site(web):
    elsewhere = web.url.replace("127.0.0.1", "localhost")
    redirect(web, "/gate", "/inner", **{"Set-Cookie": "visitor=1"})
    redirect(web, "/inner", f"{elsewhere}/otters")
    seen = headers_seen(web)

    async def scenario(fetcher):
        for path in ("/gate", "/otters"):
            await fetcher.fetch(web.url + path, robots=False)

    using(scenario)
    assert [headers["Cookie"] for headers in seen] == [None, "visitor=1", None, None]


def certified(path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=localhost")
    start, end = datetime.datetime(2000, 1, 1), datetime.datetime(2100, 1, 1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, start, end)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def test_only_a_trusted_certificate_is_accepted(tmp_path, monkeypatch):
    context = certified(path := tmp_path / "site.pem")
    with LoopbackWeb() as web:
        accept = web._server.get_request
        web._server.get_request = lambda: (context.wrap_socket(accept()[0], True), ("", 0))
        url = web.add("/otters", "Otters", TEXT).replace("http://127.0.0.1", "https://localhost")
        assert str(failure(url)) == "its certificate could not be verified"
        monkeypatch.setenv("SSL_CERT_FILE", str(path))
        assert fetch(url).content.title == "Otters"


def test_a_bad_proxy_setting_is_named(web, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "gopher://127.0.0.1")
    monkeypatch.setattr(guard, "_resolve", lambda host: asyncio.sleep(0, []))
    assert "proxy variable" in str(failure("http://site.example/"))


def test_a_socks_proxy_as_gnome_writes_it_is_spoken_to(monkeypatch):
    monkeypatch.setattr(guard, "_resolve", lambda host: asyncio.sleep(0, []))
    greetings = []
    with socket.create_server(("127.0.0.1", 0)) as proxy:

        def listen():
            with proxy.accept()[0] as connection:
                greetings.append(connection.recv(1))

        threading.Thread(target=listen, daemon=True).start()
        monkeypatch.delenv("HTTP_PROXY")
        monkeypatch.setenv("all_proxy", f"socks://127.0.0.1:{proxy.getsockname()[1]}/")
        monkeypatch.setenv("NO_PROXY", "localhost,127.0.0.0/8,::1")
        failure("http://site.example/")
    assert greetings == [b"\x05"]


@pytest.fixture
def http2_site(tmp_path, monkeypatch):
    """A port that speaks only HTTP/2, and the paths that it is asked for."""
    context, asked = certified(tmp_path / "site.pem"), []
    context.set_alpn_protocols(["h2"])
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "site.pem"))

    def serve():
        with suppress(OSError), context.wrap_socket(listener.accept()[0], True) as stream:
            site = H2Connection(H2Configuration(client_side=False))
            site.initiate_connection()
            while data := stream.recv(65536):
                for event in site.receive_data(data):
                    if isinstance(event, RequestReceived):
                        asked.append(path := dict(event.headers)[b":path"])
                        moved = [(":status", "302"), ("location", "http://127.0.0.1:9/")]
                        reply = moved if path == b"/moved" else [(":status", "200")]
                        site.send_headers(event.stream_id, reply)
                        site.send_data(event.stream_id, TEXT.encode(), end_stream=True)
                stream.sendall(site.data_to_send())

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"https://localhost:{listener.getsockname()[1]}", asked


def test_http2_is_spoken_and_its_redirects_are_guarded(http2_site):
    async def scenario():
        fetcher = Fetcher(["localhost"])
        page = await fetcher.fetch(f"{http2_site[0]}/otters", robots=False)
        assert page.content.blocks[-1].text == TEXT
        with pytest.raises(FetchFailed, match="QUOTH_ALLOW_HOSTS"):
            await fetcher.fetch(f"{http2_site[0]}/moved", robots=False)
        await fetcher.aclose()

    asyncio.run(scenario())


def test_over_http2_a_name_that_turns_private_is_sent_nothing(http2_site, monkeypatch):
    monkeypatch.setattr(guard, "looks_public", lambda host: True)
    # Only classified: the socket goes to loopback.
    monkeypatch.setattr(guard, "_resolve", lambda host: asyncio.sleep(0, ["93.184.216.34"]))
    with pytest.raises(FetchFailed, match="QUOTH_ALLOW_HOSTS"):
        asyncio.run(Fetcher([]).fetch(http2_site[0], robots=False))
    assert http2_site[1] == []


def forbid(web, rules):
    web.serve("/robots.txt", rules.encode(), content_type="text/plain")


@pytest.mark.parametrize("agent", ["*", "quoth"])
def test_robots_txt_binds_only_the_pages_that_the_agent_picks(web, agent):
    forbid(web, f"\ufeffUser-agent: {agent}\nDisallow: /ott*s$")
    assert str(failure(f"{web.url}/otters", robots=True)) == "robots.txt forbids it"
    assert web.fetches == []
    assert fetch(f"{web.url}/otters", robots=False)


def test_robots_txt_binds_the_site_that_a_redirect_leads_to(web):
    forbid(web, "User-agent: *\nDisallow: /")
    with LoopbackWeb() as other:
        url = redirect(other, "/link", f"{web.url}/otters")
        assert str(failure(url, robots=True)) == "robots.txt forbids it"
    assert web.fetches == []


def test_a_missing_robots_txt_allows_everything_and_is_asked_for_once(web):
    assert all(page.url for page in fetch_all([f"{web.url}/otters"] * 6, robots=True))
    assert web.requests.count("/robots.txt") == 1


def test_an_endless_robots_txt_is_read_only_so_far(web):
    rules = endless(b"User-agent: *\nDisallow: /otters\n#" + b"-" * 9999 + b"\n")
    web.intercept = rules
    assert str(failure(f"{web.url}/otters", robots=True)) == "robots.txt forbids it"


def test_a_failing_robots_txt_allows_nothing_until_it_recovers(web):
    async def scenario(fetcher):
        web.intercept = lambda request: respond(request, 503, b"", "text/plain") or True
        together = (fetcher.fetch(f"{web.url}/otters", robots=True) for _ in range(3))
        errors = await asyncio.gather(*together, return_exceptions=True)
        assert set(map(str, errors)) == {"the site answered 503 for robots.txt"}
        assert web.requests == ["/robots.txt"]
        web.intercept = None
        assert await fetcher.fetch(f"{web.url}/otters", robots=True)

    using(scenario)


@pytest.mark.parametrize(("limit", "value"), [("FRESH_SECONDS", 0), ("MAX_SITES", 1)])
def test_robots_txt_is_not_remembered_for_ever(web, monkeypatch, limit, value):
    monkeypatch.setattr(robots, limit, value)

    async def scenario(fetcher):
        for host in ("127.0.0.1", "localhost", "127.0.0.1"):
            await fetcher.fetch(f"{web.url}/otters".replace("127.0.0.1", host), robots=True)

    using(scenario)
    assert web.requests.count("/robots.txt") == 3
