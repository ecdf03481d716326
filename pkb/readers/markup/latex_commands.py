"""What LaTeX's common commands take and show. "{" is an argument, "[" an optional one."""

from functools import lru_cache

from pylatexenc import latex2text  # type: ignore[import-untyped]

from pkb.readers.tree.elements import tags

_SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph")


def _each(names: str, arguments: str, shown: str = "") -> dict[str, tuple[str, str]]:
    return dict.fromkeys(names.split(), (arguments, shown))


# Each command's arguments, and the HTML that it shows, in which {0} is its first argument.
COMMANDS = {
    **{name: ("[{", f"<h{n}>{{1}}</h{n}>") for n, name in enumerate(_SECTIONS, 1)},
    **_each("subparagraph frametitle", "[{", "<h6>{1}</h6>"),
    **_each("centerline emph hl mbox text uline underline", "{", "{0}"),
    **_each("textit textmd textnormal textrm textsc textsf textsl textup", "{", "{0}"),
    **_each("hbox mkbibbold mkbibemph mkbibitalic NoCaseChange", "{", "{0}"),
    **_each("cancel sout st xout", "{", "<s>{0}</s>"),
    **_each("autocite cite citealp citep citet parencite textcite", "[[{", "[{2}{0}{1}]"),
    **_each("autoref Cref cref eqref pageref ref", "{", "[{0}]"),
    **_each("colorbox hyperlink hypertarget textcolor", "[{{", "{2}"),
    **_each("multicolumn multirow resizebox", "{{{", "{2}"),
    **_each("SI qty", "[{{", "{1} {2}"),
    **_each("num si", "[{", "{1}"),
    "unit": ("[{", "{0} {1}"),
    "bibitem": ("[{", "<p>[{1}] "),
    "caption": ("[{", "<figcaption>{1}</figcaption>"),
    **_each("enquote mkbibquote", "{", "“{0}”"),
    "ensuremath": ("{", "${0}$"),
    "href": ("{{", '<a href="{0}">{1}</a>'),
    "item": ("[", "<li>{0} "),
    "par": ("", "<p>"),
    "texorpdfstring": ("{{", "{0}"),
    "textbf": ("{", "<b>{0}</b>"),
    "textsubscript": ("{", "<sub>{0}</sub>"),
    "textsuperscript": ("{", "<sup>{0}</sup>"),
    "texttt": ("{", "<code>{0}</code>"),
    "url": ("{", '<a href="{0}">{0}</a>'),
    **_each("newblock newline quad qquad hfill xspace", "", " "),
    # These only set type, or read other files.
    **_each("bf bfseries em it itshape rm sc tt centering noindent raggedright protect", ""),
    **_each("relax scshape sf sl slshape upshape", ""),
    **_each("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge", ""),
    **_each("appendix bigskip leavevmode clearpage medskip newpage smallskip tightlist vfill", ""),
    **_each("maketitle printbibliography tableofcontents", ""),
    **_each("bibliography bibliographystyle color hspace vspace index label nocite", "{"),
    **_each("noopsort vphantom", "{"),
    **_each("include includegraphics input pagestyle thispagestyle usepackage", "[{"),
    **_each("setcounter setlength", "{{"),
    "addcontentsline": ("{{{", ""),
}
# Each environment's arguments, and the tags around its content.
ENVIRONMENTS = {
    "abstract": ("", '<div role="doc-abstract">', "</div>"),
    "description": ("[", "<ul>", "</ul>"),
    "enumerate": ("[", '<ol start="1">', "</ol>"),
    "figure": ("[", "<figure>", "</figure>"),
    "itemize": ("[", "<ul>", "</ul>"),
    "minipage": ("[{", "<div>", "</div>"),
    "table": ("[", "<figure>", "</figure>"),
    "thebibliography": ("{", '<div role="doc-bibliography"><h3>References</h3>', "</div>"),
}
TABLES = {"longtable": "[{", "tabular": "[{", "tabular*": "{[{", "tabularx": "{[{"}
FORMULAS = tags("align alignat displaymath eqnarray equation gather multline")
ACCENTS = tags("` ' ^ \" ~ = . b c d H k r u v")
LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " "}
_SPACES = {**dict.fromkeys(" \n,;:", " "), **dict.fromkeys("-/@!", "")}
_SIGNS = {  # that pylatexenc lacks, or gives otherwise
    **{name: name for name in ("BibTeX", "LaTeX", "TeX")},
    "degree": "°",
    "euro": "€",
    "pounds": "£",
    "S": "§",
    "slash": "/",
    "textasciicircum": "^",
    "textasciitilde": "~",
    "textbackslash": "\\",
    "textbar": "|",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textequals": "=",
    "textgreater": ">",
    "textless": "<",
    "textminus": "−",
    "textpercent": "%",
    "textperiodcentered": "·",
    "textquotedbl": '"',
    "textunderscore": "_",
}
_SYMBOLS = latex2text.get_default_latex_context_db()


@lru_cache(maxsize=1000)
def accented(accent: str, letter: str) -> str:
    return str(latex2text.LatexNodes2Text(_SYMBOLS).latex_to_text(f"\\{accent}{{{letter}}}"))


def symbol(name: str) -> str | None:
    """The character that a command such as \\ss or \\% stands for."""
    if not name.isalpha():
        return _SPACES.get(name, name)
    if name in _SIGNS:
        return _SIGNS[name]
    spec = _SYMBOLS.get_macro_spec(name) or _SYMBOLS.get_macro_spec(name.removeprefix("text"))
    shown = getattr(spec, "simplify_repl", None)
    is_sign = isinstance(shown, str) and 0 < len(shown) <= 3 and "%" not in shown
    return shown if is_sign else None
