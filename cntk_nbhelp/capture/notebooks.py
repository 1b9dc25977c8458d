"""Keep the one Notebook of each shell.

A front end sends its cells before the extension loads, so no Session owns it.
"""

import weakref
from typing import Any, MutableMapping

from cntk_nbhelp.notebook.model import Notebook
from cntk_nbhelp.syntax.cells import Cell

_notebooks: MutableMapping[Any, Notebook] = weakref.WeakKeyDictionary()


def notebook_of(shell: Any) -> Notebook:
    return _notebooks.setdefault(shell, Notebook())


def recall_unseen_runs(shell: Any, before: int) -> None:
    """Add the cells that ran, below this number, while the extension was not loaded. IPython keeps only their text."""
    notebook = notebook_of(shell)
    first = max((run.number or 0 for run in notebook.runs), default=0) + 1
    order = [cell.id for cell in notebook.cells]
    for number, source in enumerate(shell.history_manager.input_hist_raw[first:before], first):
        if source:
            notebook.add(Cell(source, number))
    if notebook.is_from_front_end:  # Code that no cell has any more must not pass for a cell at the end.
        notebook.tell([], order)
