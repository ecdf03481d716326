from email.message import EmailMessage

import pytest

from tests.pkb.readers.building import cited, read, texts

FIRST = "message 1, from Zoë Lind, 2024-03-01"
QUOTED = f"{FIRST}, quoting an earlier message"


def message(body, **options):
    mail = EmailMessage()
    mail["From"], mail["To"] = "Zoë Lind <zoe@example.org>", "bo@example.org"
    mail["Subject"], mail["Date"] = "Café rent", "Fri, 01 Mar 2024 10:00:00 +0100"
    mail.set_content(body, **options)
    return mail


@pytest.mark.parametrize(
    ("charset", "cte"), [("utf-8", "base64"), ("iso-8859-15", "quoted-printable")]
)
def test_a_message_gives_its_headers_and_tells_its_senders_words_from_quoted_ones(charset, cte):
    mail = message("> The rent is 900 €.\n\nNo, it is 860 €.\n", charset=charset, cte=cte)
    mail.add_attachment(b"%PDF", "application", "pdf", filename="lease.pdf")
    content = read("a.eml", bytes(mail))
    assert (content.title, content.author, content.published) == (
        "Café rent",
        "Zoë Lind",
        "2024-03-01",
    )
    assert content.properties == {
        "from": ["Zoë Lind <zoe@example.org>"],
        "to": ["bo@example.org"],
        "subject": ["Café rent"],
    }
    assert texts(content)[1].endswith("Attachments: lease.pdf")
    assert cited(content)[2:] == [("The rent is 900 €.", QUOTED), ("No, it is 860 €.", FIRST)]


def test_of_two_forms_of_a_message_the_one_that_keeps_strikes_is_read():
    mail = message("Pay 900 860.")
    mail.add_alternative("<blockquote>How much?</blockquote>Pay <s>900</s> 860.", subtype="html")
    assert cited(read("a.eml", bytes(mail)))[2:] == [
        ("How much?", QUOTED),
        ("Pay [struck out: 900] 860.", FIRST),
    ]


def test_a_forwarded_message_is_not_the_senders():
    mail = message("See below.\n\n-----Original Message-----\n\nI resign.\n")
    mail.add_attachment(message("So do I."))
    places = dict(cited(read("a.eml", bytes(mail))))
    assert [places[text] for text in ("See below.", "I resign.", "So do I.")] == [
        FIRST,
        QUOTED,
        QUOTED,
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_mailbox_is_cited_by_message(newline):
    envelope = "From a@example.org Fri Mar  1 10:00:00 2024\n"
    box = f"{envelope}From: Ada <a@b>\n\n>From here on, no.\n\n"
    box += f"{envelope}From: b@c\nDate: soon\n\nYes.\n"
    found = cited(read("a.mbox", box.replace("\n", newline)))
    assert (found[1], found[3]) == (
        ("From here on, no.", "message 1, from Ada"),
        ("Yes.", "message 2, from b@c"),
    )


def test_cues_are_joined_into_sentences_and_cited_by_their_start():
    source = (
        "1\n00:12:05,000 --> 00:12:07,000\nIt is <i>not</i> true\n\n"
        "2\n00:12:07,000 --> 00:12:09,000\nthat we counted\n12\n\n"
        "3\n01:00:00,000 --> 01:00:02,000\n- Why?\n- Rain.\n"
    )
    assert cited(read("a.srt", source)) == [
        ("It is not true that we counted 12", "00:12:05"),
        ("- Why?", "01:00:00"),
        ("- Rain.", "01:00:00"),
    ]


def test_webvtt_names_its_speakers_and_leaves_out_its_notes():
    source = (
        "WEBVTT\n\nintro\n00:01.000 --> 00:02.000 align:start\n<v Ada>If a &lt; b\n\n"
        "NOTE check this\n\n00:02.000 --> 00:03.000\n<v Bo>then no.</v>\n"
    )
    assert texts(read("a.vtt", source)) == ["Ada: If a < b", "Bo: then no."]


def test_scrolling_captions_say_each_line_once():
    source = (
        "WEBVTT\n\n00:01.000 --> 00:02.000\n \nwe<00:00:01.500><c> saw</c>\n\n"
        "00:02.000 --> 00:03.000\nwe saw\nten<00:00:02.500><c> newts</c>\n"
    )
    assert texts(read("a.vtt", source)) == ["we saw ten newts"]
