"""The text and HTML views share these parts, so that both say the same."""

import re
import unicodedata
from itertools import zip_longest
from typing import Iterator, List, Match, NamedTuple, Optional, Sequence, Tuple

from cntk_nbhelp.diagnosis import INSERT_BEFORE, Comparison, Diagnosis, Edit, Fix, Table
from cntk_nbhelp.hunks import anchor_from, hunks_between
from cntk_nbhelp.prose import code as code_span
from cntk_nbhelp.prose import listed

MAX_CELLS_LISTED = 40
MAX_BLANK_COLUMNS = 64
SAFETY_WORDS = {"safe": "safe to apply", "review": "read before applying", "manual": "by hand"}

_NOT_PLAIN = re.compile(r"[^\t\n -~]")
_UNSEEN_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp"}
# These letters, marks and symbols draw nothing.
_FILLER = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\ufe00-\ufe0e\uffa0\U000e0100-\U000e01ef]")
_JOINERS = "\u200c\u200d"  # Emoji and several scripts need them.
_BLANKS = re.compile(r"[^\S\n]{8,}")


class DiffLine(NamedTuple):
    sign: str  # This is "-", "+", " ", or "…" for lines left out.
    text: str


def printable(text: str) -> str:
    """Return the text with each character that could steer a terminal or disguise code written as an escape."""
    return _NOT_PLAIN.sub(_escaped_if_unseen, text.replace("\r\n", "\n"))


def _escaped_if_unseen(found: Match[str]) -> str:
    character = found.group()
    is_unseen = unicodedata.category(character) in _UNSEEN_CATEGORIES or _FILLER.match(character)
    return ascii(character)[1:-1] if is_unseen and character not in _JOINERS else character


def in_full_view(code: str) -> str:
    """Return the code with each long run of blanks as a count. Where lines do not wrap, it would hide what follows."""
    return _BLANKS.sub(_counted_if_long, printable(code))


def _counted_if_long(found: Match[str]) -> str:
    blanks = found.group()
    return f" ⟨{len(blanks):,} blanks⟩ " if len(blanks.expandtabs()) > MAX_BLANK_COLUMNS else blanks


def origin_sentence(diagnosis: Diagnosis) -> str:
    if not diagnosis.origin:
        return ""
    return f"This explanation comes from {diagnosis.origin}. It is not part of cntk_nbhelp, which has not checked it."


def proof_sentence(diagnosis: Diagnosis) -> str:
    if diagnosis.reproduced or diagnosis.origin:  # What an author's entry rests on is not known.
        return ""
    return "This entry rests on reports and on CNTK's source; it was not reproduced."


def edit_caption(edit: Edit) -> str:
    if edit.path:
        return f"Edits the file {code_span(edit.path)}"
    cell = "a cell that had not run yet" if edit.number is None else f"cell [{edit.number}]"
    if edit.action != INSERT_BEFORE:
        return f"Edits {cell}"
    anchor = anchor_from(edit.old_source.split("\n"))
    opening = anchor.opening.strip() if anchor else ""
    return f"Inserts a cell before {cell}" + (f", which starts with `{opening}`" if opening else "")


def diff_lines(edit: Edit) -> List[DiffLine]:
    """Return every line that the edit changes, whole. The lines around them are left out, as they would be saved."""
    if edit.action == INSERT_BEFORE:
        return _signed("+", edit.new_source.split("\n"))
    lines = []
    for hunk in hunks_between(edit.old_source, edit.new_source):
        lines += [DiffLine("…", f"line {hunk.line}"), *_signed("-", hunk.old), *_signed("+", hunk.new)]
        if hunk.anchor:
            lines += _signed(" ", [f"{hunk.anchor.opening}…"])
    return lines


def _signed(sign: str, lines: Sequence[str]) -> List[DiffLine]:
    return [DiffLine(sign, in_full_view(re.sub(r"\r\Z", "", line))) for line in lines]


def rerun_sentence(fix: Fix) -> str:
    numbers = [f"[{cell.number}]" for cell in fix.rerun if cell.number is not None]
    if not numbers:
        return ""
    noun = "cells" if len(numbers) > 1 else "cell"
    return f"Then run {noun} {listed(numbers, limit=MAX_CELLS_LISTED)} again."


def aligned(comparison: Comparison) -> Iterator[Tuple[str, List[Tuple[str, bool]]]]:
    """Yield each side's label and its (part, is at fault) pairs, padded in front so that last parts line up."""
    width = max((len(side.parts) for side in comparison.sides), default=0)
    for side in comparison.sides:
        parts = [(part, index in side.marked) for index, part in enumerate(side.parts)]
        yield side.label, [("", False)] * (width - len(parts)) + parts


def with_bars(table: Table) -> List[List[Tuple[str, Optional[float]]]]:
    """Return each cell's text with the length of its bar, or None if it has none."""
    return [list(zip_longest(row, bars)) for row, bars in zip_longest(table.rows, table.bars, fillvalue=())]


def folded_texts(diagnosis: Diagnosis) -> Sequence[Tuple[str, str]]:
    """Return the caption and the text of each thing that CNTK itself said, and of the report to copy."""
    error = diagnosis.error
    texts = (
        ("CNTK's message", ": ".join(filter(None, (error.type, error.message)))),
        ("CNTK's own output", error.native_output),
        ("Frames inside CNTK", error.frames),
        ("C++ call stack", error.native_stack),
        ("Report to copy", diagnosis.report),
    )
    return [(caption, text) for caption, text in texts if text]
