"""The LaTeX in a BibTeX field, as plain text."""

import re
from functools import cache, lru_cache

from pylatexenc import latex2text, latexwalker  # type: ignore[import-untyped]

from pkb.content import one_line
from pkb.papers.text import line_in

_MARKUP = re.compile(r"[\\$~`]|''|--")
_ESCAPED = re.compile(r"\\([%&#_$])")
_SCRIPT = re.compile(r"\\text(sup|sub)(?:er)?script\{([^{}]*)\}")
_PRICES = re.compile(r"(?<![^\s(S])\$\d[^$\\^_]*\$\d")
_SYMBOLS = {
    "textbraceleft": "{",
    "textbraceright": "}",
    "textbackslash": "\\",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    **{name: name for name in ("TeX", "LaTeX", "BibTeX")},
}


def text_of(latex: str) -> str:
    """Most fields have no more than braces and escaped signs, and need no slow parser."""
    if _MARKUP.search(_ESCAPED.sub("", latex)):
        return _decoded(latex)
    return one_line(_ESCAPED.sub(r"\1", re.sub(r"[{}]", "", latex)))


@lru_cache(maxsize=4096)
def _decoded(latex: str) -> str:
    latex = re.sub(r"\\vphantom\{\\[{}]\}", "", latex)
    latex = _SCRIPT.sub(lambda found: line_in(f"x<{found[1]}>{found[2]}</{found[1]}>")[1:], latex)
    # People leave signs unescaped, and LaTeX would take them for a space, a comment or mathematics.
    latex = re.sub(r"(?<![^\s(])~(?=\d)", r"\\textasciitilde{}", latex)
    has_prices = len(re.findall(r"(?<!\\)\$", latex)) % 2 or _PRICES.search(latex)
    loose = "%&#$" if has_prices else "%&#"
    latex = re.sub(rf"(?<!\\)[{loose}]", r"\\\g<0>", latex)
    try:
        return one_line(_decoder().latex_to_text(latex))
    except (latexwalker.LatexWalkerError, LookupError, AttributeError, TypeError, RecursionError):
        return one_line(re.sub(r"[{}]", "", latex))


@cache
def _decoder() -> latex2text.LatexNodes2Text:
    known = latex2text.get_default_latex_context_db()
    symbols = [latex2text.MacroTextSpec(name, text) for name, text in _SYMBOLS.items()]
    symbols += [
        latex2text.MacroTextSpec(name, discard=False) for name in ("mbox", "texttt", "textsf")
    ]
    known.add_context_category("bibliography", macros=symbols, prepend=True)
    return latex2text.LatexNodes2Text(known)
