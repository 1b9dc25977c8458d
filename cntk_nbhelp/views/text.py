"""Render the card as compiler-style text."""

import re
import unicodedata
from typing import Iterator, List, Optional, Sequence

from cntk_nbhelp.diagnosis import Comparison, Diagnosis, Excerpt, Fix, Table

from .parts import (
    SAFETY_WORDS,
    aligned,
    diff_lines,
    edit_caption,
    in_full_view,
    origin_sentence,
    printable,
    proof_sentence,
    rerun_sentence,
    with_bars,
)

_BOLD, _RED, _GREEN, _YELLOW, _BLUE = "1", "1;31", "32", "1;33", "1;34"
_ACCENTS = {"error": _RED, "warning": _YELLOW, "info": _BLUE}
_BAR_COLUMNS = 8
_DIFF_COLOURS = {"-": "31", "+": _GREEN}


def render_text(diagnosis: Diagnosis, colour: bool = False, width: int = 100) -> str:
    return "\n".join(line.rstrip() for line in _Writer(diagnosis, colour, max(width, 40)).lines())


class _Writer:
    def __init__(self, diagnosis: Diagnosis, colour: bool, width: int) -> None:
        self._card = diagnosis
        self._colour = colour
        self._width = width
        self._accent = _ACCENTS[diagnosis.severity]

    def lines(self) -> Iterator[str]:
        card = self._card
        heading = card.severity + (f"[{card.id}]" if card.id else "")
        yield f"{self._paint(printable(heading), self._accent)}: {self._paint(printable(card.title), _BOLD)}"
        yield from self._paragraph(origin_sentence(card), "  ")
        for excerpt in card.excerpts:
            yield from self._excerpt(excerpt)
        if card.stepwise:  # Text cannot fold.
            yield from self._paragraph("Try it yourself first; `%cntk_explain` shows the whole card.", "  ")
            return
        yield from self._paragraph(card.cause, "  ")
        for comparison in card.comparisons:
            yield from self._comparison(comparison)
        for table in card.tables:
            yield from self._table(table)
        yield from self._notes()
        for number, fix in enumerate(card.fixes, 1):
            yield from self._fix(fix, number)
        if card.report:
            yield from ("", "  report to copy:", *_indented(card.report))

    def _paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{text}\x1b[0m" if self._colour and code and text else text

    def _paragraph(self, text: str, lead: str, lead_colour: str = "") -> Iterator[str]:
        # Each match is at most a line's width of text up to a space, or one longer word. `textwrap` is much slower.
        lines = re.findall(rf"\S.{{0,{self._width - len(lead) - 1}}}(?<!\s)(?!\S)|\S+", printable(text))
        for index, line in enumerate(lines):
            yield (" " * len(lead) if index else self._paint(lead, lead_colour)) + line

    def _notes(self) -> Iterator[str]:
        card = self._card
        notes = (
            ("note", [*card.evidence, proof_sentence(card)]),
            ("version", card.version_hints),
            ("source", card.sources),
        )
        for kind, texts in notes:
            for text in texts:
                yield from self._paragraph(text, f"  = {kind}: ", _BLUE)

    def _excerpt(self, excerpt: Excerpt) -> Iterator[str]:
        number = f"{excerpt.line:>3}"
        gutter = self._paint(" " * len(number) + " |", _BLUE)
        before, through = (_columns(excerpt.text[:end]) for end in (excerpt.start, excerpt.end))
        yield f"{self._paint('  -->', _BLUE)} {printable(excerpt.where)}, line {excerpt.line}"
        yield f"{self._paint(number + ' |', _BLUE)} {_one_line(excerpt.text)}"
        underline = f"{'^' * (through - before)} {_one_line(excerpt.label)}".strip()
        yield f"{gutter} {' ' * before}{self._paint(underline, self._accent)}"

    def _comparison(self, comparison: Comparison) -> Iterator[str]:
        rows = [
            [label, *(f">{part}<" if marked else f" {part} " for part, marked in parts)]
            for label, parts in aligned(comparison)
        ]
        yield from ("", f"  {printable(comparison.caption)}", *(f"    {line}" for line in _grid(rows)), "")

    def _table(self, table: Table) -> Iterator[str]:
        cells = [[_bar(length) + text for text, length in row] for row in with_bars(table)]
        heading, *rows = _grid([table.columns, *cells])
        yield from ("", f"  {printable(table.caption)}", f"    {self._paint(heading, _BOLD)}")
        for index, row in enumerate(rows):
            yield self._paint(f"  > {row}", self._accent) if index in table.marked else f"    {row}"
        yield ""

    def _fix(self, fix: Fix, number: int) -> Iterator[str]:
        yield ""
        safety = f" ({SAFETY_WORDS[fix.safety]})" if fix.edits else ""
        yield from self._paragraph(fix.title + safety, f"fix {number}: ", _GREEN)
        for edit in fix.edits:
            yield f"  {edit_caption(edit)}:"
            for sign, text in diff_lines(edit):
                yield self._paint(f"  {sign} {_one_line(text)}", _DIFF_COLOURS.get(sign, ""))
        if not fix.edits:
            yield from _indented(in_full_view(fix.snippet))
        yield from self._paragraph(f"{rerun_sentence(fix)} {fix.warning}".strip(), "  ")


def _bar(length: Optional[float]) -> str:
    return "" if length is None else ("#" * round(length * _BAR_COLUMNS)).ljust(_BAR_COLUMNS, ".") + " "


def _indented(text: str) -> List[str]:
    return ["    " + line for line in printable(text).splitlines()]


def _one_line(text: str) -> str:
    return printable(text).replace("\t", "    ").replace("\n", " ")


def _columns(text: str) -> int:
    """Return how wide the text is on a terminal."""
    if max(text, default=" ") <= "~":
        return len(_one_line(text))
    visible = (character for character in _one_line(text) if not unicodedata.combining(character))
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in visible)


def _grid(rows: Sequence[Sequence[str]]) -> List[str]:
    count = max(map(len, rows), default=0)
    widths = [max(_columns(row[index]) for row in rows if index < len(row)) for index in range(count)]
    return [
        "  ".join(_one_line(cell) + " " * (width - _columns(cell)) for cell, width in zip(row, widths)) for row in rows
    ]
