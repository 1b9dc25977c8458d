"""Take `%%cntk_expect` out of a cell along with a fix, since the mended cell no longer fails."""

import re
from typing import Optional

from cntk_nbhelp.diagnosis import REPLACE, Diagnosis, Edit, Fix
from cntk_nbhelp.syntax.cells import Cell

_MAGIC_LINE = re.compile(r"\A\s*%%cntk_expect\b[^\n]*\n")


def ending_expectation(card: Diagnosis, cell: Optional[Cell]) -> Diagnosis:
    """Return the card of a cell, with fixes that also take its `%%cntk_expect` away."""
    if cell is None or not _MAGIC_LINE.match(cell.source):
        return card
    return card._replace(fixes=[_without_magic(fix, cell) if fix.edits else fix for fix in card.fixes])


def _without_magic(fix: Fix, own: Cell) -> Fix:
    others = [edit for edit in fix.edits if (edit.action, edit.old_source) != (REPLACE, own.source)]
    unchanged = Edit(REPLACE, own.cell_id, own.source, own.source, own.number)
    edit = next((edit for edit in fix.edits if edit not in others), unchanged)
    return fix._replace(edits=[*others, edit._replace(new_source=_MAGIC_LINE.sub("", edit.new_source))])
