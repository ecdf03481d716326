"""Text off the baseline: exponents, footnote marks, fractions and dropped capitals."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, takewhile

import regex

from pkb.readers.pdf.page import Line, Rule, Span, centre, overlap
from pkb.readers.pdf.spelling import unmarked
from pkb.readers.reflow import raised

_NUMERIC = re.compile(r"[\d+−–,() -]*\d[\d+−–,() -]*|[+−–-]")
_BRACKETS = str.maketrans("()", "⁽⁾")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# Raised, but read the same on the line: ordinals, signs, and marks in brackets.
_READS_FLAT = re.compile(r"st|nd|rd|th|er|re|ème|nde?|TM|SM|\W+|(?:[(\[]\w{1,3}[)\]],? ?)+")
_MARK = "[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}"
_RAISED_DIGIT = re.compile(_MARK)
_NOTE_MARK = re.compile(rf"^{_MARK}(?=[^\W\d]{{3}})")  # but not an isotope's number
_NOTE = re.compile(rf"({_MARK}|[0-9]{{1,3}}(?=\.? ))\.? ?(?=[^\W\d]|[\"“‘(])")
# After a digit, a bracket, a unit or a word as short as a variable, it may be an exponent.
_CALL = regex.compile(
    r"(?<=[\p{L}0-9)%][.,;:!?”’\"]{1,2}|\p{Ll}{5}(?<!met(?:re|er)s?|inches|miles|seconds?))"
    rf"{_MARK}(?:,{_MARK})*(?=[.,;:]?(?:\s|$))"
)


def with_scripts(words: list[Span], baseline: float, size: float) -> list[Span]:
    """A line's words, spelled so that no raised or lowered digit joins a figure."""

    def shift(word: Span) -> int:
        lift = (word.baseline - baseline) / size
        if word.size < 0.9 * size:
            return 1 if lift > 0.15 else -1 if lift < -0.08 else 0
        return 1 if lift > 0.25 and not word.spaced else 0

    spelled: list[Span] = []
    for direction, group in groupby(words, shift):
        if not direction:
            spelled += group
            continue
        for script in _runs(list(group), size):
            before = spelled[-1] if spelled else None
            is_attached = before is not None and script.left - before.right < 0.15 * size
            base = unmarked(before.text) if before and is_attached else ""
            if direction > 0:
                script.text = _superscript(script.text, base)
            elif base[-1:].isdigit() or base.endswith(("/", "⁄")):
                script.text = script.text.translate(_LOWERED)
            spelled.append(replace(script, spaced=False))
    return spelled


def _runs(words: list[Span], size: float) -> list[Span]:
    runs: list[Span] = []
    for word in words:
        if runs and word.left - runs[-1].right < 0.5 * size:
            runs[-1] = _joined([runs[-1], word])
        else:
            runs.append(word)
    return runs


def _superscript(text: str, base: str) -> str:
    plain = unmarked(text)
    if _NUMERIC.fullmatch(plain):
        return raised(text).translate(_BRACKETS)
    if not base or _READS_FLAT.fullmatch(plain):
        return text
    return f"^{text}" if plain.isalnum() else f"^({text})"


def without_note_marks(lines: list[Line]) -> list[Line]:
    """A page's prose without the marks that lead to its footnotes. The notes keep theirs."""
    marked = {line for line in lines if len(line.spans) == 1 and _RAISED_DIGIT.search(line.text)}
    size = max((line.size for line in marked), default=0)
    notes = {
        raised(note[1])
        for line in lines
        if (note := _NOTE.match(line.text)) and (line in marked or line.size < size)
    }

    def drop(call: regex.Match[str]) -> str:
        return "" if notes.issuperset(call[0].split(",")) else call[0]

    def cleaned(line: Line) -> Line:
        text = _NOTE_MARK.sub(r"\g<0> ", _CALL.sub(drop, line.marked_text))
        return replace(line, spans=[replace(line.spans[0], text=text)])

    return [cleaned(line) if line in marked else line for line in lines]


def unstacked(words: list[Span], rules: Sequence[Rule]) -> list[Span]:
    """The words, with each stacked fraction as "1/2" and each dropped capital on its line."""
    done: list[Span] = []
    index = 0
    while index < len(words):
        word = words[index]
        index += 1
        if done and word.baseline != done[-1].baseline:
            if _is_dropped_capital(done[-1], word):
                capital = done.pop()
                done.append(replace(capital, baseline=word.baseline, size=word.size))
            elif word.left < done[-1].right and (found := _fraction(done, words, index - 1, rules)):
                word, above, below = found
                del done[-above:]
                index += below - 1
        done.append(word)
    return done


def _is_dropped_capital(capital: Span, word: Span) -> bool:
    is_beside = -1 < word.left - capital.right < word.size
    is_lower = 0 < word.baseline - capital.baseline < capital.size
    is_large = capital.size > 1.8 * word.size
    return is_large and is_beside and is_lower and len(capital.text) == 1 and capital.text.isupper()


def _fraction(
    done: list[Span], words: list[Span], index: int, rules: Sequence[Rule]
) -> tuple[Span, int, int] | None:
    """The fraction whose denominator starts at `index`, and how many words each part has."""
    upper, lower = done[-1], words[index]
    size = max(upper.size, lower.size)
    if not 0.5 * size < upper.baseline - lower.baseline < 2.2 * size:
        return None
    between = rules[bisect(rules, (lower.baseline,)) : bisect(rules, (upper.baseline,))]
    bars = (r for r in between if all(r.left < centre(word) < r.right for word in (upper, lower)))
    bar = next(bars, None)
    if not bar:
        return None

    def part(candidates: list[Span], side: int) -> list[Span]:
        def belongs(word: Span) -> bool:
            return overlap(word, bar) > 0 and 0 < side * (word.baseline - bar.y) < 1.4 * size

        return list(takewhile(belongs, candidates))

    above, below = part(done[:-13:-1], 1)[::-1], part(words[index : index + 12], -1)
    if not above or not below:
        return None
    numerator, denominator = _joined(above), _joined(below)
    width = max(numerator.right - numerator.left, denominator.right - denominator.left)
    end = index + len(below)
    # A sum in a table has a rule too, but no text beside it at the rule's own height.
    neighbours = [*done[-len(above) - 1 : -len(above)], *words[end : end + 1]]
    beside = [w for w in neighbours if 0 < bar.y - w.baseline < 0.6 * w.size]
    beside = [word for word in beside if -1.2 * word.size < overlap(word, bar) < 2]
    if not beside or abs(bar.right - bar.left - width) > size:
        return None
    text = f"{_bracketed(numerator.text)}/{_bracketed(denominator.text)}"
    fraction = replace(beside[0], text=text, left=bar.left, right=bar.right, spaced=True)
    return fraction, len(above), len(below)


def _bracketed(text: str) -> str:
    return text if re.fullmatch(r"[\w.,]+", unmarked(text)) else f"({text})"


def _joined(words: list[Span]) -> Span:
    first = words[0]
    text, right = first.text, first.right
    for word in words[1:]:
        is_exponent = word.size < 0.9 * first.size and word.baseline > first.baseline
        text += " " if word.left - right > 0.15 * first.size else ""
        text += raised(word.text) if is_exponent else word.text
        right = word.right
    return replace(first, text=text, right=right)
