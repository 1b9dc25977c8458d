"""A change to an exact range of a cell. `edits/` makes them, and `editing.py` checks and applies them."""

import re
from typing import NamedTuple

from .cells import Cell

REFERENCE = re.compile("\0([\\w.]+)\0")


class TextEdit(NamedTuple):
    cell: Cell
    start: int
    end: int
    text: str
    as_new_cell: bool = False  # If this is set, the text goes in a new cell before this one.


def overlap(first: TextEdit, second: TextEdit) -> bool:
    """Return whether two different changes touch the same text."""
    return first != second and first.cell is second.cell and first.start < second.end and second.start < first.end


def ref(path: str) -> str:
    """Return a stand-in for a library name such as `cntk.sequence.last`, to write in an edit or in a fix's title.

    It is later spelled with the user's own imports, and an import is added where there is none.
    """
    return f"\0{path}\0"
