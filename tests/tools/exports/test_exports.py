import json
import random
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import lxml.html
import pytest
from markdown_it import MarkdownIt

from pkb.errors import QuothError, UsageError
from pkb.report import Citation, Report
from tools import exports
from tools.exports import format_of, render
from tools.exports.attribution import label, link
from tools.exports.escaping import escape_markdown
from tools.exports.sharing import Shared

every_format = pytest.mark.parametrize("format", ["md", "html", "json"])
documents = pytest.mark.parametrize("format", ["md", "html"])

QUOTED = "The tide turns every 6 hours."
PAGE = f"The moon pulls the sea. {QUOTED} Sailors plan around it."
TIDES = Citation(
    QUOTED, "Tide tables", "https://sea.example/tides", "page", "Cycles", "2026-03-01", "a" * 64,
    PAGE.index(QUOTED), PAGE.index(QUOTED) + len(QUOTED), "2025-11-30",
)  # fmt: skip
CODE = Citation(
    "def ebb():  \n\n\treturn 1", "Models", "note:models", "note", "", "2026-03-01", "b" * 64, 0, 23
)
REPORT = Report(
    "How often is high water?",
    "Twice a day [1].\n\n## Detail\n\nSee `ebb()`:\n- first [2]\n- second",
    (TIDES, CODE),
    ("Nothing on lakes.",),
    "answered",
    "scripted",
    "2026-03-02T10:00:00Z",
)
HOSTILE = [
    *"*_`[]()<>|\\#$%&~^=!:;-+.\"'·{}",
    *["**", "``", "```", "~~~", "%%", "==", "---", "## ", "- ", "> ", "1. ", "12) ", "[1]", "[2]"],
    *["[99]", "[01]", "[^1]", "[^1]: ", "![[embed]]", "[x](javascript:y)", "#tag", "$x$", " · "],
    *["-->", "<!--", "<!-- quoth 1", "</script>", "<img src=x>", "</section>", ' class="gap">'],
    *["&amp;", "&#10;", "&#32;", "&lt", "{{ 7 }}", "https://a.example/_b_", "www.a.example"],
    *["`code`", "`= this`", "word", "snake_case", "潮汐。", "🌊", "مد", "é", "\xa0", "\t", "  "],
    *[" "] * 8,
]
BREAKS = ["\n", "\n", "\n\n", "\n\n", "\n- ", "\n\n## ", "\n  - ", "\n3. ", "\n   2. "]
BREAKS += ["\n|a|b|\n|-|-|\n|", "\n```\nx\n```\n", "\n```mermaid\n"]
CONTROLS = ["\r", "\r\n", "\0", "\x1b", "\x85", "\u2028", "\u202e", "\ud800", "\ufeff"]


def export(format, report=REPORT):
    return render(report, format, {TIDES.snapshot: PAGE}.get)


def parse(text, format):
    report, excerpts = exports.parse(text, format)
    return Shared(report, ["".join(excerpt) for excerpt in excerpts])


def citing(**changes):
    return replace(REPORT, intro="So [1].", citations=(replace(TIDES, **changes),))


def hostile(rng, pieces=HOSTILE, least=1):
    return "".join(rng.choices(pieces, k=rng.randint(least, 9)))


def hostile_report(rng, pieces):
    def text(least=1):
        return hostile(rng, pieces, least)

    def citation():
        kind, source = rng.choice(
            [
                ("page", f"https://a.example/{text()}"),
                ("page", f"javascript:{text()}"),
                ("note", f"note:{text()}"),
                ("question", "question"),
            ]
        )
        place = rng.choice(["", "p. 3", text()])
        return replace(
            TIDES, text=text(), title=text(0), source=source, kind=kind, place=place, author=text(0)
        )

    return replace(
        REPORT,
        question=text(0),
        intro=text(0) + text(0),
        citations=tuple(citation() for _ in range(rng.randint(0, 3))),
        gaps=tuple(text(0) for _ in range(rng.randint(0, 2))),
        status=rng.choice(["answered", "partial", "failed"]),
        model=text(),
    )


def as_seen(markdown):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    return lxml.html.fragment_fromstring(html, create_parent="div")


def test_the_suffix_chooses_the_format_in_any_case():
    assert [format_of(Path(n)) for n in ("a.MD", "a.b.Html", "a.json")] == ["md", "html", "json"]
    with pytest.raises(UsageError, match=r"\.md, \.html or \.json"):
        format_of(Path("a.pdf"))


@every_format
def test_a_report_comes_back_with_its_excerpts(format):
    assert parse(export(format), format) == (REPORT, [PAGE, CODE.text])


@every_format
def test_hostile_text_comes_back_exactly_whatever_an_editor_does_to_line_ends(format):
    for seed in range(400):
        report = hostile_report(random.Random(seed), HOSTILE + BREAKS + CONTROLS)
        text = export(format, report).encode().decode()
        trimmed = "\ufeff" + re.sub(r"[ \t]*\n", "\r\n", text).rstrip()
        assert parse(text, format) == parse(trimmed, format) == (report, report.bullets), seed


def test_escaped_text_shows_as_it_is_in_markdown():
    for seed in range(2000):
        text = hostile(random.Random(seed))
        seen = as_seen(escape_markdown(text))
        assert [node.tag for node in seen.iter()] == ["div", "p"], text
        assert seen[0].text.strip() == text.strip()


def test_hostile_text_makes_no_markup_in_markdown():
    ours = {"div", "h1", "h2", "p", "em", "strong", "hr", "ul", "li", "blockquote", "pre", "code"}
    ours |= {"ol", "table", "thead", "tbody", "tr", "th", "td"}
    for seed in range(300):
        report = hostile_report(random.Random(seed), HOSTILE + BREAKS)
        # Without the footnote extension, a definition has to be read as a paragraph.
        seen = as_seen(re.sub(r"(?m)^\[\^\d\]: ", "\nNote ", export("md", report)))
        assert {n.tag for n in seen.iter() if isinstance(n.tag, str)} <= ours | {"a"}, seed
        assert all(url.startswith("https://a.example/") for url in seen.xpath("//a/@href"))
        assert set(seen.xpath("//code/@class")) <= {"language-text"}
        assert len(seen.xpath("//comment()")) == 1, seed
        assert all(e.text.startswith(("2026", "The ")) for e in seen.xpath("//em")), seed  # ours


def test_hostile_text_shows_as_it_is_in_html():
    for seed in range(200):
        report = hostile_report(random.Random(seed), HOSTILE + BREAKS)
        page = lxml.html.fromstring(export("html", report))
        assert [node.text_content() for node in page.find_class("words")] == report.bullets
        assert not page.xpath("//script | //img | //*[@src]")
        assert all(url.startswith("https://a.example/") for url in page.xpath("//@href"))


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("![[a]] %%b%% $c$ #d ==e== ^f", r"!\[\[a\]\] \%\%b\%\% \$c\$ \#d \=\=e\=\= \^f"),
        ("1. one\n- two", "1\\. one\n\\- two"),
        ("3.5% of R&D (in C#) is snake_case: x^2 > y - 1, really!", None),
    ],
)
def test_only_what_would_take_effect_is_escaped(text, escaped):
    assert escape_markdown(text) == (escaped or text)


def test_markdown_cites_by_footnote_and_runs_no_query():
    text = export("md", replace(REPORT, intro="See [1], not x[1], [7], `a [1]` or `$= run()`."))
    assert r"See [^1], not x\[1\], \[7\], `a [1]` or \`\$= run()\`." in text
    assert f"> {QUOTED}[^1]" in text
    assert f"[^1]: [Tide tables](<{link(TIDES)}>) · {label(TIDES)}" in text


def test_punctuation_beside_a_marker_makes_no_link_image_or_definition():
    text = export("md", replace(REPORT, intro="[1]: so![2](x) and `y`: [1]-ish"))
    assert r"[^1]\: so\![^2]\(x) and `y`: [^1]-ish" in text


@documents
def test_this_release_still_reads_what_it_first_wrote(format):
    """Never remake the fixtures. A change of wording needs a new format; see reading/visible.py."""
    fixture = Path(__file__).parents[2] / f"fixtures/format-2.{format}"
    assert parse(fixture.read_text("utf-8"), format).report.question == "How often is high water?"


def test_json_has_the_keys_of_a_result():
    found = json.loads(export("json"))
    assert {"question", "status", "model", "created", "intro", "citations", "gaps"} <= set(found)
    assert (found["bullets"], found["sources"]) == (REPORT.bullets, REPORT.sources)


@every_format
@pytest.mark.parametrize(
    "path", ["/srv/secret/sea.pdf", r"C:\secret\sea.pdf", r"\\x\secret\sea.pdf"]
)
def test_a_file_is_known_only_by_its_name(format, path):
    report = replace(citing(kind="file", source=path, title=path), gaps=(f"{path} is old.",))
    text = export(format, report)
    assert "secret" not in text
    assert parse(text, format).report.citations[0].source == "sea.pdf"


@every_format
@pytest.mark.parametrize("kind", ["file", "note", "question"])
def test_private_sources_give_up_only_the_words_quoted(format, kind):
    text = export(format, citing(kind=kind, source="question"))
    assert "moon" not in text and "Sailors" not in text
    assert parse(text, format).excerpts == [QUOTED]


@pytest.mark.parametrize("filler", ["Waves break here. ", "潮水每天涨落两次。", "word ", "x"])
def test_an_excerpt_is_a_short_slice_that_cuts_no_sentence_it_can_keep(filler):
    page = filler * 999 + QUOTED + " " + filler * 999
    start = page.index(QUOTED)
    text = render(citing(start=start, end=start + len(QUOTED)), "json", lambda _: page)
    [excerpt] = parse(text, "json").excerpts
    assert excerpt in page and 500 < len(excerpt) < 900
    assert excerpt.startswith(filler) and excerpt.endswith(filler.strip())


@documents
def test_the_reader_is_told_who_wrote_what_and_how_far_to_trust_it(format):
    asked = replace(TIDES, kind="question", source="question")
    text = export(
        format, replace(REPORT, citations=(asked, CODE), model="extractive", status="partial")
    )
    for words in ("own note", "asker’s own words", "no model", "partial answer", "quoth verify"):
        assert words in text


@pytest.mark.parametrize(
    ("changes", "ending"),
    [
        ({"text": "High-water, & low."}, "#:~:text=High%2Dwater%2C%20%26%20low."),
        ({"text": "a b c d e f g h i j k"}, "#:~:text=a%20b%20c%20d%20e,g%20h%20i%20j%20k"),
        ({"text": "if x:\n  y"}, "#:~:text=if%20x%3A,y"),
        ({"text": "Hi.", "source": TIDES.source + "#top"}, "#top:~:text=Hi."),
        ({"place": "p. 12"}, "#page=12"),
    ],
)
def test_a_link_opens_the_sentence_or_the_page(changes, ending):
    assert link(replace(TIDES, **changes)) == TIDES.source + ending


def test_only_the_web_is_linked():
    assert link(CODE) is None
    assert link(replace(TIDES, source="javascript:alert(1)//https://")) is None


@documents
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("every 6 h", "every 7 h"),
        ("Twice a", "Not twice a"),
        ("Tide tables", "Ministry"),
        ("on lakes", ""),
    ],
)
def test_words_that_are_not_those_of_the_record_are_refused_and_named(format, old, new):
    with pytest.raises(QuothError, match="where its record has"):
        parse(export(format).replace(old, new, 1), format)


@pytest.mark.parametrize(
    ("format", "old", "new"),
    [
        ("html", "/* for fingers */", "/* for thumbs */"),
        ("html", "--accent: #96341c", "--accent: #1c3496"),
        ("html", "</style>", "h1 { font-style: italic; margin: 2rem 0 }</style>"),
        ("html", "Twice", "<em class='x'>Twice</em>"),
        ("html", "</li>\n", "</li>\n\n  <!-- a remark -->"),
        ("md", "\n- ", "\n* "),
        ("md", "Twice a day", "**Twice**\na day"),
        ("md", "\n[^2]:", "\n\n[^2]:"),
        ("md", "\n---\n", "\n***\n"),
    ],
)
def test_presentation_may_change(format, old, new):
    assert old in export(format)
    assert parse(export(format).replace(old, new, 1), format).report == REPORT


@pytest.mark.parametrize(
    ("format", "old", "new"),
    [
        *(
            ("html", "</style>", f"{css}</style>")
            for css in (
                ".gap { display: none }",
                ".words::after { content: ' Not.' }",
                ".gap { color: var(--paper) }",
                ".gap { font-size: 0 }",
                ".gap { margin-left: -999em }",
                ":root { --muted: #fbf9f4 }",
                "@import url(x.css);",
                "main { .gap { opacity: 0 } }",
                "@font-face { font-family: Charter; src: url(x) }",
            )
        ),
        *(
            ("html", "Twice", f"<{tag}>Twice</{tag.split()[0]}>")
            for tag in ("span hidden", "bdi hidden", "span style='color:#fff'", "s", "template")
        ),
        ("html", "Twice", "<span class='hint'>Twice</span>"),
        ("html", "Twice", "<span dir='rtl' title='Never'>Twice</span>"),
        ("html", "Twice", "<img alt='Never'>Twice"),
        ("html", "Twice", "<a href='https://lake.example'>Twice</a>"),
        ("html", '"marker" popovertarget="source-1"', '"marker" popovertarget="source-2"'),
        ("html", "<main>", "<main><meta http-equiv='refresh' content='0;url=x'>"),
        ("md", "Twice a day", "~~Twice~~ a day"),
        ("md", "Twice a day", "<span hidden>Twice</span> a day"),
        ("md", "Twice a day", "%%Twice%% a day"),
        ("md", "Twice a day", "> Twice a day"),
        ("md", "Twice a day", "![Twice](x.png) a day"),
        ("md", "Twice a day [^1]", "Twice a day [^2]"),
        ("md", "```text", "```dataviewjs"),
        ("md", "\n---\n", "\n<div hidden>\n"),
    ],
)
def test_markup_that_could_hide_add_or_misattribute_text_is_refused(format, old, new):
    assert old in export(format)
    with pytest.raises(QuothError, match="edited or damaged"):
        parse(export(format).replace(old, new, 1), format)


STRUCTURED = replace(
    REPORT,
    intro="1. One [1]\n   - `a|b`\n7. Two\n\n"
    "| Sea | Hours |\n|---|---|\n| North \\| East | 6 [1] |\n\n"
    "```python\nif x[1]:\n\n    y = '<b>'\n```",
)


@documents
def test_lists_tables_and_code_in_an_intro_survive(format):
    text = export(format, STRUCTURED)
    page = as_seen(text) if format == "md" else lxml.html.fromstring(text).find_class("intro")[0]
    assert [node.text for node in page.xpath(".//ol/li/ul/li/code")] == ["a|b"]
    assert len(page.xpath(".//ol/li")) == 2
    assert [cell.text_content() for cell in page.xpath(".//th | .//td")][:3] == [
        "Sea",
        "Hours",
        "North | East",
    ]
    assert page.xpath(".//pre")[0].text_content().rstrip() == "if x[1]:\n\n    y = '<b>'"
    assert "model’s own code" in text and parse(text, format).report == STRUCTURED


@every_format
@pytest.mark.parametrize("old", ["high water", "Twice", "lakes", "Tide tables", "sea.example"])
def test_other_edited_words_come_back_edited(format, old):
    report = parse(export(format).replace(old, "edited"), format).report  # in its record too
    assert repr(report) == repr(REPORT).replace(old, "edited")


@every_format
def test_no_changed_letter_or_added_line_goes_unnoticed(format):
    text = export(format)
    original = parse(text, format)
    # The words that a link scrolls to are exempt, as are the tags and the stylesheet.
    style = range(text.find("<style>") + 200, text.find("</style>"))
    masked = re.sub(r"(?<=:~:text=)[\w%.,]*", lambda match: " " * len(match[0]), text)
    masked = re.sub(r"(?s:<style>.*</style>)|<(?!!--)[^<>]*>", lambda m: " " * len(m[0]), masked)
    letters = [m.start() for m in re.finditer(r"[^\WQ]", masked) if m.start() not in style]
    breaks = [m.end() for m in re.finditer("\n", text) if m.start() not in style]
    edits = [text[:i] + "Q" + text[i + 1 :] for i in random.Random(0).sample(letters, 400)]
    for added in ("Added.\n", "> Added.[^1]\n\n", "- Added.\n", "<p>Added.</p>\n"):
        edits += [text[:i] + added + text[i:] for i in breaks]
    for edited in edits:
        try:
            assert parse(edited, format) != original, set(edited.split()) - set(text.split())
        except QuothError as error:
            assert "\n" not in str(error)


@every_format
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "not a whole Quoth report"),
        (lambda text: '{"a": 1}', "not a whole Quoth report"),
        (lambda text: text[: len(text) // 2], "not a whole Quoth report"),
        (lambda text: re.sub(r'(quoth"?:? )2', r"\g<1>4", text), "Another version"),
        (lambda text: text.replace('"start": 0', '"start": "0"'), '"start" is missing or invalid'),
        (lambda text: text.replace('"answered"', "[]"), '"status" is missing or invalid'),
    ],
)
def test_a_foreign_or_damaged_file_is_refused_with_the_cause(format, spoil, cause):
    with pytest.raises(QuothError, match=cause):
        parse(spoil(export(format)), format)


def test_a_link_that_leads_elsewhere_than_its_address_is_refused():
    with pytest.raises(QuothError, match="lake"):
        parse(export("html").replace('href="https://sea', 'href="https://lake'), "html")


def test_json_may_be_reformatted_but_not_say_two_things():
    text = json.dumps(json.loads(export("json")), sort_keys=True)
    assert parse(text, "json").report == REPORT
    with pytest.raises(QuothError, match="twice"):
        parse('{"intro": "Never.", ' + text[1:], "json")


def test_markdown_and_json_load_no_template_engine():
    script = (
        "import sys, tools.exports.markdown, tools.exports.json;"
        "sys.exit(bool({'jinja2', 'markdown_it'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3], check=True)
