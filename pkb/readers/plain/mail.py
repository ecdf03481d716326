"""A message or a mailbox, cited by message. What a sender quotes is cited as quoted."""

import email
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import EmailMessage
from email.utils import getaddresses, parsedate_to_datetime
from itertools import groupby

from pkb.cancelling import checkpoint
from pkb.content import Content, one_line
from pkb.errors import Unreadable
from pkb.readers import tree
from pkb.readers.encoding import declared_charset, decode
from pkb.readers.limits import MAX_TEXT_BYTES, check_size
from pkb.readers.outline import Outline
from pkb.readers.plain import text
from pkb.readers.tables import labelled
from pkb.readers.tree import css

_ENVELOPE = re.compile(rb"^From \S.* \d\d?:\d\d.*\n(?=[\w-]+:)", re.MULTILINE)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_QUOTE = re.compile(r"(?:> ?)+")
_FORWARDED = re.compile(
    r"^(?=-{2,} ?(?:Original|Forwarded) message|Begin forwarded message:"
    r"|From: .*\n(?:Sent|Date): )",
    re.IGNORECASE | re.MULTILINE,
)
_QUOTED_HTML = "//blockquote | //div[contains(@class, '_quote')]"
_OUTLOOK_REPLY = "//*[@id='divRplyFwdMsg'] | //div[contains(@style, 'border-top:solid')][.//b]"
_HEADERS = ("From", "To", "Cc", "Date")
_QUOTING = ", quoting an earlier message"
_MAX_HEADER = 20_000  # characters; the standard library takes quadratic time over one
_MAX_NAME = 100


def read(data: bytes) -> Content:
    outline = Outline()
    links: list[tuple[str, str]] = []
    first: EmailMessage | None = None
    number = 0
    for number, message in enumerate(_messages(data), 1):
        checkpoint()
        first = message if first is None else first
        sender = _sender(message)
        parts = [f"message {number}", sender and f"from {sender}", _day(message)]
        outline.restart(", ".join(filter(None, parts)))
        outline.heading(_header(message, "Subject"), 0)
        links += _add_message(message, outline)
    if first is None or not any(name in first for name in (*_HEADERS, "Subject")):
        raise Unreadable("it has no mail headers")
    if number > 1:  # a mailbox has no one sender, subject or date
        return Content("", outline.blocks(), links=tuple(links))
    stated = {name: _header(first, name) for name in ("from", "to", "subject")}
    return Content(
        stated["subject"],
        outline.blocks(),
        _sender(first),
        _day(first),
        links=tuple(links),
        properties={name: [value] for name, value in stated.items() if value},
    )


def _messages(data: bytes) -> Iterator[EmailMessage]:
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    is_mailbox = _ENVELOPE.match(data) is not None
    for raw in _ENVELOPE.split(data)[1:] if is_mailbox else [data]:
        source = _ESCAPED_FROM.sub(rb"\1", raw) if is_mailbox else raw
        yield email.message_from_bytes(source, policy=email.policy.default)


def _header(message: EmailMessage, name: str) -> str:
    """A header as its sender wrote it. The standard library's parser fails on some addresses."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    return one_line(str(email.policy.default.header_fetch_parse("Subject", raw[:_MAX_HEADER])))


def _sender(message: EmailMessage) -> str:
    header = _header(message, "From")
    name = header.rpartition("<")[0].strip('" ')
    return (name or next(iter(getaddresses([header])), ("", ""))[1] or header)[:_MAX_NAME]


def _day(message: EmailMessage) -> str:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(_header(message, "Date")).date().isoformat()
    return ""


def _add_message(message: EmailMessage, outline: Outline) -> list[tuple[str, str]]:
    """Add a message's headers and body, and return its links."""
    files = [name for part in message.walk() if (name := part.get_filename())]
    fields = [(name, _header(message, name)) for name in _HEADERS]
    outline.add(labelled([*fields, ("Attachments", ", ".join(files))]), "row")
    unit = outline.unit
    quoted = f"{unit.removesuffix(_QUOTING)}{_QUOTING}"
    links = []
    for part in _bodies(message):
        if part.get_content_type() == "message/rfc822":
            outline.unit = quoted
            for forwarded in part.iter_parts():
                assert isinstance(forwarded, EmailMessage)
                outline.add(labelled([("Subject", _header(forwarded, "Subject"))]), "row")
                links += _add_message(forwarded, outline)
        elif part.get_content_subtype() == "html":
            links += _add_html(_text(part), outline, quoted)
        else:
            _add_plain(_text(part), outline, quoted)
        outline.unit = unit
    return links


def _bodies(part: EmailMessage) -> Iterator[EmailMessage]:
    """The parts that a mail program shows. HTML is preferred, as it keeps tables and strikes."""
    kind = part.get_content_type()
    if part.get_content_maintype() == "multipart":
        shown = [
            list(_bodies(inner)) for inner in part.iter_parts() if isinstance(inner, EmailMessage)
        ]
        if kind == "multipart/alternative":
            shown = list(filter(None, shown))[-1:]
        yield from (body for bodies in shown for body in bodies)
    elif kind == "message/rfc822" or (
        kind in ("text/plain", "text/html") and not part.is_attachment()
    ):
        yield part


def _text(part: EmailMessage) -> str:
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    check_size(len(data), MAX_TEXT_BYTES)
    charset = declared_charset(_header(part, "Content-Type"))
    try:
        body = decode(data, charset, is_html=part.get_content_subtype() == "html")
    except Unreadable as error:  # one such part must not cost a whole mailbox
        return f"[not read: {error}]"
    body = body.replace("\r\n", "\n")
    if str(part.get_param("format", "")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        body = re.sub(r"(?<!^--) \n(?![>\n]) ?", joint, body, flags=re.MULTILINE)
    return body


def _add_html(body: str, outline: Outline, quoted: str) -> tuple[tuple[str, str], ...]:
    root = tree.parse(body)
    css.apply(root)
    quotes = root.xpath(_QUOTED_HTML)
    for start in root.xpath(_OUTLOOK_REPLY)[:1]:  # Outlook sets no bounds: all that follows is old
        quotes += [start, *start.xpath("following::*")]
    tree.add(root, outline, dict.fromkeys(quotes, quoted))
    return tree.links(root)


def _add_plain(body: str, outline: Outline, quoted: str) -> None:
    unit = outline.unit
    own, *earlier = _FORWARDED.split(body, maxsplit=1)
    for is_earlier, part in enumerate([own, *earlier]):
        for depth, lines in groupby(part.split("\n"), key=_depth):
            outline.unit = quoted if depth or is_earlier else unit
            text.add(
                "\n".join(_QUOTE.sub("", line, count=1) if depth else line for line in lines),
                outline,
            )


def _depth(line: str) -> int:
    """How many times a line has been quoted. ">5 mg" has not."""
    marks = _QUOTE.match(line)
    return marks[0].count(">") if marks and not re.match(r">=?\d", line) else 0
