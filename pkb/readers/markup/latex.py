"""LaTeX sources. Mathematics stays as it was typed, and so does any command that is not known.

pylatexenc gives the symbols. Its parser is not used, because it loses the rest of a document
after such ordinary things as a "%" in an address.
"""

import re
from html import escape, unescape

from pkb.content import Content, one_line, printable
from pkb.readers import tree
from pkb.readers.dates import iso_date
from pkb.readers.markup import latex_commands as commands

_LITERAL = re.compile(
    r"\\begin\{(?P<kind>verbatim|Verbatim|lstlisting|minted|comment)\}(?:\[.*\])?(?:\{\w+\})?"
    r"(?P<listing>(?s:.*?))(?:\\end\{(?P=kind)\}|\Z)"
    r"|\\verb\*?(?P<edge>[^\w\s])(?P<code>.{0,500}?)(?P=edge)"
    r"|(?P<link>\\(?:url|href)\{)(?P<address>[^{}\n]*)"
    r"|(?P<escaped>\\.)|%.*(?:\n[ \t]*+(?!\n))?"
)
_SET_ASIDE = re.compile("\ufdd0([0-9]+)\ufdd1")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TOKEN = re.compile(
    r"\\(?P<edge>begin|end) ?\{(?P<environment>[^{}]{1,40})\}"
    r"|(?:\$\$|\\\[)(?P<display>.*?)(?:\$\$|\\\]|\Z)"
    r"|(?P<math>\$(?:[^$\\\n]|\\.|\n(?![ \t]*\n))++\$|\\\(.*?(?:\\\)|\Z))"
    r"|(?P<row>\\\\\*?(?:\[[-\d.]+\w*\])?|\\tabularnewline)"
    r"|\\(?P<command>[a-zA-Z]+|.)|(?P<blank>\n[ \t]*\n\s*)|---?|``|''|[{}&~]",
    re.DOTALL,
)
_SPACE = re.compile(r"\*?[ \t]*+\n?[ \t]*+")
_OPTIONAL = re.compile(r"\[((?:[^\[\]{}]|\{[^{}]*\}){0,300})\]")
_LETTER = re.compile(r" ?(?:\{\\?([a-zA-Z])\}|\\?([a-zA-Z]))")
_DEFINITION = re.compile(r"\*?\s*\{?\\([a-zA-Z@]+)\}?((?:\[[^\[\]]*\]|#\d)*)\s*(?=\{)")
_RULES = re.compile(
    r"(?:\s*\\(?:hline|(?:top|mid|bottom)rule|end(?:first)?head|end(?:last)?foot|noalign\{\}"
    r"|c(?:line|midrule)(?:\(\w*\))?\{[\d-]+\})(?:\(\))?)*"
)
_WIDE_CELL = re.compile(r"\s*\\multicolumn\{(\d+)\}")
_STRUCTURE = re.compile("</?(?:div|figure|ol|pre|table|ul)|\ufdd0")
_MAX_DEFINITION = 200  # characters, so that definitions cannot multiply


def read(source: str) -> Content:
    writer = _Writer(printable(source))
    root = writer.parse(writer.document())
    blocks = tree.blocks(root)
    title, author, date = (
        tree.text_of(writer.parse(writer.stated.get(name, "")))
        for name in ("title", "author", "date")
    )
    authors = ", ".join(name.strip() for name in author.split("\\and"))
    return Content(title, blocks, authors, iso_date(date), links=tree.links(root))


def line_of(fragment: str) -> str:
    """The text of a few words or a paragraph."""
    writer = _Writer(printable(fragment))
    markup = writer.document()
    if "<" not in markup and not _SET_ASIDE.search(markup):
        return one_line(unescape(markup))
    return one_line(" ".join(block.text for block in tree.blocks(writer.parse(markup))))


class _Writer:
    """Writes a source as HTML in one pass, collecting what it states and defines on the way."""

    def __init__(self, source: str) -> None:
        self.stated: dict[str, str] = {}
        self._literals: list[str] = []
        self._source = _LITERAL.sub(self._set_aside, source.replace("\ufdd0", ""))
        self._closing = _closing_braces(self._source)
        self._defined: dict[str, str] = {}
        self._notes: list[str] = []
        self._open_tables = 0
        self._at = 0

    def document(self) -> str:
        """The body, and then its footnotes."""
        start, end = (
            max(self._source.find(r"\begin{document}"), 0),
            self._source.rfind(r"\end{document}"),
        )
        self._html(0, start)
        self._open_tables = 0
        body = self._html(start, end if end > start else len(self._source))
        return body + "".join(f"<div>{note}</div>" for note in self._notes)

    def parse(self, markup: str) -> tree.Element:
        return tree.parse(_SET_ASIDE.sub(lambda mark: self._literals[int(mark[1])], markup))

    def _set_aside(self, found: re.Match[str]) -> str:
        """A mark in place of text in which no sign is special. Comments are dropped."""
        if found["kind"] and found["kind"] != "comment":
            self._literals.append(f"<pre>{escape(found['listing'])}</pre>")
        elif found["edge"]:
            self._literals.append(f"<code>{escape(found['code'])}</code>")
        elif found["link"]:
            self._literals.append(escape(found["address"].replace("\\", "")))
        else:
            return found["escaped"] or ""
        return f"{found['link'] or ''}\ufdd0{len(self._literals) - 1}\ufdd1"

    def _html(self, start: int, end: int) -> str:
        parts = []
        self._at = start
        while token := _TOKEN.search(self._source, self._at, end):
            parts.append(escape(self._source[self._at : token.start()]))
            self._at = token.end()
            parts.append(self._token(token, end))
        return "".join(parts) + escape(self._source[self._at : end])

    def _token(self, token: re.Match[str], end: int) -> str:
        match token.lastgroup:
            case "environment" if token["edge"] == "begin":
                return self._begin(token["environment"], end)
            case "environment":
                return self._end(token["environment"])
            case "display":
                return f"<pre>{escape(token['display'].strip())}</pre>"
            case "math":
                return escape(token[0])
            case "row":
                return self._row() if self._open_tables else "<br>"
            case "command":
                return self._command(token["command"])
            case "blank":
                return "<p>"
        if token[0] == "&":
            return self._cell() if self._open_tables else "&amp;"
        return commands.LIGATURES.get(token[0], "")

    def _command(self, name: str) -> str:
        if name in ("def", "newcommand", "providecommand", "renewcommand"):
            return self._define()
        if name in self._defined:
            return self._defined[name]
        if name in ("author", "date", "title"):
            self.stated[name] = self._arguments("[{")[1]
            return ""
        if name in ("footnote", "thanks"):
            self._notes.append(self._arguments("[{")[1])
            return ""
        if name == "caption" and self._open_tables:  # a long table has it inside
            return f"<caption>{self._arguments('[{')[1]}</caption>"
        if name in commands.COMMANDS:
            arguments, shown = commands.COMMANDS[name]
            return shown.format(*self._arguments(arguments))
        if name in commands.ACCENTS and (letter := _LETTER.match(self._source, self._at)):
            self._at = letter.end()
            return escape(commands.accented(name, letter[1] or letter[2]))
        if name in commands.ACCENTS and self._at in self._closing:  # over another, or over nothing
            under = unescape(self._argument()).strip()
            return escape(commands.accented(name, under) if under.isalpha() else name + under)
        if (symbol := commands.symbol(name)) is not None:
            # TeX drops the space that ends a command's name, as in "Stra\ss e".
            self._at += (
                symbol.isalpha() and len(symbol) == 1 and self._source.startswith(" ", self._at)
            )
            return escape(symbol)
        typed = f"\\{name}"
        while self._at in self._closing:
            typed += f"{{{self._argument()}}}"
        return typed

    def _define(self) -> str:
        """Only a command that stands for a few words is expanded."""
        found = _DEFINITION.match(self._source, self._at)
        if found and found.end() in self._closing:
            self._at = found.end()
            notes, tables = len(self._notes), self._open_tables
            shown = self._argument()
            self._notes[notes:], self._open_tables = [], tables
            is_phrase = 0 < len(shown) <= _MAX_DEFINITION and not _STRUCTURE.search(shown)
            if is_phrase and not found[2]:
                self._defined[found[1]] = shown
        return ""

    def _arguments(self, kinds: str) -> list[str]:
        found = []
        for kind in kinds:
            space = _SPACE.match(self._source, self._at)
            start = space.end() if space else self._at
            if kind == "[" and (optional := _OPTIONAL.match(self._source, start)):
                found.append(f" {self._html(*optional.span(1))}")
                self._at = optional.end()
            elif kind == "{" and start in self._closing:
                self._at = start
                found.append(self._argument())
            else:
                found.append("")
        return found

    def _argument(self) -> str:
        end = self._closing[self._at]
        markup = self._html(self._at + 1, end)
        self._at = max(self._at, end + 1)
        return markup

    def _begin(self, name: str, end: int) -> str:
        if name.rstrip("*") in commands.FORMULAS:
            start, closing = self._at, f"\\end{{{name}}}"
            stop = self._source.find(closing, start, end)
            self._at = end if stop < 0 else stop + len(closing)
            return (
                f"<pre>{escape(self._source[start : self._at].removesuffix(closing).strip())}</pre>"
            )
        if name in commands.TABLES:
            self._arguments(commands.TABLES[name])
            self._open_tables += 1
            return f"<table>{self._row()}"
        arguments, opening, _ = commands.ENVIRONMENTS.get(name.rstrip("*"), ("", "<div>", ""))
        self._arguments(arguments)
        return opening

    def _end(self, name: str) -> str:
        if name in commands.TABLES and self._open_tables:
            self._open_tables -= 1
            return "</table>"
        return commands.ENVIRONMENTS.get(name.rstrip("*"), ("", "", "</div>"))[2]

    def _row(self) -> str:
        """With booktabs, the header lies between the top rule and the middle one."""
        rules = _RULES.match(self._source, self._at)
        drawn = rules[0] if rules else ""
        self._at += len(drawn)
        part = "<thead>" if "toprule" in drawn else "<tbody>" if "\\midrule" in drawn else ""
        return f"{part}<tr>{self._cell()}"

    def _cell(self) -> str:
        wide = _WIDE_CELL.match(self._source, self._at)
        return f"<td colspan={wide[1]}>" if wide else "<td>"


def _closing_braces(source: str) -> dict[int, int]:
    """Where each group ends, by where it starts."""
    closing, opened = {}, []
    for brace in _BRACE.finditer(source):
        if brace[0] == "{":
            opened.append(brace.start())
        elif brace[0] == "}" and opened:
            closing[opened.pop()] = brace.start()
    return closing
