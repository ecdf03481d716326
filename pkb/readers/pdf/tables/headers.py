"""Which rows of a table are its header, and which header stands over each column."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from pkb.readers.pdf.page import Extent, Rule, Span, centre, overlap
from pkb.readers.pdf.spelling import Joiner
from pkb.readers.pdf.tables import cells
from pkb.readers.pdf.tables.grid import Band, Column, nearest

_MAX_ROWS = 8
_WORDS = re.compile(r"#|%.{0,40}|[^\W\d].{0,40}(?<![:.])")


@dataclass
class Header:
    labels: list[str]  # one a column
    notes: list[str] = field(default_factory=list)  # the units or period of the whole table
    unplaced: list[str] = field(default_factory=list)  # what stands over no figure


def first_value_of(bands: Sequence[Band]) -> float | None:
    """Where the columns of amounts begin, in a table that has them."""
    rows = [band.values for band in bands if band.values]
    lefts = [[span.left for span in row if cells.is_amount(span.text)] for row in rows]
    starts = [min(found) for found in lefts if found]
    return median(starts) if starts and len(starts) >= len(rows) / 4 else None


def heads_figures(band: Band, first_value: float) -> bool:
    """Whether a band has words or successive years, and no amount, where the figures stand."""
    over = [
        span.text
        for span in band.spans
        if span.right > first_value and not _is_stub(span, band, first_value)
    ]
    if not over or any(map(cells.is_amount, over)):
        return False
    years = sorted({cells.year(text) for text in over} - {0})
    return not years or years[-1] - years[0] <= 10 * (len(years) - 1)


def _is_stub(span: Span, band: Band, first_value: float) -> bool:
    return span.left == band.left and span.left < first_value - 12 * span.size


def header_length(bands: Sequence[Band], first_value: float | None) -> int:
    """How many of the first bands are header. `first_value` is where the amounts begin, if any."""
    first, below = bands[0], [band for band in bands[1:] if band.values]
    if not below or any(span.text.endswith(":") for span in first.spans[:-1]):
        return 0
    stands_out = first.bold and not all(band.bold for band in below)
    has_no_stub = first.left > min(band.spans[0].right for band in below) + first.size
    is_pair = all(overlap(span, band.values[0]) > 0 for band in bands for span in band.values)
    if first_value is None:
        is_words = all(_WORDS.fullmatch(span.text) for span in first.spans)
        return int(stands_out or (is_words and not is_pair))
    count = _rows_over_figures(bands, first_value)
    if not count:
        has_money = any(cells.MONEY.search(span.text) for span in first.spans)
        return int((stands_out or has_no_stub) and not has_money and not is_pair)
    if is_pair and not (stands_out or has_no_stub or _names_a_period(bands[count - 1])):
        return 0  # labels and their values
    return count


def _rows_over_figures(bands: Sequence[Band], first_value: float) -> int:
    count = 0
    for index, band in enumerate(bands[:_MAX_ROWS]):
        if any(cells.is_amount(span.text) for span in band.values or band.spans):
            break
        if heads_figures(band, first_value):
            if count and not _is_more_header(band, bands[count - 1], bands):
                break
            count = index + 1
        elif band.values:
            break
    return count


def _is_more_header(band: Band, above: Band, table: Sequence[Band]) -> bool:
    """Whether a band of words under a header is a further level of it, and not the first row."""
    stub = min(band.spans, key=lambda span: span.left)
    if band.bold or stub.left > min(other.left for other in table) + 4 * stub.size:
        return True
    texts = [span.text for span in band.values]
    if _is_note(stub.text) or all(cells.year(text) or cells.is_date(text) for text in texts):
        return True
    is_wrapped = all(text[0].islower() or text[0] == "(" for text in texts)
    return not above.bold and (is_wrapped or len(texts) > len(above.spans))


def _is_note(text: str) -> bool:
    return bool(cells.UNITS.search(text) or cells.PERIOD.search(text))


def _names_a_period(band: Band) -> bool:
    return _is_note(band.spans[0].text) and bool(cells.HAS_YEAR.search(band.spans[-1].text))


def header_of(
    bands: Sequence[Band], columns: Sequence[Column], rules: Sequence[Rule], joiner: Joiner
) -> Header:
    stacks: list[list[Span]] = [[] for _ in columns]
    header = Header([])
    levels, wrapped = _levels(bands), _wrapped(bands)
    values = Column(columns[min(1, len(columns) - 1)].left, columns[-1].right)
    for level in reversed(levels):
        coverage = _coverage(level, columns, stacks, rules, wrapped)
        if _splits_a_header(coverage, stacks):
            texts = [span.text for level in levels for span in level]
            return Header([""] * len(columns), unplaced=texts)
        for span, covered in zip(level, coverage, strict=True):
            is_note = _is_note(span.text)
            is_alone = sum(other.left > columns[0].right for other in level) == 1
            is_central = is_alone and abs(centre(span) - centre(values)) < 2.5 * span.size
            is_over_all = len(columns) > 2 and (is_central or len(covered) >= len(columns) - 1)
            if not covered or (is_note and is_over_all and not cells.HAS_YEAR.search(span.text)):
                (header.notes if is_note else header.unplaced).insert(0, span.text)
            else:
                for index in covered:
                    stacks[index].insert(0, span)
    header.labels = [
        joiner.join([span.text for span in stack]) if stack else "" for stack in stacks
    ]
    stub = header.labels[0]
    if _is_note(stub) or stub.startswith("("):
        header.notes.append(stub)
        header.labels[0] = ""
    return header


def _wrapped(bands: Sequence[Band]) -> dict[Span, Span]:
    """For each line of a cell that has several, its next line."""
    return {
        span: below
        for band in bands
        for span, below in pairwise(band.spans)
        if span.baseline > below.baseline and _misalignment(span, below) < 0.3 * span.size
    }


def _splits_a_header(coverage: list[range], stacks: list[list[Span]]) -> bool:
    """Whether two headers stand over one, which must then be several that ran together."""
    beneath = [{stacks[index][0] for index in covered if stacks[index]} for covered in coverage]
    pairs = zip(pairwise(beneath), pairwise(coverage), strict=True)
    return any(one & other and not set(a) & set(b) for (one, other), (a, b) in pairs)


def _levels(bands: Sequence[Band]) -> list[list[Span]]:
    """The header's spans by height, from the top, and each level from left to right."""
    levels: list[list[Span]] = []
    for span in sorted((s for band in bands for s in band.spans), key=lambda s: -s.baseline):
        if levels and levels[-1][0].baseline - span.baseline < 0.35 * span.size:
            levels[-1].append(span)
        else:
            levels.append([span])
    return [sorted(level, key=lambda span: span.left) for level in levels]


def _coverage(
    level: list[Span],
    columns: Sequence[Column],
    stacks: list[list[Span]],
    rules: Sequence[Rule],
    wrapped: dict[Span, Span],
) -> list[range]:
    """The columns that each span of a level heads, given the headers found beneath it."""
    # A header is often wider than its figures, or centred where they are not.
    room = [
        Column(min(column.left, stack[-1].left), max(column.right, stack[-1].right))
        if stack and sum(stack[-1] in other for other in stacks) == 1
        else column
        for column, stack in zip(columns, stacks, strict=True)
    ]
    own = [_beneath(span, room) for span in level]
    are_distinct = len({span.text for span in level}) == len(level)
    if are_distinct and (repeated := _repeated_groups(own, stacks)):
        return repeated
    covered: list[range] = []
    for index, (span, met) in enumerate(zip(level, own, strict=True)):
        if rest := [n for n, stack in enumerate(stacks) if wrapped.get(span) in stack[:1]]:
            met = range(min([rest[0], *met]), max([rest[-1], *met]) + 1)
        elif met and met[0] > 0 and all(_may_head(span, stacks[column]) for column in met):
            low = max([1, *(other.stop for other in covered)])
            high = min((other.start for other in own[index + 1 :] if other), default=len(columns))
            free = range(min(low, met.start), max(high, met.stop))
            is_over_spanner = sum(stacks[met[0]][0] in stack for stack in stacks) > 1
            ruled = _ruled(span, free, room, rules)
            met = ruled or _centred(span, met, free, room, is_over_spanner)
        covered.append(met)
    return covered


def _may_head(span: Span, stack: list[Span]) -> bool:
    """Whether a span may be a level above these headers. "2018 versus" over "2017" is not."""
    return bool(stack) and not (cells.HAS_YEAR.search(span.text) and cells.year(stack[0].text))


def _beneath(span: Span, columns: Sequence[Column]) -> range:
    met = [index for index, column in enumerate(columns) if overlap(span, column) > 0.3 * span.size]
    if met and met[0] == 0:
        return range(1 if len(met) == 1 else 0)
    if met:
        return range(met[0], met[-1] + 1)
    index = nearest(span, columns)
    gap = -overlap(span, columns[index])
    if index == 0 and len(columns) > 1 and span.left > columns[0].right:
        index, gap = 1, -overlap(span, columns[1])
    return range(index, index + 1) if gap < 4 * span.size else range(0)


def _repeated_groups(own: list[range], stacks: list[list[Span]]) -> list[range]:
    """A group of columns for each span, where the headers beneath repeat once for each."""
    labels = [" ".join(span.text for span in stack) for stack in stacks]
    spanners = [met for met in own if met and met[0] > 0]
    for start in range(1, len(labels)):
        if len(spanners) < 2 or not labels[start] or labels[start] not in labels[start + 1 :]:
            continue
        width = labels.index(labels[start], start + 1) - start
        groups = [range(start + n * width, start + (n + 1) * width) for n in range(len(spanners))]
        pattern = labels[start : start + width]
        if width > 1 and all(
            labels[group.start : group.stop] == pattern and met[0] in group and met[-1] in group
            for group, met in zip(groups, spanners, strict=True)
        ):
            return [groups[spanners.index(met)] if met in spanners else met for met in own]
    return []


def _ruled(span: Span, free: range, columns: Sequence[Column], rules: Sequence[Rule]) -> range:
    """The columns under a rule that underlines only this span."""
    low, high = (bisect(rules, (span.baseline - drop * span.size,)) for drop in (0.9, 0))
    for rule in rules[low:high]:
        ruled = [i for i, column in enumerate(columns) if rule.left < centre(column) < rule.right]
        if rule.left < centre(span) < rule.right and ruled and {ruled[0], ruled[-1]} <= set(free):
            return range(ruled[0], ruled[-1] + 1)
    return range(0)


def _centred(
    span: Span, met: range, free: range, columns: Sequence[Column], is_over_spanner: bool
) -> range:
    """The most columns over which a span is centred."""

    def offset(group: range) -> float:
        return abs((columns[group[0]].left + columns[group[-1]].right) / 2 - centre(span))

    # A short word in line with one column is the first line of that column's header.
    may_span = is_over_spanner or cells.PERIOD.search(span.text) or cells.HAS_YEAR.search(span.text)
    if len(met) == 1 and _misalignment(span, columns[met[0]]) < span.size and not may_span:
        return met
    groups = [
        range(start, stop)
        for start in range(free.start, met.start + 1)
        for stop in range(met.stop, free.stop + 1)
    ]
    reach = min(min(map(offset, groups)) + 1.5 * span.size, 3 * span.size)
    return max((group for group in groups if offset(group) < reach), key=len, default=met)


def _misalignment(one: Extent, other: Extent) -> float:
    """How far they are from sharing a left edge, a right edge or a centre."""
    offsets = one.left - other.left, one.right - other.right, centre(one) - centre(other)
    return min(map(abs, offsets))
