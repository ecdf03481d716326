"""SubRip and WebVTT: cues joined into sentences, cited by the time at which they begin."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape

from pkb.content import Content, one_line, printable
from pkb.errors import Unreadable
from pkb.readers.outline import Outline
from pkb.readers.reflow import ends_sentence, joint

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,]\d+)?"
_TIMING = re.compile(rf"\s*{_TIME} *--> *{_TIME}")
_NOT_SPEECH = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
_VOICE = re.compile(r"<v(?:\.[\w.-]++)? ([^<>]+)>")
_WORD_TIME = re.compile(r"<[\d:]+\.\d+>")
_STYLING = re.compile(
    r"</?(?:[biucv]|font|lang|ruby|rt)(?:[. ][^<>]*)?>|<[\d:]+\.\d+>|\{\\[^{}]*\}"
)
_NEW_SPEAKER = re.compile(r"[-–] ?\D|>>|[A-Z][\w.'-]*(?: [A-Z\d][\w.'-]*){0,2}: ")
_PAUSE = 5  # seconds
_MAX_PARAGRAPH = 800  # characters, since automatic captions have no full stops


@dataclass(frozen=True)
class _Line:
    start: int  # seconds
    end: int
    voice: str
    text: str


def read(source: str) -> Content:
    outline = Outline()
    paragraph = ""
    previous: _Line | None = None
    # Automatic captions, which time each word, scroll: they show each line again in the next cue.
    scrolls = _WORD_TIME.search(source) is not None
    for line in _lines(printable(source)):
        if scrolls and previous and line.text == previous.text:
            continue
        if previous and _continues(previous, line) and len(paragraph) < _MAX_PARAGRAPH:
            paragraph += joint(paragraph, line.text) + line.text
        else:
            outline.add(paragraph)
            outline.unit = (
                f"{line.start // 3600:02}:{line.start // 60 % 60:02}:{line.start % 60:02}"
            )
            paragraph = f"{line.voice}: {line.text}" if line.voice else line.text
        previous = line
    if previous is None:
        raise Unreadable("it has no timed lines of speech")
    outline.add(paragraph)
    return Content("", outline.blocks())


def _continues(previous: _Line, line: _Line) -> bool:
    if line.voice != previous.voice or _NEW_SPEAKER.match(line.text):
        return False
    if line.start == previous.start:
        return True
    is_over = ends_sentence(previous.text) and not line.text[0].islower()
    return not is_over and (line.start - previous.end < _PAUSE or line.text[0].islower())


def _lines(source: str) -> Iterator[_Line]:
    rows = source.split("\n")
    times: tuple[int, int] | None = None
    voice = ""
    for above, row, below in zip(["", *rows], rows, [*rows[1:], ""], strict=False):
        if timing := _TIMING.match(row):
            times, voice = (_seconds(*timing.group(1, 2, 3)), _seconds(*timing.group(4, 5, 6))), ""
        elif not above.strip() and _NOT_SPEECH.match(row):
            times = None
        elif _TIMING.match(below) and (not above.strip() or row.strip().isdecimal()):
            continue  # the next cue's number or name
        elif times:
            for n, piece in enumerate(_VOICE.split(row)):
                if n % 2:
                    voice = one_line(piece)
                elif text := one_line(unescape(_STYLING.sub("", piece))):
                    yield _Line(*times, voice, text)


def _seconds(hours: str | None, minutes: str, seconds: str) -> int:
    return int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)
