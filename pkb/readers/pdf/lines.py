"""A page's words as lines, each cut into spans at its wide gaps."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from pkb.readers.pdf import bidi, scripts
from pkb.readers.pdf.page import Divider, Line, Rule, Span, overlap
from pkb.readers.pdf.spelling import repaired
from pkb.readers.pdf.tables import cells

# In ems.
_SPACE = 0.15
_NARROW_GAP = 0.75  # sets cells apart where the line's spaces are much narrower
_WIDE_GAP = 1.3

_MAX_CONTRAST = 2.5  # between the sizes of type in one line

_LEADER = re.compile(r" ?(?:[.·] ?){5,}|(?:… ?){3,}")
_ITEM_MARK = re.compile(
    r"[^\w\s$€£¥₹%#—]|o|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,5})[.)]|\[\w{1,8}\]|⁽?[⁰¹²³⁴⁵⁶⁷⁸⁹]+⁾?"
)
_CLOSERS = (")", "%", ")%", "%)")
_SIGNS = (*cells.CURRENCY, *_CLOSERS)


def lines_of(
    words: list[Span], rules: Sequence[Rule], borders: list[Divider], page: int
) -> list[Line]:
    rows = _with_late_words(list(_rows(scripts.unstacked(words, rules))))
    dividers = sorted([*borders, *_tab_stops(rows)])
    lines = [line for row in rows if (line := line_of(row, page, dividers))]
    return mirrored_if_rtl(scripts.without_note_marks(lines))


def _tab_stops(rows: list[list[Span]]) -> Iterator[Divider]:
    """Where text starts after a wide gap, as it may do after a narrow one in the lines around."""
    for row in rows:
        for word, after in pairwise(row):
            if after.left - word.right > _WIDE_GAP * word.size and after.text[0].isalnum():
                reach = 4 * word.size
                yield Divider(
                    after.left - 0.1, after.baseline - reach, after.baseline + reach, True
                )


def mirrored_if_rtl(lines: list[Line]) -> list[Line]:
    """A right-to-left page in mirror image, so that its lines too begin at `left`."""
    if not bidi.is_rtl("".join([line.text for line in lines if not line.text.isascii()])):
        return lines
    if not bidi.is_rtl("".join([line.text for line in lines])):
        return lines
    return [
        replace(line, spans=[replace(s, left=-s.right, right=-s.left) for s in line.spans[::-1]])
        for line in lines
    ]


def line_of(words: list[Span], page: int, dividers: Sequence[Divider] = ()) -> Line | None:
    """The line that these words make, from left to right, unless none of them prints."""
    main = words[0]
    if any(word.baseline != main.baseline or word.size != main.size for word in words):
        main = _main(words)
        words = scripts.with_scripts(words, main.baseline, main.size)
    spans = _spans(words, main, dividers)
    has_leader = any(_LEADER.search(span.text) for span in spans)
    if has_leader:
        spans = [part for span in spans for part in _without_leader(span)]
    for span in spans:
        span.text = repaired(span.text)
    spans = _with_signs([span for span in spans if span.text])
    if (
        len(spans) == 2
        and _ITEM_MARK.fullmatch(spans[0].text)
        and not cells.is_figure(spans[1].text)
    ):
        mark, item = spans
        spans = [replace(item, text=f"{mark.text} {item.text}", left=mark.left)]
    return Line(spans, page, main.baseline, main.size, has_leader) if spans else None


def _rows(words: list[Span]) -> Iterator[list[Span]]:
    """Words that were written one after another along a line."""
    row: list[Span] = []
    level = last = None
    for word in words:
        if level and last:
            size = word.size if word.size > level.size else level.size
            gap = word.left - last.right
            # Exponents stray further from the baseline than the next cell of a row does.
            reach = 0.65 if gap < _NARROW_GAP * size or word.size != level.size else 0.3
            small = min(word.size, level.size)
            is_watermark = size > _MAX_CONTRAST * small and abs(gap) > small
            if gap < -size or is_watermark or abs(word.baseline - level.baseline) > reach * size:
                yield row
                row, level = [], None
        if not level or word.size > level.size:
            level = word
        row.append(word)
        last = word
    if row:
        yield row


def _with_late_words(rows: list[list[Span]]) -> list[list[Span]]:
    """The rows, with words that were written out of turn put where they stand.

    Browsers paint raised marks last, and some programs write a table column by column.
    """
    by_height: dict[float, list[list[Span]]] = defaultdict(list)
    hosts: list[list[Span] | None] = []
    for row in rows:
        height = row[0].baseline // 6
        near = (by_height[height + step][-8:] for step in (-1, 0, 1))
        level = [other for rows_there in near for other in rows_there if _fits(row, other)]
        hosts.append(max(level, key=lambda other: other[-1].right, default=None))
        by_height[row[-1].baseline // 6].append(row)
    moved: dict[int, list[Span]] = {}
    kept = []
    for has_host, group in groupby(zip(rows, hosts, strict=True), lambda pair: bool(pair[1])):
        pairs = list(group)
        is_column = has_host and _is_column(pairs)
        for row, host in pairs:
            if host and (_completes(row, host) or (is_column and _is_level(row[0], host[-1]))):
                moved[id(row)] = target = moved.get(id(host), host)
                target += [replace(row[0], spaced=False), *row[1:]]
                target.sort(key=lambda word: word.left)
            else:
                kept.append(row)
    return kept


def _is_column(pairs: list[tuple[list[Span], list[Span] | None]]) -> bool:
    """Whether rows that are each level with an earlier one are a column of a table's figures."""
    hosts = [host for row, host in pairs if cells.is_figure("".join(word.text for word in row))]
    # A few figures of a chart may happen to be level with the prose of another column.
    labels = [host for host in hosts if sum(word.text.isalpha() for word in host or ()) < 8]
    return len(hosts) >= len(pairs) / 2 and (len(labels) > 1 or len(hosts) > 3)


def _fits(row: list[Span], host: list[Span]) -> bool:
    """Whether the row stands on the host's line, in a place that is free."""
    first, last = row[0], host[-1]
    lift = (first.baseline - last.baseline) / last.size
    if max(first.size, last.size) > _MAX_CONTRAST * min(first.size, last.size):
        return False
    is_raised = first.size < 0.9 * last.size and -0.3 < lift < 0.6
    if not (is_raised or _is_level(first, last)):
        return False
    if row[-1].right < host[0].left - last.size:  # only as the label of a row of figures
        return len(host) > 1 and all(w.text in _SIGNS or cells.is_figure(w.text) for w in host)
    if len(row) > 6:
        return False
    return all(overlap(word, other) < 0.3 * last.size for word in row for other in host)


def _is_level(one: Span, other: Span) -> bool:
    return abs(one.baseline - other.baseline) < 0.25 * other.size


def _completes(row: list[Span], host: list[Span]) -> bool:
    gap = row[0].left - host[-1].right
    is_value = host[-1].text.endswith(":") and len(host) <= 6
    return gap < 0.6 * host[-1].size or is_value


def _main(words: list[Span]) -> Span:
    """A word in the line's own type: the commonest that is not a superscript's."""
    largest = max((word.size for word in words if word.text[0].isalnum()), default=0)
    lengths: dict[tuple[float, float], int] = defaultdict(int)
    for word in words:
        lengths[word.size, word.baseline] += len(word.text)
    total = sum(lengths.values())

    def weight(word: Span) -> tuple[bool, int]:
        length = lengths[word.size, word.baseline]
        return word.size > 0.9 * largest or length > max(20, total / 2), length

    return max(words, key=weight)


def _spans(words: list[Span], main: Span, dividers: Sequence[Divider]) -> list[Span]:
    size = main.size
    gaps = [after.left - word.right for word, after in pairwise(words)]
    space = min((gap for gap in gaps if gap > _SPACE * size), default=0)
    is_spaced = space < _NARROW_GAP * size
    wide = min(max(_NARROW_GAP * size, 2.2 * space if is_spaced else 0), _WIDE_GAP * size)
    spans = []
    first = last = words[0]
    parts, bold = [first.text], first.bold
    for word, gap in zip(words[1:], gaps, strict=True):
        is_odd = gap > 1.15 * space or len(gaps) < 8  # it may be no ordinary space
        if gap > wide or (is_odd and gap > _SPACE * size and _are_cells(last, word, dividers)):
            spans.append(Span("".join(parts), first.left, last.right, main.baseline, size, bold))
            first, parts, bold = word, [], word.bold
        elif gap > _SPACE * size or (word.spaced and word.baseline == last.baseline):
            parts.append(" ")
        parts.append(word.text)
        bold = bold and (word.bold or word.size < size)
        last = word
    spans.append(Span("".join(parts), first.left, last.right, main.baseline, size, bold))
    return spans


def _are_cells(word: Span, after: Span, dividers: Sequence[Divider]) -> bool:
    """Whether two words with no wide gap between them are neighbours in a tight table."""
    gap = (after.left - word.right) / word.size
    for divider in dividers[
        bisect(dividers, (word.right,)) : bisect(dividers, (after.left + 0.1,))
    ]:
        is_at_tab = gap > 0.3 and after.left - divider.x < 0.3
        if divider.bottom < word.baseline + 1 < divider.top and (is_at_tab or not divider.is_tab):
            return True
    is_monospaced = abs(gap * word.size - (word.right - word.left) / len(word.text)) < 0.1
    if gap > 0.45 and cells.year(word.text) and after.text[0].isupper() and not is_monospaced:
        return True  # "Fiscal 2019  Fiscal 2018"
    is_sign = after.text in cells.CURRENCY
    if gap < (0.3 if is_sign else 0.65) or word.text[-1] in ".,":
        return False
    is_end = word.text in _CLOSERS or cells.is_figure(word.text)
    return is_end and (is_sign or cells.is_figure(after.text))


def _without_leader(span: Span) -> Iterator[Span]:
    """The text on each side of a row of dots. Letters are about half an em wide."""
    *befores, after = _LEADER.split(span.text)
    before = " … ".join(befores)
    if not befores or (after[:1].isalpha() and len(after) > 5):
        yield span  # a blank in a sentence
        return
    half = (span.right - span.left) / 2
    yield replace(span, text=before, right=span.left + min(len(before) * span.size / 2, 1.6 * half))
    yield replace(span, text=after, left=span.right - min(len(after) * span.size / 2, 0.3 * half))


def _with_signs(spans: list[Span]) -> list[Span]:
    """The spans, with each sign that was set in a column of its own beside its figure."""
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined else None
        if last and last.text in cells.CURRENCY and cells.is_figure(span.text):
            joined[-1] = replace(span, text=last.text + span.text, left=last.left)
        elif last and span.text in _CLOSERS and cells.is_figure(last.text):
            joined[-1] = replace(last, text=last.text + span.text)
        else:
            joined.append(span)
    return joined
