"""Carry a change over from the text that ran to the notebook as it stands."""

import difflib
from typing import List, Optional, Tuple

from cntk_nbhelp.syntax.cells import Cell
from cntk_nbhelp.syntax.changes import TextEdit

from .model import Notebook


def carried(change: TextEdit, notebook: Notebook) -> Optional[TextEdit]:
    """Return the change to its lines where they are now, or None if they have been edited or deleted."""
    own = notebook.texts.get(change.cell.key)
    if own and (own.source == change.cell.source or change.as_new_cell):
        return change._replace(cell=own)
    source = change.cell.source
    first, last = (source.count("\n", 0, offset) for offset in (change.start, max(change.start, change.end - 1)))
    found = lines_now(change.cell, first, last, notebook)
    if found is None:
        return None
    cell, line = found
    if change.as_new_cell:
        return change._replace(cell=cell)
    shift = _offset(cell.source, line) - _offset(source, first)
    return change._replace(cell=cell, start=change.start + shift, end=min(change.end + shift, len(cell.source)))


def lines_now(run: Cell, first: int, last: int, notebook: Notebook) -> Optional[Tuple[Cell, int]]:
    """Return the cell that now has these lines of a run, and where they start in it. Lines count from 0."""
    lines, own = run.source.split("\n"), notebook.texts.get(run.key)
    if own:
        for old, new, size in difflib.SequenceMatcher(None, lines, own.source.split("\n")).get_matching_blocks():
            if old <= first and last < old + size:
                return own, new + first - old
    # A merge or a split moves lines to a cell that is newer than the run.
    block = lines[first : last + 1]
    newer = (cell for cell in notebook.texts.values() if cell.order > run.order and block[0] in cell.source)
    candidates = (cell for cell in newer if not _had_own_copy(cell, block, run, notebook))
    places = [(cell, line) for cell in candidates for line in _places(block, cell)]
    return places[0] if len(places) == 1 and any(map(str.strip, block)) else None


def _had_own_copy(cell: Cell, block: List[str], run: Cell, notebook: Notebook) -> bool:
    """Return whether the cell had lines of its own like these while the run's cell still had them."""
    own = notebook.last_runs.get(cell.key)
    return own is not None and own.key != run.key and run.key in notebook.texts and bool(_places(block, own))


def _places(block: List[str], cell: Cell) -> List[int]:
    """Return each line of the cell at which this block of lines starts."""
    lines = cell.source.split("\n")
    return [at for at, line in enumerate(lines) if line == block[0] and lines[at : at + len(block)] == block]


def _offset(source: str, line: int) -> int:
    return sum(len(each) + 1 for each in source.split("\n")[:line])
