import random

import pytest

from tools.web.urls import canonical, is_url, urls_in

PIECES = [
    *"/?&=#%:@.[]() \t\néßİ中\ud800",
    *[
        "http://",
        "HTTPS://",
        "a.example",
        "B",
        ":80",
        ":0443",
        "[::1]",
        "utm_x",
        "%2",
        "%28",
        "%5f",
    ],
]


@pytest.mark.parametrize(
    ("spelling", "address"),
    [
        ("HTTPS://Example.ORG:443", "https://example.org/"),
        ("http://example.org:80/A#part", "http://example.org/A"),
        ("https://example.org/?utm_source=x&id=7&fbclid=y", "https://example.org/?id=7"),
        ("https://example.org/a?UTM_Medium=x&", "https://example.org/a"),
        ("https://me:secret@example.org/", "https://example.org/"),
        ("https://example.org/Café_(film)", "https://example.org/Caf%C3%A9_(film)"),
        ("https://example.org/Caf%c3%a9_%28film%29", "https://example.org/Caf%C3%A9_(film)"),
        ("https://Bücher.example/", "https://xn--bcher-kva.example/"),
    ],
)
def test_every_spelling_of_a_page_has_one_address(spelling, address):
    assert canonical(spelling) == address


@pytest.mark.parametrize(
    "url",
    [
        "https://example.org:80/",
        "https://example.org/a/?ref=main&b=2&a=1&flag",
        "https://example.org/a%2Fb?q=x%26y+z",
        "https://straße.example/",
        "http://[::1]:8080/",
        "http://[broken/",
        "notes/Some File.md",
    ],
)
def test_what_chooses_the_page_is_kept(url):
    assert canonical(url) == url


def test_only_whole_web_addresses_are_urls():
    assert all(map(is_url, ["http://example.org", "HTTPS://example.org/a?b#c"]))
    others = ["", "example.org", "file:///a", "http://", "http://[", "https://example.org is what?"]
    assert not any(map(is_url, others))


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("See https://a.example/x. Or https://a.example/y?q=1, twice!", ["x", "y?q=1"]),
        ("(see https://a.example/Mercury_(planet)).", ["Mercury_(planet)"]),
        ("[https://a.example/x](https://a.example/y),[b](https://a.example/z)", ["x", "y", "z"]),
        ("<https://a.example/x> “https://a.example/x” **https://a.example/x**", ["x"]),
        ("请看https://a.example/x。谢谢", ["x"]),
        ("Copy: https://a.example/2020/https://b.example/", ["2020/https://b.example/"]),
        ("Addresses start with https://.", []),
    ],
)
def test_addresses_are_found_in_prose_without_its_punctuation(text, paths):
    assert urls_in(text) == [f"https://a.example/{path}" for path in paths]


def test_any_text_is_handled_and_a_canonical_address_stays_as_it_is():
    rng = random.Random(1)
    for _ in range(10_000):
        start = rng.choice(["", "http://", "https://a.example/"])
        text = start + "".join(rng.choices(PIECES, k=rng.randrange(9)))
        assert canonical(canonical(text)) == canonical(text), text
        assert all(url in text and is_url(url) for url in urls_in(text)), text
