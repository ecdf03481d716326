import random
import textwrap

import pytest

from pkb.content import Block, Locator
from pkb.errors import Unreadable
from pkb.readers import read_bytes, read_markdown


def texts(note):
    return [block.text for block in read_markdown(note, "Fallback").blocks]


def plain(text):
    content = read_bytes(text.encode(), url="https://example.org/a", content_type="text/plain")
    return [block.text for block in content.blocks]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("**Bold**, _slanted_ and ==marked== &amp; `a_b`.", "Bold, slanted and marked & `a_b`."),
        ("A [link](https://example.org)![picture](a.png).", "A link."),
        ("[[Ada]], [[Ada|she]], [[Ada#Life]], [[Ada#^x1]].", "Ada, she, Ada > Life, Ada."),
        ("See [[ada]].\n\n[ada]: ada.md", "See ada."),
        ("![[chart.png|300]]As in ![[Other note]].", "As in Other note."),
        ("Seen%% secret %% here.<!-- hidden -->", "Seen here."),
        ("%%\nsecret\n\nmore\n%%\n\nSeen.", "Seen."),
        ("A claim. ^claim-1", "A claim."),
        ("Keep `[[this]] %%and%% ==this==`.", "Keep `[[this]] %%and%% ==this==`."),
        ("Use List<String> or <title> if a < b.", "Use List<String> or <title> if a < b."),
        ("It is 10<sup>6</sup> <span style='color:red'>m</span>.", "It is 10⁶ m."),
        ("On ~~Monday~~ Tuesday.", "On [struck out: Monday] Tuesday."),
        ("So $a_1 * b_1 * c$ costs $5 or $6.", "So $a_1 * b_1 * c$ costs $5 or $6."),
        ("If a == b and c == d, stop.", "If a == b and c == d, stop."),
        ("It is 3*4*5 m, or (a+b)*c*d, or 2**3**4.", "It is 3*4*5 m, or (a+b)*c*d, or 2**3**4."),
        ("*A box of 3*4 m*, **R**eally, 很**重要**的.", "A box of 3*4 m, Really, 很重要的."),
        ("From 5~10 to 20~30, or ~3~.", "From 5~10 to 20~30, or ~3~."),
        ("Edit __init__.py if a<b and c>d.", "Edit __init__.py if a<b and c>d."),
        ("It grew by 10 ^6", "It grew by 10 ^6"),
        ("1986. A wet year.", "1986. A wet year."),
        ("Now <span style='text-decoration:line-through'>9</span> 8.", "Now [struck out: 9] 8."),
        ("A sentence that\nwas wrapped.", "A sentence that was wrapped."),
    ],
)
def test_prose_reads_as_it_is_shown(typed, read):
    assert texts(typed) == [read]


def test_list_items_callouts_and_footnotes_are_blocks_of_their_own():
    note = "- one\n  - two\n- [x] done\n\n> [!tip]- Title\n> Body.[^1]\n\n[^1]: The note."
    assert texts(note) == ["one", "two", "☑ done", "Title", "Body.", "The note."]


def test_a_heading_is_the_place_of_what_follows_and_code_keeps_its_lines():
    content = read_markdown("# Top\n\n## Use\n```py\nif a:\n    b['<c>']  #x\n```", "Fallback")
    assert content.title == "Top"
    assert content.blocks[-1] == Block(
        "if a:\n    b['<c>']  #x", "code", Locator(headings=("Top", "Use"))
    )
    assert content.tags == ()


def test_a_table_row_keeps_its_header():
    note = "| Name | Born |\n|-|-|\n| [[Lovelace|Ada]] | [1815](x) |\n| [[B\\|Charles]] | |"
    assert read_markdown(note, "T").blocks == (
        Block("Name: Ada; Born: 1815", "row", Locator(table=1, row=1)),
        Block("Name: Charles", "row", Locator(table=1, row=2)),
    )


def test_front_matter_gives_metadata_and_a_quotable_row():
    content = read_markdown(
        "---\ntitle: Dune\ntags: [books, '#sf']\naliases:\n  - Arrakis\n"
        'author: "[[Frank Herbert]]"\ndate: 1965-08-01T10:00\nrating: 7\n'
        'genre:\n  - "[[Sci-fi]]"\n  - Epic\nempty:\n---\nRead #twice, see issue #12 or a.org/#b.',
        "Fallback",
    )
    assert (content.title, content.author) == ("Dune", "Frank Herbert")
    assert (content.tags, content.aliases) == (("books", "sf", "twice"), ("Arrakis",))
    assert content.published == "1965-08-01"
    assert content.properties == {
        "title": ["Dune"],
        "tags": ["books", "#sf"],
        "aliases": ["Arrakis"],
        "author": ["Frank Herbert"],
        "date": ["1965-08-01T10:00"],
        "rating": ["7"],
        "genre": ["Sci-fi", "Epic"],
    }
    assert content.blocks[0] == Block("rating: 7; genre: Sci-fi, Epic", "row")


@pytest.mark.parametrize(
    "title", ["Dune: a review", "2024-01-02", "1.10", "no", "Fix #3", "[Draft] Plan", "'tis time"]
)
def test_a_title_stays_as_it_was_typed(title):
    content = read_markdown(f"---\ntitle: {title}\ntags: [2024, 2024-01-02]\n---\n", "Fallback")
    assert content.blocks == (Block(title, "heading", Locator(headings=(title,))),)
    assert content.tags == ("2024", "2024-01-02")


def test_one_broken_property_costs_nothing():
    content = read_markdown("---\ntags: [a, b\nmood: {ok\ntitle: Kept\n---\nBody.", "Fallback")
    assert (content.title, content.tags) == ("Kept", ("a", "b"))
    assert [block.text for block in content.blocks] == ["mood: {ok", "Body."]


def test_an_ambiguous_date_is_kept_but_not_guessed():
    content = read_markdown("---\ndate: 01/02/2024\n---\n", "T")
    assert (content.published, content.blocks[0].text) == ("", "date: 01/02/2024")


def test_text_between_two_rules_is_not_front_matter():
    assert texts("---\n\nJust prose.\n\n---\n\nMore.") == ["Just prose.", "More."]


def test_a_note_may_be_only_its_title():
    assert texts("") == ["Fallback"]
    with pytest.raises(Unreadable, match="it is empty"):
        read_markdown(" ", "")


@pytest.mark.parametrize(
    "lines",
    [
        ["milk", "brown eggs", "rye bread"],
        ["Call the bank", "Book the flight to Oslo for the conference", "Renew passport"],
        ["From: Ada Lovelace, of Ockham Park in Surrey", "Subject: The engine is done."],
    ],
)
def test_one_item_a_line_stays_apart(lines):
    assert plain("\n".join(lines)) == texts("\n".join(lines)) == lines


def test_plain_text_keeps_its_headings_lists_and_tables():
    text = "Plan\n====\n- first step\n- second step\n\nName\tBorn\nAda\t1815\n\n2 * 3 * 4 is <b>."
    assert plain(text) == [
        "Plan",
        "first step",
        "second step",
        "Name: Ada; Born: 1815",
        "2 * 3 * 4 is <b>.",
    ]


def test_wrapped_chinese_gains_no_spaces():
    lines = ["这是一个很长的句子它被硬换行分成了两行所以", "需要重新连接起来。"]
    assert plain("\n".join(lines)) == ["".join(lines)]


@pytest.mark.parametrize("seed", range(20))
def test_wrapping_a_paragraph_changes_nothing(seed):
    rng = random.Random(seed)
    words = ["engine", "Ada", "wrote", "London", "in", "numbers", "1843", "café", "tables"]
    paragraph = " ".join(f"The {' '.join(rng.choices(words, k=12))} too." for _ in range(4))
    wrapped = textwrap.fill(paragraph, rng.randint(50, 120))
    assert plain(wrapped) == texts(wrapped) == [paragraph]


@pytest.mark.parametrize("seed", range(20))
def test_no_stray_syntax_makes_a_note_unreadable(seed):
    rng = random.Random(seed)
    pieces = [*"[]|#*`$^<>\\\n\t\0\ud800:-'\"{&", "---\n", "%%", "[[", "]]", "<td>", "<sup>", "a: "]
    for _ in range(20):
        noise = "".join(rng.choices(pieces, k=40))
        assert "First." in texts(f"First.\n\n{noise}")
        assert texts(f"---\nkey: {noise}\n---\nLast.")


def test_a_cell_beyond_the_header_is_kept():
    assert texts("|A|B|\n|-|-|\n|x|1|late|") == ["A: x; B: 1; late"]


def test_a_link_keeps_the_signs_in_its_address():
    links = read_markdown("[Ada](https://example.org/~ada/a*b)", "T").links
    assert links == (("Ada", "https://example.org/~ada/a*b"),)


def test_blocks_share_their_path_of_headings():
    note = "# A\n\n### B\n\none\n\ntwo\n\n## C\n\nthree"
    paths = [block.locator.headings for block in read_markdown(note, "T").blocks]
    assert paths == [("A",), *[("A", "B")] * 3, *[("A", "C")] * 2]
    assert paths[2] is paths[3] and paths[0][0] is paths[5][0]


def test_a_section_that_only_explains_references_is_no_reference_list():
    note = "## Abstract\n\nShort.\n\n## References\n\n" + "A reference names a value. " * 9
    roles = [block.locator.role for block in read_markdown(note, "T").blocks]
    assert roles == ["abstract", "abstract", "references", ""]


@pytest.mark.parametrize("seed", range(20))
def test_arithmetic_is_stored_as_it_was_typed(seed):
    rng = random.Random(seed)
    terms = [
        f"{rng.choice(['3', '45', 'x', '(a+1)', '2.5'])}{rng.choice(['*', '**', '~', '/'])}"
        for _ in range(8)
    ]
    sentence = f"It is {''.join(terms)}7 in all."
    assert texts(sentence) == [sentence]
