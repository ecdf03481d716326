"""A document's blocks as a reader finds them, each given its locator."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from pkb.content import Block, BlockKind, Locator, Role, one_line
from pkb.readers.reflow import MAX_LEAD_IN, lead_in_of
from pkb.readers.tables import Cell, tables_in

_SECTION = re.compile(
    r"(?:[\dIVX][\d.IVX]*[.)]? )?(?:"
    r"(?P<abstract>abstract|résumé|resumen|resumo|аннотация|摘要|要旨)"
    r"|(?P<references>references(?: and notes| cited)?|bibliography|works cited|literature cited"
    r"|reference list|literatur(?:verzeichnis)?|références|bibliographie|referencias"
    r"|bibliograf[ií]a|список литературы|参考文献)"
    r"|(?P<contents>(?:table of )?contents|inhaltsverzeichnis|table des matières|sommaire"
    r"|оглавление|目录|目次))[:.]?",
    re.IGNORECASE,
)
_ROLES: tuple[Role, ...] = ("abstract", "references", "contents")
_CITES = re.compile(r"\b(?:1[5-9]|20)\d\d(?!\d)|https?://|\bdoi\b", re.IGNORECASE)
_MAX_ENTRY = 200  # characters of a line of contents, or of a reference with no year
_CAPTION = re.compile(
    r"(?:Table|TABLE|Tab\.|Tabelle|Tableau|Tabla|Tabel+a|Exhibit|Таблица|表) ?[A-Z]?[\dIVX][\d.-]*"
    r"(?:$|[.:]| ?[^ a-z\d.-])"
)
_UNITS = re.compile(
    r"^\(?(?:\S+ ){0,4}(?:in (?:thousands|millions|billions|per ?cent|[$€£%])"
    r"|[$€£] ?(?:000s?|m|bn)\b)(?:[^.]*|.*\))$",
    re.IGNORECASE,
)
_MAX_CAPTION = 500


class Outline:
    """Collects blocks in reading order. Blocks in one place share one locator."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._levels: list[int] = []  # of the headings in the path
        self._section_roles: list[Role] = []  # likewise
        self._place = Locator()
        self._tables: list[range] = []  # where each table's rows are in `_blocks`
        self._captions: set[int] = set()  # likewise

    @property
    def unit(self) -> str:
        """The slide, message or the like that blocks are now added to."""
        return self._place.unit

    @unit.setter
    def unit(self, unit: str) -> None:
        self._place = replace(self._place, unit=unit)

    @property
    def lead_in(self) -> str:
        """What leads into the list that blocks are now added to."""
        return self._place.lead_in

    @lead_in.setter
    def lead_in(self, text: str) -> None:
        if text != self.lead_in:
            self._place = replace(self._place, lead_in=text)

    def open_list(self, *, nested: bool) -> None:
        """The blocks that follow are items. A nested list hangs from the item above it."""
        last = self._blocks[-1] if self._blocks else None
        if last and last.kind == "prose" and last.locator.headings is self.headings:
            own = lead_in_of(last.text, is_item=nested)
            self.lead_in = " › ".join(filter(None, [self.lead_in, own]))[-MAX_LEAD_IN:]

    def restart(self, unit: str = "") -> None:
        """Begin a part that no earlier heading governs."""
        self._levels, self._section_roles, self._place = [], [], Locator(unit=unit)

    @property
    def headings(self) -> tuple[str, ...]:
        return self._place.headings

    def end_sections(self, outer: tuple[str, ...]) -> None:
        """End the sections that began since the path of headings was `outer`."""
        depth = len(list(takewhile(bool, map(operator.is_, outer, self.headings))))
        del self._levels[depth:], self._section_roles[depth:]
        role = self._section_roles[-1] if depth else ""
        self._place = Locator(headings=outer[:depth], unit=self.unit, role=role)

    def heading(self, text: str, level: int, role: Role = "") -> None:
        if not (text := one_line(text)):
            return
        depth = sum(outer < level for outer in self._levels)
        named = _SECTION.fullmatch(text)
        section_role: Role = next((name for name in _ROLES if named and named[name]), "")
        if "references" in self._section_roles[:depth]:
            section_role = "references"
        self._levels[depth:] = [level]
        self._section_roles[depth:] = [section_role]
        headings = (*self._place.headings[:depth], text)
        self._place = Locator(headings=headings, unit=self.unit, role=section_role)
        self.add(text, "heading", role)

    def add(self, text: str, kind: BlockKind = "prose", role: Role = "") -> None:
        """Add a block. `role` is one that the source states, and outranks the section's."""
        if not (text and one_line(text)):
            return
        place = self._place
        role = role or (place.role if _suits(place.role, text, kind) else "")
        self._blocks.append(
            Block(text, kind, place if role == place.role else replace(place, role=role))
        )

    def caption(self, text: str, role: Role = "") -> None:
        """Add a line that the source marks as the caption of the table beside it."""
        if text:
            self._captions.add(len(self._blocks))
            self.add(text, role=role)

    def table(
        self,
        grid: Iterable[Sequence[Cell]],
        caption: str = "",
        role: Role = "",
        *,
        expect_header: bool = False,
        row_unit: Callable[[int], str] | None = None,
    ) -> None:
        """Add a table. `row_unit` names a row by its index, in a format that is cited by row."""
        self.add(caption, role=role)
        for table in tables_in(grid, expect_header=expect_header):
            for index, title in table.titles.items():
                self.unit = row_unit(index) if row_unit else self.unit
                self.add(title, role=role)
            place, start = self._place, len(self._blocks)
            stated = " ".join(filter(None, [caption, *table.titles.values()]))
            for number, (index, text) in enumerate(table.rows.items(), 1):
                locator = Locator(
                    headings=place.headings,
                    unit=row_unit(index) if row_unit else place.unit,
                    table=len(self._tables) + 1,
                    row=number,
                    caption=stated,
                    role=role or place.role,
                )
                self._blocks.append(Block(text, "row", locator))
            self._tables.append(range(start, len(self._blocks)))

    def blocks(self) -> tuple[Block, ...]:
        """Everything that was added, with each table given the caption that stands beside it."""
        blocks = list(self._blocks)
        taken: set[int] = set()
        for rows in self._tables:
            if caption := self._caption(rows, taken):
                for n in rows:
                    blocks[n] = replace(
                        blocks[n], locator=replace(blocks[n].locator, caption=caption)
                    )
        return tuple(blocks)

    def _caption(self, rows: range, taken: set[int]) -> str:
        """A table's caption, where the lines around it add to what the table itself states."""
        stated = self._blocks[rows.start].locator.caption
        above, below = rows.start - 1, rows.stop
        units = ""
        if self._is(_UNITS, above) and self._blocks[above].text not in stated:
            units, above = self._blocks[above].text, above - 1
        if stated:
            return f"{stated} {units}" if units else ""
        heads_next = any(block.kind == "row" for block in self._blocks[below + 1 : below + 2])
        for n in (above,) if heads_next else (above, below):
            if n not in taken and (n in self._captions or self._is(_CAPTION, n)):
                taken.add(n)
                return f"{self._blocks[n].text} {units}".strip()
        return units

    def _is(self, pattern: re.Pattern[str], n: int) -> bool:
        if not 0 <= n < len(self._blocks) or self._blocks[n].kind not in ("prose", "heading"):
            return False
        text = self._blocks[n].text
        return len(text) <= _MAX_CAPTION and pattern.match(text) is not None


def _suits(role: Role, text: str, kind: BlockKind) -> bool:
    """A manual's section on "References" is not a reference list."""
    if role not in ("references", "contents"):
        return True
    cites = role == "references" and _CITES.search(text) is not None
    return kind != "code" and (cites or len(text) <= _MAX_ENTRY)
