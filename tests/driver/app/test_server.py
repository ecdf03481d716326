"""Who gets in, what is refused, and starting and stopping."""

import itertools
import os
import re
import signal
import socket
import stat
import subprocess
import time

import httpx2
import pytest

from driver.app.views import ROUTES
from eval.fakes.model import Stall

EXAMPLES = {"{id:int}": "1", "{page:int}": "1", "{run}": "abc", "{format}": "md"}
REQUESTS = [
    (min(route.methods), re.sub(r"\{.*?\}", lambda name: EXAMPLES[name[0]], route.path))
    for route in ROUTES
] + [("GET", "/static/forms.js"), ("GET", "/nowhere")]


def test_every_route_needs_the_cookie_and_the_right_host(client, pkb):
    pkb.notes.write("Diary", "The key is under the mat.")
    http = client()
    stranger = httpx2.Client(base_url=http.base_url, cookies=dict.fromkeys(http.cookies, "guess"))
    for method, path in REQUESTS:
        assert stranger.request(method, path).status_code == 401, path
        assert http.request(method, path, headers={"Host": "evil.example"}).status_code == 403
    assert "under the mat" in http.get("/documents/d1").text


def test_an_address_lets_in_one_browser_and_then_another_is_shown(serve):
    served = serve()
    address = served.address()
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", address)
    assert httpx2.get(address + "x").status_code == 401
    first = httpx2.get(address)
    assert first.headers["location"] == "/" and "HttpOnly" in first.headers["set-cookie"]
    assert address.partition("=")[2] not in first.headers["set-cookie"]
    assert httpx2.get(address).status_code == 401
    assert httpx2.get(address, cookies=first.cookies).status_code == 303  # it is in already
    assert httpx2.get(served.address()).status_code == 303


def test_another_site_may_link_to_the_app_and_do_nothing_else(client, pkb):
    http, note = client(), {"title": "Planted", "text": "By another site."}
    for headers in (
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        for method, path in REQUESTS:
            if method == "POST":
                assert http.post(path, data=note, headers=headers).status_code == 403
    assert not pkb.documents.counts()
    elsewhere = {"Sec-Fetch-Site": "cross-site"}
    assert http.get("/", headers=elsewhere | {"Sec-Fetch-Dest": "image"}).status_code == 403
    page = http.get("/", headers=elsewhere | {"Sec-Fetch-Dest": "document"})
    assert page.status_code == 200 and page.headers["cache-control"] == "no-store"
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    http.post("/notes/new", data=note, headers={"Origin": http.served.origin})
    assert pkb.documents.counts() == {"note": 1}


def test_bad_input_gets_a_reason_and_never_a_crash(client, quoth, vault):
    quoth("add", vault("tides.md", "The tide comes in twice a day."))
    quoth("When does the tide come in?", "--offline")
    http = client("--offline")
    for path in (
        "/documents/d99",
        f"/documents/d{10**30}",
        "/documents/d1/pages/1.png",
        "/reports/d1",
        "/tables/d2",
        "/notes/d1",
        "/reports/d2/download/exe",
        "/static/..%2fgate.py",
        "/runs/unknown",
    ):
        assert http.get(path).status_code == 404, path
    values = ["-1", "0", "9" * 30, "999999999", "²", '"*(', "\0\u202e", "../..", "d" + "9" * 20]
    for path, names in {
        "/": "in since question",
        "/library": "q page in tag until where kind",
        "/reports/d2": "quote from as verified",
        "/documents/d1": "at from quote",
        "/tables/new": "in columns table",
    }.items():
        for name, value in itertools.product(names.split(), values):
            assert http.get(path, params={name: value}).status_code < 500, (path, name, value)
    for path, form, reason in (
        ("/ask", {"question": " "}, "Type a question"),
        ("/ask", {"question": "x" * 20_001}, "may have 20,000 characters"),
        ("/ask", {"question": "Why?", "since": "May"}, "is not a date"),
        ("/tables", {"columns": "Why?"}, "Choose the documents"),
        ("/tables", {"in": "d1", "columns": "Why?", "max_cost": "nan"}, "more than zero"),
        ("/notes/new", {"text": "Untitled."}, "needs a title"),
        ("/library/upload", {}, "Choose a file"),
        ("/forget", {}, "Choose one folder"),
        ("/settings/key", {"name": "ANTHROPIC_BASE_URL", "key": "http://x.example"}, "no use for"),
    ):
        response = http.post(path, data=form)
        assert response.status_code == 400 and reason in response.text


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(client):
    http = client()
    cookie = "=".join(*http.cookies.items())
    with socket.create_connection((http.base_url.host, http.base_url.port)) as connection:
        connection.sendall(
            f"POST /library/upload HTTP/1.1\r\nHost: {http.base_url.netloc.decode()}\r\n"
            f"Cookie: {cookie}\r\nContent-Length: 500000001\r\n\r\n".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 413"
    assert http.post("/library/upload", content=iter([b"endless"])).status_code == 411


def test_a_pasted_key_is_private_takes_effect_and_is_never_shown(client, tmp_path):
    config = tmp_path / "config" / ".env"
    config.parent.mkdir()
    config.write_text("# Mine\nQUOTH_CONTACT=me@example.org")
    os.environ["QUOTH_ENV_FILE"] = str(config)
    http, form = client(), {"name": "ANTHROPIC_API_KEY", "key": " sk-made-up-for-a-test\n"}
    refused = http.post("/settings/key", data=form | {"key": "sk-made-up\nQUOTH_DB=/x"})
    assert refused.status_code == 400 and "made-up" not in refused.text + config.read_text()

    page = http.post("/settings/key", data=form).text
    assert "Answers are written by" in page and "made-up" not in page
    assert config.read_text().splitlines()[1:] == [
        "QUOTH_CONTACT=me@example.org",
        "ANTHROPIC_API_KEY='sk-made-up-for-a-test'",
    ]
    assert stat.S_IMODE(config.stat().st_mode) == 0o600
    assert "No model is set up" in http.post("/settings/key", data=form | {"remove": "1"}).text
    assert "made-up" not in config.read_text()


def test_a_key_is_not_saved_over_what_is_no_file(client, tmp_path):
    os.environ["QUOTH_ENV_FILE"] = str(tmp_path / "pipe")
    os.mkfifo(tmp_path / "pipe")
    form = {"name": "ANTHROPIC_API_KEY", "key": "sk-made-up-for-a-test"}
    assert "which is not a file" in client().post("/settings/key", data=form).text


def test_a_busy_port_is_no_obstacle(client):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        http = client("--port", busy.getsockname()[1])
        assert http.base_url.port != busy.getsockname()[1]
    assert "is not free" in http.served.process.stderr.readline()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_app_leaves_no_process_behind(client, model, pkb, number):
    scripted = model(lambda request: Stall())
    http = client()
    http.post("/ask", data={"question": "Why?"})
    while not scripted.requests:
        assert http.get("/").text.count("Under way") == 1
        time.sleep(0.1)
    app = http.served.process
    children = subprocess.check_output(["pgrep", "-P", str(app.pid)]).split()
    app.send_signal(number)
    app.send_signal(number)
    assert app.wait(60) == 0
    for child in children:
        with pytest.raises(ProcessLookupError):
            os.kill(int(child), 0)
    assert [run["status"] for run in pkb.history.runs()] == ["interrupted"]
