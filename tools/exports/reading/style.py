"""Whether a stylesheet could hide or add text.

A declaration passes if Quoth has it now, if it is in `retired.css`, or if it is harmless anywhere.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import tinycss2  # type: ignore[import-untyped]

from tools.exports.html import resource
from tools.exports.record import damaged

Declaration = tuple[str, str, str, str]  # the at-rules around it, its selector, its name, its value

_SMALL = r"(?:0|auto|[0-4](?:\.\d+)?r?em|[1-6]?\dpx)"
_HARMLESS = {
    r"font-(?:weight|style)|text-(?:align|wrap)|cursor|border-collapse|break-\w+": r"[\w -]+",
    r"(?:margin|padding)(?:-[a-z-]+)?|gap|border-radius": rf"{_SMALL}(?: {_SMALL})*",
    r"border(?:-[a-z]+)?": r"0|[1-4]px (?:solid|dotted|dashed) (?:#\w+|var\(--[\w-]+\))",
    "font-size": r"(?:0\.[7-9]\d*|[12](?:\.\d+)?)rem|(?:1[1-9]|[23]\d)px",
    "line-height": r"[12](?:\.\d+)?",
    "--column": r"[2-6]\drem",
    "--(?:serif|sans|mono)": r"(?!.*(?i:dings|symbol|blank))[\w\" ,-]+",
    "--rule": r"#\w+",
}
_INKS, _PAPERS = ("--ink", "--muted", "--accent"), ("--paper", "--card", "--wash", "--mark")


def check_style(css: str) -> None:
    for declaration in _declarations(tinycss2.parse_stylesheet(css, True, True), ""):
        if declaration not in _our_declarations() and not _is_harmless(*declaration):
            _, selector, name, value = declaration
            raise damaged(
                f"its style could hide or add text ({f'{selector} {name}: {value}'[:80]})"
            )


@cache
def _our_declarations() -> set[Declaration]:
    css = resource("report.css") + resource("reading/retired.css")
    return set(_declarations(tinycss2.parse_stylesheet(css, True, True), ""))


def _is_harmless(context: str, selector: str, name: str, value: str) -> bool:
    if name in _INKS + _PAPERS:  # any colour will do that keeps the ink apart from the paper
        is_dark = {"": False, "@media screen and (prefers-color-scheme: dark)": True}.get(context)
        if (
            selector != ":root"
            or is_dark is None
            or not re.fullmatch(r"#(?:[\da-f]{3}){1,2}", value)
        ):
            return False
        digits = value[1:] if len(value) == 7 else "".join(digit * 2 for digit in value[1:])
        brightness = sum(bytes.fromhex(digits)) / 765
        return brightness > 0.6 if (name in _INKS) == is_dark else brightness < 0.42
    return any(
        re.fullmatch(names, name) and re.fullmatch(values, value)
        for names, values in _HARMLESS.items()
    )


def _declarations(rules: list[Any], context: str, selector: str = "") -> Iterator[Declaration]:
    for rule in rules:
        if rule.type == "declaration":
            yield (
                context,
                selector,
                rule.lower_name,
                _text(rule.value) + (" !" if rule.important else ""),
            )
        elif rule.type == "error" or rule.content is None or len(context + selector) > 200:
            yield context, selector, "", "an unknown rule"
        else:
            inside = tinycss2.parse_blocks_contents(rule.content, True, True)
            if rule.type == "at-rule":
                around = f"{context} @{rule.lower_at_keyword} {_text(rule.prelude)}".strip()
                yield from _declarations(inside, around, selector)
            else:
                yield from _declarations(
                    inside, context, f"{selector} {_text(rule.prelude)}".strip()
                )


def _text(tokens: list[Any]) -> str:
    """Spelled the same however it was formatted."""
    text = " ".join(tinycss2.serialize(tokens).split())
    return re.sub(r"(?<![\w.])\.(?=\d)", "0.", re.sub(r"(?<=\() | (?=[,)])", "", text))
