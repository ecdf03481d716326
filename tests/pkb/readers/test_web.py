import json
import random

import pytest

from pkb.content import Block, Locator
from pkb.errors import Unreadable
from pkb.readers import read_bytes, read_file
from tests.pkb.readers.building import texts

URL = "https://example.org/news/engine"
FILLER = "".join(
    f"<p>Part {n} of the engine was cut from brass, and took the workshop most of a year.</p>"
    for n in range(20)
)


def page(body, head=""):
    return (
        f"<!DOCTYPE html><html><head><title>The engine</title>{head}</head><body>"
        f"<nav><a href='/'>Home</a></nav>{body}<footer>Copyright 2019</footer></body></html>"
    )


def read(markup, content_type="text/html"):
    return read_bytes(markup.encode(), url=URL, content_type=content_type)


def test_a_page_gives_its_article_and_metadata_without_menus_or_comments():
    head = (
        "<meta name='author' content='Ada Lovelace'>"
        "<meta property='article:published_time' content='2021-03-04T10:00:00Z'>"
    )
    body = (
        f"<article>{FILLER}<p>See <a href='/notes'>the notes</a>, <a href='/notes'>again</a>, "
        "<a href='#top'>above</a> or <a href='mailto:a@example.org'>write</a> to us, who will be "
        "glad to answer any question about them.</p></article>"
        "<div id='comments'><p>What a fine post this is, thank you so much.</p></div>"
    )
    content = read(page(body, head))
    assert (content.title, content.author) == ("The engine", "Ada Lovelace")
    assert content.published == "2021-03-04"
    assert content.links == (("the notes", "https://example.org/notes"),)
    assert len(content.blocks) == 21


@pytest.mark.parametrize("filler", ["", FILLER])
@pytest.mark.parametrize("layout", ["{}", "<article>{}</article>"])
def test_headings_rows_lists_and_code_keep_their_shape(layout, filler):
    body = (
        f"{filler}<h2>People</h2><p>It had 10<sup>3</sup> <q>gears</q>.<sup>[1]</sup></p>"
        "<table><tr><th>Name</th><th>Born</th></tr>"
        "<tr><td><a href='/ada'>Ada</a></td><td><a href='/1815'>1815</a></td></tr></table>"
        "<ul><li>First item</li><li>Call <code>run()</code> next</li></ul>"
        "<pre><code>def run():\n    return 1</code></pre>"
    )
    assert read(page(layout.format(body))).blocks[-6:] == (
        Block("People", "heading", Locator(headings=("People",))),
        Block("It had 10³ “gears”.", "prose", Locator(headings=("People",))),
        Block("Name: Ada; Born: 1815", "row", Locator(headings=("People",), table=1, row=1)),
        Block("First item", "prose", Locator(headings=("People",))),
        Block("Call `run()` next", "prose", Locator(headings=("People",))),
        Block("def run():\n    return 1", "code", Locator(headings=("People",))),
    )


@pytest.mark.parametrize("markup", ["<p>It runs.</p>", page("<p>It runs.</p>")])
def test_a_page_of_one_sentence_is_read(markup):
    assert texts(read(markup)) == ["It runs."]


def test_a_date_in_the_text_is_not_the_date_of_publication():
    assert read(page("<p>The bridge fell on 2019-03-04.</p>")).published == ""


@pytest.mark.parametrize("declared_in", ["header", "meta", "nowhere"])
@pytest.mark.parametrize(
    ("charset", "sentence"),
    [
        ("iso-8859-1", "Grüße aus München, schön war es."),
        ("gbk", "这台机器在伦敦建造，用了很多年的时间。"),
        ("shift_jis", "この機械はロンドンで作られました。"),
        ("utf-8", "Zoë’s café 日本"),
    ],
)
def test_no_encoding_is_garbled(charset, sentence, declared_in):
    head = f"<meta charset='{charset}'>" if declared_in == "meta" else ""
    header = f"text/html; charset={charset}" if declared_in == "header" else ""
    data = page(f"<p>{sentence}</p>", head).encode(charset)
    assert texts(read_bytes(data, url=URL, content_type=header)) == [sentence]


@pytest.mark.parametrize("charset", ["utf-8", "ISO-8859-1", "nonsense"])
def test_a_stray_byte_or_a_careless_header_does_not_garble_a_page(charset):
    data = page("<p>Schön grün.</p><!-- @ -->", "<meta charset='utf-8'>").encode()
    header = f"text/html; charset={charset}"
    content = read_bytes(data.replace(b"@", b"\xfc"), url=URL, content_type=header)
    assert texts(content) == ["Schön grün."]


@pytest.mark.parametrize("content_type", ["", "text/plain", "application/pdf"])
def test_the_bytes_outrank_the_content_type(content_type):
    assert texts(read(page("<p>It runs.</p>"), content_type)) == ["It runs."]
    assert texts(read("# Title\n\nIt *runs*.", content_type)) == ["Title", "It runs."]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "it is empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "it is an image"),
        (b"<?xml version='1.0'?><svg><text>a</text></svg>", "it is an image"),
        (b"\x1f\x8b\x08" + bytes(40), "it is a compressed archive"),
        (bytes(range(256)) * 4, "it is binary data, not text"),
        (b"<html><body><div id='app'></div><script>go()</script></body></html>", "it has no text"),
    ],
)
def test_what_is_not_text_is_refused_with_its_reason(data, reason):
    with pytest.raises(Unreadable, match=reason):
        read_bytes(data, url=URL, content_type="text/html")


def test_merged_cells_and_row_headers_keep_their_labels(tmp_path):
    path = tmp_path / "export.html"
    path.write_text(
        "<table><tr><th rowspan=2>Town</th><th colspan=2>Rain</th></tr>"
        "<tr><th>May</th><th>June</th></tr>"
        "<tr><td rowspan=2>Oslo</td><td>5</td><td>6</td></tr><tr><td>7</td><td>8</td></tr></table>"
        "<table><tr><th>Born:</th><td>1815</td></tr></table>"
    )
    assert texts(read_file(path)) == [
        "Town: Oslo; Rain May: 5; Rain June: 6",
        "Town: Oslo; Rain May: 7; Rain June: 8",
        "Born: 1815",
    ]


def test_a_link_neither_cuts_its_sentence_nor_is_lost_in_a_table():
    loose = "The maker said that <a href='/gears'>the gears</a> were cut by hand in the workshop."
    table = "<table><tr><th>Name</th><th>Born</th></tr><tr><td><a href='/ada'>Ada</a><td>1815"
    content = read(page(f"<article>{FILLER}<p>{loose}</p>{table}</table></article>"))
    assert "The maker said that the gears were cut by hand in the workshop." in texts(content)
    assert [text for text, _ in content.links] == ["the gears", "Ada"]


@pytest.mark.parametrize(
    "stated", ["20210304", "2021/3/4", "March 4th, 2021", "Thu, 04 Mar 2021 10:00:00 GMT"]
)
def test_a_stated_date_is_read_however_it_is_spelled(stated):
    head = f"<meta name='pubdate' content='{stated}'>"
    assert read(page("<p>It runs.</p>", head)).published == "2021-03-04"


def article(body, head=""):
    """The blocks of `body`, at the end of an article."""
    return read(page(f"<article>{FILLER}{body}</article>", head)).blocks[20:]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "<code>varchar(<em><code>n</code></em>)</code> or <code>char</code>",
            "`varchar(n)` or `char`",
        ),
        ("80<sup>4,5</sup> patients", "80⁴,⁵ patients"),
        ("10<sup>−</sup><sup>3</sup> and 10<sup>2.5</sup>", "10⁻³ and 10^(2.5)"),
        ("2<sup>n</sup> on the 4<sup>th</sup>", "2^n on the 4th"),
        ("2<sup>2<sup>3</sup></sup> of 101<sub>2</sub>", "2^2³ of 101₂"),
        ("80<sup><a href='#r4'>4</a>,<a href='#r5'>5</a></sup> patients", "80 patients"),
        ("10<span style='vertical-align: super'>6</span>", "10⁶"),
        ("10<span class=up>6</span>", "10⁶"),
        ("1<sup>1</sup>/<sub>2</sub> cups", "1¹/₂ cups"),
        ("1<span><span class=num>1</span><span class=den>2</span></span> cups", "1 1/2 cups"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup><annotation>tex</annotation></math>", "10^6"),
        (
            "<math><mn>1</mn><mfrac><mn>1</mn><mrow><mi>a</mi><mo>+</mo><mn>2</mn></mrow></mfrac></math>",
            "1 1/(a+2)",
        ),
        ("<span style='text-decoration: line-through'>90</span> 80", "[struck out: 90] 80"),
        ("<b class=was>90 </b>80", "[struck out: 90] 80"),
        ("<del>10<sup>6</sup></del>", "[struck out: 10⁶]"),
        ("5 <font face=Symbol>m</font>g", "5 µg"),
        ("<span style='display:none'>0003</span>3", "3"),
    ],
)
def test_figures_keep_their_meaning(markup, text):
    style = "<style>p .was {text-decoration: line-through} .up {vertical-align: super}</style>"
    [block] = article(f"<p>The workshop wrote down {markup} in its book.</p>", style)
    assert block.text == f"The workshop wrote down {text} in its book."


@pytest.mark.parametrize("seed", range(10))
def test_no_nesting_of_inline_tags_reorders_or_loses_a_word(seed):
    rng = random.Random(seed)
    words = (f"word{n}" for n in range(1000))

    def nested(depth):
        tag = rng.choice(["b", "code", "em", "span", "kbd", "tt"])
        inner = "".join(nested(depth - 1) for _ in range(rng.randint(1, 2))) if depth else ""
        return (
            f"<{tag}>{next(words)} </{tag}>"
            if not depth
            else f"<{tag}>{inner}</{tag}> {next(words)} "
        )

    [block] = article(f"<p>{nested(4)}</p>")
    found = block.text.replace("`", "").split()
    assert found == [f"word{n}" for n in range(int(next(words)[4:]))]


@pytest.mark.parametrize("tag", ["div", "font"])
def test_text_is_kept_however_deeply_it_is_nested(tag):
    content = read(page(f"{FILLER}{f'<{tag}>' * 3000}<p>The last word was had by Ada.</p>"))
    assert "The last word was had by Ada." in texts(content)


def test_short_and_linked_parts_of_an_article_are_kept():
    body = f"<dl><dt><a href='/run'>run</a></dt><dd><p>Starts it.</p></dd></dl>{FILLER}"
    assert [block.text for block in article(body)[:2]] == ["run", "Starts it."]


def test_an_article_that_only_a_script_would_show_is_read():
    text = "The engine was cut from brass, and took the workshop most of a year. " * 5
    data = json.dumps({"@type": "NewsArticle", "articleBody": text})
    assert texts(read(page("", f"<script type='application/ld+json'>{data}</script>"))) == [
        text.strip()
    ]


@pytest.mark.parametrize(
    ("stated", "heading", "title"),
    [
        ("INSERT", "<h2>INSERT</h2><div class=tip><h3 class=title>Tip</h3></div>", "INSERT"),
        ("The brass engine | Gazette", "<h1>The brass engine</h1>", "The brass engine"),
        ("Gears - Example", "", "Gears"),
        ("json — a codec", "<h1>json — a codec</h1>", "json — a codec"),
        (
            "Gazette | The brass engine",
            "<header><h1>Gazette</h1></header>",
            "Gazette | The brass engine",
        ),
    ],
)
def test_a_title_is_the_pages_own(stated, heading, title):
    assert (
        read(f"<title>{stated}</title><nav>Home</nav>{heading}<div>{FILLER}</div>").title == title
    )


@pytest.mark.parametrize("heading", ["4 Responses", "2 thoughts on “The engine”", "Comments"])
def test_readers_comments_never_pass_for_the_article(heading):
    comments = f"<h3>{heading}</h3><p>Bo says:</p>{FILLER.replace('brass', 'cheese')}"
    blocks = read(page(f"<article>{FILLER}{comments}</article>")).blocks
    assert {block.locator.role for block in blocks if "brass" in block.text} == {""}
    assert {block.locator.role for block in blocks if "cheese" in block.text} == {"comment"}


@pytest.mark.parametrize(
    ("first", "second"), [("3 Requests", "4 Responses"), ("Names", "Comments")]
)
def test_a_manuals_section_on_comments_is_its_authors(first, second):
    blocks = article(f"<h2>{first}</h2>{FILLER}<h2>{second}</h2>{FILLER}")
    assert {block.locator.role for block in blocks} == {""}


@pytest.mark.parametrize(
    "sign",
    [
        "<div class=offer>Subscribe now to continue reading.</div>",
        '<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>',
    ],
)
def test_a_paywalls_teaser_is_labelled_and_a_whole_article_is_not(sign):
    teaser = read(page(f"<article><p>The engine may never have run at all.</p></article>{sign}"))
    whole = read(page(f"<article>{FILLER * 2}</article>{sign}"))
    assert (teaser.blocks[0].locator.role, whole.blocks[0].locator.role) == ("teaser", "")


def test_sections_that_are_each_headed_by_an_h1_keep_their_headings():
    body = f"<h1>1. Overview</h1>{FILLER}<h1>2. Gears</h1>{FILLER.replace('brass', 'steel')}"
    paths = {block.locator.headings for block in read(page(f"<div>{body}</div>")).blocks}
    assert paths == {("1. Overview",), ("2. Gears",)}
